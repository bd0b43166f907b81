/* What one instruction does to the formulas of the registers. */
#ifndef ZP_AGENT_FOLLOW_H
#define ZP_AGENT_FOLLOW_H

#include "instruction.h"
#include "ways.h"

/* The base of a number that an instruction made. */
enum { CONSTANT = ALIGNED_SP + 1 };

typedef struct {
    zp_formula registers[ZP_NO_REGISTER + 1];
    store_list stores;
} machine_state;

/* Each register holds what it holds now. */
void zp_state_begin(machine_state *state);

void zp_state_follow(machine_state *state, const zp_instruction *it);

#endif
