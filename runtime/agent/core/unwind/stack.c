#include "core/unwind/stack.h"

#include "core/process/linkage.h"
#include "core/record/paths.h"
#include "core/unwind/modules.h"
#include "core/unwind/rules.h"
#include "core/unwind/walker.h"

#define OUTER_FRAMES 128
#define INNER_FRAMES (ZP_STACK_FRAME_LIMIT - OUTER_FRAMES)

static const zp_path gap = {.module = ZP_MODULE_GAP};

/* Past the inner frames, the buffer is a ring that keeps the last, outermost ones. */
static void keep_frame(zp_path *frames, size_t *count, zp_path frame) {
    size_t at = (*count)++;
    frames[at < INNER_FRAMES ? at : INNER_FRAMES + (at - INNER_FRAMES) % OUTER_FRAMES] = frame;
}

static void reverse(zp_path *first, zp_path *end) {
    for (; first + 1 < end; first++, end--) {
        zp_path swapped = *first;
        *first = end[-1];
        end[-1] = swapped;
    }
}

/* Puts the ring in order, with the gap in place of its oldest frame. Returns the frames kept. */
static size_t close_ring(zp_path *frames, size_t count) {
    if (count <= ZP_STACK_FRAME_LIMIT) return count;
    zp_path *ring = frames + INNER_FRAMES, *end = ring + OUTER_FRAMES;
    zp_path *oldest = ring + (count - INNER_FRAMES) % OUTER_FRAMES;
    reverse(ring, oldest);
    reverse(oldest, end);
    reverse(ring, end);
    *ring = gap;
    return ZP_STACK_FRAME_LIMIT;
}

/* Lets the warning say why. */
static void note_break(uintptr_t pc, zp_rule rule) {
    const zp_module *module = zp_module_at(pc - 1);
    if (module)
        module->record->flags |=
            rule.flags & ZP_RULE_HAS_TABLES ? ZP_MODULE_TABLES_FAILED : ZP_MODULE_TABLES_MISSING;
}

static zp_path_id path_from(zp_thread *thread, zp_walker *walker, size_t *depth) {
    size_t count = 0;
    bool guessed = false;
    zp_step step;
    do {
        uintptr_t pc = walker->pc;
        zp_rule rule = zp_rule_for(pc);
        if (!walker->registers) zp_rule_favour(pc, rule);
        if (rule.kind != ZP_RULE_ROOT && !zp_is_agent_code(pc - 1))
            keep_frame(thread->frames, &count, zp_module_frame(rule.module, pc - 1));
        step = zp_walker_step(walker, rule);
        guessed |= step == ZP_STEP_GUESSED;
        if (step == ZP_STEP_BROKEN) note_break(pc, rule);
    } while (step == ZP_STEP_DONE || step == ZP_STEP_GUESSED);

    *depth = count;
    zp_path_id root = step == ZP_STEP_BROKEN          ? ZP_PATH_BROKEN
                      : step == ZP_STEP_ROOT && count ? ZP_PATH_ROOT
                                                      : ZP_PATH_PROGRAM;
    if (guessed && root == ZP_PATH_ROOT) zp_count_loss(ZP_LOSS_CALLERS_GUESSED);
    return zp_path_intern(root, thread->frames, close_ring(thread->frames, count));
}

zp_path_id zp_path_here(zp_thread *thread) {
    zp_walker walker = zp_walker_above(thread, __builtin_frame_address(0));
    size_t depth;
    return path_from(thread, &walker, &depth);
}

zp_path_id zp_path_interrupted(zp_thread *thread, const ucontext_t *context, size_t *depth) {
    zp_walker walker = zp_walker_interrupted(thread, context);
    return path_from(thread, &walker, depth);
}

zp_path_id zp_path_of_address(zp_path_id root, uintptr_t address) {
    const zp_module *module = zp_module_at(address);
    zp_path frame = zp_module_frame(module ? module->record->id : ZP_MODULE_NONE, address);
    return zp_path_intern(root, &frame, 1);
}
