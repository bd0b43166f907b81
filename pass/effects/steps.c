/* Reads a function once: gives its variables their places, and lists the instructions that move a
 * pointer or write memory. A pointer that is turned into a number is given up for lost. */
#include "effects.h"

#include "containers/strings.h"
#include "packed_pointers.h"
#include "signatures.h"
#include "source/debug_types.h"
#include "source/source.h"
#include "value_types.h"

#include <llvm-c/DebugInfo.h>

static uint32_t add_value(zp_body *body, LLVMValueRef key, zp_value value) {
    ZP_PUSH(&body->values, value);
    return *zp_map_at(&body->value_numbers, (uintptr_t)key) = body->values.count;
}

zp_value *zp_value_of(const zp_body *body, LLVMValueRef value) {
    uint32_t number = zp_map_get(&body->value_numbers, (uintptr_t)value);
    return number ? &body->values.items[number - 1] : NULL;
}

static bool is_number(LLVMTypeRef type) {
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind != LLVMPointerTypeKind && kind != LLVMStructTypeKind && kind != LLVMArrayTypeKind;
}

static bool may_point(LLVMValueRef value) {
    return !is_number(LLVMTypeOf(value)) || zp_is_packed_pointer(value);
}

static zp_places places_of_constant(LLVMValueRef constant) {
    while (LLVMIsAConstantExpr(constant)) constant = LLVMGetOperand(constant, 0);
    if (LLVMIsAGlobalAlias(constant)) return ZP_PLACE(GLOBALS);
    if (!LLVMIsAGlobalVariable(constant)) return 0;
    if (zp_ir_name_starts(constant, "_ZT")) return ZP_PLACE(VTABLES);
    LLVMTypeRef type = LLVMGlobalGetValueType(constant);
    bool is_array = LLVMGetTypeKind(type) == LLVMArrayTypeKind;
    while (LLVMGetTypeKind(type) == LLVMArrayTypeKind) type = LLVMGetElementType(type);
    if (is_number(type) && LLVMIsGlobalConstant(constant)) return 0;
    /* An array of bytes may be an arena. */
    bool is_bytes =
        is_array && LLVMGetTypeKind(type) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) == 8;
    if (is_number(type) && !is_bytes) return ZP_PLACE(OUTPUT);
    return zp_ir_name_starts(constant, "_ZSt") ? 0 : ZP_PLACE(GLOBALS);
}

zp_places zp_places_of(const zp_body *body, LLVMValueRef value) {
    for (;; value = LLVMGetOperand(value, 0)) {
        const zp_value *known = zp_value_of(body, value);
        if (known) return known->places;
        if (LLVMIsAConstant(value)) return places_of_constant(value);
        if (!LLVMIsAGetElementPtrInst(value) && !LLVMIsABitCastInst(value)) return 0;
    }
}

LLVMValueRef zp_origin_of(const zp_body *body, LLVMValueRef value) {
    enum { LONGEST_CHAIN = 8 };
    value = zp_ir_without_casts(value);
    for (int i = 0; i < LONGEST_CHAIN && LLVMIsALoadInst(value); i++) {
        const zp_value *slot = zp_value_of(body, value);
        if (!slot || !slot->is_slot || slot->store_count != 1) break;
        value = zp_ir_without_casts(slot->stored);
    }
    return value;
}

static bool marks_lifetime(LLVMValueRef user) {
    if (LLVMIsABitCastInst(user)) {
        for (LLVMUseRef use = LLVMGetFirstUse(user); use; use = LLVMGetNextUse(use))
            if (!marks_lifetime(LLVMGetUser(use))) return false;
        return true;
    }
    LLVMValueRef callee = zp_ir_callee(user);
    return callee && zp_ir_name_starts(callee, "llvm.lifetime.");
}

static bool read_slot(LLVMValueRef variable, zp_value *slot) {
    *slot = (zp_value){.is_slot = true};
    for (LLVMUseRef use = LLVMGetFirstUse(variable); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != variable) {
            slot->stored = LLVMGetOperand(user, 0);
            slot->store_count++;
        } else if (!LLVMIsALoadInst(user) && !marks_lifetime(user)) {
            return false;
        }
    }
    return true;
}

/* Temporaries and heap blocks take the places that variables have left, over and over. */
static zp_places new_place(zp_body *body) {
    unsigned first = ZP_SUMMARY_PLACES + (body->is_system ? 0 : 2 * ZP_MEMBER_LIMIT);
    unsigned room = ZP_PLACE_COUNT - body->variable_count - first;
    body->shares_places = body->place_count >= room;
    return (zp_places)1 << (first + body->place_count++ % room);
}

