/* Making a prediction costs a full walk, so a stack gets one only when it has been seen before, and
 * no faster than wrong guesses pay for. When the room is used up, all are forgotten. */
#include "core/cells/predictions.h"

#include "base/memory.h"
#include "core/record/recording.h"
#include "core/unwind/digest.h"
#include "core/unwind/walker.h"

#include <string.h>

#define SIGHTING_BITS 11
#define SIGHTING_WAYS 4
#define TABLE_BYTES ((size_t)2000 << 10)
/* A thread with fewer events than this never takes the memory. */
#define WARM_UP_MISSES 64
#define FIRST_ALLOWANCE 1024
#define MISSES_PER_ALLOWANCE 32
#define CHECK_LIMIT 256
/* A prediction may end at a frame mark, which stands for all the frames beyond. That fails each
 * time the marked function is entered anew, so it must save at least this many checks, and the
 * outermost of the marks that are this near is the best. */
#define MARK_SAVING_CHECKS 24
#define NEAR_MARK_CHECKS 16

/* A stack that was seen at some stack pointer. */
typedef struct {
    uint32_t tag;
    uint16_t place; /* of its prediction, or 0 */
    bool is_tried;
} sighting;

typedef struct {
    uint32_t offset;
    bool is_pair;
} check;

typedef struct {
    zp_predictions head;
    sighting sightings[1 << SIGHTING_BITS][SIGHTING_WAYS];
    size_t used_bytes;
    /* The rest outlives a reset. */
    uint32_t spent_allowance;
    check checks[CHECK_LIMIT]; /* of the prediction that is being made */
    _Alignas(64) char room[];
} prediction_table;

static_assert(TABLE_BYTES / ZP_PREDICTION_ALIGNMENT <= UINT16_MAX, "a place has 16 bits");
static_assert(sizeof(zp_prediction) == sizeof(((zp_predictions *)NULL)->nothing), "place 0 fits");

static zp_predictions none;

static void forget_all(prediction_table *table) {
    memset(table, 0, offsetof(prediction_table, spent_allowance));
}

void zp_predictions_reset(zp_thread *thread) {
    if (!thread->predictions) thread->predictions = &none;
    prediction_table *table = (prediction_table *)thread->predictions;
    if (thread->predictions != &none && thread->miss_count > WARM_UP_MISSES) {
        forget_all(table);
        table->spent_allowance = 0;
    }
    thread->miss_count = 0;
}

/* A walk that notes which words it reads. */
typedef struct {
    const uintptr_t *frame;
    const uintptr_t *return_slot, *fp_slot; /* where the next function's pc and fp are */
    const uintptr_t *sp;                    /* and its stack pointer */
    check *checks;
    size_t count;
    const uintptr_t *mark; /* the best one to end at so far, or NULL */
    size_t count_at_mark;
} noting_walk;

static check check_of(const noting_walk *walk, const uintptr_t *slot, bool is_pair) {
    return (check){(uint32_t)((const char *)slot - (const char *)walk->frame), is_pair};
}

static void note_mark(noting_walk *walk, const uintptr_t *fp, zp_rule rule) {
    const uintptr_t *mark = fp + rule.offset / 8;
    if (!rule.offset || mark <= walk->return_slot || !(*mark & ZP_MARK_SET) ||
        (walk->mark && walk->count > NEAR_MARK_CHECKS))
        return;
    walk->mark = mark;
    walk->count_at_mark = walk->count;
}

