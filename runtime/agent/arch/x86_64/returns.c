/* Follows one way through the code, keeping a formula for each register.
 *
 * Only moves, pushes, pops and additions of constants are followed. That is enough because a
 * function restores the stack pointer and its caller's registers with those, and any way to a `ret`
 * must restore them alike. */
#include "machine/returns.h"

#include "instruction.h"
#include "ways.h"

#define CALLEE_DEPTH 2
#define LONGEST_CALL_BYTES 7
#define DIRECT_CALL_BYTES 5

enum { RSP = 4, RBP = 5 };
enum { GROUP_ADD = 0, GROUP_SUB = 5, GROUP_CMP = 7 };
enum { GROUP_CALL = 2, GROUP_JUMP = 4, GROUP_PUSH = 6 };

static const uint8_t dwarf_number[ZP_REGISTER_COUNT] = {0, 2, 1,  3,  7,  6,  4,  5,
                                                        8, 9, 10, 11, 12, 13, 14, 15};

typedef struct {
    uintptr_t address;
    zp_formula registers[ZP_REGISTER_COUNT]; /* by the processor's numbers */
    store_list stores;
    zp_formula sp_at_call; /* of the last call with the least on the stack */
    uintptr_t callee;      /* of that call, or 0 if it is not known */
    bool may_assume, has_assumed, has_just_popped;
} way;

static void push(way *state, zp_formula value) {
    state->registers[RSP] = plus(state->registers[RSP], -8);
    store(&state->stores, state->registers[RSP], state->registers[RSP], value);
}

static zp_formula pop(way *state) {
    zp_formula top = state->registers[RSP];
    state->registers[RSP] = plus(top, 8);
    state->has_just_popped = true;
    return load(&state->stores, top);
}

static void forget(way *state, unsigned number) {
    state->registers[number] = number == RSP ? (zp_formula){.base = ALIGNED_SP} : unknown;
}

static zp_formula address_of(const way *state, const zp_instruction *it) {
    return it->base < ZP_BASE_OTHER ? plus(state->registers[it->base], it->displacement) : unknown;
}

static zp_formula operand_of(const way *state, const zp_instruction *it) {
    return it->is_memory ? load(&state->stores, address_of(state, it)) : state->registers[it->base];
}

static void set_operand(way *state, const zp_instruction *it, zp_formula value) {
    if (it->is_memory)
        store(&state->stores, state->registers[RSP], address_of(state, it), value);
    else
        state->registers[it->base] = value;
}

static void follow_constant_arithmetic(way *state, const zp_instruction *it) {
    unsigned operation = it->reg & 7;
    if (it->is_memory || operation == GROUP_CMP) return;
    int64_t amount = operation == GROUP_SUB ? -(int64_t)it->immediate : it->immediate;
    if (operation != GROUP_ADD && operation != GROUP_SUB) {
        forget(state, it->base);
        return;
    }
    state->registers[it->base] = plus(state->registers[it->base], amount);
    if (it->base == RSP) state->has_just_popped = amount > 0;
}

static void follow_wide(way *state, const zp_instruction *it) {
    unsigned opcode = it->opcode;
    bool is_arithmetic = opcode < 0x38 && (opcode & 5) == 1;
    if (opcode == 0x89) { /* mov to the operand */
        set_operand(state, it, state->registers[it->reg]);
    } else if (opcode == 0x8b) { /* mov from it */
        state->registers[it->reg] = operand_of(state, it);
    } else if (opcode == 0x8d) { /* lea */
        state->registers[it->reg] = address_of(state, it);
    } else if (opcode == 0x87) { /* xchg */
        zp_formula other = operand_of(state, it);
        set_operand(state, it, state->registers[it->reg]);
        state->registers[it->reg] = other;
    } else if (opcode == 0x81 || opcode == 0x83) {
        follow_constant_arithmetic(state, it);
    } else if (is_arithmetic && (opcode & 2 || !it->is_memory)) {
        forget(state, opcode & 2 ? it->reg : it->base);
    }
}

