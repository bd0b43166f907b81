#include "core/unwind/frame_program.h"

#define REMEMBERED_LIMIT 4

enum {
    CFA_NOP = 0x00,
    CFA_ADVANCE_LOC1 = 0x02,
    CFA_ADVANCE_LOC2 = 0x03,
    CFA_ADVANCE_LOC4 = 0x04,
    CFA_OFFSET_EXTENDED = 0x05,
    CFA_RESTORE_EXTENDED = 0x06,
    CFA_UNDEFINED = 0x07,
    CFA_SAME_VALUE = 0x08,
    CFA_REGISTER = 0x09,
    CFA_REMEMBER_STATE = 0x0a,
    CFA_RESTORE_STATE = 0x0b,
    CFA_DEF_CFA = 0x0c,
    CFA_DEF_CFA_REGISTER = 0x0d,
    CFA_DEF_CFA_OFFSET = 0x0e,
    CFA_DEF_CFA_EXPRESSION = 0x0f,
    CFA_EXPRESSION = 0x10,
    CFA_OFFSET_EXTENDED_SF = 0x11,
    CFA_DEF_CFA_SF = 0x12,
    CFA_DEF_CFA_OFFSET_SF = 0x13,
    CFA_VAL_OFFSET = 0x14,
    CFA_VAL_OFFSET_SF = 0x15,
    CFA_VAL_EXPRESSION = 0x16,
    CFA_GNU_ARGS_SIZE = 0x2e,
    /* These three have an operand in their low six bits. */
    CFA_ADVANCE_LOC = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
};

enum { OP_DEREF = 0x06, OP_LIT0 = 0x30, OP_BREG0 = 0x70 };

typedef enum { UNCHANGED, AT_OFFSET, UNDEFINED, ELSEWHERE } place;
typedef enum { CFA_FROM_REGISTER, CFA_THROUGH_FP, CFA_UNKNOWN } cfa_form;

typedef struct {
    place where;
    uint64_t offset;
} column;

typedef struct {
    cfa_form form;
    uint64_t cfa_register, cfa_offset;
    column base, fp, return_address;
} row;

typedef struct {
    const zp_frame_program *program;
    uintptr_t location, target;
    row now, initial, remembered[REMEMBERED_LIMIT];
    size_t remembered_count;
} machine;

static void set_column(machine *state, uint64_t number, place where, uint64_t factored_offset) {
    column value = {where, factored_offset * state->program->data_factor};
    if (number == ZP_REGISTER_BASE) state->now.base = value;
    if (number == ZP_REGISTER_FP) state->now.fp = value;
    if (number == ZP_RETURN_ADDRESS_COLUMN) state->now.return_address = value;
}

static void restore_column(machine *state, uint64_t number) {
    if (number == ZP_REGISTER_BASE) state->now.base = state->initial.base;
    if (number == ZP_REGISTER_FP) state->now.fp = state->initial.fp;
    if (number == ZP_RETURN_ADDRESS_COLUMN)
        state->now.return_address = state->initial.return_address;
}

static void define_cfa(machine *state, uint64_t number, uint64_t offset) {
    state->now.form = CFA_FROM_REGISTER;
    state->now.cfa_register = number;
    state->now.cfa_offset = offset;
}

/* Compilers and linkers emit two expressions: gcc's for a realigned stack, and the PLT's, where
 * the CFA is sp + 8, or 8 more from a given byte of each 16-byte entry. */
static void define_cfa_by_expression(machine *state, zp_reader expression) {
    uint64_t base = zp_read_fixed(&expression, 1) - OP_BREG0;
    uint64_t offset = zp_read_sleb(&expression);
    uint64_t operation = zp_read_fixed(&expression, 1);
    size_t left = (size_t)(expression.end - expression.next);
    state->now.form = CFA_UNKNOWN;
    if (base == ZP_REGISTER_FP && operation == OP_DEREF && left == 0) {
        state->now.form = CFA_THROUGH_FP;
        state->now.cfa_offset = offset;
    } else if (base == ZP_REGISTER_SP && operation == OP_BREG0 + ZP_RETURN_ADDRESS_COLUMN &&
               left == 8) {
        uint64_t first_byte_after_push = (uint64_t)expression.next[3] - OP_LIT0;
        define_cfa(state, base, offset + (state->target % 16 >= first_byte_after_push ? 8 : 0));
    }
}

