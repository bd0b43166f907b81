/* A copy could be a reference if it is only read, and its source stays as it is while it lives.
 *
 * A variable is judged where it is. A parameter is copied by the caller and read by the callee,
 * which may be in another file, so each writes its half and the writer joins them. */
#include "prover.h"

#include "effects/signatures.h"
#include "effects/value_types.h"

#include <stdlib.h>

typedef struct {
    LLVMValueRef object;
    zp_holding holding;
    zp_places places; /* the object's, and those that it may own */
} copy;

static zp_places own_memory(const zp_body *body, zp_holding holding, zp_places object) {
    return holding == ZP_HOLDS_SHARED ? object
                                      : zp_reach(body, object) & ~(zp_places)ZP_PLACE(VTABLES);
}

/* A field of the user's class is no part of a string, a container of strings or a shared_ptr. */
static zp_places writes_that_matter(const zp_writes *writes, zp_holding holding) {
    bool has_fields = holding != ZP_HOLDS_STANDARD && holding != ZP_HOLDS_SHARED;
    return writes->of_kind[ZP_WRITE_ANY] | writes->of_kind[ZP_WRITE_LOOKUP] |
           (has_fields ? ZP_FIELD_WRITES(writes->of_kind) : 0);
}

/* The standard's accessors have const twins. The user's function would have to be changed. */
static unsigned doubts_of_passing(const zp_body *body, const zp_step *step, const copy *made) {
    if (!step->callee || !zp_ir_name_starts(step->callee->function, "_Z")) return 0;
    LLVMValueRef function = step->callee->function;
    for (unsigned i = 0; i < LLVMGetNumArgOperands(step->instruction); i++) {
        if (!(zp_places_of(body, LLVMGetOperand(step->instruction, i)) & made->places)) continue;
        if (step->callee->is_system) return 0;
        zp_signature signature = zp_signature_of(function);
        if (zp_passing_of(&signature, i) == ZP_PASSED_MUTABLE) return ZP_DOUBT_NOT_CONST;
    }
    return 0;
}

static bool address_is_compared(LLVMValueRef address) {
    for (LLVMUseRef use = LLVMGetFirstUse(address); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAICmpInst(user) || LLVMIsAPtrToIntInst(user)) return true;
        if (LLVMIsABitCastInst(user) && address_is_compared(user)) return true;
    }
    return false;
}

static bool ends_life(const zp_step *step, LLVMValueRef object) {
    return step->callee && (zp_ir_name_starts(step->callee->function, "llvm.lifetime.") ||
                            zp_destroys(step->instruction, object));
}

/* `making` is the call that makes the copy, or NULL for a parameter. */
static unsigned doubts_that_only_read(zp_prover *prover, const copy *made, LLVMValueRef making) {
    zp_body *body = prover->body;
    zp_places object = zp_places_of(body, made->object);
    if (object & zp_shared_places(&prover->effects, body) || address_is_compared(made->object))
        return ZP_DOUBT_REFUTED;
    unsigned doubts = prover->is_template ? ZP_DOUBT_TEMPLATE : 0;
    zp_writes writes = {0};
    for (const zp_step *step = body->steps.items; step < body->steps.items + body->steps.count;
         step++) {
        if (step->instruction == making || ends_life(step, made->object)) continue;
        zp_step_writes(body, step, 0, &writes);
        doubts |= doubts_of_passing(body, step, made);
    }
    if (writes.of_kind[ZP_WRITE_LOOKUP] & made->places) doubts |= ZP_DOUBT_LOOKUP;
    if ((writes.of_kind[ZP_WRITE_ANY] | ZP_FIELD_WRITES(writes.of_kind)) & made->places)
        return ZP_DOUBT_REFUTED;
    if (made->holding < ZP_HOLDS_OWN && writes.of_kind[ZP_WRITE_OWNERS]) return ZP_DOUBT_REFUTED;
    /* A const member can still write through a pointer. */
    if (made->holding == ZP_HOLDS_POINTERS && made->places & zp_lent_places(body))
        doubts |= ZP_DOUBT_UNSEEN;
    return doubts;
}

/* Advice to move counts as followed, so that two pieces never spoil each other. */
static zp_writes writes_of(zp_prover *prover, const zp_instructions *instructions) {
    zp_writes writes = {0};
    for (size_t i = 0; i < instructions->count; i++) {
        const zp_step *step = zp_step_of(prover->body, instructions->items[i]);
        if (step) zp_step_writes(prover->body, step, 0, &writes);
        for (size_t k = 0; k < prover->moves.count; k++)
            if (prover->moves.items[k].call == instructions->items[i])
                writes.of_kind[ZP_WRITE_ANY] |= prover->moves.items[k].source;
    }
    return writes;
}