static void follow_data(way *state, const zp_instruction *it) {
    unsigned opcode = it->opcode;
    if (opcode >= 0x50 && opcode < 0x58) {
        push(state, state->registers[it->base]);
    } else if ((opcode >= 0x58 && opcode < 0x60) || opcode == 0x8f) {
        set_operand(state, it, pop(state));
    } else if (opcode == 0xff && (it->reg & 7) == GROUP_PUSH) {
        push(state, operand_of(state, it));
    } else if (opcode == 0x68 || opcode == 0x6a || opcode == 0x9c) { /* a constant, the flags */
        push(state, unknown);
    } else if (opcode == 0x9d) {
        pop(state);
    } else if (opcode == 0xc9) { /* leave */
        state->registers[RSP] = state->registers[RBP];
        state->registers[RBP] = pop(state);
    } else if (it->is_wide) {
        follow_wide(state, it);
    }
}

static bool is_call(const zp_instruction *it) {
    return it->opcode == 0xe8 || (it->opcode == 0xff && (it->reg & 7) == GROUP_CALL);
}

static bool is_branch(unsigned opcode) {
    return (opcode >= 0x70 && opcode < 0x80) || (opcode >= 0xe0 && opcode < 0xe4) ||
           (opcode >= ZP_OPCODE_ESCAPED + 0x80 && opcode < ZP_OPCODE_ESCAPED + 0x90);
}

/* int3, hlt, ud2 and ud1, and enter, which is not followed. */
static bool is_dead_end(unsigned opcode) {
    return opcode == 0xcc || opcode == 0xf4 || opcode == ZP_OPCODE_ESCAPED + 0x0b ||
           opcode == ZP_OPCODE_ESCAPED + 0xb9 || opcode == 0xc8;
}

/* A jump through a linker's pointer, or after an epilogue, is a tail call. */
static outcome follow_indirect_jump(way *state, const zp_instruction *it) {
    if (it->base == ZP_BASE_RIP) return RETURNS;
    if (!state->may_assume) return DEAD_END;
    state->has_assumed = true;
    return state->has_just_popped ? RETURNS : GOES_ON;
}

/* Whether padding or endbr64 comes next, as between functions. */
static bool is_between_functions(zp_code code, uintptr_t address) {
    zp_instruction it;
    return zp_instruction_decode((const uint8_t *)address, (const uint8_t *)code.end, &it) &&
           (it.opcode == 0x90 || it.opcode == ZP_OPCODE_ESCAPED + 0x1f ||
            it.opcode == ZP_OPCODE_ESCAPED + 0x1e);
}

static outcome follow_call(const search *all, way *state, uintptr_t callee) {
    zp_formula sp = state->registers[RSP], earlier = state->sp_at_call;
    if (earlier.base == UNKNOWN || is_same(earlier, sp) || is_below(earlier, sp)) {
        state->sp_at_call = sp;
        state->callee = callee;
    }
    state->has_just_popped = false;
    if (!is_between_functions(all->code, state->address)) return GOES_ON;
    state->has_assumed = true;
    return state->may_assume ? GOES_ON : DEAD_END;
}

static outcome follow_instruction(search *all, way *state) {
    zp_instruction it;
    if (state->address < all->code.start || state->address >= all->code.end ||
        !zp_instruction_decode((const uint8_t *)state->address, (const uint8_t *)all->code.end,
                               &it) ||
        is_dead_end(it.opcode))
        return DEAD_END;
    state->address += it.size_bytes;
    uintptr_t target = state->address + (uintptr_t)(intptr_t)it.immediate;
    if (it.opcode == 0xc3) return RETURNS;
    if (it.opcode == 0xff && (it.reg & 7) == GROUP_JUMP) return follow_indirect_jump(state, &it);
    if (is_call(&it)) return follow_call(all, state, it.opcode == 0xe8 ? target : 0);
    if (is_branch(it.opcode)) state->has_just_popped = false;
    if (it.opcode == 0xe9 || it.opcode == 0xeb ||
        (is_branch(it.opcode) && takes_branch(all, state->address))) {
        state->address = target;
    } else {
        follow_data(state, &it);
    }
    return GOES_ON;
}

