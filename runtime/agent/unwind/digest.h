/* The fast walk: it stores no frames, and only folds their return addresses into a 64-bit digest
 * that stands for the stack.
 *
 * Frames with a mark (see abi/probes.h) cut the stack into runs. The digest of a stack is that of
 * its innermost run mixed with the digest of the rest, and a mark holds the digest of the rest. So
 * a walk ends at the first mark that is set, and sets those that it passes. A mark refers to no
 * table, so it stays true through a fork and when a fiber moves to another thread. */
#ifndef ZP_AGENT_DIGEST_H
#define ZP_AGENT_DIGEST_H

#include "process/thread.h"
#include "unwind/rules.h"

/* Set in every mark that holds a digest. It also keeps one from looking like a pointer. */
#define ZP_MARK_SET (UINT64_C(1) << 63)

/* Goes on from `frame`, whose return address is already in `digest`. */
uint64_t zp_stack_digest_rest(const zp_thread *thread, const uintptr_t *frame, uint64_t digest);

/* Inline for the usual stack: frame-pointer frames, up to a root or a mark that is set. */
ZP_INLINE uint64_t zp_stack_digest(const zp_thread *thread) {
    const _Atomic uint64_t *quick = zp_quick_rules;
    const uintptr_t *frame = __builtin_frame_address(0);
    uintptr_t last_frame = (uintptr_t)frame >= thread->stack_low ? thread->stack_high - 16 : 0;
    uint64_t digest = atomic_load_explicit(&zp_code_generation, memory_order_relaxed);
    for (;;) {
        uintptr_t pc = frame[1], caller = frame[0];
        uint64_t difference = zp_quick_rule(quick, pc) ^ pc;
        digest = zp_mix(digest, pc);
        bool can_follow = caller > (uintptr_t)frame && caller <= last_frame;
        if (likely(difference == 0 && can_follow)) {
            frame = (const uintptr_t *)caller;
            continue;
        }
        uint64_t tag = difference >> ZP_QUICK_SHIFT;
        if (difference == tag << ZP_QUICK_SHIFT) {
            if (tag == ZP_QUICK_ROOT) return digest;
            const uint64_t *mark = (const uint64_t *)caller - tag;
            if (likely(can_follow && mark > frame && *mark & ZP_MARK_SET))
                return zp_mix(digest, *mark);
        }
        return zp_stack_digest_rest(thread, frame, digest);
    }
}

#endif
