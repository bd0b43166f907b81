/* Runs a function's steps until no set of places grows, and then sums it up for its callers. Those
 * are run again if the summary grows, which settles recursion too. */
#include "effects.h"

#include "containers/strings.h"
#include "contracts.h"
#include "signatures.h"
#include "stream_buffers.h"

/* A pointer that comes from an unseen function leads to no place that is known. */
static zp_places pointees(const zp_body *body, zp_places places) {
    zp_places found = (places & body->objects) << 1;
    found |= places & (body->objects << 1 | ZP_PLACE(UNSEEN));
    ZP_EACH_PLACE(at, places & ~(zp_places)ZP_PLACE(UNSEEN)) found |= body->holds[at];
    return found;
}

zp_places zp_reach(const zp_body *body, zp_places places) {
    for (zp_places added = places; added; places |= added) added = pointees(body, added) & ~places;
    return places;
}

/* An object reaches its members, but they are part of it and not beyond it. */
static zp_places without_members_of(const zp_body *body, zp_places objects, zp_places reached) {
    for (size_t i = 0; i < body->members.count; i++)
        if (objects & zp_argument_object(body->members.items[i].argument))
            reached &= ~((zp_places)1 << body->members.items[i].at);
    return reached;
}

static void grow(zp_body *body, zp_places *set, zp_places added) {
    body->has_changed |= (added & ~*set) != 0;
    *set |= added;
}

static void store(zp_body *body, zp_places into, zp_places pointers) {
    if (!pointers) return;
    into &= ~(zp_places)(ZP_PLACE(OUTPUT) | ZP_PLACE(VTABLES));
    ZP_EACH_PLACE(at, into) grow(body, &body->holds[at], pointers);
}

static void produce(zp_body *body, LLVMValueRef instruction, zp_places places) {
    zp_value *value = places ? zp_value_of(body, instruction) : NULL;
    if (value) grow(body, &value->places, places);
}

/* What a callee's places are in its caller. */
typedef struct {
    zp_places of[ZP_SUMMARY_PLACES];
    uint32_t known; /* those that are not empty */
} binding;

static void bind(const zp_body *caller, LLVMValueRef call, zp_places fresh, binding *bound) {
    bound->known = (1U << ZP_AT_FRESH) - 1;
    for (unsigned at = 0; at < ZP_AT_FRESH; at++) bound->of[at] = 1U << at;
    bound->of[ZP_AT_FRESH] = fresh;
    bound->known |= ZP_PLACE(FRESH);
    for (unsigned i = 0, count = LLVMGetNumArgOperands(call); i < count; i++) {
        zp_places object = zp_places_of(caller, LLVMGetOperand(call, i));
        if (!object) continue;
        unsigned at = zp_argument_at(i);
        if (bound->known & 1U << at) object |= bound->of[at];
        bound->of[at] = object;
        bound->of[at + 1] =
            without_members_of(caller, object, zp_reach(caller, pointees(caller, object)));
        bound->known |= 3U << at;
    }
}

static zp_places in_caller(const binding *bound, uint32_t places) {
    zp_places found = 0;
    for (places &= bound->known; places; places &= places - 1)
        found |= bound->of[__builtin_ctz(places)];
    return found;
}

zp_places zp_places_at_call(const zp_body *caller, LLVMValueRef call, uint32_t places) {
    binding bound;
    bind(caller, call, 0, &bound);
    return in_caller(&bound, places);
}

static void apply(zp_body *body, const zp_step *step, const zp_summary *summary, uint32_t ignored,
                  zp_writes *writes) {
    binding bound;
    bind(body, step->instruction, step->fresh, &bound);
    for (int kind = 0; kind < ZP_WRITE_KINDS; kind++)
        writes->of_kind[kind] |= in_caller(&bound, summary->writes[kind] & ~ignored);
    for (uint32_t left = bound.known; left; left &= left - 1) {
        int at = __builtin_ctz(left);
        if (summary->holds[at]) store(body, bound.of[at], in_caller(&bound, summary->holds[at]));
    }
    produce(body, step->instruction, in_caller(&bound, summary->holds[ZP_AT_RESULT]));
    body->summary.calls_unseen |= summary->calls_unseen;
    body->summary.counts_owners |= summary->counts_owners;
}

/* Benchmarks hide values from the optimizer with assembly that has no instructions. */
static bool is_empty_assembly(LLVMValueRef call) {
    LLVMValueRef code = LLVMGetCalledValue(call);
    return LLVMIsAInlineAsm(code) && zp_llvm_assembly_is_empty(code);
}