/* The target of the direct call that ends at `address`, or 0. */
static uintptr_t callee_before(zp_code code, uintptr_t address) {
    const uint8_t *call = (const uint8_t *)address - DIRECT_CALL_BYTES;
    if (address < code.start + DIRECT_CALL_BYTES || address > code.end || *call != 0xe8) return 0;
    int32_t distance;
    memcpy(&distance, call + 1, sizeof distance);
    uintptr_t target = address + (uintptr_t)(intptr_t)distance;
    return target >= code.start && target < code.end ? target : 0;
}

static void begin_way(way *state, zp_code code, uintptr_t address, bool is_in_call) {
    for (size_t i = 0; i < ZP_REGISTER_COUNT; i++)
        state->registers[i] = (zp_formula){.base = dwarf_number[i]};
    state->address = address;
    state->stores.count = 0;
    state->sp_at_call = is_in_call ? state->registers[RSP] : unknown;
    state->callee = is_in_call ? callee_before(code, address) : 0;
    state->has_assumed = state->has_just_popped = false;
}

/* After a call that never returns comes the next function, whose `ret` finds the stack as it was
 * at the call. Compiled code keeps the stack aligned for calls, so it rarely returns like that.
 * Assembly does, so such a way counts if the callee is seen to end in a `ret` of its own. */
/* NOLINTNEXTLINE(misc-no-recursion): no deeper than CALLEE_DEPTH */
static bool find_way(search *all, way *state, uintptr_t address, bool is_in_call, unsigned depth) {
    for (unsigned attempt = 0; attempt < (depth ? CERTAIN_ATTEMPTS : ATTEMPTS); attempt++) {
        begin_way(state, all->code, address, is_in_call);
        state->may_assume = attempt >= CERTAIN_ATTEMPTS;
        outcome last = GOES_ON;
        for (; last == GOES_ON && all->budget; all->budget--) last = follow_instruction(all, state);
        zp_formula sp = state->registers[RSP];
        if (last != RETURNS || sp.base >= UNKNOWN || is_below(sp, state->sp_at_call) ||
            is_below(sp, (zp_formula){.base = ZP_REGISTER_SP}))
            continue;
        if (depth && ((const uint8_t *)state->address)[-1] != 0xc3) continue;
        if (!is_same(state->sp_at_call, sp)) return true;
        way inner;
        if (depth < CALLEE_DEPTH && find_way(all, &inner, state->callee, false, depth + 1))
            return true;
    }
    return false;
}

bool zp_code_find_return(zp_code code, uintptr_t address, bool is_in_call, zp_return *found) {
    search all = {.code = code, .budget = INSTRUCTION_BUDGET};
    way state;
    if (!find_way(&all, &state, address, is_in_call, 0)) return false;
    /* A `ret` to an address that the code has yet to push is a jump. */
    if (find_store(&state.stores, state.registers[RSP]) < state.stores.count) return false;
    pop(&state);
    for (size_t i = 0; i < ZP_REGISTER_COUNT; i++)
        found->registers[dwarf_number[i]] = state.registers[i];
    found->is_certain = !state.has_assumed;
    found->has_passed_call = false;
    return true;
}

bool zp_code_follows_call(zp_code code, uintptr_t address) {
    if (address <= code.start || address > code.end) return false;
    const uint8_t *end = (const uint8_t *)address;
    for (size_t size = 2; size <= LONGEST_CALL_BYTES && size <= address - code.start; size++) {
        zp_instruction it;
        if (zp_instruction_decode(end - size, end, &it) && it.size_bytes == size && is_call(&it))
            return true;
    }
    return false;
}

/* runtime.goexit is `nop; call runtime.goexit1; nop`, and the address is that of its call. */
bool zp_code_ends_goroutine(zp_code code, uintptr_t address) {
    const uint8_t *call = (const uint8_t *)address;
    return address > code.start && address + DIRECT_CALL_BYTES + 1 < code.end && call[-1] == 0x90 &&
           call[0] == 0xe8 && call[DIRECT_CALL_BYTES] == 0x90 &&
           call[DIRECT_CALL_BYTES + 1] == 0xcc;
}
