/* What the agent keeps for each thread.
 *
 * A zp_thread is a slot: once its thread has ended, the next thread takes it over with its cells
 * and caches. In a forked child every slot reads as zero, which sends the first event down the slow
 * path. */
#ifndef ZP_AGENT_THREAD_H
#define ZP_AGENT_THREAD_H

#include "abi/spans.h"
#include "arch/entry.h"
#include "arch/system.h"
#include "trace/state.h"

#include <stdatomic.h>

#define ZP_STACK_FRAME_LIMIT 512

typedef enum {
    ZP_SLOT_FREE,
    ZP_SLOT_TAKEN,
    ZP_SLOT_WATCHED, /* free as soon as its thread is gone */
} zp_slot_state;

typedef struct {
    bool has_timer, has_tried_perf, is_paused;
    int timer;
    void *perf_page;
    uint64_t cpu_ns, user_ns, kernel_ns; /* the thread's clocks, as last read */
    uint64_t sample_count, tick_count;
    uint32_t last_cell, walks_to_skip;
    /* The CPU time that passed in pauses; during one, the complement of the time outside them. */
    _Atomic int64_t pause_ns;
    _Atomic uint32_t paused_signals; /* in a row */
} zp_thread_clocks;

#define ZP_RUN_ROWS 256
#define ZP_RUN_STEPS 16

/* See unwind/runs.h. */
typedef struct {
    uint64_t generation;
    _Alignas(64) uint64_t rows[ZP_RUN_ROWS][ZP_RUN_STEPS];
} zp_known_runs;

typedef struct zp_thread {
    /* What each allocation touches. */
    _Atomic bool is_recording;
    bool is_locked;
    volatile bool is_resizing; /* one of its blocks is in realloc, and so in no table */
    uint8_t cache_shift;
    uint16_t slot;  /* from 1 */
    uint16_t entry; /* in the recording's table of threads */
    uint16_t route; /* the name of the request that it serves, or 0 */
    uint64_t *cache;
    uintptr_t stack_low, stack_high;
    const void *last_block; /* its latest allocation */
    uint64_t allocation_count;
    _Atomic int64_t live_bytes, live_limit_bytes; /* see heap/peak.h */

    uint32_t cache_count, index_count, index_capacity;
    uint32_t *index;
    zp_copy_counters **copy_sites; /* see abi/copies.h */
    uint32_t next_cell, own_time_cell, reserve_cells[ZP_CELL_KIND_COUNT];

    _Atomic zp_slot_state state;
    _Atomic uint32_t tid;
    uint32_t number; /* threads count from 0 in order of creation */
    zp_start_call start;
    size_t stack_bytes;
    uint8_t destructor_rounds;
    bool blocks_signal_at_start;
    _Atomic bool wants_signal;               /* it would take a SIGURG that is the program's own */
    uint16_t span_route, ambient_route;      /* see trace/spans.h */
    struct zp_connection *shared_connection; /* whose request it was started for */
    uint64_t flow;                           /* from its creator */
    zp_waiter_record *waiter;
    _Atomic bool holds_signal; /* it has SIGURG blocked, or is in a call that waits for it */
    zp_thread_clocks clocks;
    zp_trace_state trace;
    zp_path frames[ZP_STACK_FRAME_LIMIT];
    zp_known_runs runs;
} zp_thread;

ZP_INTERNAL ZP_THREAD_LOCAL zp_thread *zp_self;

bool zp_threads_start(void);

/* Gives the calling thread a slot if it has none. Returns NULL if nothing is being recorded.
 * Signal-safe. */
zp_thread *zp_thread_adopt(void);

/* `thread` may be NULL. */
ZP_INLINE bool zp_is_recording(const zp_thread *thread) {
    return thread && atomic_load_explicit(&thread->is_recording, memory_order_relaxed);
}

/* The calling thread's slot, or NULL if nothing is being recorded. */
ZP_INLINE zp_thread *zp_thread_recording(void) {
    zp_thread *thread = zp_self;
    return likely(zp_is_recording(thread)) ? thread : zp_thread_adopt();
}

/* Takes a slot for a thread that is about to be created with zp_enter_thread, or returns NULL. */
zp_thread *zp_thread_prepare(zp_start_call start, size_t stack_bytes);

/* For a thread that could not be created. */
void zp_thread_abandon(zp_thread *thread);

/* Slots are numbered from 1 to zp_thread_slot_count(). One that is being added is NULL. */
uint32_t zp_thread_slot_count(void);
zp_thread *zp_thread_in_slot(uint32_t slot);

/* The sum over all slots. It can be below 0 while other threads allocate and free. */
int64_t zp_threads_live_bytes(void);

/* The slot of the thread with that id, or NULL. It looks through them all. */
const zp_thread *zp_thread_with_tid(uint32_t tid);

/* Copies the kernel's name for the thread into the recording. */
void zp_thread_note_name(const zp_thread *thread);

/* Guards the thread's tables against its own signal handlers. Returns false, and never waits, if
 * this is a handler that interrupted the holder. */
static inline bool zp_thread_lock(zp_thread *thread) {
    if (thread->is_locked) return false;
    thread->is_locked = true;
    atomic_signal_fence(memory_order_seq_cst);
    return true;
}

static inline void zp_thread_unlock(zp_thread *thread) {
    atomic_signal_fence(memory_order_seq_cst);
    thread->is_locked = false;
}

#endif
