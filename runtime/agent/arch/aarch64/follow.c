#include "follow.h"

#define LAST_SCRATCH_REGISTER 17

void zp_state_begin(machine_state *state) {
    for (int i = 0; i < ZP_REGISTER_COUNT; i++)
        state->registers[i] = (zp_formula){.base = (uint8_t)i};
    state->registers[ZP_NO_REGISTER] = unknown;
    state->stores.count = 0;
}

static void set(machine_state *state, uint8_t number, zp_formula value) {
    if (number == ZP_REGISTER_SP && value.base == UNKNOWN) value = (zp_formula){.base = ALIGNED_SP};
    if (number != ZP_NO_REGISTER) state->registers[number] = value;
}

static void follow_store(machine_state *state, zp_formula address, uint8_t number) {
    /* A walk needs only the frame pointer and the link register back. */
    zp_formula value = state->registers[number];
    if (number >= ZP_REGISTER_FP && number != ZP_NO_REGISTER)
        store(&state->stores, state->registers[ZP_REGISTER_SP], address, value);
}

void zp_state_follow(machine_state *state, const zp_instruction *it) {
    zp_formula base = state->registers[it->base], address = plus(base, it->amount);
    zp_formula target = state->registers[it->target], second = state->registers[it->second];
    switch (it->operation) {
    case ZP_ADD:
        set(state, it->target, address);
        break;
    case ZP_CONSTANT:
        set(state, it->target, plus((zp_formula){.base = CONSTANT}, it->amount));
        break;
    case ZP_INSERT:
        set(state, it->target,
            target.base == CONSTANT && !(target.offsets[0] >> 16) && it->amount >> 16
                ? plus(target, it->amount)
                : unknown);
        break;
    case ZP_ADD_REGISTER:
        set(state, it->target,
            second.base == CONSTANT ? plus(base, it->amount * second.offsets[0]) : unknown);
        break;
    case ZP_LOAD:
        set(state, it->target, load(&state->stores, address));
        set(state, it->second, load(&state->stores, plus(address, 8)));
        break;
    case ZP_STORE:
        follow_store(state, address, it->target);
        follow_store(state, plus(address, 8), it->second);
        break;
    case ZP_CALL:
        for (uint8_t i = 0; i <= LAST_SCRATCH_REGISTER; i++) set(state, i, unknown);
        set(state, ZP_REGISTER_LINK, unknown);
        break;
    default:
        set(state, it->target, unknown);
        set(state, it->second, unknown);
    }
    if (it->step) set(state, it->base, plus(base, it->step));
}
