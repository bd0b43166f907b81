/* Follows a pointer forward through unoptimized IR, where each variable is a stack slot. On each
 * path, the first typed variable, field or return value gives the type. If two paths disagree, the
 * type is unknown. */
#include "receivers.h"

#include "source/debug_types.h"

#include <string.h>

enum { MAX_STEPS = 256, MAX_BLOCKS = 128, MAX_SIZE_DEPTH = 8, MAX_HEADER_BYTES = 4096 };

/* A value that is the pointer plus an offset. */
typedef struct {
    LLVMValueRef value;
    int64_t offset_bytes;
    bool is_typed; /* it has been through a typed variable */
} alias;

typedef struct {
    const zp_unit *unit;
    LLVMValueRef function;
    alias aliases[MAX_STEPS];
    unsigned count;

    LLVMMetadataRef element, parameter_element;
    LLVMValueRef untyped_address;
    int64_t forwarded_offset_bytes;
    bool is_forwarded, escapes, is_unsure;
} flow;

static void follow(flow *self, alias from, LLVMValueRef value) {
    for (unsigned i = 0; i < self->count; i++)
        if (self->aliases[i].value == value) return;
    from.value = value;
    if (self->count < MAX_STEPS)
        self->aliases[self->count++] = from;
    else
        self->is_unsure = true;
}

static bool are_same_type(LLVMMetadataRef one, LLVMMetadataRef other) {
    zp_element_type a, b;
    return one == other || (zp_type_describe_element(one, &a) &&
                            zp_type_describe_element(other, &b) && strcmp(a.name, b.name) == 0);
}

/* Returns whether the alias is typed from here on. */
static bool receive(flow *self, alias from, LLVMMetadataRef pointer) {
    LLVMMetadataRef element = NULL;
    if (from.is_typed || !zp_type_points_to(pointer, &element) || !element) return from.is_typed;
    if (from.offset_bytes) return true; /* a part of the block says nothing of the whole */
    self->is_unsure |= self->element && !are_same_type(self->element, element);
    self->element = element;
    return true;
}

/* Follows the loads of `slot` from `instruction` to the end of its block. Returns false if the slot
 * is overwritten first. */
static bool follow_loads(flow *self, alias from, LLVMValueRef slot, LLVMValueRef instruction) {
    for (; instruction; instruction = LLVMGetNextInstruction(instruction)) {
        LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
        if (opcode == LLVMStore && LLVMGetOperand(instruction, 1) == slot) return false;
        if (opcode == LLVMLoad && LLVMGetOperand(instruction, 0) == slot)
            follow(self, from, instruction);
    }
    return true;
}

typedef struct {
    LLVMBasicBlockRef items[MAX_BLOCKS];
    unsigned count;
} block_set;

static void add_successors(block_set *blocks, LLVMBasicBlockRef block) {
    LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(end) && blocks->count < MAX_BLOCKS; i++) {
        unsigned known = 0;
        blocks->items[blocks->count] = LLVMGetSuccessor(end, i);
        while (blocks->items[known] != blocks->items[blocks->count]) known++;
        blocks->count += known == blocks->count;
    }
}

static void follow_variable(flow *self, alias from, LLVMValueRef slot, LLVMValueRef store) {
    block_set blocks;
    blocks.count = 0;
    if (follow_loads(self, from, slot, LLVMGetNextInstruction(store)))
        add_successors(&blocks, LLVMGetInstructionParent(store));
    for (unsigned i = 0; i < blocks.count; i++)
        if (follow_loads(self, from, slot, LLVMGetFirstInstruction(blocks.items[i])))
            add_successors(&blocks, blocks.items[i]);
}

static void visit_store(flow *self, alias from, LLVMValueRef address, LLVMValueRef store) {
    LLVMMetadataRef declared = zp_type_of_pointer_at(self->unit, address);
    from.is_typed = receive(self, from, declared);
    if (LLVMIsAAllocaInst(address)) {
        follow_variable(self, from, address, store);
        return;
    }
    self->escapes = true;
    if (!declared && !from.offset_bytes && !self->untyped_address) self->untyped_address = address;
}

static void visit_return(flow *self, alias from) {
    LLVMMetadataRef result = zp_type_in_signature(self->function, 0), element;
    if (!zp_type_points_to(result, &element)) return;
    if (element) {
        receive(self, from, result);
        return;
    }
    self->is_unsure |= self->is_forwarded && self->forwarded_offset_bytes != from.offset_bytes;
    self->is_forwarded = true;
    self->forwarded_offset_bytes = from.offset_bytes;
}

/* Only where each parameter is one argument: the ABI may split a struct, or add a result. */
static void visit_argument(flow *self, LLVMValueRef value, LLVMValueRef call) {
    LLVMValueRef callee = zp_ir_callee(call);
    unsigned count = LLVMGetNumArgOperands(call);
    if (!callee || !zp_type_in_signature(callee, count) || zp_type_in_signature(callee, count + 1))
        return;
    for (unsigned i = 0; i < count; i++)
        if (LLVMGetOperand(call, i) == value)
            zp_type_points_to(zp_type_in_signature(callee, i + 1), &self->parameter_element);
}