/* The user's objects are what proofs are about, so they get the last places for themselves. */
static void read_objects(zp_body *body) {
    enum { MOST_OBJECTS = 40 };
    ZP_EACH_INSTRUCTION(each, LLVMGetEntryBasicBlock(body->function)) {
        if (!LLVMIsAAllocaInst(each) || body->variable_count == MOST_OBJECTS) return;
        LLVMMetadataRef class = zp_class_behind(zp_llvm_variable_at(each).type);
        if (class && !(LLVMDITypeGetFlags(class) & LLVMDIFlagTypePassByValue))
            add_value(
                body, each,
                (zp_value){.places = (zp_places)1 << (ZP_PLACE_COUNT - ++body->variable_count)});
    }
}

/* An allocator or a tag. */
static bool is_empty_class(LLVMTypeRef type) {
    if (LLVMGetTypeKind(type) != LLVMStructTypeKind || LLVMCountStructElementTypes(type) != 1)
        return false;
    const char *name = LLVMGetStructName(type);
    return name && zp_starts_with(name, "class.std::allocator");
}

static void read_variable(zp_body *body, LLVMValueRef variable) {
    zp_value value;
    if (!read_slot(variable, &value))
        value = (zp_value){
            .places = is_empty_class(LLVMGetAllocatedType(variable)) ? 0 : new_place(body)};
    add_value(body, variable, value);
}

static const zp_member *find_member(zp_effects *effects, zp_body *body, LLVMValueRef slot,
                                    zp_member wanted) {
    for (size_t i = 0; i < body->members.count; i++) {
        const zp_member *known = &body->members.items[i];
        if (known->argument != wanted.argument) continue;
        /* Members of different classes may be the same memory. */
        if (known->class != wanted.class) return NULL;
        if (known->offset_bytes == wanted.offset_bytes) return known;
    }
    zp_debug_node pointer = zp_llvm_debug_node(zp_llvm_variable_at(slot).type);
    while (pointer.kind == ZP_DEBUG_ALIAS) pointer = zp_llvm_debug_node(pointer.base);
    if (body->members.count == ZP_MEMBER_LIMIT || pointer.kind != ZP_DEBUG_POINTER) return NULL;
    LLVMMetadataRef type = zp_member_type_at(zp_class_behind(pointer.base), wanted.offset_bytes);
    if (zp_holding_of(&effects->holdings, type) < ZP_HOLDS_OWN) return NULL;

    wanted.at = ZP_SUMMARY_PLACES + 2 * body->members.count;
    body->objects |= (zp_places)1 << wanted.at;
    body->holds[zp_argument_at(wanted.argument)] |= (zp_places)3 << wanted.at;
    ZP_PUSH(&body->members, wanted);
    return &body->members.items[body->members.count - 1];
}

static void read_member(zp_effects *effects, zp_body *body, LLVMValueRef gep) {
    LLVMValueRef base = LLVMGetOperand(gep, 0), origin = zp_origin_of(body, base);
    if (!LLVMIsALoadInst(base) || !LLVMIsAArgument(origin) || LLVMGetNumOperands(gep) != 3) return;
    zp_places object = zp_places_of(body, origin);
    unsigned argument = (zp_first_place(object) - ZP_AT_ARGUMENTS) / 2;
    if (object & body->new_objects || argument == ZP_ARGUMENT_LIMIT - 1) return;
    zp_gep_steps steps = zp_llvm_gep_steps(effects->unit->module, gep);
    if (!steps.is_constant || steps.outer_bytes) return;
    const zp_member *member = find_member(effects, body, LLVMGetOperand(base, 0),
                                          (zp_member){.argument = argument,
                                                      .class = steps.source,
                                                      .offset_bytes = steps.inner_bytes});
    if (member) add_value(body, gep, (zp_value){.places = (zp_places)1 << member->at});
}

static bool is_address(LLVMValueRef number) {
    return LLVMIsAPtrToIntInst(number) || LLVMIsAConstantExpr(number);
}

static bool only_measures(LLVMValueRef number) {
    for (LLVMUseRef use = LLVMGetFirstUse(number); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        bool is_distance = LLVMGetInstructionOpcode(user) == LLVMSub &&
                           is_address(LLVMGetOperand(user, 0)) &&
                           is_address(LLVMGetOperand(user, 1));
        if (!is_distance && !LLVMIsAICmpInst(user)) return false;
    }
    return true;
}

static bool call_matters(const zp_body *body, LLVMValueRef call) {
    LLVMValueRef callee = zp_ir_callee(call);
    if (!callee || !zp_ir_name_starts(callee, "llvm.")) return true;
    if (zp_ir_name_starts(callee, "llvm.lifetime.end")) {
        LLVMValueRef ended = LLVMGetOperand(call, LLVMGetNumArgOperands(call) - 1);
        const zp_value *variable = zp_value_of(body, zp_ir_without_casts(ended));
        return !variable || !variable->is_slot;
    }
    return !zp_ir_name_starts(callee, "llvm.dbg.") && !zp_ir_name_starts(callee, "llvm.lifetime.");
}

static bool orders_threads(LLVMValueRef access) {
    return LLVMGetOrdering(access) > LLVMAtomicOrderingMonotonic;
}

