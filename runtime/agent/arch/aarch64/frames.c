#include "machine/frames.h"

#include "abi/probes.h"
#include "base/system.h"
#include "follow.h"

/* mov x8, SYS_rt_sigreturn */
#define LOAD_SIGNAL_RETURN (UINT32_C(0xd2800008) | SYS_rt_sigreturn << 5)
/* The scheduler may put this many instructions between saving a frame record and pointing to it. */
#define MOST_BETWEEN 32

/* The kernel's code for that has no unwind tables. */
bool zp_code_returns_from_signal(uintptr_t address) {
    return address % ZP_INSTRUCTION_BYTES == 0 && zp_is_readable(address + ZP_INSTRUCTION_BYTES) &&
           zp_word_at(address) == ((uint64_t)ZP_INSTRUCTION_SYSTEM_CALL << 32 | LOAD_SIGNAL_RETURN);
}

/* Without frame pointers a compiler saves the two registers together too, but then uses the first
 * for something else. */
static bool points_to_record(uintptr_t address, uintptr_t end, int64_t offset) {
    for (int i = 0; i < MOST_BETWEEN && address < end; i++, address += ZP_INSTRUCTION_BYTES) {
        zp_instruction it = zp_instruction_at(address);
        if (it.target == ZP_REGISTER_FP)
            return it.operation == ZP_ADD && it.base == ZP_REGISTER_SP && it.amount == offset;
    }
    return false;
}

/* The prologue need not be the first thing in a function. */
bool zp_code_has_frame_pointer(uintptr_t function, uintptr_t address) {
    for (uintptr_t at = function; at < address; at += ZP_INSTRUCTION_BYTES) {
        zp_instruction it = zp_instruction_at(at);
        if (it.operation == ZP_STORE && it.target == ZP_REGISTER_FP &&
            it.second == ZP_REGISTER_LINK && it.base == ZP_REGISTER_SP)
            return points_to_record(at + ZP_INSTRUCTION_BYTES, address, it.amount - it.step);
    }
    return false;
}

/* The constant is made in a register, and stored by sp or by fp. */
int32_t zp_code_find_mark(uintptr_t function, uintptr_t address) {
    machine_state state;
    zp_state_begin(&state);
    uintptr_t end = zp_smaller(address, function + ZP_MARK_SEARCH_BYTES);
    for (uintptr_t at = function; at < end; at += ZP_INSTRUCTION_BYTES) {
        zp_instruction it = zp_instruction_at(at);
        zp_formula fp = state.registers[ZP_REGISTER_FP];
        zp_formula slot = plus(state.registers[it.base], it.amount);
        const zp_formula unset = {.base = CONSTANT, .offsets = {ZP_MARK_UNSET}};
        bool is_second = is_same(state.registers[it.second], unset);
        if (it.operation == ZP_STORE && (is_second || is_same(state.registers[it.target], unset)))
            return is_below(slot, fp) ? slot.offsets[0] + 8 * is_second - fp.offsets[0] : 0;
        zp_state_follow(&state, &it);
    }
    return 0;
}