/* Moves on to the caller, or returns false if the frame is not a plain one. */
static bool note_frame(noting_walk *walk, zp_rule rule, uintptr_t stack_high) {
    const uintptr_t *sp = walk->sp, *fp = (const uintptr_t *)*walk->fp_slot;
    bool uses_fp = rule.kind == ZP_RULE_FRAME_POINTER;
    bool is_pair = uses_fp && walk->fp_slot + 1 == walk->return_slot;
    walk->checks[walk->count++] = check_of(walk, walk->return_slot - is_pair, is_pair);
    if (uses_fp && !is_pair) walk->checks[walk->count++] = check_of(walk, walk->fp_slot, false);

    if (!uses_fp && (rule.kind != ZP_RULE_REGISTER + ZP_REGISTER_SP || rule.offset % 8))
        return false;
    const uintptr_t *cfa =
        uses_fp ? (const uintptr_t *)zp_top_of_frame((uintptr_t)fp, rule) : sp + rule.offset / 8;
    const uintptr_t *return_slot = cfa + zp_return_offset(rule.return_place) / 8;
    const uintptr_t *fp_slot = uses_fp        ? fp
                               : rule.fp_slot ? return_slot + 1 + rule.fp_slot
                                              : walk->fp_slot;
    if (cfa <= sp || (uintptr_t)cfa > stack_high || (uintptr_t)cfa % 8 || fp_slot < walk->frame ||
        fp_slot >= cfa || return_slot < sp || return_slot >= cfa)
        return false;
    if (uses_fp) note_mark(walk, fp, rule);
    walk->fp_slot = fp_slot;
    walk->return_slot = return_slot;
    walk->sp = cfa;
    return true;
}

/* Returns the number of checks, or 0 if the stack cannot be predicted. */
static size_t list_checks(const zp_thread *thread, const uintptr_t *frame, check *checks) {
    if ((uintptr_t)frame < thread->stack_low || (uintptr_t)(frame + 2) > thread->stack_high)
        return 0;
    noting_walk walk = {frame, frame + 1, frame, (const uintptr_t *)zp_stack_above(frame),
                        .checks = checks};
    bool has_ended = false;
    while (!has_ended && walk.count + 3 <= CHECK_LIMIT) {
        zp_rule rule = zp_rule_for(zp_code_address(*walk.return_slot));
        bool is_plain = note_frame(&walk, rule, thread->stack_high);
        has_ended = rule.kind == ZP_RULE_ROOT || rule.kind == ZP_RULE_OUTERMOST;
        if (!is_plain && !has_ended) return 0;
    }
    if (!walk.mark || walk.count - walk.count_at_mark < MARK_SAVING_CHECKS)
        return has_ended ? walk.count : 0;
    checks[walk.count_at_mark] = check_of(&walk, walk.mark, false);
    return walk.count_at_mark + 1;
}

/* Each of these two returns the end of what it wrote. A last group is filled with repeats. */

static char *write_pairs(zp_pair_checks *groups, const char *stack, const check *checks,
                         size_t count) {
    size_t written = 0;
    for (const check *next = checks; next < checks + count; next++) {
        if (!next->is_pair) continue;
        zp_pair_checks *group = &groups[written / ZP_CHECKS_AT_ONCE];
        for (size_t i = written++ % ZP_CHECKS_AT_ONCE; i < ZP_CHECKS_AT_ONCE; i++) {
            group->offsets[i] = next->offset;
            memcpy(&group->expected[i], stack + next->offset, sizeof *group->expected);
        }
    }
    return (char *)(groups + zp_round_up(written, ZP_CHECKS_AT_ONCE) / ZP_CHECKS_AT_ONCE);
}

static char *write_words(zp_word_checks *groups, const char *stack, const check *checks,
                         size_t count) {
    size_t written = 0;
    for (const check *next = checks; next < checks + count; next++) {
        if (next->is_pair) continue;
        zp_word_checks *group = &groups[written / ZP_CHECKS_AT_ONCE];
        for (size_t i = written++ % ZP_CHECKS_AT_ONCE; i < ZP_CHECKS_AT_ONCE; i++) {
            group->offsets[i] = next->offset;
            group->expected[i] = *(const uint64_t *)(stack + next->offset);
        }
    }
    return (char *)(groups + zp_round_up(written, ZP_CHECKS_AT_ONCE) / ZP_CHECKS_AT_ONCE);
}

