/* Facts and small operations of aarch64. x86_64/machine/ explains the names. */
#ifndef ZP_AGENT_MACHINE_CPU_H
#define ZP_AGENT_MACHINE_CPU_H

#include <elf.h>
#include <stddef.h>
#include <stdint.h>

/* What differs between processors, kernels and versions of glibc. */
typedef struct {
    size_t page_bytes;           /* 4, 16 or 64 kB */
    uintptr_t code_address_mask; /* the bits that pointer authentication leaves alone */
    uint64_t ticks_per_us;       /* from 24 to 1,000 */
    size_t descriptor_bytes, signature_offset, tls_bytes;
} zp_machine_facts;

extern __attribute__((visibility("hidden"))) zp_machine_facts zp_machine;

void zp_machine_start(void);

#define ZP_PAGE_BYTES (zp_machine.page_bytes)
#define ZP_ADDRESS_BITS 48
#define ZP_RED_ZONE_BYTES 0

#define ZP_RELOCATION_OF_CALL R_AARCH64_JUMP_SLOT
#define ZP_RELOCATION_OF_ADDRESS R_AARCH64_GLOB_DAT
#define ZP_RELOCATION_OF_VARIABLE R_AARCH64_ABS64

/* Loads and stores ignore the top byte. */
static inline uintptr_t zp_data_address(uintptr_t pointer) {
    return pointer << 8 >> 8;
}

void zp_ignore_memory_tags(void);

/* The generic timer. */
static inline uint64_t zp_read_ticks(void) {
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}

#define ZP_ROUGH_TICKS_PER_US (zp_machine.ticks_per_us)

/* A signal between the load and the store makes the store fail. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the assembly writes to it */
static inline void zp_add_unsplit(uint64_t *sum, uint64_t amount) {
    uint64_t total;
    uint32_t has_failed;
    __asm__("1: ldxr %0, %2\n"
            "add %0, %0, %3\n"
            "stxr %w1, %0, %2\n"
            "cbnz %w1, 1b"
            : "=&r"(total), "=&r"(has_failed), "+Q"(*sum)
            : "rI"(amount));
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the assembly writes to it */
static inline void zp_count_unsplit(uint64_t *count, uint64_t amount) {
    uint64_t first, second;
    uint32_t has_failed;
    __asm__("1: ldxp %0, %1, %3\n"
            "add %0, %0, 1\n"
            "add %1, %1, %4\n"
            "stxp %w2, %0, %1, %3\n"
            "cbnz %w2, 1b"
            : "=&r"(first), "=&r"(second), "=&r"(has_failed), "+Q"(*(uint64_t(*)[2])count)
            : "r"(amount));
}

static inline __attribute__((always_inline)) void zp_tidy_before_blocking(void) {
    __asm__ volatile(".irp row, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24\n"
                     "stp xzr, xzr, [sp, -16 * \\row]\n"
                     ".endr" ::
                         : "memory");
}

double zp_divide_quietly(int64_t dividend, int64_t divisor);

#endif
