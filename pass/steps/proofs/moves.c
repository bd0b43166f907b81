/* A copy could be a move if its source is a variable that nothing uses again, by its name or
 * through any pointer, before it is destroyed.
 *
 * The copy is often made inside a library, as by push_back. The argument is then followed down to
 * it, through functions that would each pass an rvalue on. */
#include "prover.h"

#include "demangle/demangle.h"
#include "effects/signatures.h"
#include "effects/value_types.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>

enum { DEEPEST_CALL = 10, MOST_INNER_COPIES = 6 };

typedef struct {
    LLVMValueRef copies[MOST_INNER_COPIES];
    size_t count;
} inner_copies;

/* A symbol has T&& as OT and Args&&... as DpO, but a name such as SLOT has those letters too. */
static bool has_forwarding_parameter(LLVMValueRef function) {
    const char *symbol = zp_ir_name(function);
    if (strstr(symbol, "DpO")) return true;
    if (!strstr(symbol, "OT")) return false;
    char *name = zp_demangle(symbol, ZP_DEMANGLE_NAME).text;
    bool has_one = !name || !strstr(name, "OT");
    free(name);
    return has_one;
}

static bool passes_rvalue_on(LLVMValueRef function, unsigned argument) {
    unsigned position = argument - zp_returns_in_memory(function);
    if (zp_llvm_debug_has_rvalue_twin(function, position)) return true;
    /* Debug information lists no members of a container that this module does not construct. */
    if (zp_is_standard(function) && argument + 1 == LLVMCountParams(function) && position <= 2 &&
        zp_is_named(function, " push_back push_front push insert "))
        return true;
    /* A pair also has a constructor that forwards both halves. */
    return has_forwarding_parameter(function) ||
           (zp_ir_name_starts(function, "_ZNSt4pairI") && zp_is_constructor(function));
}

/* What `value` is behind std::forward and its like, which return their argument. */
static LLVMValueRef forwarded_origin(const zp_body *body, LLVMValueRef value) {
    for (;;) {
        value = zp_origin_of(body, value);
        LLVMValueRef callee = zp_called_function(value);
        if (!callee || !(zp_ir_name_starts(callee, "_ZSt7forward") ||
                         zp_ir_name_starts(callee, "_ZNSt3__17forward")))
            return value;
        value = LLVMGetOperand(value, 0);
    }
}

static void find_inner_copies(zp_prover *prover, const zp_body *body, unsigned argument, int depth,
                              inner_copies *found) {
    if (!body->is_system || body->has_contract || depth > DEEPEST_CALL ||
        argument >= LLVMCountParams(body->function) || !passes_rvalue_on(body->function, argument))
        return;
    LLVMValueRef passed = LLVMGetParam(body->function, argument);
    for (const zp_step *step = body->steps.items; step < body->steps.items + body->steps.count;
         step++) {
        for (unsigned i = 0; step->callee && i < LLVMGetNumArgOperands(step->instruction); i++) {
            if (forwarded_origin(body, LLVMGetOperand(step->instruction, i)) != passed) continue;
            if (!zp_prover_is_copy(prover, step->callee->function)) {
                find_inner_copies(prover, step->callee, i, depth + 1, found);
                continue;
            }
            size_t known = 0;
            while (known < found->count && found->copies[known] != step->instruction) known++;
            if (i == 1 && known == found->count && known < MOST_INNER_COPIES)
                found->copies[found->count++] = step->instruction;
        }
    }
}

static zp_places reach_of_operands(const zp_body *body, LLVMValueRef instruction, int except) {
    zp_places places = 0;
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        if (i != except) places |= zp_places_of(body, LLVMGetOperand(instruction, i));
    return zp_reach(body, places);
}

/* Clang's cleanups mark lifetimes and choose where to go on, which a program cannot see. */
static bool does_work(LLVMValueRef instruction) {
    LLVMValueRef callee = zp_called_function(instruction);
    if (!callee) return zp_ir_is_call(instruction);
    return !zp_ir_name_starts(callee, "llvm.") || zp_ir_name_starts(callee, "llvm.mem");
}