static zp_places places_of_operands(const zp_body *body, LLVMValueRef instruction) {
    zp_places found = 0;
    for (int i = LLVMGetNumOperands(instruction); i-- > 0;)
        found |= zp_places_of(body, LLVMGetOperand(instruction, i));
    return found;
}

static void run_call(zp_body *body, const zp_step *step, uint32_t ignored, zp_writes *writes) {
    LLVMValueRef call = step->instruction;
    if (step->copies_no_pointers) {
        writes->of_kind[ZP_WRITE_ANY] |= zp_places_of(body, LLVMGetOperand(call, 0));
    } else if (step->callee) {
        apply(body, step, &step->callee->summary, ignored, writes);
        /* A handler that names its exception has a way to all that was thrown. */
        if (step->callee->summary.holds[ZP_AT_RESULT] & ZP_PLACE(THROWN) && LLVMGetFirstUse(call))
            store(body, ZP_PLACE(GLOBALS), ZP_PLACE(THROWN));
    } else if (is_empty_assembly(call)) {
        produce(body, call, places_of_operands(body, call));
    } else {
        zp_summary anything = zp_contract_of_anything();
        apply(body, step, &anything, ignored, writes);
    }
}

static bool is_field_outside_std(LLVMValueRef address) {
    if (!LLVMIsAGetElementPtrInst(address) || LLVMGetNumOperands(address) != 3) return false;
    LLVMTypeRef type = LLVMGetGEPSourceElementType(address);
    const char *name = LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMGetStructName(type) : NULL;
    name = name ? strchr(name, '.') : NULL;
    return name && !zp_starts_with(name, ".std::") && !zp_starts_with(name, ".__gnu_cxx::") &&
           !zp_starts_with(name, ".anon");
}

static bool is_all_numbers(LLVMTypeRef type) {
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMArrayTypeKind) return is_all_numbers(LLVMGetElementType(type));
    for (unsigned i = 0; kind == LLVMStructTypeKind && i < LLVMCountStructElementTypes(type); i++)
        if (!is_all_numbers(LLVMStructGetTypeAtIndex(type, i))) return false;
    return kind != LLVMPointerTypeKind;
}

static zp_write_kind kind_of_store(LLVMValueRef address) {
    if (!is_field_outside_std(address)) return ZP_WRITE_ANY;
    return is_all_numbers(LLVMGetGEPSourceElementType(address)) ? ZP_WRITE_NUMBERS : ZP_WRITE_FIELD;
}

static void run_store(zp_body *body, LLVMValueRef instruction, zp_writes *writes) {
    LLVMValueRef address = LLVMGetOperand(instruction, 1);
    zp_places pointers = zp_places_of(body, LLVMGetOperand(instruction, 0));
    zp_value *slot = LLVMIsAAllocaInst(address) ? zp_value_of(body, address) : NULL;
    if (slot && slot->is_slot) {
        grow(body, &slot->places, pointers);
        return;
    }
    zp_places into = zp_places_of(body, address);
    store(body, into, pointers);
    writes->of_kind[kind_of_store(address)] |= into;
    if (LLVMGetOrdering(instruction) > LLVMAtomicOrderingMonotonic)
        writes->of_kind[ZP_WRITE_ANY] |= ZP_PLACE(ANYTHING);
}

static void run_load(zp_body *body, LLVMValueRef instruction, zp_writes *writes) {
    zp_places from = places_of_operands(body, instruction);
    produce(body, instruction, without_members_of(body, from, pointees(body, from)));
    /* The guard of a static variable orders nothing but its own initialization. */
    if (LLVMGetOrdering(instruction) > LLVMAtomicOrderingMonotonic &&
        !zp_ir_name_starts(zp_ir_without_casts(LLVMGetOperand(instruction, 0)), "_ZGV"))
        writes->of_kind[ZP_WRITE_ANY] |= ZP_PLACE(ANYTHING);
}

