/* Copy probes: what their inline code knows of the agent.
 *
 * A *site* is one probe in the machine code. It has a 4-byte *number* in its binary, 0 until the
 * agent gives it one, and each thread has an array from numbers to counters in the recording:
 *
 *     counters = thread.sites[number];
 *     if (counters && bytes < ZP_COPY_LARGE_BYTES && --counters->skips >= 0)
 *         add the copy to counters->counted;
 *     else
 *         walk();    which counts it on the path of the current stack, and may grant more skips
 *
 * A constructor copy does that only if it is the outermost on its thread.
 *
 * `walk` takes a zp_copy_site, the length and the address of the number, in the registers that the
 * agent's machine/probes.h names. */
#ifndef ZP_ABI_COPIES_H
#define ZP_ABI_COPIES_H

#include "recording.h"

/* A bytewise copy whose length is a constant below this is not counted. */
#define ZP_COPY_SMALLEST_BYTES 64
/* Beside a copy of this size a walk costs little, so every one is walked. */
#define ZP_COPY_LARGE_BYTES 4096

enum {
    ZP_COPY_CONSTRUCTOR = 1,
    ZP_COPY_ALWAYS_WALK = 2,
};

/* A constant in the program. */
typedef struct {
    uint8_t flags;
    char type[]; /* ends with NUL; empty if unknown */
} zp_copy_site;

typedef struct {
    zp_copy_counters *const *sites; /* never NULL; entry 0 always is */
    /* The stack pointer of the constructor copy that is in progress, or 0. Copies that start at or
     * below it are part of it. Each probe puts back the value that it found, on unwinding too. */
    uintptr_t outermost;
} zp_copy_thread;

/* Part of each binary's zp_probe_table. */
typedef struct {
    int64_t thread_offset; /* of the zp_copy_thread from the thread pointer; 0 with no agent */
    void (*walk)(void);
} zp_copy_probes;

#endif
