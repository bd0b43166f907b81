#include "core/unwind/digest.h"

#include "core/unwind/runs.h"
#include "core/unwind/walker.h"

typedef struct {
    uint64_t *mark;
    uint64_t run_digest; /* of the frames from the previous mark to this one */
} unset_mark;

/* Made as one word: filling the fields in memory would stall the load that follows. */
ZP_INLINE zp_rule rule_of_tag(uint64_t tag) {
    union {
        zp_rule rule;
        uint64_t word;
    } made = {{.kind = ZP_RULE_FRAME_POINTER}};
    made.word |= tag * (uint64_t)-8 & ((1u << ZP_RULE_OFFSET_BITS) - 1);
    return made.rule;
}

/* An interrupted frame may be past its epilogue, where the slot is no longer its own. */
ZP_INLINE uint64_t *mark_of(const zp_walker *walker, zp_rule rule) {
    uintptr_t address = walker->fp + (uintptr_t)(intptr_t)rule.offset;
    bool has_mark = rule.kind == ZP_RULE_FRAME_POINTER && rule.offset && !walker->registers &&
                    address >= walker->sp && address >= walker->low && address < walker->fp &&
                    walker->fp <= walker->high;
    return has_mark ? (uint64_t *)address : NULL;
}

/* zp_walker_step, with the case of a frame pointer inline. The others work on a copy, so that the
 * walker can stay in registers. */
ZP_INLINE zp_step step_quickly(zp_walker *walker, zp_rule rule) {
    if (likely(zp_walker_step_plainly(walker, rule))) return ZP_STEP_DONE;
    zp_walker moved = *walker;
    zp_step step = zp_walker_step(&moved, rule);
    *walker = moved;
    return step;
}

uint64_t zp_digest_by_rules(const uintptr_t *frame, uint64_t digest, unsigned marks_left) {
    const _Atomic uint64_t *quick = zp_quick_rules;
    unset_mark unset[ZP_UNSET_MARK_LIMIT];
    size_t unset_count = 0;
    zp_walker walker = zp_walker_above(zp_self, frame);
    for (;;) {
        uint64_t difference = zp_quick_rule(quick, walker.pc) ^ walker.pc;
        uint64_t tag = difference >> ZP_QUICK_SHIFT;
        bool is_quick = difference == tag << ZP_QUICK_SHIFT;
        if (is_quick && tag == ZP_QUICK_ROOT) break;
        if (!is_quick && zp_run_follow(&zp_self->runs, &walker, &digest)) continue;
        /* A tag does not say how far above a saved link register the frame ends. */
        zp_rule rule =
            is_quick && !ZP_HAS_LINK_REGISTER ? rule_of_tag(tag) : zp_rule_for(walker.pc);
        if (rule.kind == ZP_RULE_ROOT) break;
        uint64_t *mark = mark_of(&walker, rule);
        if (mark && *mark & ZP_MARK_SET) {
            digest = zp_mix(digest, *mark);
            break;
        }
        if (mark && *mark == ZP_MARK_UNSET && unset_count < marks_left) {
            unset[unset_count++] = (unset_mark){mark, digest};
            digest = zp_code_generation;
        }
        zp_step step = step_quickly(&walker, rule);
        if (unlikely(step != ZP_STEP_DONE && step != ZP_STEP_GUESSED)) {
            digest = zp_mix(digest, step);
            break;
        }
        digest = zp_mix(digest, walker.pc);
    }
    while (unset_count--) {
        *unset[unset_count].mark = digest | ZP_MARK_SET;
        digest = zp_mix(unset[unset_count].run_digest, digest | ZP_MARK_SET);
    }
    return digest;
}

uint64_t zp_digest_callers(const uintptr_t *frame, uintptr_t last_frame, unsigned marks_left) {
    return zp_digest_frames(frame, last_frame, marks_left, 0);
}