void zp_step_writes(zp_body *body, const zp_step *step, uint32_t ignored, zp_writes *writes) {
    LLVMValueRef instruction = step->instruction;
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMCall:
    case LLVMInvoke:
        run_call(body, step, ignored, writes);
        break;
    case LLVMStore:
        run_store(body, instruction, writes);
        break;
    case LLVMLoad:
        run_load(body, instruction, writes);
        break;
    case LLVMRet:
        store(body, ZP_PLACE(RESULT), places_of_operands(body, instruction));
        break;
    case LLVMPtrToInt:
        if (zp_value_of(body, instruction)) /* a packed pointer */
            produce(body, instruction, places_of_operands(body, instruction));
        else
            store(body, ZP_PLACE(GLOBALS), places_of_operands(body, instruction));
        break;
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
    case LLVMFence:
    case LLVMCallBr:
        writes->of_kind[ZP_WRITE_ANY] |= places_of_operands(body, instruction) | ZP_PLACE(ANYTHING);
        produce(body, instruction, ZP_PLACE(ANYTHING));
        break;
    case LLVMIntToPtr:
        produce(body, instruction,
                zp_value_of(body, LLVMGetOperand(instruction, 0))
                    ? places_of_operands(body, instruction)
                    : ZP_PLACE(ANYTHING) | ZP_PLACE(GLOBALS));
        break;
    case LLVMVAArg:
        produce(body, instruction, ZP_PLACE(ANYTHING) | ZP_PLACE(GLOBALS));
        break;
    default:
        produce(body, instruction, places_of_operands(body, instruction));
    }
}

uint32_t zp_places_outside(const zp_body *body, zp_places places) {
    uint32_t outside = (uint32_t)places;
    for (size_t i = 0; i < body->members.count; i++) {
        const zp_member *member = &body->members.items[i];
        outside |= (uint32_t)(places >> member->at & 3) << zp_argument_at(member->argument);
    }
    return outside;
}

zp_places zp_own_places(const zp_body *body) {
    return ZP_OWN_PLACES << 2 * body->members.count;
}

static uint32_t held_for_callers(const zp_body *body, zp_places held) {
    return zp_places_outside(body, held) | (held & zp_own_places(body) ? ZP_PLACE(FRESH) : 0);
}

static void sum_up_holds(const zp_body *body, zp_summary *summary) {
    zp_places kept = 0;
    ZP_EACH_PLACE(at, ~zp_own_places(body)) {
        zp_places held = body->holds[at];
        if (!held) continue;
        kept |= held;
        unsigned outer = __builtin_ctz(zp_places_outside(body, (zp_places)1 << at));
        if (at < ZP_SUMMARY_PLACES && at >= ZP_AT_ARGUMENTS)
            for (size_t i = 0; i < body->members.count; i++)
                if (zp_argument_at(body->members.items[i].argument) == at)
                    held &= ~((zp_places)3 << body->members.items[i].at);
        summary->holds[outer] |= held_for_callers(body, held);
    }
    ZP_EACH_PLACE(at, zp_reach(body, kept) & zp_own_places(body)) {
        summary->holds[ZP_AT_FRESH] |= held_for_callers(body, body->holds[at]);
    }
}

static bool is_lookup(const zp_body *body) {
    return body->is_system && strstr(zp_ir_name(body->function), "ix") &&
           zp_is_named(body->function, " operator[] ");
}

static zp_summary sum_up(const zp_body *body) {
    zp_summary summary = {.calls_unseen = body->summary.calls_unseen,
                          .counts_owners = body->summary.counts_owners};
    for (int kind = 0; kind < ZP_WRITE_KINDS; kind++)
        summary.writes[kind] = zp_places_outside(body, body->writes.of_kind[kind]);
    sum_up_holds(body, &summary);
    uint32_t self = zp_argument_whole(0);
    /* Undoing half a copy of a container of pointers seems to write to what those point to. */
    if (body->new_objects && zp_is_standard(body->function) &&
        !zp_returns_in_memory(body->function) && strstr(zp_ir_name(body->function), "ERKS"))
        summary.writes[ZP_WRITE_ANY] &= ~zp_argument_whole(1);
    if (is_lookup(body)) {
        for (int kind = 0; kind < ZP_WRITE_KINDS; kind++) {
            if (kind == ZP_WRITE_LOOKUP) continue;
            summary.writes[ZP_WRITE_LOOKUP] |= summary.writes[kind] & self;
            summary.writes[kind] &= ~self;
        }
    }
    return summary;
}

static void enqueue(zp_effects *effects, zp_body *body) {
    if (!body->is_queued) ZP_PUSH(&effects->queue, body);
    body->is_queued = true;
}

static bool merge(uint32_t *into, const uint32_t *from, size_t count) {
    uint32_t added = 0;
    for (size_t i = 0; i < count; i++) {
        added |= from[i] & ~into[i];
        into[i] |= from[i];
    }
    return added;
}

static bool allocates(const zp_summary *summary) {
    uint32_t held = 0;
    for (int at = 0; at < ZP_SUMMARY_PLACES; at++) held |= summary->holds[at];
    return held & ZP_PLACE(FRESH);
}

