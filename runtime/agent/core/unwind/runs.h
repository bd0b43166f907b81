/* A fast way through a run of frames that have no frame pointers, as inside a distribution's
 * SQLite or libmicrohttpd.
 *
 * Looking each rule up makes every step wait for the one before, in a different cache line. But a
 * run that starts at the same stack pointer is nearly always the same run, so each thread keeps the
 * steps of the last one in a row. A step is one word and names its return address: a wrong guess is
 * only replaced, and a signal handler cannot tear one. */
#ifndef ZP_AGENT_RUNS_H
#define ZP_AGENT_RUNS_H

#include "core/unwind/rules.h"
#include "core/unwind/walker.h"

/* A step is the return address, the frame's size in words (0 ends the run), and how many words
 * below the frame's top fp was saved (0 if it was not). */
#define ZP_STEP_SLOT_BITS 4
#define ZP_STEP_SIZE_BITS 13
#define ZP_STEP_PC_SHIFT (ZP_STEP_SLOT_BITS + ZP_STEP_SIZE_BITS)

static inline uint64_t zp_run_step_for(uintptr_t pc) {
    zp_rule rule = zp_rule_for(pc);
    int words = rule.offset / 8, slot = -rule.fp_slot;
    bool fits = rule.kind == ZP_RULE_REGISTER + ZP_REGISTER_SP && rule.offset % 8 == 0 &&
                words < 1 << ZP_STEP_SIZE_BITS && slot >= 0 && slot < 1 << ZP_STEP_SLOT_BITS &&
                slot <= words && pc << ZP_STEP_PC_SHIFT >> ZP_STEP_PC_SHIFT == pc;
    return pc << ZP_STEP_PC_SHIFT | (fits ? (uint64_t)(words << ZP_STEP_SLOT_BITS | slot) : 0);
}

ZP_INLINE uint64_t *zp_run_row(zp_known_runs *runs, uintptr_t sp) {
    uint64_t generation = atomic_load_explicit(&zp_code_generation, memory_order_relaxed);
    if (unlikely(runs->generation != generation)) {
        __builtin_memset(runs->rows, 0, sizeof runs->rows);
        atomic_signal_fence(memory_order_release);
        runs->generation = generation;
    }
    return runs->rows[sp / 16 % ZP_RUN_ROWS];
}

/* Steps over as many such frames as it can, mixing each caller into the digest. Returns whether
 * there was one. */
ZP_INLINE bool zp_run_follow(zp_known_runs *runs, zp_walker *walker, uint64_t *digest) {
    uintptr_t start = walker->sp;
    /* A step cannot say where a link register was saved. Such code nearly always has frame
     * pointers. */
    if (ZP_HAS_LINK_REGISTER || start < walker->low) return false;
    uint64_t *row = zp_run_row(runs, start);
    for (size_t i = 0; i < ZP_RUN_STEPS; i++) {
        uint64_t step = __atomic_load_n(&row[i], __ATOMIC_RELAXED);
        if (unlikely(step >> ZP_STEP_PC_SHIFT != walker->pc))
            row[i] = step = zp_run_step_for(walker->pc);
        size_t words = step >> ZP_STEP_SLOT_BITS & ((1 << ZP_STEP_SIZE_BITS) - 1);
        size_t slot = step & ((1 << ZP_STEP_SLOT_BITS) - 1);
        const uintptr_t *above = (const uintptr_t *)walker->sp + words;
        if (!words || (uintptr_t)above > walker->high || !above[-1]) break;
        uintptr_t saved_fp = *(above - (slot ? slot : 1));
        walker->fp = slot ? saved_fp : walker->fp;
        walker->pc = above[-1];
        walker->sp = (uintptr_t)above;
        *digest = zp_mix(*digest, walker->pc);
    }
    if (walker->sp == start) return false;
    walker->registers = NULL;
    return true;
}

#endif