static unsigned doubts_that_source_stays(zp_prover *prover, LLVMValueRef making, const copy *made,
                                         const zp_writes *writes) {
    zp_body *body = prover->body;
    zp_places object = zp_places_of(body, LLVMGetOperand(making, 1));
    if (!object || object & ZP_PLACE(OUTPUT)) return ZP_DOUBT_REFUTED; /* its origin was lost */
    zp_places source = own_memory(body, made->holding, object);
    /* A struct may be laid over a buffer's bytes, as the header of a packet is. */
    if (made->holding == ZP_HOLDS_STANDARD && source & writes->of_kind[ZP_WRITE_NUMBERS])
        return ZP_DOUBT_REFUTED;
    zp_writes others = *writes;
    others.of_kind[ZP_WRITE_LOOKUP] &= ~made->places;
    /* What the source shares stays alive as long as the source itself does. */
    return zp_overlap(&prover->effects, body, source, writes_that_matter(&others, made->holding)) |
           zp_overlap(&prover->effects, body, object, writes->of_kind[ZP_WRITE_RELEASE]);
}

static void write_dependence(zp_prover *prover, LLVMValueRef making, const copy *made,
                             const zp_instructions *life, unsigned doubts) {
    zp_body *body = prover->body;
    zp_places borrowed =
        own_memory(body, made->holding, zp_places_of(body, LLVMGetOperand(making, 1)));
    if (made->holding == ZP_HOLDS_POINTERS) borrowed |= made->places;
    zp_entry_write_unseen(
        prover, (zp_dependence){doubts, zp_called_function(making), borrowed, life, true});
}

static void prove_variable(zp_prover *prover, LLVMValueRef making, zp_debug_variable variable,
                           const copy *made, unsigned doubts) {
    doubts |= doubts_that_only_read(prover, made, making);
    if (doubts & ZP_DOUBT_REFUTED) return;
    zp_instructions life = zp_instructions_after(making, false, made->object, NULL);
    zp_writes writes = writes_of(prover, &life);
    doubts |= doubts_that_source_stays(prover, making, made, &writes);
    if (!(doubts & ZP_DOUBT_REFUTED)) {
        zp_proof_entry entry = {zp_key_of_call(prover, making), .kind = ZP_PROOF_VARIABLE,
                                .line = variable.line, .doubts = doubts};
        zp_entry_write(prover, entry, variable.name, "");
        zp_entry_write_destructions(prover, made->object);
        write_dependence(prover, making, made, &life, doubts);
    }
    free((void *)life.items);
}

/* The one call that takes the temporary as an argument, if nothing else uses it; or NULL. */
static const zp_step *find_receiver(const zp_body *body, LLVMValueRef making, const copy *made,
                                    unsigned *argument) {
    const zp_step *found = NULL;
    for (const zp_step *step = body->steps.items; step < body->steps.items + body->steps.count;
         step++) {
        LLVMValueRef call = step->instruction;
        if (call == making || !zp_ir_is_call(call) || ends_life(step, made->object)) continue;
        for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
            if (zp_ir_without_casts(LLVMGetOperand(call, i)) != made->object) continue;
            if (found) return NULL;
            found = step;
            *argument = i;
        }
    }
    return found && found->callee && !found->callee->is_system ? found : NULL;
}

static void prove_argument(zp_prover *prover, LLVMValueRef making, const copy *made,
                           unsigned doubts) {
    unsigned argument = 0;
    const zp_step *receiver = find_receiver(prover->body, making, made, &argument);
    if (!receiver || argument >= ZP_ARGUMENT_LIMIT - 1) return;
    /* Later arguments are worked out before the call, and may change the source too. */
    zp_instructions life =
        zp_instructions_after(making, false, made->object, receiver->instruction);
    zp_writes writes = writes_of(prover, &life);
    doubts |= doubts_that_source_stays(prover, making, made, &writes);

    uint32_t own = made->holding == ZP_HOLDS_SHARED ? zp_argument_object(argument)
                                                    : zp_argument_whole(argument);
    zp_step_writes(prover->body, receiver, own, &writes);
    unsigned source_doubts = doubts_that_source_stays(prover, making, made, &writes);
    ZP_PUSH(&life, receiver->instruction);
    /* A refuted call gets its entry too, since it shows that not every caller is safe. */
    LLVMValueRef callee = zp_ir_callee(receiver->instruction);
    zp_proof_entry entry = {
        zp_key_of_call(prover, making), zp_key_of_parameter(prover, callee, argument),
        .kind = ZP_PROOF_ARGUMENT, .doubts = doubts,
        .source_doubts = source_doubts | (prover->is_template ? ZP_DOUBT_TEMPLATE : 0)};
    zp_entry_write(prover, entry, "", zp_ir_name(callee));
    if (!(doubts & ZP_DOUBT_REFUTED)) {
        zp_entry_write_destructions(prover, made->object);
        write_dependence(prover, making, made, &life, doubts | source_doubts);
    }
    free((void *)life.items);
}

