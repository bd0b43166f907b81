/* What the agent keeps for each thread.
 *
 * A zp_thread is a *slot*: once its thread has ended, the next thread takes it over with its cells
 * and caches. Any thread may read a slot, at any time. In a forked child every slot reads as zero,
 * which sends the first event down the slow path.
 *
 * A feature keeps what it needs for each thread in its own *part* of the slot, and has no
 * thread-local variable. There are two exceptions, both for speed: the heap's fields share the
 * slot's first cache line, and inline probes reach their state from the thread pointer. */
#ifndef ZP_AGENT_THREAD_H
#define ZP_AGENT_THREAD_H

#include "abi/recording.h"
#include "base/system.h"
#include "core/process/upcalls.h"
#include "machine/entry.h"

#include <stdatomic.h>

#define ZP_STACK_FRAME_LIMIT 512
#define ZP_THREAD_PARTS_BYTES 2048

typedef enum {
    ZP_SLOT_FREE,
    ZP_SLOT_TAKEN,
    ZP_SLOT_WATCHED, /* free as soon as its thread is gone */
} zp_slot_state;

#define ZP_RUN_ROWS 256
#define ZP_RUN_STEPS 16

/* See core/unwind/runs.h. */
typedef struct {
    uint64_t generation;
    _Alignas(64) uint64_t rows[ZP_RUN_ROWS][ZP_RUN_STEPS];
} zp_known_runs;

/* A block that is in realloc; see features/heap/resize.h. */
typedef struct {
    uintptr_t address; /* 0 if there is none */
    uintptr_t frame;   /* of the allocator's caller; 0 once the allocator has returned */
    uint64_t kept_bytes;
    uint32_t cell;
} zp_resize;

typedef struct zp_thread {
    /* What each allocation touches. */
    _Atomic uint8_t quick_hooks; /* see features/heap/quick.h */
    _Atomic bool is_recording;
    uint16_t slot; /* from 1 */
    union {
        struct {
            uint16_t entry; /* in the recording's table of threads */
            uint16_t route; /* the name of the request that it serves, or 0 */
        };
        uint32_t entry_and_route;
    };
    struct zp_predictions *predictions; /* these two are for core/cells/predictions.h */
    zp_path_id last_path;
    const void *last_block; /* its latest allocation */
    uint64_t allocation_count;
    _Atomic int64_t live_bytes, live_limit_bytes; /* see features/heap/peak.h */
    zp_light_counters *light;                     /* see features/heap/light.h */

    bool is_locked;
    volatile zp_resize resize;
    uintptr_t allocator_frame; /* of zp_heap_call while it is in an allocator, or after a throw */

    uintptr_t stack_low, stack_high;

    /* See core/cells/cells.h. */
    uint64_t *cache, miss_count;
    uint8_t cache_shift;
    uint32_t cache_count, index_count, index_capacity;
    uint32_t *index;
    uint32_t next_cell, own_time_cell, reserve_cells[ZP_CELL_KIND_COUNT];
    bool is_in_own_work;              /* see core/cells/own_work.h */
    struct zp_call_clock *call_clock; /* NULL unless its calls are timed */

    _Atomic zp_slot_state state;
    _Atomic uint32_t tid;
    uint32_t number; /* threads count from 0 in order of creation */
    zp_start_call start;
    size_t stack_bytes;
    uint8_t destructor_rounds;
    bool blocks_signal_at_start;
    _Atomic bool wants_signal; /* it would take a SIGURG that is the program's own */
    _Atomic bool holds_signal; /* it has SIGURG blocked, or is in a call that waits for it */

    _Alignas(64) char parts[ZP_THREAD_PARTS_BYTES];
    zp_path frames[ZP_STACK_FRAME_LIMIT];
    zp_known_runs runs;
} zp_thread;

static_assert(offsetof(zp_thread, is_locked) == 64, "an allocation touches one cache line");

/* What is true of a thread even while it has no slot, and stays true in a forked child. */
typedef struct {
    uintptr_t stack_low, stack_high;  /* 0 if they are not known */
    bool is_unrecorded;               /* there was no room for its slot */
    bool blocks_signal, holds_signal; /* see core/signal/signal.h */
    bool has_witness;                 /* the same */
    struct zp_timed_call *timed_call; /* see core/signal/system_call.h */
} zp_thread_local_facts;

ZP_INTERNAL ZP_THREAD_LOCAL zp_thread *zp_self;
ZP_INTERNAL ZP_THREAD_LOCAL zp_thread_local_facts zp_local;

/* Where a feature's part is, in every slot. */
typedef uint32_t zp_thread_part;

/* Call while the agent starts. Fails if ZP_THREAD_PARTS_BYTES is too small for all the features. */
bool zp_thread_add_part(zp_thread_part *part, size_t size_bytes);

/* It is zero in a new slot, and otherwise as the slot's last thread left it. */
ZP_INLINE void *zp_part_of(const zp_thread *thread, zp_thread_part part) {
    return (char *)thread->parts + part;
}

/* `thread` may be NULL. */
ZP_INLINE bool zp_is_recording(const zp_thread *thread) {
    return thread && atomic_load_explicit(&thread->is_recording, memory_order_relaxed);
}

/* The calling thread's slot, or NULL if nothing is being recorded. */
ZP_INLINE zp_thread *zp_thread_recording(void) {
    zp_thread *thread = zp_self;
    return likely(zp_is_recording(thread)) ? thread : zp_thread_adopt();
}

/* Slots are numbered from 1 to zp_thread_slot_count(). One that is being added is NULL. */
uint32_t zp_thread_slot_count(void);
zp_thread *zp_thread_in_slot(uint32_t slot);

/* Returns a new slot in the state ZP_SLOT_TAKEN, or NULL if there is no room. */
zp_thread *zp_thread_add_slot(void);

/* The slot of the thread with that id, or NULL. It looks through them all. */
const zp_thread *zp_thread_with_tid(uint32_t tid);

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
