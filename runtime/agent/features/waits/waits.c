#include "features/waits/waits.h"

#include "base/now.h"
#include "base/settings.h"
#include "core/cells/cells.h"
#include "core/process/pause.h"
#include "core/record/names.h"

#include <string.h>
#include <sys/resource.h>

/* No thread goes to sleep and wakes again in less. */
#define SHORTEST_WAIT_NS 3000
/* The CPU clock costs a system call, so for this long after a reading the thread is taken to have
 * been running. That is also the most by which a wait can be too long. */
#define CPU_READING_LIFE_NS 200000

bool zp_waits_are_on;

typedef struct {
    zp_waiter_record *waiter; /* it stays with the slot */
    zp_wait latest;
    uint64_t waited_ns; /* in all, to leave out of a wait those of a handler that interrupts it */
    long sleep_count;
    uint64_t cpu_ns, cpu_read_at_ns; /* its CPU clock, as last read */
} thread_waits;

static zp_thread_part part;

static thread_waits *waits_of(const zp_thread *thread) {
    return zp_part_of(thread, part);
}

bool zp_waits_are_wanted(void) {
    return zp_setting_is_on("WAITS");
}

bool zp_waits_start(void) {
    zp_waits_are_on = zp_waits_are_wanted();
    return zp_thread_add_part(&part, sizeof(thread_waits));
}

void zp_waits_open(void) {
    if (zp_waits_are_on) zp_recording.header->flags |= ZP_RECORDING_WAITS | ZP_RECORDING_HOLDS;
}

void zp_waits_enrol(zp_thread *thread) {
    thread_waits *own = waits_of(thread);
    *own = (thread_waits){.waiter = own->waiter};
}

static zp_waiter_record *waiter_of(thread_waits *own) {
    if (own->waiter) return own->waiter;
    zp_waiter_record *waiter = zp_record_new(sizeof *waiter);
    if (waiter) zp_record_publish(ZP_LIST_WAITERS, &waiter->record);
    return own->waiter = waiter;
}

static uint64_t read_cpu_ns(thread_waits *own, uint64_t now_ns) {
    own->cpu_read_at_ns = now_ns;
    return own->cpu_ns = zp_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

/* Since it was last asked. */
static bool has_slept(thread_waits *own) {
    struct rusage usage = {0};
    zp_syscall(SYS_getrusage, RUSAGE_THREAD, &usage);
    bool has_changed = usage.ru_nvcsw != own->sleep_count;
    own->sleep_count = usage.ru_nvcsw;
    return has_changed;
}

/* An old reading is renewed, and with it the count of sleeps: one that no hook saw, such as a page
 * fault's, must not pass for this call's. */
static uint64_t estimate_cpu_ns(thread_waits *own, uint64_t now_ns) {
    uint64_t age_ns = now_ns - own->cpu_read_at_ns;
    if (age_ns < CPU_READING_LIFE_NS) return own->cpu_ns + age_ns;
    has_slept(own);
    return read_cpu_ns(own, now_ns);
}

zp_wait zp_wait_begin(const char *call, zp_wait_kind kind) {
    zp_thread *thread = zp_waits_are_on && !zp_is_paused() ? zp_thread_recording() : NULL;
    thread_waits *own = thread ? waits_of(thread) : NULL;
    zp_waiter_record *waiter = own ? waiter_of(own) : NULL;
    if (!waiter) return (zp_wait){0};
    uint32_t detail = zp_name_intern(call, strlen(call)) << ZP_WAIT_KIND_BITS | kind;
    zp_wait wait = {
        .thread = thread,
        .cell = zp_cell_here(thread, ZP_CELL_WAIT, detail),
        .waited_ns = own->waited_ns,
    };
    wait.start_ns = zp_now_ns();
    wait.cpu_ns = estimate_cpu_ns(own, wait.start_ns);
    waiter->path = zp_recording.cells[wait.cell].path;
    waiter->thread = thread->entry;
    waiter->route = thread->route;
    waiter->detail = detail;
    waiter->lock = 0;
    waiter->thread_cpu_ns = zp_recording.threads[thread->entry].cpu_ns;
    atomic_store_explicit(&waiter->since_ns, wait.start_ns, memory_order_release);
    return own->latest = wait;
}

void zp_wait_is_for_lock(zp_wait *wait, uint32_t lock) {
    waits_of(wait->thread)->waiter->lock = wait->lock = lock;
}

uint64_t zp_wait_end(const zp_wait *wait) {
    zp_thread *thread = wait->thread;
    thread_waits *own = thread ? waits_of(thread) : NULL;
    zp_waiter_record *waiter = own ? own->waiter : NULL;
    /* The call may have forked, and the recording may have been finished or replaced meanwhile. */
    if (!waiter || !zp_owns_cell(thread, wait->cell) ||
        wait->start_ns < zp_recording.header->start_monotonic_ns)
        return 0;
    uint64_t end_ns = zp_now_ns(), elapsed_ns = end_ns - wait->start_ns;
    bool has_waited = elapsed_ns >= SHORTEST_WAIT_NS && has_slept(own);
    if (!thread->is_recording && zp_recording.header->ending != ZP_ENDING_RUNNING) return 0;
    atomic_store_explicit(&waiter->since_ns, 0, memory_order_release);
    if (!has_waited) return 0;
    uint64_t cpu_ns = read_cpu_ns(own, end_ns);
    uint64_t other_ns =
        (cpu_ns > wait->cpu_ns ? cpu_ns - wait->cpu_ns : 0) + own->waited_ns - wait->waited_ns;
    if (elapsed_ns <= other_ns) return 0;
    uint64_t blocked_ns = elapsed_ns - other_ns;
    zp_timed_counters *counters = &zp_recording.cells[wait->cell].timed;
    counters->count++;
    counters->elapsed_ns += blocked_ns;
    own->waited_ns += blocked_ns;
    if (end_ns > zp_recording.header->last_monotonic_ns + ZP_NS_PER_MS)
        zp_recording.header->last_monotonic_ns = end_ns;
    return blocked_ns;
}

void zp_waits_end_thread(zp_thread *thread) {
    const thread_waits *own = waits_of(thread);
    if (own->waiter && own->waiter->since_ns) zp_wait_end(&own->latest);
}
