#include "core/unwind/frame_program.h"

#include "core/unwind/expression.h"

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
    CFA_NEGATE_RA_STATE = 0x2d,
    CFA_GNU_ARGS_SIZE = 0x2e,
    /* These three have an operand in their low six bits. */
    CFA_ADVANCE_LOC = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
};

typedef enum {
    UNCHANGED,
    UNDEFINED,
    AT_OFFSET, /* from the CFA */
    IS_OFFSET,
    IN_REGISTER,
    AT_EXPRESSION,
    IS_EXPRESSION,
} place;

typedef struct {
    place where;
    /* An offset, a register's number, or how far an expression is from the program's own start. */
    int32_t operand;
} column;

typedef struct {
    column cfa; /* IN_REGISTER, to which the offset is added, or IS_EXPRESSION */
    int64_t cfa_offset;
    column columns[ZP_COLUMN_COUNT];
} row;

typedef struct {
    const zp_frame_program *program;
    uintptr_t location, target;
    row now, initial, remembered[REMEMBERED_LIMIT];
    size_t remembered_count;
} machine;

static void set_column(machine *state, uint64_t number, place where, uint64_t operand) {
    if (where == AT_OFFSET || where == IS_OFFSET) operand *= state->program->data_factor;
    if (number < ZP_COLUMN_COUNT) state->now.columns[number] = (column){where, (int32_t)operand};
}

static void restore_column(machine *state, uint64_t number) {
    if (number < ZP_COLUMN_COUNT) state->now.columns[number] = state->initial.columns[number];
}

static void define_cfa(machine *state, uint64_t number, uint64_t offset) {
    state->now.cfa = (column){IN_REGISTER, (int32_t)number};
    state->now.cfa_offset = (int64_t)offset;
}

/* Steps over an expression, and returns the operand that finds it again. */
static int32_t pass_expression(const machine *state, zp_reader *in) {
    ptrdiff_t distance = in->next - state->program->own.next;
    zp_read_part(in, zp_read_uleb(in));
    in->failed |= distance != (int32_t)distance;
    return (int32_t)distance;
}

static zp_reader expression_of(const zp_frame_program *program, column described) {
    const uint8_t *end = described.operand < 0 ? program->common.end : program->own.end;
    zp_reader in = {program->own.next + described.operand, end, false};
    /* Only damaged tables have the common entry after the function's own. */
    if (in.next > in.end) return (zp_reader){end, end, true};
    return zp_read_part(&in, zp_read_uleb(&in));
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
        set_column(state, number, IN_REGISTER, zp_read_uleb(in));
        break;
    case CFA_VAL_OFFSET:
    case CFA_VAL_OFFSET_SF:
        set_column(state, number, IS_OFFSET, zp_read_leb(in, opcode == CFA_VAL_OFFSET_SF));
        break;
    case CFA_EXPRESSION:
    case CFA_VAL_EXPRESSION:
        set_column(state, number, opcode == CFA_EXPRESSION ? AT_EXPRESSION : IS_EXPRESSION,
                   (uint64_t)pass_expression(state, in));
        break;
    case CFA_DEF_CFA:
        define_cfa(state, number, zp_read_uleb(in));
        break;
    case CFA_DEF_CFA_SF:
        define_cfa(state, number, zp_read_sleb(in) * state->program->data_factor);
        break;
    case CFA_DEF_CFA_REGISTER:
        define_cfa(state, number, (uint64_t)state->now.cfa_offset);
        break;
    default:
        in->failed = true;
    }
}