static unsigned doubts_of_later_use(zp_prover *prover, LLVMValueRef instruction, zp_places owned) {
    const zp_body *body = prover->body;
    if (!does_work(instruction)) {
        /* A load or a store reaches only what it points to. */
        LLVMValueRef address = LLVMIsALoadInst(instruction)    ? LLVMGetOperand(instruction, 0)
                               : LLVMIsAStoreInst(instruction) ? LLVMGetOperand(instruction, 1)
                                                               : NULL;
        const zp_value *slot =
            address && LLVMIsAAllocaInst(address) ? zp_value_of(body, address) : NULL;
        bool uses = address && !(slot && slot->is_slot) && zp_places_of(body, address) & owned;
        return uses ? ZP_DOUBT_REFUTED : 0;
    }
    if (reach_of_operands(body, instruction, -1) & owned ||
        zp_reach(body, ZP_PLACE(GLOBALS)) & owned)
        return ZP_DOUBT_REFUTED;
    const zp_step *step = zp_step_of(prover->body, instruction);
    bool calls_unseen = !step->callee || step->callee->summary.calls_unseen;
    return calls_unseen && zp_lent_places(body) & owned ? ZP_DOUBT_UNSEEN : 0;
}

static unsigned doubts_of_other_arguments(const zp_body *body, LLVMValueRef call, unsigned argument,
                                          zp_places object, zp_places owned) {
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        zp_places other = i == argument ? 0 : zp_places_of(body, LLVMGetOperand(call, i));
        /* The first is where the copy goes, which may then share what the source only points to. */
        if (other & owned || zp_reach(body, other) & (i ? owned : object)) return ZP_DOUBT_REFUTED;
    }
    return 0;
}

static uint64_t position_of(LLVMValueRef instruction) {
    return zp_key_pair(LLVMGetDebugLocLine(instruction), LLVMGetDebugLocColumn(instruction));
}

static bool takes(LLVMValueRef instruction, LLVMValueRef operand) {
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        if (LLVMGetOperand(instruction, i) == operand) return true;
    return false;
}

/* The arguments of one call are worked out in any order, as in f(name.size(), name). So those
 * before the copy count as coming after it. */
static unsigned doubts_of_earlier_arguments(zp_prover *prover, LLVMValueRef copy,
                                            LLVMValueRef source, zp_places owned) {
    LLVMValueRef temporary = LLVMGetOperand(copy, 0);
    if (!LLVMIsAAllocaInst(temporary) || zp_llvm_variable_at(temporary).type) return 0;
    uint64_t start = UINT64_MAX, end = position_of(copy);
    for (LLVMUseRef use = LLVMGetFirstUse(temporary); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (does_work(user) && !zp_destroys(user, temporary) && position_of(user) < start)
            start = position_of(user);
    }
    unsigned doubts = 0;
    ZP_EACH_BLOCK(block, prover->body->function) {
        ZP_EACH_INSTRUCTION(each, block) {
            if (position_of(each) >= start && position_of(each) < end &&
                !zp_destroys(each, source) && !takes(each, temporary))
                doubts |= doubts_of_later_use(prover, each, owned);
        }
    }
    return doubts;
}

/* What the function's objects may have taken over from outside it, by a swap or a move: all that a
 * step may have left in one of them while it changed the other side too. */
static zp_places taken_over(zp_body *body, LLVMValueRef copy, zp_places reached) {
    zp_places outside = ~zp_own_places(body) & ~(zp_places)ZP_PLACE(VTABLES), taken = 0;
    for (size_t i = 0; reached & outside && i < body->steps.count; i++) {
        const zp_step *step = &body->steps.items[i];
        if (step->instruction == copy || (step->callee && zp_is_destructor(step->callee->function)))
            continue;
        zp_writes writes = {0};
        zp_step_writes(body, step, 0, &writes);
        zp_places written = writes.of_kind[ZP_WRITE_ANY] | writes.of_kind[ZP_WRITE_FIELD];
        taken |= zp_reach(body, written & ~outside) & zp_reach(body, written & outside);
    }
    return taken & reached & outside;
}

/* The source's place, and those of the memory that a move would take from it. */
static zp_places owned_by(zp_prover *prover, LLVMValueRef call, LLVMValueRef source,
                          LLVMMetadataRef type) {
    zp_body *body = prover->body;
    zp_places object = zp_places_of(body, source), owned = object;
    if (zp_holding_of(&prover->effects.holdings, type) != ZP_HOLDS_SHARED) {
        zp_places reached = zp_reach(body, object);
        owned |= reached & (body->heap | (LLVMIsAArgument(source) ? object << 1 : 0));
        owned |= taken_over(body, call, reached & ~owned);
    }
    /* What the call itself allocates is the receiver's, even if both point to one thing. */
    return body->shares_places ? owned : owned & ~zp_step_of(body, call)->fresh;
}

/* The source may hold the characters of a string that was moved into it. A pointer that was kept
 * to them still leads to that string's place. Destroying the emptied string is no use of them. */
