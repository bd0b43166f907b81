/* Lists the copies that are needless, in the table of abi/copy_proofs.h. It adds no code.
 *
 * It also says of each function that other files may call whether it keeps to its signature, so
 * that the writer can finish the proofs which rest on that. */
#include "prover.h"

#include "demangle/demangle.h"
#include "effects/contracts.h"
#include "effects/signatures.h"
#include "source/source.h"
#include "steps/steps.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>

/* Each verdict goes over its whole function. This bounds that work in a generated one. */
#define STEP_BUDGET 200000

static unsigned breaches_by_writing(const zp_summary *actual, const zp_summary *promised) {
    uint32_t beyond = 0;
    for (int kind = 0; kind < ZP_WRITE_KINDS; kind++)
        if (kind != ZP_WRITE_RELEASE) beyond |= actual->writes[kind];
    beyond &= ~promised->writes[ZP_WRITE_ANY];
    uint32_t outside = ZP_PLACE(GLOBALS) | ZP_PLACE(ANYTHING);
    return (beyond >> ZP_AT_ARGUMENTS ? ZP_BREACH_WRITES_CONST : 0) |
           ((beyond | actual->writes[ZP_WRITE_RELEASE]) & outside ? ZP_BREACH_WRITES_GLOBALS : 0) |
           (beyond & ZP_PLACE(OUTPUT) ? ZP_BREACH_SHOWS : 0);
}

/* A map's nodes point back to the map, which lets no one else reach it. */
static uint32_t sole_owner_of_fresh(const zp_summary *summary) {
    uint32_t owners = summary->holds[ZP_AT_GLOBALS] & ZP_PLACE(FRESH) ? ZP_PLACE(GLOBALS) : 0;
    for (unsigned at = ZP_AT_ARGUMENTS; at < ZP_SUMMARY_PLACES; at++)
        if (summary->holds[at] & ZP_PLACE(FRESH)) owners |= 3U << (at & ~1U);
    return __builtin_popcount(owners) == 2 ? owners : 0;
}

static unsigned breaches_of(const zp_body *body) {
    const zp_summary *actual = &body->summary;
    zp_summary promised = zp_contract_of_signature(body->function);
    unsigned breaches = breaches_by_writing(actual, &promised);
    if (actual->counts_owners) breaches |= ZP_BREACH_SHARES;
    if (actual->holds[zp_argument_at(0)] & ZP_PLACE(VTABLES)) breaches |= ZP_BREACH_SHOWS;
    for (unsigned at = ZP_AT_GLOBALS; at < ZP_SUMMARY_PLACES; at++) {
        uint32_t own = at == ZP_AT_FRESH       ? sole_owner_of_fresh(actual)
                       : at >= ZP_AT_ARGUMENTS ? 3U << (at & ~1U)
                                               : 0;
        uint32_t beyond = at == ZP_AT_UNSEEN ? 0 : actual->holds[at] & ~promised.holds[at] & ~own;
        if (beyond >> ZP_AT_ARGUMENTS) breaches |= ZP_BREACH_KEEPS;
        if (at > ZP_AT_THROWN && beyond & (ZP_PLACE(GLOBALS) | ZP_PLACE(ANYTHING)))
            breaches |= ZP_BREACH_GIVES;
    }
    return breaches;
}

static void list_function(zp_prover *prover) {
    const zp_body *body = prover->body;
    zp_proof_entry entry = {.kind = ZP_PROOF_FUNCTION, .doubts = breaches_of(body)};
    zp_places arguments = zp_reach(body, body->objects);
    ZP_EACH_SYMBOL(symbol, body->function) {
        entry.key = zp_key_of_function(prover, symbol);
        zp_entry_write(prover, entry, "", "");
        zp_entry_write_unseen(
            prover, (zp_dependence){.doubts = ZP_DOUBTS_OF_UNSEEN, .borrowed = arguments});
    }
}

