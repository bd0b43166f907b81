/* The few kinds of aarch64 instruction that say something about a frame. */
#ifndef ZP_AGENT_INSTRUCTION_H
#define ZP_AGENT_INSTRUCTION_H

#include <stdbool.h>
#include <stdint.h>

#define ZP_INSTRUCTION_BYTES 4
#define ZP_INSTRUCTION_SYSTEM_CALL UINT32_C(0xd4000001)

typedef enum {
    ZP_OTHER,        /* may change `target` and `second` */
    ZP_ADD,          /* target = base + amount */
    ZP_CONSTANT,     /* target = amount */
    ZP_INSERT,       /* 16 bits of target become those of amount, which has no others */
    ZP_ADD_REGISTER, /* target = base + amount * second, where amount is 1 or -1 */
    ZP_LOAD,         /* target, then second, from base + amount; base then gains `step` */
    ZP_STORE,        /* the same way round */
    ZP_JUMP,         /* by amount */
    ZP_BRANCH,       /* perhaps by amount */
    ZP_CALL,
    ZP_JUMP_TO_REGISTER,
    ZP_RETURN, /* to base */
    ZP_TRAP,
} zp_operation;

/* Stands for no register, the zero register, or one that is no whole general one. */
#define ZP_NO_REGISTER 32

/* Registers have DWARF's numbers, which are the processor's. */
typedef struct {
    zp_operation operation;
    uint8_t target, second, base;
    int64_t amount, step;
} zp_instruction;

zp_instruction zp_instruction_at(uintptr_t address);

#endif