static unsigned doubts_of_kept_pointers(zp_prover *prover, LLVMValueRef source, zp_places owned,
                                        const zp_instructions *rest) {
    const zp_body *body = prover->body;
    zp_places emptied =
        zp_reach(body, zp_places_of(body, source)) & zp_own_places(body) & ~body->heap & ~owned;
    unsigned doubts = 0;
    for (size_t i = 0; emptied && i < rest->count; i++) {
        LLVMValueRef each = rest->items[i], callee = zp_called_function(each);
        if (callee && zp_is_destructor(callee) &&
            zp_places_of(body, LLVMGetOperand(each, 0)) & emptied)
            continue;
        doubts |= doubts_of_later_use(prover, each, emptied);
    }
    return doubts;
}

static void prove_move(zp_prover *prover, LLVMValueRef call, unsigned argument, LLVMValueRef source,
                       zp_debug_variable variable, const inner_copies *inner) {
    zp_body *body = prover->body;
    LLVMValueRef function = zp_called_function(inner->count ? inner->copies[0] : call);
    if (!zp_class_moves_instead(zp_class_behind(variable.type), function) ||
        !zp_prover_takes_on(prover, call))
        return;
    zp_places object = zp_places_of(body, source);
    zp_places owned = owned_by(prover, call, source, variable.type);
    unsigned doubts = zp_doubts_of_copying(prover, function) |
                      doubts_of_other_arguments(body, call, argument, object, owned);
    if (zp_type_is_const(variable.type)) doubts |= ZP_DOUBT_CONST;
    if (prover->is_template) doubts |= ZP_DOUBT_TEMPLATE;
    bool shares = zp_body_of(&prover->effects, function)->summary.counts_owners;
    /* Once a pointer to it is in shared memory, all of that may lead to it. */
    zp_places shared = zp_shared_places(&prover->effects, body);
    zp_places ways = shared & (object | (owned & body->heap)) ? owned | shared : owned;
    if (!inner->count) doubts |= doubts_of_earlier_arguments(prover, call, source, ways);
    zp_instructions rest = zp_instructions_after(call, true, source, NULL);
    if (zp_holding_of(&prover->effects.holdings, variable.type) >= ZP_HOLDS_OWN)
        doubts |= doubts_of_kept_pointers(prover, source, owned, &rest);
    for (size_t i = 0; i < rest.count && !(doubts & ZP_DOUBT_REFUTED); i++) {
        doubts |= doubts_of_later_use(prover, rest.items[i], ways);
        LLVMValueRef callee = zp_called_function(rest.items[i]);
        if (shares && does_work(rest.items[i]) && !(callee && zp_is_destructor(callee)))
            doubts |= ZP_DOUBT_SHARED;
    }
    if (!(doubts & ZP_DOUBT_REFUTED)) {
        ZP_PUSH(&prover->moves, (struct zp_advised_move){call, owned});
        zp_proof_entry entry = {zp_key_of_call(prover, call), .kind = ZP_PROOF_MOVE,
                                .line = variable.line, .doubts = doubts};
        zp_entry_write(prover, entry, variable.name, "");
        for (size_t i = 0; i < inner->count; i++)
            zp_entry_write_place(prover, (zp_proof_entry){.kind = ZP_PROOF_INNER_COPY},
                                 inner->copies[i], "");
        zp_entry_write_destructions(prover, source);
        zp_entry_write_unseen(prover, (zp_dependence){doubts, function, owned, &rest, true});
    }
    free((void *)rest.items);
}

bool zp_may_copy_argument(zp_prover *prover, const zp_body *callee) {
    return zp_prover_is_copy(prover, callee->function) ||
           (callee->is_system && !callee->has_contract &&
            strchr(zp_ir_name(callee->function), 'R'));
}

void zp_prove_moves(zp_prover *prover, LLVMValueRef call) {
    const zp_body *callee = zp_step_of(prover->body, call)->callee;
    bool is_copy = zp_prover_is_copy(prover, callee->function);
    for (unsigned i = is_copy; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef source = LLVMGetOperand(call, i);
        zp_debug_variable variable = {.name = ""};
        if (LLVMIsAAllocaInst(source)) variable = zp_llvm_variable_at(source);
        if (LLVMIsAArgument(source)) variable = zp_parameter_by_value(source);
        if (!zp_class_behind(variable.type) || !*variable.name) continue;
        inner_copies inner = {0};
        if (!is_copy) find_inner_copies(prover, callee, i, 0, &inner);
        if ((is_copy || inner.count) && zp_copies_whole(is_copy ? call : inner.copies[0], variable))
            prove_move(prover, call, i, source, variable, &inner);
    }
}
