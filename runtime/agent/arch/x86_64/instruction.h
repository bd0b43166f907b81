/* Decodes one x86-64 instruction: its length, and the operands of the plain integer ones. */
#ifndef ZP_AGENT_INSTRUCTION_H
#define ZP_AGENT_INSTRUCTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ZP_INSTRUCTION_BYTES 15
/* Added to an opcode that follows the byte 0x0f. */
#define ZP_OPCODE_ESCAPED 0x100
/* Stands for every opcode of the longer maps, and of VEX, EVEX and XOP. */
#define ZP_OPCODE_VECTOR 0x200
/* In place of a base register: the address has an index, or is not relative to a register. */
#define ZP_BASE_OTHER 16
#define ZP_BASE_RIP 17

/* Registers have the processor's numbers, not DWARF's. */
typedef struct {
    uint16_t opcode;
    uint8_t size_bytes;
    uint8_t reg;  /* the register operand, or the opcode's extension */
    uint8_t base; /* the other operand's register; for push and pop, the one in the opcode */
    bool is_wide, is_memory;
    int32_t displacement, immediate;
} zp_instruction;

/* Returns false if the bytes before `end` are no instruction. */
bool zp_instruction_decode(const uint8_t *code, const uint8_t *end, zp_instruction *decoded);

#endif