static bool is_template(LLVMValueRef function) {
    char *name = zp_demangle(zp_ir_name(function), ZP_DEMANGLE_NAME).text;
    bool is_so = name && strchr(name, '<') && strchr(strchr(name, '<'), '>');
    free(name);
    return is_so;
}

/* A profile knows a call only by its line and column, which all the calls of a macro share. */
static bool has_own_place(zp_prover *prover, const zp_step *step) {
    const zp_body *body = prover->body;
    LLVMValueRef call = step->instruction;
    bool is_copy = zp_prover_is_copy(prover, step->callee->function);
    unsigned line = LLVMGetDebugLocLine(call), column = LLVMGetDebugLocColumn(call);
    for (const zp_step *other = body->steps.items; other < body->steps.items + body->steps.count;
         other++) {
        if (other == step || !other->callee || LLVMGetDebugLocLine(other->instruction) != line ||
            LLVMGetDebugLocColumn(other->instruction) != column)
            continue;
        if (other->callee == step->callee ||
            (is_copy && zp_prover_is_copy(prover, other->callee->function)))
            return false;
    }
    return line > 0;
}

bool zp_prover_takes_on(zp_prover *prover, LLVMValueRef call) {
    prover->steps_left -= (int64_t)prover->body->steps.count;
    return prover->steps_left >= 0 && has_own_place(prover, zp_step_of(prover->body, call));
}

static bool takes_variable(LLVMValueRef call) {
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef argument = LLVMGetOperand(call, i);
        if (LLVMIsAAllocaInst(argument) || LLVMIsAArgument(argument)) return true;
    }
    return false;
}

/* Control can come back to a setjmp, and a coroutine's frame outlives its call. */
static bool has_plain_flow(const zp_body *body) {
    for (size_t i = 0; i < body->steps.count; i++) {
        const zp_body *callee = body->steps.items[i].callee;
        if (callee && callee->has_contract &&
            (zp_ir_has_attribute(callee->function, "returns_twice") ||
             zp_ir_name_starts(callee->function, "llvm.coro.")))
            return false;
    }
    return true;
}

static void prove_copies(zp_prover *prover) {
    const zp_body *body = prover->body;
    const zp_step *first = body->steps.items, *end = first + body->steps.count;
    prover->is_template = is_template(body->function);
    prover->moves.count = 0;
    prover->steps_left = STEP_BUDGET;
    for (const zp_step *step = first; step < end; step++)
        if (step->callee && takes_variable(step->instruction) &&
            zp_may_copy_argument(prover, step->callee))
            zp_prove_moves(prover, step->instruction);
    for (const zp_step *step = first; step < end; step++)
        if (step->callee && zp_prover_is_copy(prover, step->callee->function))
            zp_prove_reference(prover, step->instruction);
    zp_prove_parameters(prover);
}

static bool is_users(const zp_unit *unit, LLVMValueRef function) {
    if (!LLVMGetSubprogram(function) || zp_is_standard(function)) return false;
    zp_source_function source;
    zp_source_describe(unit, function, &source);
    return !source.is_system;
}

static void prove_all(zp_prover *prover) {
    ZP_EACH_FUNCTION(function, prover->unit) {
        if (!is_users(prover->unit, function)) continue;
        prover->body = zp_body_of(&prover->effects, function);
        if (prover->body->has_contract) continue;
        if (LLVMGetLinkage(function) == LLVMExternalLinkage) list_function(prover);
        /* What a copy function copies is part of the copy that called it. */
        if (has_plain_flow(prover->body) && !zp_prover_is_copy(prover, function))
            prove_copies(prover);
    }
}

void zp_copy_proofs_list(zp_unit *unit) {
    zp_section section;
    if (!zp_unit_is_cxx(unit) || !zp_section_open(&section, ZP_COPY_PROOFS_SECTION)) return;
    zp_prover prover = {unit, {.unit = unit}, zp_effects_of(unit), .assembly = section.assembly};
    prove_all(&prover);
    zp_section_close(&section, unit);
    free(prover.moves.items);
    zp_map_free(&prover.copy_functions);
    zp_effects_free(&prover.effects);
}
