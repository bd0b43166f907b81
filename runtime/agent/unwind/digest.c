#include "unwind/digest.h"

#include "unwind/cursor.h"

typedef struct {
    uint64_t *mark;
    uint64_t run_digest; /* of the frames from the previous mark to this one */
} unset_mark;

ZP_INLINE zp_rule rule_at(const _Atomic uint64_t *quick, uintptr_t pc) {
    uint64_t difference = zp_quick_rule(quick, pc) ^ pc;
    uint64_t tag = difference >> ZP_QUICK_SHIFT;
    if (unlikely(difference != tag << ZP_QUICK_SHIFT)) return zp_rule_for(pc);
    if (tag == ZP_QUICK_ROOT) return (zp_rule){.kind = ZP_RULE_ROOT};
    return (zp_rule){.kind = ZP_RULE_FRAME_POINTER, .offset = (int32_t)tag * -8};
}

/* An interrupted frame may be past its epilogue, where the slot is no longer its own. */
ZP_INLINE uint64_t *mark_of(const zp_cursor *cursor, zp_rule rule) {
    uintptr_t address = cursor->fp + (uintptr_t)(intptr_t)rule.offset;
    bool has_mark = rule.kind == ZP_RULE_FRAME_POINTER && rule.offset && !cursor->registers &&
                    address >= cursor->sp && address >= cursor->low && address < cursor->fp &&
                    cursor->fp <= cursor->high;
    return has_mark ? (uint64_t *)address : NULL;
}

/* zp_cursor_step, with its two common cases inline. The others work on a copy, so that the cursor
 * can stay in registers. */
ZP_INLINE zp_step step_quickly(zp_cursor *cursor, zp_rule rule) {
    bool has_frame_pointer = rule.kind == ZP_RULE_FRAME_POINTER;
    uintptr_t cfa = has_frame_pointer ? cursor->fp + 16 : cursor->sp + (uint32_t)rule.offset;
    intptr_t rbp_slot = has_frame_pointer ? -2 : rule.rbp_slot;
    const uintptr_t *above = (const uintptr_t *)cfa;
    if (unlikely(!(has_frame_pointer || rule.kind == ZP_RULE_REGISTER + ZP_REGISTER_RSP) ||
                 cfa <= cursor->sp || cfa > cursor->high || rbp_slot > 0 ||
                 (uintptr_t)(above + rbp_slot - 1) < cursor->low || !above[-1])) {
        zp_cursor moved = *cursor;
        zp_step step = zp_cursor_step(&moved, rule);
        *cursor = moved;
        return step;
    }
    if (rbp_slot) cursor->fp = above[rbp_slot];
    cursor->pc = above[-1];
    cursor->sp = cfa;
    cursor->bx = 0;
    cursor->registers = NULL;
    return ZP_STEP_DONE;
}

uint64_t zp_digest_by_rules(const uintptr_t *frame, uint64_t digest, unsigned marks_left) {
    const _Atomic uint64_t *quick = zp_quick_rules;
    unset_mark unset[ZP_UNSET_MARK_LIMIT];
    size_t unset_count = 0;
    zp_cursor cursor = zp_cursor_above(zp_self, frame);
    for (;;) {
        zp_rule rule = rule_at(quick, cursor.pc);
        if (rule.kind == ZP_RULE_ROOT) break;
        uint64_t *mark = mark_of(&cursor, rule);
        if (mark && *mark & ZP_MARK_SET) {
            digest = zp_mix(digest, *mark);
            break;
        }
        if (mark && *mark == ZP_MARK_UNSET && unset_count < marks_left) {
            unset[unset_count++] = (unset_mark){mark, digest};
            digest = zp_code_generation;
        }
        zp_step step = step_quickly(&cursor, rule);
        if (unlikely(step != ZP_STEP_DONE && step != ZP_STEP_GUESSED)) {
            digest = zp_mix(digest, step);
            break;
        }
        digest = zp_mix(digest, cursor.pc);
    }
    while (unset_count--) {
        *unset[unset_count].mark = digest | ZP_MARK_SET;
        digest = zp_mix(unset[unset_count].run_digest, digest | ZP_MARK_SET);
    }
    return digest;
}

uint64_t zp_digest_callers(const uintptr_t *frame, uintptr_t last_frame, unsigned marks_left) {
    return zp_digest_frames(frame, last_frame, marks_left, 0, false);
}