static void run_instruction(machine *state, uint64_t opcode, zp_reader *in) {
    uint64_t operand = opcode & 0x3f;
    switch (opcode & 0xc0 ? opcode & 0xc0 : opcode) {
    case CFA_NOP:
    case CFA_NEGATE_RA_STATE: /* signed or not, the address is read alike */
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
        state->now.cfa_offset = (int64_t)zp_read_uleb(in);
        break;
    case CFA_DEF_CFA_OFFSET_SF:
        state->now.cfa_offset = (int64_t)(zp_read_sleb(in) * state->program->data_factor);
        break;
    case CFA_DEF_CFA_EXPRESSION:
        state->now.cfa = (column){IS_EXPRESSION, pass_expression(state, in)};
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

static bool find_row(const zp_frame_program *program, uintptr_t address, row *found) {
    machine state = {.program = program, .location = program->function, .target = address};
    bool understood = run(&state, program->common);
    state.initial = state.now;
    if (!understood || !run(&state, program->own)) return false;
    *found = state.now;
    return true;
}

/* Two expressions are common enough for a rule: gcc's for a realigned stack, and the PLT's, where
 * the CFA is sp + 8, or 8 more from a given byte of each 16-byte entry. */
static zp_rule rule_of_expression(zp_reader expression, place fp, uintptr_t address) {
    uint64_t base = zp_read_fixed(&expression, 1) - ZP_OP_BREG0;
    int64_t offset = (int64_t)zp_read_sleb(&expression);
    uint64_t operation = zp_read_fixed(&expression, 1);
    size_t left = (size_t)(expression.end - expression.next);
    if (offset != (int16_t)offset) return (zp_rule){.kind = ZP_RULE_COMPLEX};
    if (base == ZP_REGISTER_FP && operation == ZP_OP_DEREF && left == 0 && fp == AT_EXPRESSION)
        return (zp_rule){.kind = ZP_RULE_REALIGNED, .offset = (int32_t)offset};
    if (base != ZP_REGISTER_SP || operation != ZP_OP_BREG0 + ZP_RETURN_ADDRESS_COLUMN || left != 8)
        return (zp_rule){.kind = ZP_RULE_COMPLEX};
    uint64_t first_byte_after_push = (uint64_t)expression.next[3] - ZP_OP_LIT0;
    return zp_register_rule(base, offset + (address % 16 >= first_byte_after_push ? 8 : 0), -8, 0);
}

static bool is_blank(zp_reader instructions) {
    while (instructions.next < instructions.end)
        if (*instructions.next++ != CFA_NOP) return false;
    return true;
}

zp_rule zp_frame_program_rule(const zp_frame_program *program, uintptr_t address) {
    const zp_rule complex = {.kind = ZP_RULE_COMPLEX};
    row last;
    if (!find_row(program, address, &last)) return complex;
    column return_address = last.columns[program->return_column];
    column fp = last.columns[ZP_REGISTER_FP];
    if (return_address.where == UNDEFINED) return (zp_rule){.kind = ZP_RULE_OUTERMOST};
    if (return_address.where > AT_OFFSET || program->return_column != ZP_REGISTER_LINK ||
        last.columns[ZP_REGISTER_SP].where != UNCHANGED)
        return complex;
    if (last.cfa.where == IS_EXPRESSION && !ZP_HAS_LINK_REGISTER && return_address.operand == -8)
        return rule_of_expression(expression_of(program, last.cfa), fp.where, address);
    if (last.cfa.where != IN_REGISTER || fp.where > AT_OFFSET) return complex;
    zp_rule rule = zp_register_rule((uint64_t)last.cfa.operand, last.cfa_offset,
                                    return_address.operand, fp.operand);
    if (rule.kind == ZP_RULE_REGISTER + ZP_REGISTER_FP && rule.fp_slot == ZP_FP_SLOT_OF_PAIR &&
        last.cfa_offset + fp.operand == 0)
        return (zp_rule){.kind = ZP_RULE_FRAME_POINTER, .return_place = rule.return_place};
    if (is_blank(program->own)) rule.flags = ZP_RULE_BLANK_TABLES;
    return rule;
}

/* `cfa` is NULL for the CFA's own column. */
static bool evaluate(const zp_frame_program *program, column described, const zp_registers *frame,
                     const uintptr_t *cfa, uintptr_t *value) {
    if (described.where == IN_REGISTER)
        return zp_register_get(frame, (uint64_t)described.operand, value);
    if (described.where == AT_EXPRESSION || described.where == IS_EXPRESSION) {
        if (!zp_expression_evaluate(expression_of(program, described), frame, cfa, value))
            return false;
    } else if (cfa && described.where != UNDEFINED) {
        *value = *cfa + (uintptr_t)(intptr_t)described.operand;
    } else {
        return false;
    }
    bool is_address = described.where == AT_OFFSET || described.where == AT_EXPRESSION;
    return !is_address || frame->load(frame->stack, *value, value);
}

bool zp_frame_program_unwind(const zp_frame_program *program, uintptr_t address,
                             zp_registers *frame) {
    row last;
    uintptr_t cfa, value;
    if (!find_row(program, address, &last) || !evaluate(program, last.cfa, frame, NULL, &cfa))
        return false;
    if (last.cfa.where == IN_REGISTER) cfa += (uintptr_t)last.cfa_offset;
    zp_registers caller = *frame;
    caller.known &= ~(UINT64_C(1) << ZP_RETURN_ADDRESS_COLUMN);
    zp_register_set(&caller, ZP_REGISTER_SP, cfa);
    for (unsigned number = 0; number < ZP_COLUMN_COUNT; number++) {
        if (last.columns[number].where == UNCHANGED) continue;
        caller.known &= ~(UINT64_C(1) << number);
        if (evaluate(program, last.columns[number], frame, &cfa, &value))
            zp_register_set(&caller, number, value);
    }
    if (!zp_register_get(&caller, ZP_REGISTER_SP, &value) ||
        !zp_register_get(&caller, program->return_column, &value))
        return false;
    zp_register_set(&caller, ZP_RETURN_ADDRESS_COLUMN, zp_code_address(value));
    *frame = caller;
    return true;
}
