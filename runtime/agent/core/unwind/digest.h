/* The fast walk: it stores no frames, and only folds their return addresses into a 64-bit digest
 * that stands for the stack.
 *
 * Frames with a mark (see abi/probes.h) cut the stack into runs. The digest of a stack is that of
 * its innermost run mixed with the digest of the rest, and a mark holds the digest of the rest. So
 * a walk ends at the first mark that is set, and sets those that it passes. A mark refers to no
 * table, so it stays true through a fork and when a fiber moves to another thread. */
#ifndef ZP_AGENT_DIGEST_H
#define ZP_AGENT_DIGEST_H

#include "abi/probes.h"
#include "core/process/thread.h"
#include "core/unwind/rules.h"

/* Set in every mark that holds a digest. It also keeps one from looking like a pointer. */
#define ZP_MARK_SET (UINT64_C(1) << 63)

/* One walk sets no more marks than this, and passes the others by. */
#define ZP_UNSET_MARK_LIMIT 16

/* Goes on by any rule from `frame`, whose return address is already in `digest`. */
uint64_t zp_digest_by_rules(const uintptr_t *frame, uint64_t digest, unsigned marks_left);

/* zp_digest_frames, out of line. */
uint64_t zp_digest_callers(const uintptr_t *frame, uintptr_t last_frame, unsigned marks_left);

/* Mixes in the frame's return address. If that is in a frame-pointer function with no mark, moves
 * on to its frame and returns true. */
ZP_INLINE bool zp_pass_plain_frame(const _Atomic uint64_t *quick, const uintptr_t **frame,
                                   uintptr_t last_frame, uint64_t *digest) {
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a caller is above its callee */
    uintptr_t pc = zp_code_address((*frame)[1]), caller = (*frame)[0];
    *digest = zp_mix(*digest, pc);
    if (unlikely(zp_quick_rule(quick, pc) != pc)) return false;
    if (unlikely(caller > last_frame)) return false;
    if (unlikely(caller <= (uintptr_t)*frame)) return false;
    *frame = (const uintptr_t *)caller;
    return true;
}

/* The digest from `frame`'s return address on. It is fast for the usual stack: frame-pointer frames
 * up to `last_frame`, ending at a root or a mark. */
ZP_INLINE uint64_t zp_digest_frames(const uintptr_t *frame, uintptr_t last_frame,
                                    unsigned marks_left, uint64_t seed) {
    const _Atomic uint64_t *quick = zp_quick_rules;
    uint64_t digest = seed ^ atomic_load_explicit(&zp_code_generation, memory_order_relaxed);
    /* Frames go to two digests in turn, so that a multiplication need not wait for the last. */
    uint64_t second_digest = 0;
    while (likely(zp_pass_plain_frame(quick, &frame, last_frame, &digest) &&
                  zp_pass_plain_frame(quick, &frame, last_frame, &second_digest)))
        continue;
    digest = zp_mix(digest, second_digest);
    uintptr_t pc = zp_code_address(frame[1]), caller = frame[0];
    uint64_t rule = zp_quick_rule(quick, pc);
    uint64_t tag = rule >> ZP_QUICK_SHIFT;
    if (likely(tag && (rule ^ pc) == tag << ZP_QUICK_SHIFT)) {
        if (tag == ZP_QUICK_ROOT) return digest;
        uint64_t *mark = (uint64_t *)caller - tag;
        if (likely(caller <= last_frame && caller > (uintptr_t)(frame + tag))) {
            if (*mark == ZP_MARK_UNSET && marks_left)
                *mark = zp_digest_callers((const uintptr_t *)caller, last_frame, marks_left - 1) |
                        ZP_MARK_SET;
            if (likely(*mark & ZP_MARK_SET)) return zp_mix(digest, *mark);
        }
    }
    return zp_digest_by_rules(frame, digest, marks_left);
}

ZP_INLINE uint64_t zp_stack_digest(const zp_thread *thread, const uintptr_t *frame, uint64_t seed) {
    uintptr_t last_frame = (uintptr_t)frame >= thread->stack_low ? thread->stack_high - 16 : 0;
    return zp_digest_frames(frame, last_frame, ZP_UNSET_MARK_LIMIT, seed);
}

#endif