static bool is_step(zp_effects *effects, zp_body *body, LLVMValueRef instruction) {
    const zp_value *slot;
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMAlloca:
        if (!zp_value_of(body, instruction)) read_variable(body, instruction);
        return false;
    case LLVMGetElementPtr:
        if (!body->is_system) read_member(effects, body, instruction);
        return false;
    case LLVMLoad:
        if (is_number(LLVMTypeOf(instruction))) return orders_threads(instruction);
        slot = zp_value_of(body, LLVMGetOperand(instruction, 0));
        if (!slot || !slot->is_slot || !LLVMIsAAllocaInst(LLVMGetOperand(instruction, 0)))
            return true;
        *zp_map_at(&body->value_numbers, (uintptr_t)instruction) = slot - body->values.items + 1;
        return false;
    case LLVMCall:
    case LLVMInvoke:
        return call_matters(body, instruction);
    case LLVMPtrToInt:
        return !only_measures(instruction);
    case LLVMRet:
        return LLVMGetNumOperands(instruction) > 0;
    case LLVMStore:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
    case LLVMFence:
    case LLVMCallBr:
        return true;
    case LLVMBitCast:
    case LLVMLandingPad:
        return false;
    default:
        return !is_number(LLVMTypeOf(instruction));
    }
}

static bool is_aligned_for_pointers(LLVMValueRef call, unsigned argument) {
    unsigned kind = LLVMGetEnumAttributeKindForName("align", strlen("align"));
    LLVMAttributeRef alignment = LLVMGetCallSiteEnumAttribute(call, argument + 1, kind);
    return !alignment || LLVMGetEnumAttributeValue(alignment) >= sizeof(void *);
}

/* A constructor copies a run of plain members at once, and that run has no type. */
static LLVMMetadataRef class_around(zp_effects *effects, LLVMValueRef address) {
    address = zp_ir_without_casts(address);
    if (!LLVMIsAGetElementPtrInst(address) || LLVMGetNumOperands(address) != 3) return NULL;
    LLVMMetadataRef class =
        zp_class_behind(zp_type_of_objects_at(effects->unit, LLVMGetOperand(address, 0), 0));
    return class && !zp_class_is_standard(class) ? class : NULL;
}

static bool copies_no_pointers(zp_effects *effects, LLVMValueRef call) {
    if (!LLVMIsAMemCpyInst(call) && !LLVMIsAMemMoveInst(call)) return false;
    if (!is_aligned_for_pointers(call, 0) && !is_aligned_for_pointers(call, 1)) return true;
    LLVMValueRef length = LLVMGetOperand(call, 2);
    uint64_t length_bytes = LLVMIsAConstantInt(length) ? LLVMConstIntGetZExtValue(length) : 0;
    for (unsigned side = 0; side < 2; side++) {
        LLVMValueRef address = LLVMGetOperand(call, side);
        LLVMMetadataRef type = zp_type_of_objects_at(effects->unit, address, length_bytes)
                                   ?: class_around(effects, address);
        if (is_aligned_for_pointers(call, side) &&
            zp_holding_of(&effects->holdings, type) >= ZP_HOLDS_OWN)
            return true;
    }
    return false;
}

static void read_arguments(zp_body *body) {
    LLVMValueRef function = body->function;
    if (zp_returns_in_memory(function) || zp_is_constructor(function))
        body->new_objects = zp_argument_object(0);
    unsigned index = 0;
    for (LLVMValueRef each = LLVMGetFirstParam(function); each; each = LLVMGetNextParam(each)) {
        uint32_t object = zp_argument_object(index++);
        if (!may_point(each)) continue;
        add_value(body, each, (zp_value){.places = object});
        body->objects |= object & ~body->new_objects;
    }
}

void zp_body_read(zp_effects *effects, zp_body *body) {
    zp_source_function source;
    body->is_system =
        zp_is_standard(body->function) ||
        (zp_source_describe(effects->unit, body->function, &source), source.is_system);
    body->holds = zp_allocate(ZP_PLACE_COUNT, sizeof *body->holds);
    body->holds[ZP_AT_GLOBALS] = ZP_PLACE(GLOBALS);
    body->holds[ZP_AT_ANYTHING] = ZP_PLACE(ANYTHING) | ZP_PLACE(GLOBALS);
    read_arguments(body);
    if (!body->is_system) read_objects(body);
    ZP_EACH_BLOCK(block, body->function) {
        ZP_EACH_INSTRUCTION(instruction, block) {
            if (!is_step(effects, body, instruction)) continue;
            ZP_PUSH(&body->steps,
                    (zp_step){.instruction = instruction,
                              .copies_no_pointers = copies_no_pointers(effects, instruction)});
            if (may_point(instruction)) add_value(body, instruction, (zp_value){0});
        }
    }
}

zp_places zp_body_allocate(zp_body *body) {
    zp_places place = new_place(body);
    body->heap |= place;
    return place;
}
