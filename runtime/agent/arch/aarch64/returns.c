/* Follows one way through the code to a `ret`, keeping a formula for each register. A call forgets
 * the link register, so a way that runs past the end of its function finds no return address. */
#include "machine/returns.h"

#include "follow.h"

/* mov x0, x0, which is Go's no-op. */
#define GO_NO_OP UINT32_C(0xaa0003e0)

enum { STUB_SLOT = 16, STUB_TARGET = 17 };

typedef struct {
    uintptr_t address;
    machine_state state;
    bool may_assume, has_assumed, has_passed_call;
} way;

static bool holds_instruction(zp_code code, uintptr_t address) {
    return address % ZP_INSTRUCTION_BYTES == 0 && address >= code.start && address < code.end &&
           code.end - address >= ZP_INSTRUCTION_BYTES;
}

/* A linker's stub sets x16 and jumps to x17, perhaps with an authentication between. */
static bool ends_stub(zp_code code, uintptr_t jump, uint8_t target) {
    for (uintptr_t at = jump - 8; target == STUB_TARGET && at < jump; at += ZP_INSTRUCTION_BYTES) {
        if (!holds_instruction(code, at)) continue;
        zp_instruction it = zp_instruction_at(at);
        if (it.operation == ZP_ADD && it.target == STUB_SLOT && it.base == STUB_SLOT) return true;
    }
    return false;
}

/* Any other is a tail call if it uses those two registers or the frame is gone, and else a switch,
 * whose first case may follow. */
static outcome follow_jump_to_register(const search *all, way *now, const zp_instruction *it) {
    if (ends_stub(all->code, now->address - ZP_INSTRUCTION_BYTES, it->base)) return RETURNS;
    if (!now->may_assume) return DEAD_END;
    now->has_assumed = true;
    bool is_tail_call = it->base == STUB_SLOT || it->base == STUB_TARGET ||
                        now->state.registers[ZP_REGISTER_LINK].loads;
    return is_tail_call ? RETURNS : GOES_ON;
}

static outcome follow_instruction(search *all, way *now) {
    if (!holds_instruction(all->code, now->address)) return DEAD_END;
    zp_instruction it = zp_instruction_at(now->address);
    bool jumps = it.operation == ZP_JUMP ||
                 (it.operation == ZP_BRANCH && takes_branch(all, now->address / 2));
    now->address += jumps ? (uintptr_t)it.amount : ZP_INSTRUCTION_BYTES;
    if (it.operation == ZP_TRAP) return DEAD_END;
    if (it.operation == ZP_JUMP_TO_REGISTER) return follow_jump_to_register(all, now, &it);
    if (it.operation == ZP_RETURN) {
        now->state.registers[ZP_REGISTER_LINK] = now->state.registers[it.base];
        return RETURNS;
    }
    now->has_passed_call |= it.operation == ZP_CALL;
    zp_state_follow(&now->state, &it);
    return GOES_ON;
}

static bool is_whole_return(const machine_state *state) {
    zp_formula sp = state->registers[ZP_REGISTER_SP];
    return sp.base < UNKNOWN && state->registers[ZP_REGISTER_LINK].base < UNKNOWN &&
           !is_below(sp, (zp_formula){.base = ZP_REGISTER_SP});
}

bool zp_code_find_return(zp_code code, uintptr_t address, bool is_in_call, zp_return *found) {
    search all = {.code = code, .budget = INSTRUCTION_BUDGET};
    way now;
    for (unsigned attempt = 0; attempt < ATTEMPTS; attempt++) {
        zp_state_begin(&now.state);
        if (is_in_call) zp_state_follow(&now.state, &(zp_instruction){.operation = ZP_CALL});
        now.address = address;
        now.may_assume = attempt >= CERTAIN_ATTEMPTS;
        now.has_assumed = now.has_passed_call = false;
        outcome last = GOES_ON;
        for (; last == GOES_ON && all.budget; all.budget--) last = follow_instruction(&all, &now);
        if (last != RETURNS || !is_whole_return(&now.state)) continue;
        /* The stores of the other registers were not kept, so no load of one can be believed. */
        for (size_t i = 0; i < ZP_REGISTER_COUNT; i++) {
            zp_formula value = now.state.registers[i];
            bool is_untouched = value.base == i && !value.loads && !value.offsets[0];
            found->registers[i] = i >= ZP_REGISTER_FP || is_untouched ? value : unknown;
        }
        found->is_certain = !now.has_assumed;
        found->has_passed_call = now.has_passed_call;
        return true;
    }
    return false;
}

bool zp_code_follows_call(zp_code code, uintptr_t address) {
    uintptr_t call = address - ZP_INSTRUCTION_BYTES;
    return holds_instruction(code, call) && zp_instruction_at(call).operation == ZP_CALL;
}

/* runtime.goexit is a no-op, a call of runtime.goexit1 and a no-op. The address is the call's. */
bool zp_code_ends_goroutine(zp_code code, uintptr_t address) {
    const uint32_t *call = (const uint32_t *)address;
    return holds_instruction(code, (uintptr_t)(call - 1)) &&
           holds_instruction(code, (uintptr_t)(call + 1)) && call[-1] == GO_NO_OP &&
           zp_instruction_at(address).operation == ZP_CALL && call[1] == GO_NO_OP;
}