/* A copy into a base class has the base's virtual functions, and a reference does not. */
static bool may_slice(zp_prover *prover, LLVMValueRef function) {
    const zp_summary *summary = &zp_body_of(&prover->effects, function)->summary;
    return summary->holds[zp_argument_at(0)] & ZP_PLACE(VTABLES);
}

static zp_holding holding_of_copies(zp_prover *prover, LLVMValueRef function) {
    if (zp_is_member_of_string(function)) return ZP_HOLDS_STANDARD;
    return zp_holding_of(&prover->effects.holdings, zp_debug_class_of(function));
}

/* The object behind `auto [key, value]` has no variable, but std::get takes it apart. */
static bool is_unpacked(LLVMValueRef object) {
    unsigned parts = 0;
    for (LLVMUseRef use = LLVMGetFirstUse(object); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef callee = zp_called_function(LLVMGetUser(use));
        parts += callee && zp_is_standard(callee) && zp_is_named(callee, " get ");
    }
    return parts > 1;
}

void zp_prove_reference(zp_prover *prover, LLVMValueRef making) {
    LLVMValueRef function = zp_called_function(making);
    copy made = {.object = zp_ir_without_casts(LLVMGetOperand(making, 0))};
    if (!LLVMIsAAllocaInst(made.object) || !zp_is_constructor(function)) return;
    unsigned doubts = zp_doubts_of_copying(prover, function);
    if (doubts & ZP_DOUBT_REFUTED || may_slice(prover, function) ||
        !zp_prover_takes_on(prover, making))
        return;

    zp_debug_variable variable = zp_llvm_variable_at(made.object);
    made.holding = holding_of_copies(prover, function);
    made.places = own_memory(prover->body, made.holding, zp_places_of(prover->body, made.object));
    /* What the source points to as well is the source's concern. */
    if (made.holding == ZP_HOLDS_POINTERS)
        made.places &=
            zp_places_of(prover->body, made.object) |
            ~zp_reach(prover->body, zp_places_of(prover->body, LLVMGetOperand(making, 1)));
    if (!variable.type && !is_unpacked(made.object))
        prove_argument(prover, making, &made, doubts);
    else if (!variable.type || zp_copies_whole(making, variable))
        prove_variable(prover, making, variable, &made, doubts);
}

/* With any caller, the source may be any memory that the callee shares. */
static unsigned doubts_for_any_source(zp_prover *prover, const copy *made) {
    zp_body *body = prover->body;
    zp_writes writes = body->writes;
    writes.of_kind[ZP_WRITE_LOOKUP] &= ~made->places;
    zp_places written = writes_that_matter(&writes, made->holding) |
                        (writes.of_kind[ZP_WRITE_RELEASE] & ~made->places);
    if (written & zp_shared_places(&prover->effects, body)) return ZP_DOUBT_REFUTED;
    return written & ZP_PLACE(UNSEEN) ? ZP_DOUBTS_OF_UNSEEN : 0;
}

static void prove_parameter(zp_prover *prover, unsigned argument, zp_debug_variable variable) {
    LLVMValueRef function = prover->body->function;
    copy made = {.object = LLVMGetParam(function, argument),
                 .holding = zp_holding_of(&prover->effects.holdings, variable.type)};
    made.places = own_memory(prover->body, made.holding, zp_argument_object(argument));
    unsigned doubts = doubts_that_only_read(prover, &made, NULL);
    if (doubts & ZP_DOUBT_REFUTED) return;
    zp_proof_entry entry = {.kind = ZP_PROOF_PARAMETER,
                            .line = variable.line,
                            .doubts = doubts,
                            .source_doubts = doubts_for_any_source(prover, &made),
                            .number = variable.argument - 1 - zp_has_this(function)};
    ZP_EACH_SYMBOL(symbol, function) {
        entry.key = zp_key_of_parameter(prover, symbol, argument);
        zp_entry_write(prover, entry, variable.name, zp_ir_name(function));
        zp_entry_write_unseen(
            prover, (zp_dependence){.doubts = entry.doubts | entry.source_doubts,
                                    .borrowed = entry.doubts & ZP_DOUBT_UNSEEN ? made.places : 0,
                                    .is_named = true});
    }
}

void zp_prove_parameters(zp_prover *prover) {
    LLVMValueRef function = prover->body->function;
    for (unsigned i = 0; i < LLVMCountParams(function) && i < ZP_ARGUMENT_LIMIT - 1; i++) {
        zp_debug_variable variable = zp_parameter_by_value(LLVMGetParam(function, i));
        if (variable.type && zp_debug_destructor_of(zp_class_behind(variable.type)))
            prove_parameter(prover, i, variable);
    }
}
