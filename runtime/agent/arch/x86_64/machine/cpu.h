/* Facts and small operations of the processor.
 *
 * The headers of this folder and of common/machine/ are all that the rest of the agent knows of a
 * processor. aarch64/ has the same names, which are explained here, and the build chooses one. */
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

/* Reads what the headers need to know of this machine. Call it before anything else. */
static inline void zp_machine_start(void) {}

/* A pointer without the tag that some processors let it carry. */
static inline uintptr_t zp_data_address(uintptr_t pointer) {
    return pointer;
}

/* Lets the calling thread read memory that has tags through pointers that have none. */
static inline void zp_ignore_memory_tags(void) {}

/* The time-stamp counter. The compiler's builtin is no use: it may merge or move readings. */
static inline uint64_t zp_read_ticks(void) {
    uint32_t low, high;
    __asm__ volatile("rdtsc" : "=a"(low), "=d"(high));
    return (uint64_t)high << 32 | low;
}

/* The counter's rate, to within a factor of two. Times in a profile use a measured one. */
#define ZP_ROUGH_TICKS_PER_US UINT64_C(3000)

/* Adds in one instruction, so that a signal handler cannot come between the load and the store. It
 * is not atomic between threads. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the assembly writes to it */
static inline void zp_add_unsplit(uint64_t *sum, uint64_t amount) {
    __asm__("addq %1, %0" : "+m"(*sum) : "er"(amount));
}

/* In the same way, adds 1 to a count and `amount` to the word after it. The pair is aligned. */
static inline void zp_count_unsplit(uint64_t *count, uint64_t amount) {
    zp_add_unsplit(count, 1);
    zp_add_unsplit(count + 1, amount);
}

/* Clears the stack that a blocking call's frames are about to take. A snapshot from
 * outside finds an idle thread there, and their gaps would hold the words of its last allocation.
 * Use it only just before a tail call. */
static inline __attribute__((always_inline)) void zp_tidy_before_blocking(void) {
    __asm__ volatile("pxor %%xmm15, %%xmm15\n"
                     ".irp row, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20\n"
                     "movups %%xmm15, -16 * \\row(%%rsp)\n"
                     ".endr" ::
                         : "xmm15", "memory");
}

/* Divides without changing the program's floating-point flags or springing its traps. */
double zp_divide_quietly(int64_t dividend, int64_t divisor);

#endif