/* Returns the new prediction's place, or 0. */
static uint16_t add_prediction(const zp_thread *thread, const uintptr_t *frame, uint64_t key,
                               uint32_t cell) {
    prediction_table *table = (prediction_table *)thread->predictions;
    size_t count = list_checks(thread, frame, table->checks);
    if (!count) return 0;
    size_t most_bytes =
        sizeof(zp_prediction) + (count / ZP_CHECKS_AT_ONCE + 2) * sizeof(zp_pair_checks);
    if (sizeof *table + table->used_bytes + most_bytes + ZP_PREDICTION_ALIGNMENT > TABLE_BYTES)
        forget_all(table);

    char *start = table->room + table->used_bytes;
    zp_prediction *added = (zp_prediction *)start;
    char *pairs_end = write_pairs(added->pairs, (const char *)frame, table->checks, count);
    char *end = write_words((zp_word_checks *)pairs_end, (const char *)frame, table->checks, count);
    *added = (zp_prediction){frame,
                             key,
                             &zp_recording.cells[cell],
                             cell,
                             (uint16_t)(pairs_end - start),
                             (uint16_t)(end - start)};
    table->used_bytes += zp_round_up((size_t)(end - start), ZP_PREDICTION_ALIGNMENT);
    return (uint16_t)((size_t)(start - (char *)table) / ZP_PREDICTION_ALIGNMENT);
}

static __attribute__((noinline)) void try_prediction(zp_thread *thread, const uintptr_t *frame,
                                                     uint64_t key, uint32_t cell, sighting *seen) {
    prediction_table *table = (prediction_table *)thread->predictions;
    if (table->spent_allowance >= FIRST_ALLOWANCE + thread->miss_count / MISSES_PER_ALLOWANCE ||
        !zp_thread_lock(thread))
        return;
    table->spent_allowance++;
    uint32_t tag = seen->tag;
    uint16_t place = add_prediction(thread, frame, key, cell);
    *seen = (sighting){tag, place, true};
    zp_thread_unlock(thread);
}

static bool has_table(zp_thread *thread) {
    if (++thread->miss_count <= WARM_UP_MISSES) return false;
    if (thread->miss_count == WARM_UP_MISSES + 1 && thread->predictions == &none) {
        zp_predictions *table = zp_memory_map(TABLE_BYTES, ZP_WIPED_ON_FORK);
        if (table) thread->predictions = table;
    }
    return thread->predictions != &none;
}

/* Returns NULL for a first sighting. That takes the place of another that led to nothing, or of any
 * if there is none. */
static sighting *find_sighting(prediction_table *table, uint64_t name, uint64_t turn) {
    sighting *ways = table->sightings[name >> (64 - SIGHTING_BITS)];
    uint32_t tag = (uint32_t)(name >> 16);
    for (size_t way = 0; way < SIGHTING_WAYS; way++)
        if (ways[way].tag == tag) return &ways[way];
    size_t way = zp_mix(0, turn) >> 32;
    for (size_t i = 1; i < SIGHTING_WAYS && ways[way % SIGHTING_WAYS].place; i++) way++;
    ways[way % SIGHTING_WAYS] = (sighting){.tag = tag};
    return NULL;
}

void zp_predictions_learn(zp_thread *thread, const uintptr_t *frame, uint64_t key, uint64_t digest,
                          uint32_t cell) {
    prediction_table *table = has_table(thread) ? (prediction_table *)thread->predictions : NULL;
    sighting *seen =
        table ? find_sighting(table, zp_mix(digest, (uintptr_t)frame), thread->miss_count) : NULL;
    if (seen && unlikely(!seen->is_tried)) try_prediction(thread, frame, key, cell, seen);
    uint16_t *guesses = seen ? table->head.guesses[zp_guess_index(thread, frame, key)] : NULL;
    if (seen && seen->place && seen->place != guesses[0]) {
        guesses[1] = guesses[0];
        guesses[0] = seen->place;
    }
    thread->last_path = zp_recording.cells[cell].path;
}
