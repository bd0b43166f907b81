/* Facts and small operations of the processor.
 *
 * The headers of this folder are all that the rest of the agent knows of x86-64. Another processor
 * has a folder beside x86_64/ with the same headers, and the build chooses one. */
#ifndef ZP_AGENT_MACHINE_CPU_H
#define ZP_AGENT_MACHINE_CPU_H

#include <elf.h>
#include <stddef.h>
#include <stdint.h>

#define ZP_PAGE_BYTES ((size_t)4096)
/* A program's addresses have no more bits than this, unless it asks the kernel for more. */
#define ZP_ADDRESS_BITS 47
/* A function may keep data this far below its stack pointer. */
#define ZP_RED_ZONE_BYTES 128

/* The relocations by which the loader gives a binary the address of a function. */
#define ZP_RELOCATION_OF_CALL R_X86_64_JUMP_SLOT
#define ZP_RELOCATION_OF_ADDRESS R_X86_64_GLOB_DAT
#define ZP_RELOCATION_OF_VARIABLE R_X86_64_64

/* The time-stamp counter. The compiler's builtin is no use: it may merge or move readings. */
static inline uint64_t zp_read_ticks(void) {
    uint32_t low, high;
    __asm__ volatile("rdtsc" : "=a"(low), "=d"(high));
    return (uint64_t)high << 32 | low;
}

/* Adds in one instruction, so that a signal handler cannot come between the load and the store. It
 * is not atomic between threads. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the assembly writes to it */
static inline void zp_add_unsplit(uint64_t *sum, uint64_t amount) {
    __asm__("addq %1, %0" : "+m"(*sum) : "er"(amount));
}

/* Divides without changing the program's floating-point flags or springing its traps. */
double zp_divide_quietly(int64_t dividend, int64_t divisor);

#endif