static void visit_user(flow *self, alias from, LLVMValueRef user) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(user);
    if (opcode == LLVMBitCast || opcode == LLVMPHI || opcode == LLVMSelect) {
        follow(self, from, user);
    } else if (opcode == LLVMGetElementPtr) {
        zp_gep_steps steps = zp_llvm_gep_steps(self->unit->module, user);
        from.offset_bytes += steps.outer_bytes + (int64_t)steps.inner_bytes;
        if (steps.is_constant) follow(self, from, user);
    } else if (opcode == LLVMStore && LLVMGetOperand(user, 0) == from.value) {
        visit_store(self, from, LLVMGetOperand(user, 1), user);
    } else if (opcode == LLVMRet) {
        visit_return(self, from);
    } else if (zp_ir_is_call(user) && !from.offset_bytes && !LLVMIsALoadInst(from.value)) {
        visit_argument(self, from.value, user);
    }
}

static LLVMValueRef only_value_stored(LLVMValueRef slot) {
    LLVMValueRef stored = NULL;
    for (LLVMUseRef use = LLVMGetFirstUse(slot); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!LLVMIsAStoreInst(user)) continue;
        if (stored) return NULL;
        stored = LLVMGetOperand(user, 0);
    }
    return stored;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_SIZE_DEPTH */
static bool comes_from_parameter(LLVMValueRef number, unsigned depth) {
    if (!number || depth > MAX_SIZE_DEPTH) return false;
    if (LLVMIsAArgument(number)) return true;
    if (LLVMIsALoadInst(number)) {
        LLVMValueRef slot = LLVMGetOperand(number, 0);
        return LLVMIsAAllocaInst(slot) && comes_from_parameter(only_value_stored(slot), depth + 1);
    }
    if (!LLVMIsABinaryOperator(number) && !LLVMIsACastInst(number)) return false;
    for (int i = 0; i < LLVMGetNumOperands(number); i++)
        if (comes_from_parameter(LLVMGetOperand(number, (unsigned)i), depth + 1)) return true;
    return false;
}

/* A wrapper asks for what its caller asked for. A pool asks for a chunk of its own choosing. */
static bool is_sized_by_caller(LLVMValueRef call) {
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef argument = LLVMGetOperand(call, i);
        if (LLVMGetTypeKind(LLVMTypeOf(argument)) == LLVMIntegerTypeKind &&
            comes_from_parameter(argument, 0))
            return true;
    }
    return false;
}

static bool is_wrapper(const flow *self, LLVMValueRef call) {
    if (!self->is_forwarded || (uint64_t)self->forwarded_offset_bytes > MAX_HEADER_BYTES)
        return false;
    if (!self->element) return !self->escapes || is_sized_by_caller(call);
    /* Its own type may be that of a header, or just bytes. */
    zp_element_type own;
    bool is_bytes = zp_type_describe_element(self->element, &own) && own.size_bytes == 1;
    return (self->forwarded_offset_bytes || is_bytes) && is_sized_by_caller(call);
}

static zp_receiver conclude(flow *self, LLVMValueRef call) {
    for (unsigned i = 0; i < self->count; i++)
        for (LLVMUseRef use = LLVMGetFirstUse(self->aliases[i].value); use;
             use = LLVMGetNextUse(use))
            visit_user(self, self->aliases[i], LLVMGetUser(use));
    if (self->is_unsure) return (zp_receiver){0};
    if (is_wrapper(self, call))
        return (zp_receiver){.is_forwarded = true, (uint32_t)self->forwarded_offset_bytes};
    return (zp_receiver){.element = self->element ? self->element : self->parameter_element,
                         .address = self->untyped_address};
}

/* The aliases are many, and need no clearing. */
static void start(flow *self, const zp_unit *unit, LLVMValueRef call) {
    self->unit = unit;
    self->function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(call));
    self->count = 0;
    self->element = self->parameter_element = NULL;
    self->untyped_address = NULL;
    self->is_forwarded = self->escapes = self->is_unsure = false;
}

zp_receiver zp_receiver_of_result(const zp_unit *unit, LLVMValueRef call) {
    flow self;
    start(&self, unit, call);
    follow(&self, (alias){0}, call);
    return conclude(&self, call);
}

zp_receiver zp_receiver_of_output(const zp_unit *unit, LLVMValueRef call) {
    flow self;
    start(&self, unit, call);
    LLVMValueRef address = LLVMGetOperand(call, 0);
    visit_store(&self, (alias){0},
                LLVMIsABitCastInst(address) ? LLVMGetOperand(address, 0) : address, call);
    return conclude(&self, call);
}
