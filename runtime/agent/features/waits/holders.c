#include "features/waits/holders.h"

#include "abi/locks.h"
#include "base/memory.h"
#include "base/now.h"
#include "core/cells/cells.h"
#include "core/unwind/modules.h"
#include "core/unwind/stack.h"

/* Both words of a queue have a count of threads in their low bits, so that one atomic operation
 * changes it together with the rest. The rest of `debt` is the sum of the moments since which each
 * waiter has not been paid for, so the debt is waiters * now - that sum. It is kept modulo 2^48
 * steps of 64 ns, which is right for debts of up to 100 days. */
#define COUNT_BITS 16
#define COUNT_MASK ((UINT64_C(1) << COUNT_BITS) - 1)
#define STEP_BITS 6

zp_lock_queue *zp_lock_queues;

typedef struct {
    zp_lock_queue *queue; /* the one that the thread is in, or NULL */
    uint64_t since_ns;
} thread_place;

static zp_thread_part part;

bool zp_holders_start(void) {
    if (zp_waits_are_wanted()) {
        zp_lock_queue *queues =
            zp_memory_map(sizeof *queues << ZP_LOCK_QUEUE_BITS, ZP_WIPED_ON_FORK);
        if (!queues) return false;
        zp_lock_queues = queues;
    }
    return zp_thread_add_part(&part, sizeof(thread_place));
}

static uint64_t moment(uint64_t time_ns) {
    return time_ns >> STEP_BITS << COUNT_BITS;
}

static bool is_for(uint64_t tenant, const void *lock) {
    return (tenant & ~COUNT_MASK) == (uintptr_t)lock << COUNT_BITS;
}

/* A debt is below 0 when holders were charged for time that a waiter then turned out to have spent
 * running. That comes off the next charges. */
static uint64_t take_debt_ns(zp_lock_queue *queue, uint64_t now_ns) {
    for (uint64_t debt = queue->debt;;) {
        uint64_t waiters = debt & COUNT_MASK, paid_up = waiters * moment(now_ns) + waiters;
        int64_t steps = (int64_t)(paid_up - debt) >> COUNT_BITS;
        if (steps <= 0 && waiters) return 0;
        if (atomic_compare_exchange_weak(&queue->debt, &debt, paid_up))
            return steps > 0 ? (uint64_t)steps << STEP_BITS : 0;
    }
}

/* Fails while threads wait for another lock that has the same queue. */
static bool join(zp_lock_queue *queue, const void *lock, uint32_t lock_name, uint64_t now_ns) {
    uint64_t tenant = queue->tenant, joined;
    do {
        uint64_t users = tenant & COUNT_MASK;
        if (users == COUNT_MASK || (users && !is_for(tenant, lock))) return false;
        joined = (uintptr_t)lock << COUNT_BITS | (users + 1);
    } while (!atomic_compare_exchange_weak(&queue->tenant, &tenant, joined));
    if (!is_for(tenant, lock)) take_debt_ns(queue, now_ns);
    queue->lock_name = lock_name;
    queue->debt += moment(now_ns) + 1;
    return true;
}

static void charge(uint32_t cell, uint64_t waited_ns) {
    zp_recording.cells[cell].timed.elapsed_ns += waited_ns;
}

/* After a timeout the debt stays, for the thread that still holds the lock. */
static void leave(zp_thread *thread, uint64_t blocked_ns, bool is_acquired) {
    thread_place *place = zp_part_of(thread, part);
    zp_lock_queue *queue = place->queue;
    if (!queue) return;
    place->queue = NULL;
    queue->debt -= moment(place->since_ns + blocked_ns) + 1;
    uint64_t debt_ns = is_acquired ? take_debt_ns(queue, zp_now_ns()) : 0;
    if (debt_ns && queue->released_ns >= place->since_ns)
        charge(zp_own_cell(thread, queue->holder_cell), debt_ns);
    queue->tenant--;
}

void zp_holders_end_thread(zp_thread *thread) {
    leave(thread, 0, false);
}

zp_wait zp_lock_wait_begin(const char *call, const void *lock) {
    zp_wait wait = zp_wait_begin(call, ZP_WAIT_LOCK);
    if (!wait.thread) return wait;
    /* Its last wait may have ended in a longjmp. */
    leave(wait.thread, 0, false);
    uintptr_t address = (uintptr_t)lock;
    uint32_t name = zp_module_at(address) ? zp_path_of_address(ZP_PATH_ROOT, address) : 0;
    zp_wait_is_for_lock(&wait, ZP_HOLD_AWAITED | name);
    zp_lock_queue *queue = zp_lock_queue_for(lock);
    if (join(queue, lock, name, wait.start_ns))
        *(thread_place *)zp_part_of(wait.thread, part) = (thread_place){queue, wait.start_ns};
    return wait;
}

void zp_lock_wait_end(const zp_wait *wait, bool is_acquired) {
    uint64_t blocked_ns = zp_wait_end(wait);
    if (!zp_is_recording(wait->thread)) return;
    leave(wait->thread, blocked_ns, is_acquired);
    if (!blocked_ns) return;
    uint32_t cell = zp_cell_on_path(wait->thread, ZP_PATH_ROOT, ZP_CELL_HOLD, wait->lock);
    if (zp_recording.cells[cell].detail == wait->lock) charge(cell, blocked_ns);
}

void zp_lock_note_release(const void *lock, bool is_last) {
    zp_lock_queue *queue = zp_lock_queue_for(lock);
    zp_thread *thread = is_for(queue->tenant, lock) ? zp_thread_recording() : NULL;
    if (!thread) return;
    uint32_t cell = zp_cell_here(thread, ZP_CELL_HOLD, queue->lock_name);
    uint64_t now_ns = zp_now_ns();
    /* In this order, so that leave() finds a cell wherever it finds a time. */
    atomic_store_explicit(&queue->holder_cell, cell, memory_order_release);
    atomic_store_explicit(&queue->released_ns, now_ns, memory_order_release);
    if (!is_last) return;
    zp_recording.cells[cell].timed.count++;
    charge(cell, take_debt_ns(queue, now_ns));
}
