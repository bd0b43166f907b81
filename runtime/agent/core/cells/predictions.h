/* Finds a stack's cell without walking the stack, by guessing the stack and checking the guess.
 *
 * Programs repeat themselves: an event's stack pointer, return address and key, with the path of
 * the event before, foretell its whole stack more than nine times in ten. A *prediction* lists the
 * words on the stack that a walk read last time, and what they held. If they all hold that again, a
 * walk would take the same steps. The loads do not depend on each other as a walk's do, and need
 * neither frame pointers nor rules, so a frame costs about one cycle.
 *
 * Only plain stacks are predicted: on the thread's own stack, and with no signal frame. So a signal
 * handler never adds or removes a prediction under the code that it interrupted. */
#ifndef ZP_AGENT_CELLS_PREDICTIONS_H
#define ZP_AGENT_CELLS_PREDICTIONS_H

#include "core/process/thread.h"
#include "core/unwind/rules.h"

#define ZP_GUESS_BITS 13
#define ZP_CHECKS_AT_ONCE 4
#define ZP_PREDICTION_ALIGNMENT 32

/* A saved frame pointer and the return address above it are checked together. The pointer matters
 * since alloca can move a frame, and leave old return addresses where they were. One load of both
 * would stall on the two stores that have just written them. */
typedef struct {
    uint64_t expected[ZP_CHECKS_AT_ONCE][2];
    uint32_t offsets[ZP_CHECKS_AT_ONCE]; /* in bytes from the frame */
} zp_pair_checks;

typedef struct {
    uint64_t expected[ZP_CHECKS_AT_ONCE];
    uint32_t offsets[ZP_CHECKS_AT_ONCE];
} zp_word_checks;

typedef struct {
    const uintptr_t *frame;
    uint64_t key;
    zp_cell *counters;
    uint32_t cell;
    /* Where the checks of pairs end, and those of single words that follow: bytes from its start.
     */
    uint16_t pairs_end, words_end;
    zp_pair_checks pairs[];
} zp_prediction;

/* The start of one thread's predictions. All zero predicts nothing. */
typedef struct zp_predictions {
    uint64_t nothing[4]; /* the prediction at place 0 */
    /* The last two for each context: their places, in units of ZP_PREDICTION_ALIGNMENT. */
    uint16_t guesses[1 << ZP_GUESS_BITS][2];
} zp_predictions;

/* All of a cell's key but its path. The detail is lowest, since a size class changes it. */
ZP_INLINE uint64_t zp_key_beside_path(const zp_thread *thread, zp_cell_kind kind, uint32_t detail) {
    return (uint64_t)thread->entry_and_route << 32 | (detail | (uint32_t)kind << 24);
}

ZP_INLINE uint64_t zp_prediction_key(const zp_thread *thread, zp_cell_kind kind, uint32_t detail) {
    return zp_key_beside_path(thread, kind, detail) ^
           atomic_load_explicit(&zp_code_generation, memory_order_relaxed);
}

ZP_INLINE size_t zp_guess_index(const zp_thread *thread, const uintptr_t *frame, uint64_t key) {
    uint32_t context =
        (uint32_t)frame[1] + (uint32_t)(uintptr_t)frame * 8 + thread->last_path * 9 + (uint32_t)key;
    return context * UINT32_C(0x9e3779b1) >> (32 - ZP_GUESS_BITS);
}

ZP_INLINE bool zp_stack_is_as_predicted(const zp_prediction *guess, const uintptr_t *frame) {
    const char *stack = (const char *)frame, *start = (const char *)guess;
    const zp_pair_checks *pairs_end = (const void *)(start + guess->pairs_end);
    for (const zp_pair_checks *pairs = guess->pairs; pairs != pairs_end; pairs++) {
#pragma GCC unroll 4
        for (size_t i = 0; i < ZP_CHECKS_AT_ONCE; i++) {
            const uint64_t *pair = (const uint64_t *)(stack + pairs->offsets[i]);
            if (unlikely(pair[0] != pairs->expected[i][0])) return false;
            if (unlikely(pair[1] != pairs->expected[i][1])) return false;
        }
    }
    const zp_word_checks *words_end = (const void *)(start + guess->words_end);
    for (const zp_word_checks *words = (const void *)pairs_end; words != words_end; words++) {
#pragma GCC unroll 4
        for (size_t i = 0; i < ZP_CHECKS_AT_ONCE; i++)
            if (unlikely(*(const uint64_t *)(stack + words->offsets[i]) != words->expected[i]))
                return false;
    }
    return true;
}

/* The prediction for the callers of the agent's frame `frame`, or NULL if the guess is wrong.
 * `choice` is 0 for the first guess and 1 for the second. */
ZP_INLINE const zp_prediction *zp_predict(zp_thread *thread, const uintptr_t *frame, uint64_t key,
                                          unsigned choice) {
    const zp_predictions *all = thread->predictions;
    size_t place = all->guesses[zp_guess_index(thread, frame, key)][choice];
    const zp_prediction *guess =
        (const void *)((const char *)all + place * ZP_PREDICTION_ALIGNMENT);
    if (unlikely(guess->frame != frame || guess->key != key)) return NULL;
    if (unlikely(!zp_stack_is_as_predicted(guess, frame))) return NULL;
    thread->last_path = guess->counters->path;
    return guess;
}

/* For a slot that gets a new thread, whose stack may end elsewhere. */
void zp_predictions_reset(zp_thread *thread);

/* Call after two wrong guesses, with what a walk found. */
void zp_predictions_learn(zp_thread *thread, const uintptr_t *frame, uint64_t key, uint64_t digest,
                          uint32_t cell);

#endif