static void solve(zp_effects *effects, zp_body *body) {
    zp_summary before = body->summary;
    for (zp_step *step = body->steps.items; step < body->steps.items + body->steps.count; step++)
        if (!step->fresh && step->callee && allocates(&step->callee->summary))
            step->fresh = zp_body_allocate(body);
    do {
        body->has_changed = false;
        for (size_t i = 0; i < body->steps.count; i++)
            zp_step_writes(body, &body->steps.items[i], 0, &body->writes);
    } while (body->has_changed);

    zp_summary after = sum_up(body);
    bool has_grown =
        after.calls_unseen != before.calls_unseen || after.counts_owners != before.counts_owners;
    has_grown |= merge(body->summary.writes, after.writes, ZP_WRITE_KINDS);
    has_grown |= merge(body->summary.holds, after.holds, ZP_SUMMARY_PLACES);
    for (size_t i = 0; has_grown && i < body->callers.count; i++)
        enqueue(effects, body->callers.items[i]);
}

static zp_body *find_or_add(zp_effects *effects, LLVMValueRef function) {
    uint32_t *number = zp_map_at(&effects->body_numbers, (uintptr_t)function);
    if (*number) return effects->bodies.items[*number - 1];
    zp_body *body = zp_allocate(1, sizeof *body);
    ZP_PUSH(&effects->bodies, body);
    *number = effects->bodies.count;
    body->function = function;
    body->is_system = body->has_contract = zp_contract_of_library(function, &body->summary);
    /* The linker may replace a weak function with any other. */
    if (!body->has_contract &&
        (LLVMIsDeclaration(function) || LLVMGetLinkage(function) == LLVMWeakAnyLinkage)) {
        body->summary = zp_contract_of_signature(function);
        body->has_contract = body->is_unseen = true;
    }
    if (body->has_contract && effects->lends_stream_buffer)
        zp_allow_for_stream_buffers(function, &body->summary);
    return body;
}

static bool is_unread(const zp_body *body) {
    return !body->has_contract && !body->holds;
}

/* Callees go first, so that most functions are run only once. A queued one is yet to be run. */
static void read_and_solve(zp_effects *effects, zp_body *first) {
    ZP_ARRAY(struct progress {
        zp_body *body;
        size_t step;
    })
    stack = {0};
    ZP_PUSH(&stack, (struct progress){.body = first});
    while (stack.count) {
        struct progress *top = &stack.items[stack.count - 1];
        zp_body *body = top->body;
        if (is_unread(body)) zp_body_read(effects, body);
        body->is_queued = top->step < body->steps.count;
        if (!body->is_queued) {
            solve(effects, body);
            stack.count--;
            continue;
        }
        zp_step *step = &body->steps.items[top->step++];
        LLVMValueRef function = zp_called_function(step->instruction);
        zp_body *callee = step->callee = function ? find_or_add(effects, function) : NULL;
        if (!callee || callee->has_contract) continue;
        ZP_PUSH(&callee->callers, body);
        if (is_unread(callee)) ZP_PUSH(&stack, (struct progress){.body = callee});
    }
    free(stack.items);
}

zp_body *zp_body_of(zp_effects *effects, LLVMValueRef function) {
    zp_body *body = find_or_add(effects, function);
    if (is_unread(body)) read_and_solve(effects, body);
    for (size_t i = 0; i < effects->queue.count; i++) {
        effects->queue.items[i]->is_queued = false;
        solve(effects, effects->queue.items[i]);
    }
    effects->queue.count = 0;
    return body;
}

const zp_step *zp_step_of(zp_body *body, LLVMValueRef instruction) {
    for (size_t i = body->step_numbers.count; i < body->steps.count; i++)
        *zp_map_at(&body->step_numbers, (uintptr_t)body->steps.items[i].instruction) = i + 1;
    uint32_t number = zp_map_get(&body->step_numbers, (uintptr_t)instruction);
    return number ? &body->steps.items[number - 1] : NULL;
}

zp_effects zp_effects_of(zp_unit *unit) {
    return (zp_effects){.unit = unit,
                        .holdings.module = unit->module,
                        .lends_stream_buffer = zp_module_lends_stream_buffer(unit->module)};
}

void zp_effects_free(zp_effects *effects) {
    for (size_t i = 0; i < effects->bodies.count; i++) {
        zp_body *body = effects->bodies.items[i];
        free(body->steps.items);
        free(body->values.items);
        free(body->members.items);
        free((void *)body->callers.items);
        free(body->holds);
        zp_map_free(&body->value_numbers);
        zp_map_free(&body->step_numbers);
        free(body);
    }
    free((void *)effects->bodies.items);
    free((void *)effects->queue.items);
    zp_map_free(&effects->body_numbers);
    zp_holdings_free(&effects->holdings);
}
