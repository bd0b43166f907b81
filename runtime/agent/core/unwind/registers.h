/* All the registers of one frame, for the few steps that need more than sp and fp. */
#ifndef ZP_AGENT_REGISTERS_H
#define ZP_AGENT_REGISTERS_H

#include "machine/frames.h"

typedef struct {
    uintptr_t
        values[ZP_COLUMN_COUNT]; /* by DWARF's numbers; the last is the instruction's address */
    uint64_t known;              /* a bit for each */
    /* Reads a word of the stack, or returns false. */
    bool (*load)(void *stack, uintptr_t address, uintptr_t *word);
    void *stack;
} zp_registers;

static inline bool zp_register_get(const zp_registers *registers, uint64_t number,
                                   uintptr_t *value) {
    if (number >= ZP_COLUMN_COUNT || !(registers->known >> number & 1)) return false;
    *value = registers->values[number];
    return true;
}

static inline void zp_register_set(zp_registers *registers, unsigned number, uintptr_t value) {
    registers->values[number] = value;
    registers->known |= UINT64_C(1) << number;
}

#endif