static void run_column_instruction(machine *state, uint64_t opcode, zp_reader *in) {
    uint64_t number = zp_read_uleb(in);
    switch (opcode) {
    case CFA_OFFSET_EXTENDED:
    case CFA_OFFSET_EXTENDED_SF:
        set_column(state, number, AT_OFFSET, zp_read_leb(in, opcode == CFA_OFFSET_EXTENDED_SF));
        break;
    case CFA_RESTORE_EXTENDED:
        restore_column(state, number);
        break;
    case CFA_UNDEFINED:
        set_column(state, number, UNDEFINED, 0);
        break;
    case CFA_SAME_VALUE:
        set_column(state, number, UNCHANGED, 0);
        break;
    case CFA_REGISTER:
    case CFA_VAL_OFFSET:
    case CFA_VAL_OFFSET_SF:
        set_column(state, number, ELSEWHERE, zp_read_uleb(in));
        break;
    case CFA_EXPRESSION:
    case CFA_VAL_EXPRESSION:
        zp_read_part(in, zp_read_uleb(in));
        set_column(state, number, ELSEWHERE, 0);
        break;
    case CFA_DEF_CFA:
        define_cfa(state, number, zp_read_uleb(in));
        break;
    case CFA_DEF_CFA_SF:
        define_cfa(state, number, zp_read_sleb(in) * state->program->data_factor);
        break;
    case CFA_DEF_CFA_REGISTER:
        define_cfa(state, number, state->now.cfa_offset);
        break;
    default:
        in->failed = true;
    }
}

static void run_instruction(machine *state, uint64_t opcode, zp_reader *in) {
    uint64_t operand = opcode & 0x3f;
    switch (opcode & 0xc0 ? opcode & 0xc0 : opcode) {
    case CFA_NOP:
        break;
    case CFA_ADVANCE_LOC:
        state->location += operand * state->program->code_factor;
        break;
    case CFA_ADVANCE_LOC1:
    case CFA_ADVANCE_LOC2:
    case CFA_ADVANCE_LOC4:
        operand = zp_read_fixed(in, (size_t)1 << (opcode - CFA_ADVANCE_LOC1));
        state->location += operand * state->program->code_factor;
        break;
    case CFA_OFFSET:
        set_column(state, operand, AT_OFFSET, zp_read_uleb(in));
        break;
    case CFA_RESTORE:
        restore_column(state, operand);
        break;
    case CFA_REMEMBER_STATE:
        in->failed |= state->remembered_count == REMEMBERED_LIMIT;
        if (!in->failed) state->remembered[state->remembered_count++] = state->now;
        break;
    case CFA_RESTORE_STATE:
        in->failed |= state->remembered_count == 0;
        if (!in->failed) state->now = state->remembered[--state->remembered_count];
        break;
    case CFA_DEF_CFA_OFFSET:
        state->now.cfa_offset = zp_read_uleb(in);
        break;
    case CFA_DEF_CFA_OFFSET_SF:
        state->now.cfa_offset = zp_read_sleb(in) * state->program->data_factor;
        break;
    case CFA_DEF_CFA_EXPRESSION:
        define_cfa_by_expression(state, zp_read_part(in, zp_read_uleb(in)));
        break;
    case CFA_GNU_ARGS_SIZE:
        zp_read_uleb(in);
        break;
    default:
        run_column_instruction(state, opcode, in);
    }
}

static bool run(machine *state, zp_reader in) {
    while (in.next < in.end && !in.failed && state->location <= state->target)
        run_instruction(state, zp_read_fixed(&in, 1), &in);
    return !in.failed;
}

static int64_t slot_of(column saved) {
    return saved.where == AT_OFFSET ? (int64_t)saved.offset / 8 : 0;
}

static zp_rule rule_of(const row *last) {
    const zp_rule unsupported = {.kind = ZP_RULE_UNSUPPORTED};
    const int64_t offset_limit = 1 << (ZP_RULE_OFFSET_BITS - 1);
    int64_t offset = (int64_t)last->cfa_offset;
    if (last->return_address.where == UNDEFINED) return (zp_rule){.kind = ZP_RULE_OUTERMOST};
    if (slot_of(last->return_address) != -1 || last->form == CFA_UNKNOWN ||
        offset >= offset_limit || offset <= -offset_limit)
        return unsupported;
    if (last->form == CFA_THROUGH_FP)
        return (zp_rule){.kind = ZP_RULE_REALIGNED, .offset = (int32_t)offset};

    int64_t fp_slot = slot_of(last->fp), base_slot = slot_of(last->base);
    if (last->cfa_register >= ZP_REGISTER_COUNT || fp_slot != (int8_t)fp_slot) return unsupported;
    zp_rule rule = {.kind = ZP_RULE_FRAME_POINTER,
                    .base_slot = base_slot == (int8_t)base_slot ? (int32_t)base_slot : 0};
    if (last->cfa_register == ZP_REGISTER_FP && offset == 16 && fp_slot == -2) return rule;
    rule.kind = (uint8_t)(ZP_RULE_REGISTER + last->cfa_register);
    rule.offset = (int32_t)offset;
    rule.fp_slot = (int8_t)fp_slot;
    return rule;
}

zp_rule zp_frame_program_rule(const zp_frame_program *program, uintptr_t address) {
    machine state = {.program = program,
                     .location = program->function,
                     .target = address,
                     .now.form = CFA_UNKNOWN};
    bool understood = run(&state, program->common);
    state.initial = state.now;
    if (!understood || !run(&state, program->own)) return (zp_rule){.kind = ZP_RULE_UNSUPPORTED};
    return rule_of(&state.now);
}
