/* Writes the entries of abi/copy_proofs.h as module-level assembly. */
#include "prover.h"

#include "demangle/demangle.h"
#include "effects/signatures.h"
#include "source/source.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>

/* A proof that rests on more unseen functions than this is left in doubt. */
#define UNSEEN_LIMIT 48

LLVMValueRef zp_symbol_after(LLVMValueRef function, LLVMValueRef symbol) {
    bool is_past = symbol == function;
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef alias = LLVMIsAGlobalAlias(LLVMGetUser(use));
        if (alias && is_past) return alias;
        is_past |= alias == symbol;
    }
    return NULL;
}

uint64_t zp_key_of_function(const zp_prover *prover, LLVMValueRef function) {
    uint64_t key = zp_ir_hash_text(0, zp_ir_name(function));
    bool is_local = LLVMGetLinkage(function) == LLVMInternalLinkage;
    return is_local ? zp_ir_hash_text(key, zp_unit_source_file(prover->unit)) : key;
}

uint64_t zp_key_of_parameter(const zp_prover *prover, LLVMValueRef function, unsigned argument) {
    return zp_key_of_function(prover, function) + 1 + argument;
}

uint64_t zp_key_of_call(const zp_prover *prover, LLVMValueRef call) {
    return zp_source_site_key(prover->body->function, LLVMInstructionGetDebugLoc(call));
}

void zp_entry_write(zp_prover *prover, zp_proof_entry entry, const char *name, const char *symbol) {
    unsigned char bytes[sizeof entry];
    zp_ir_write_bytes(prover->assembly, memcpy(bytes, &entry, sizeof entry), sizeof entry);
    zp_ir_write_bytes(prover->assembly, name, strlen(name) + 1);
    zp_ir_write_bytes(prover->assembly, symbol, strlen(symbol) + 1);
}

void zp_entry_write_place(zp_prover *prover, zp_proof_entry entry, LLVMValueRef call,
                          const char *symbol) {
    entry.line = LLVMGetDebugLocLine(call);
    entry.column = (uint16_t)LLVMGetDebugLocColumn(call);
    zp_entry_write(prover, entry, "", symbol);
}

/* One closing brace destroys all of a scope's objects, and a profile tells them only by class. */
static uint8_t objects_destroyed_with(const zp_body *body, const zp_step *step) {
    zp_map objects = {0};
    for (const zp_step *other = body->steps.items; other < body->steps.items + body->steps.count;
         other++)
        if (other->callee == step->callee && LLVMInstructionGetDebugLoc(other->instruction) ==
                                                 LLVMInstructionGetDebugLoc(step->instruction))
            zp_map_at(&objects,
                      (uintptr_t)zp_ir_without_casts(LLVMGetOperand(other->instruction, 0)));
    size_t count = objects.count;
    zp_map_free(&objects);
    return count < UINT8_MAX ? (uint8_t)count : UINT8_MAX;
}

void zp_entry_write_destructions(zp_prover *prover, LLVMValueRef object) {
    const zp_body *body = prover->body;
    zp_map places = {0};
    for (const zp_step *step = body->steps.items; step < body->steps.items + body->steps.count;
         step++) {
        if (!step->callee || !zp_destroys(step->instruction, object)) continue;
        if ((*zp_map_at(&places, (uintptr_t)LLVMInstructionGetDebugLoc(step->instruction)))++)
            continue;
        zp_proof_entry entry = {.kind = ZP_PROOF_DESTRUCTION,
                                .number = objects_destroyed_with(body, step)};
        zp_entry_write_place(prover, entry, step->instruction, zp_ir_name(step->callee->function));
    }
    zp_map_free(&places);
}

typedef struct {
    zp_prover *prover;
    zp_proof_kind kind;
    bool is_named;
    unsigned count;
} listing;

static void list_unseen(listing *self, zp_body *callee) {
    zp_prover *prover = self->prover;
    if (!callee || !callee->summary.calls_unseen || callee->visit == prover->effects.visit ||
        self->count > UNSEEN_LIMIT)
        return;
    /* A function that lends none of its arguments passes no borrowed pointer on. */
    if (self->kind == ZP_PROOF_BORROWER &&
        callee->summary.holds[ZP_AT_UNSEEN] < 1U << ZP_AT_ARGUMENTS)
        return;
    callee->visit = prover->effects.visit;
    for (size_t i = 0; i < callee->steps.count; i++)
        list_unseen(self, callee->steps.items[i].callee);
    if (!callee->is_unseen) return;
    const char *symbol = zp_ir_name(callee->function);
    uint64_t key = self->count++ < UNSEEN_LIMIT ? zp_key_of_function(prover, callee->function) : 0;
    char *name = self->is_named ? zp_demangle(symbol, ZP_DEMANGLE_NAME).text : NULL;
    zp_entry_write(prover, (zp_proof_entry){key, .kind = self->kind},
                   self->is_named ? name ?: symbol : "", "");
    free(name);
}

static listing start_listing(zp_prover *prover, zp_proof_kind kind, bool is_named) {
    prover->effects.visit++;
    return (listing){prover, kind, is_named, 0};
}

void zp_entry_write_unseen(zp_prover *prover, zp_dependence on) {
    zp_body *body = prover->body;
    if (!(on.doubts & ZP_DOUBTS_OF_UNSEEN)) return;
    listing self = start_listing(prover, ZP_PROOF_COPIER, on.is_named);
    LLVMValueRef destructor = on.copier ? zp_destructor_of_copies(prover, on.copier) : NULL;
    if (on.copier) list_unseen(&self, zp_body_of(&prover->effects, on.copier));
    if (destructor) list_unseen(&self, zp_body_of(&prover->effects, destructor));

    self = start_listing(prover, ZP_PROOF_BORROWER, on.is_named);
    for (const zp_step *step = body->steps.items; step < body->steps.items + body->steps.count;
         step++)
        if (step->callee &&
            zp_places_at_call(body, step->instruction, step->callee->summary.holds[ZP_AT_UNSEEN]) &
                on.borrowed)
            list_unseen(&self, step->callee);

    if (!(on.doubts & ZP_DOUBT_UNSEEN_WRITES)) return;
    self = start_listing(prover, ZP_PROOF_CALLS, on.is_named);
    for (size_t i = 0; on.meanwhile && i < on.meanwhile->count; i++) {
        const zp_step *step = zp_step_of(body, on.meanwhile->items[i]);
        if (step) list_unseen(&self, step->callee);
    }
    if (on.meanwhile) self.kind = ZP_PROOF_FOLLOWS;
    list_unseen(&self, body);
}
