#include "core/unwind/expression.h"

#define DEPTH_LIMIT 16
#define OPERATION_LIMIT 256

enum {
    OP_CONST1U = 0x08,
    OP_CONST8S = 0x0f,
    OP_CONSTU = 0x10,
    OP_CONSTS = 0x11,
    OP_DUP = 0x12,
    OP_DROP = 0x13,
    OP_OVER = 0x14,
    OP_PICK = 0x15,
    OP_SWAP = 0x16,
    OP_AND = 0x1a,
    OP_MINUS = 0x1c,
    OP_MUL = 0x1e,
    OP_NEG = 0x1f,
    OP_NOT = 0x20,
    OP_OR = 0x21,
    OP_PLUS = 0x22,
    OP_PLUS_UCONST = 0x23,
    OP_SHL = 0x24,
    OP_SHR = 0x25,
    OP_SHRA = 0x26,
    OP_XOR = 0x27,
    OP_BRA = 0x28,
    OP_EQ = 0x29,
    OP_GE = 0x2a,
    OP_GT = 0x2b,
    OP_LE = 0x2c,
    OP_LT = 0x2d,
    OP_NE = 0x2e,
    OP_SKIP = 0x2f,
    OP_BREGX = 0x92,
    OP_DEREF_SIZE = 0x94,
    OP_NOP = 0x96,
};

typedef struct {
    zp_reader in; /* any fault makes it fail */
    const uint8_t *start;
    const zp_registers *frame;
    uintptr_t values[DEPTH_LIMIT];
    size_t depth;
} machine;

static void push(machine *state, uintptr_t value) {
    state->in.failed |= state->depth == DEPTH_LIMIT;
    if (!state->in.failed) state->values[state->depth++] = value;
}

static uintptr_t pick(machine *state, uint64_t below_top) {
    state->in.failed |= below_top >= state->depth;
    return state->in.failed ? 0 : state->values[state->depth - 1 - below_top];
}

static uintptr_t pop(machine *state) {
    uintptr_t value = pick(state, 0);
    state->depth -= !state->in.failed;
    return value;
}

static uintptr_t read_constant(zp_reader *in, size_t size, bool is_signed) {
    unsigned spare_bits = 64 - 8 * (unsigned)size;
    uint64_t value = zp_read_fixed(in, size);
    return is_signed ? (uintptr_t)((int64_t)(value << spare_bits) >> spare_bits) : value;
}

static void push_register(machine *state, uint64_t number) {
    uintptr_t value = 0;
    state->in.failed |= !zp_register_get(state->frame, number, &value);
    push(state, value + zp_read_sleb(&state->in));
}

static void push_loaded(machine *state, uint64_t size) {
    uintptr_t address = pop(state), word = 0;
    state->in.failed |= !state->frame->load(state->frame->stack, address, &word);
    push(state, size < sizeof word ? word & ((UINT64_C(1) << 8 * size) - 1) : word);
}

static void jump_if(machine *state, bool jumps) {
    intptr_t distance = (intptr_t)read_constant(&state->in, 2, true);
    if (!jumps) return;
    state->in.failed |=
        distance < state->start - state->in.next || distance > state->in.end - state->in.next;
    if (!state->in.failed) state->in.next += distance;
}

static uintptr_t combine(machine *state, uint64_t operation) {
    uintptr_t right = pop(state), left = pop(state);
    switch (operation) {
    case OP_AND:
        return left & right;
    case OP_MINUS:
        return left - right;
    case OP_MUL:
        return left * right;
    case OP_OR:
        return left | right;
    case OP_PLUS:
        return left + right;
    case OP_SHL:
        return left << right % 64;
    case OP_SHR:
        return left >> right % 64;
    case OP_SHRA:
        return (uintptr_t)((intptr_t)left >> right % 64);
    case OP_XOR:
        return left ^ right;
    case OP_EQ:
    case OP_NE:
        return (left == right) == (operation == OP_EQ);
    case OP_GE:
    case OP_LT:
        return ((intptr_t)left >= (intptr_t)right) == (operation == OP_GE);
    case OP_GT:
    case OP_LE:
        return ((intptr_t)left > (intptr_t)right) == (operation == OP_GT);
    default:
        state->in.failed = true;
        return 0;
    }
}

static void run_named_operation(machine *state, uint64_t operation) {
    zp_reader *in = &state->in;
    switch (operation) {
    case OP_NOP:
        break;
    case ZP_OP_DEREF:
    case OP_DEREF_SIZE:
        push_loaded(state, operation == ZP_OP_DEREF ? sizeof(uintptr_t) : zp_read_fixed(in, 1));
        break;
    case OP_CONSTU:
    case OP_CONSTS:
        push(state, zp_read_leb(in, operation == OP_CONSTS));
        break;
    case OP_DUP:
    case OP_OVER:
    case OP_PICK:
        push(state,
             pick(state, operation == OP_PICK ? zp_read_fixed(in, 1) : operation == OP_OVER));
        break;
    case OP_DROP:
        pop(state);
        break;
    case OP_SWAP: {
        uintptr_t top = pop(state), below = pop(state);
        push(state, top);
        push(state, below);
        break;
    }
    case OP_NEG:
    case OP_NOT:
        push(state, ~pop(state) + (operation == OP_NEG));
        break;
    case OP_PLUS_UCONST: {
        uintptr_t amount = zp_read_uleb(in);
        push(state, pop(state) + amount);
        break;
    }
    case OP_BRA:
    case OP_SKIP:
        jump_if(state, operation == OP_SKIP || pop(state));
        break;
    case OP_BREGX:
        push_register(state, zp_read_uleb(in));
        break;
    default:
        push(state, combine(state, operation));
    }
}

bool zp_expression_evaluate(zp_reader expression, const zp_registers *frame, const uintptr_t *cfa,
                            uintptr_t *result) {
    machine state = {.in = expression, .start = expression.next, .frame = frame};
    if (cfa) push(&state, *cfa);
    for (unsigned count = 0; state.in.next < state.in.end && !state.in.failed; count++) {
        if (count == OPERATION_LIMIT) return false;
        uint64_t operation = zp_read_fixed(&state.in, 1);
        if (operation >= ZP_OP_LIT0 && operation < ZP_OP_LIT0 + 32)
            push(&state, operation - ZP_OP_LIT0);
        else if (operation >= ZP_OP_BREG0 && operation < ZP_OP_BREG0 + 32)
            push_register(&state, operation - ZP_OP_BREG0);
        else if (operation >= OP_CONST1U && operation <= OP_CONST8S)
            push(&state, read_constant(&state.in, (size_t)1 << (operation - OP_CONST1U) / 2,
                                       operation & 1));
        else
            run_named_operation(&state, operation);
    }
    *result = pop(&state);
    return !state.in.failed;
}
