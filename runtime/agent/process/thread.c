#include "process/thread.h"

#include "arch/memory.h"
#include "arch/text.h"
#include "calls/calls.h"
#include "process/pause.h"
#include "process/process.h"
#include "record/cells.h"
#include "sample/clocks.h"
#include "sample/signal.h"
#include "trace/events.h"
#include "trace/own_spans.h"
#include "trace/tasks.h"
#include "unwind/stack.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#define SLOT_LIMIT UINT16_MAX
#define NO_STACK ((uintptr_t)1 << 62)
#define LARGEST_STACK_BYTES ((size_t)1 << 30)
/* glibc keeps a thread's descriptor at the top of its stack, within this distance of the end. */
#define DESCRIPTOR_ROOM_BYTES (2 * ZP_PAGE_BYTES)

ZP_THREAD_LOCAL zp_thread *zp_self;

/* These outlive a fork, so that the child uses the same slots again. */
static _Atomic(zp_thread *) slots[SLOT_LIMIT + 1];
static _Atomic uint32_t slot_count;
static ZP_THREAD_LOCAL struct { uintptr_t low, high; } own_stack;
static ZP_THREAD_LOCAL bool is_unrecorded;
static pthread_key_t ending_key;

uint32_t zp_thread_slot_count(void) {
    return slot_count < SLOT_LIMIT ? slot_count : SLOT_LIMIT;
}

zp_thread *zp_thread_in_slot(uint32_t slot) {
    return slots[slot];
}

int64_t zp_threads_live_bytes(void) {
    int64_t total_bytes = 0;
    for (uint32_t slot = 1; slot <= zp_thread_slot_count(); slot++) {
        const zp_thread *thread = zp_thread_in_slot(slot);
        if (thread) total_bytes += atomic_load_explicit(&thread->live_bytes, memory_order_relaxed);
    }
    return total_bytes;
}

const zp_thread *zp_thread_with_tid(uint32_t tid) {
    for (uint32_t slot = 1; slot <= zp_thread_slot_count(); slot++) {
        const zp_thread *thread = slots[slot];
        if (thread && thread->tid == tid && thread->state != ZP_SLOT_FREE) return thread;
    }
    return NULL;
}

static bool is_gone(const zp_thread *thread) {
    return zp_syscall(SYS_tgkill, zp_recording.header->pid, thread->tid, 0) == -ESRCH;
}

static zp_thread *reuse_slot(void) {
    for (uint32_t slot = 1; slot <= zp_thread_slot_count(); slot++) {
        zp_thread *thread = slots[slot];
        zp_slot_state state = thread ? thread->state : ZP_SLOT_TAKEN;
        if (state == ZP_SLOT_TAKEN ||
            !atomic_compare_exchange_strong(&thread->state, &state, ZP_SLOT_TAKEN))
            continue;
        if (state == ZP_SLOT_FREE || is_gone(thread)) {
            zp_clocks_close(thread);
            thread->slot = (uint16_t)slot;
            return thread;
        }
        thread->state = state;
    }
    return NULL;
}

static zp_thread *add_slot(void) {
    zp_thread *thread =
        slot_count < SLOT_LIMIT ? zp_memory_map(sizeof *thread, ZP_WIPED_ON_FORK) : NULL;
    uint32_t slot = thread ? ++slot_count : UINT32_MAX;
    if (slot > SLOT_LIMIT) return NULL;
    thread->slot = (uint16_t)slot;
    thread->state = ZP_SLOT_TAKEN;
    slots[slot] = thread;
    return thread;
}

/* Numbers the slot's new thread and gives it an entry in the recording. */
static bool enrol(zp_thread *thread, bool is_first) {
    zp_recording_header *header = zp_recording.header;
    thread->number = is_first ? 0 : ++header->threads_created;
    thread->entry = thread->number < ZP_THREADS_LISTED ? thread->number : ZP_THREADS_LISTED;
    thread->route = thread->span_route = thread->ambient_route = 0;
    thread->shared_connection = NULL;
    thread->tid = 0;
    thread->last_block = NULL;
    thread->destructor_rounds = 0;
    thread->start = (zp_start_call){0};
    zp_events_enrol(thread);
    uint32_t shown = header->threads.count;
    while (shown <= thread->entry &&
           !atomic_compare_exchange_weak(&header->threads.count, &shown, thread->entry + 1u))
        continue;
    zp_recording.threads[thread->entry].thread_count++;
    return zp_cells_prepare(thread);
}

/* The thread that forked goes back to its own slot, which zp_self must not share with another. */
static zp_thread *retake_own_slot(void) {
    zp_slot_state state = ZP_SLOT_FREE;
    if (!zp_self || !atomic_compare_exchange_strong(&zp_self->state, &state, ZP_SLOT_TAKEN))
        return NULL;
    for (uint32_t slot = 1; slot <= zp_thread_slot_count(); slot++)
        if (slots[slot] == zp_self) zp_self->slot = (uint16_t)slot;
    return zp_self;
}

static zp_thread *take_slot(bool is_first) {
    zp_thread *thread = retake_own_slot();
    if (!thread) thread = reuse_slot();
    if (!thread) thread = add_slot();
    if (thread && enrol(thread, is_first)) return thread;
    if (thread) thread->state = ZP_SLOT_FREE;
    zp_count_loss(ZP_LOSS_THREADS_UNRECORDED);
    return NULL;
}

void zp_thread_note_name(const zp_thread *thread) {
    if (thread->entry == ZP_THREADS_LISTED) return;
    char *name = zp_recording.threads[thread->entry].name;
    if (thread == zp_self) {
        zp_syscall(SYS_prctl, PR_GET_NAME, name);
        return;
    }
    char file[64], line[sizeof zp_recording.threads->name];
    zp_text path = ZP_TEXT(file);
    zp_text_add(&path, "/proc/self/task/");
    zp_text_add_number(&path, thread->tid);
    zp_text_add(&path, "/comm");
    size_t length = zp_read_file(file, line, sizeof line);
    if (!length) return;
    zp_text text = zp_text_in(name, sizeof line);
    zp_text_add_part(&text, line, length - 1);
}

/* Runs among the thread's key destructors. It asks for every further round, to come after the
 * program's. Even then glibc may still free, so the slot stays the thread's until it is gone. */
static void on_thread_end(void *unused) {
    (void)unused;
    zp_thread *thread = zp_self;
    if (!thread || !thread->is_recording) return;
    zp_own_spans_end_thread();
    zp_calls_end_thread();
    zp_task_end(thread);
    if (++thread->destructor_rounds < PTHREAD_DESTRUCTOR_ITERATIONS) {
        pthread_setspecific(ending_key, &ending_key);
        return;
    }
    thread->wants_signal = false;
    zp_thread_note_name(thread);
    zp_clocks_end(thread);
    thread->state = ZP_SLOT_WATCHED;
}

static void begin_recording(zp_thread *thread, bool blocks_signal) {
    thread->tid = (uint32_t)zp_syscall(SYS_gettid);
    thread->stack_low = own_stack.high ? own_stack.low : NO_STACK;
    thread->stack_high = own_stack.high;
    thread->wants_signal = !blocks_signal;
    thread->holds_signal = false;
    if (thread->entry < ZP_THREADS_LISTED) zp_recording.threads[thread->entry].tid = thread->tid;
    zp_self = thread;
    thread->is_recording = true;
    pthread_setspecific(ending_key, &ending_key);
    zp_thread_note_name(thread);
    zp_clocks_start(thread);
    zp_pause_catch_up(zp_clocks_follow_pause, thread);
}

/* For a thread that no hook saw start: its stack is what lies between here and its descriptor. */
static void find_own_stack(void) {
    uintptr_t here = (uintptr_t)__builtin_frame_address(0), top = (uintptr_t)pthread_self();
    if (top - here > 64 * ZP_PAGE_BYTES) return;
    for (uintptr_t page = here; page < top; page += ZP_PAGE_BYTES)
        if (!zp_is_readable(page)) return;
    own_stack.low = here & ~(ZP_PAGE_BYTES - 1);
    own_stack.high = top;
}

zp_thread *zp_thread_adopt(void) {
    if (is_unrecorded || !zp_process_records()) return NULL;
    uint64_t mask = zp_change_signal_mask(SIG_SETMASK, ZP_ALL_SIGNALS);
    zp_thread *thread = zp_self;
    if (!thread || !thread->is_recording) {
        bool is_first = zp_syscall(SYS_gettid) == zp_recording.header->pid;
        thread = take_slot(is_first);
        is_unrecorded = !thread;
        if (thread && !own_stack.high) find_own_stack();
        if (thread) begin_recording(thread, zp_signal_is_blocked());
        /* It may be past its key destructors already. */
        if (thread && !is_first) thread->state = ZP_SLOT_WATCHED;
    }
    zp_change_signal_mask(SIG_SETMASK, mask);
    return thread;
}

zp_thread *zp_thread_prepare(zp_start_call start, size_t stack_bytes) {
    zp_thread *thread = zp_thread_recording() ? take_slot(false) : NULL;
    if (!thread) return NULL;
    thread->start = start;
    thread->stack_bytes = stack_bytes;
    thread->blocks_signal_at_start = zp_signal_is_blocked();
    zp_thread_entry *entry = &zp_recording.threads[thread->entry];
    if (thread->entry < ZP_THREADS_LISTED)
        entry->function = zp_path_of_address(ZP_PATH_ROOT, (uintptr_t)start.function);
    zp_task_prepare(zp_self, thread);
    return thread;
}

void zp_thread_abandon(zp_thread *thread) {
    uint32_t number = thread->number;
    zp_recording.threads[thread->entry].thread_count--;
    atomic_compare_exchange_strong(&zp_recording.header->threads_created, &number, number - 1);
    thread->state = ZP_SLOT_FREE;
}

zp_start_call zp_thread_entered(void *slot, uintptr_t return_address) {
    zp_thread *thread = slot;
    zp_start_call start = thread->start;
    uint64_t mask = zp_change_signal_mask(SIG_SETMASK, ZP_ALL_SIGNALS);
    zp_rules_add_root(return_address);
    own_stack.high = (uintptr_t)pthread_self();
    own_stack.low = own_stack.high + DESCRIPTOR_ROOM_BYTES - thread->stack_bytes;
    mask = zp_signal_inherit_mask(mask, thread->blocks_signal_at_start);
    /* A handler may have run first, and had the thread adopted. */
    if (zp_self || zp_process_stage_now() != ZP_PROCESS_RECORDING) {
        thread->state = ZP_SLOT_FREE;
    } else {
        begin_recording(thread, zp_signal_is_blocked());
        zp_task_begin(thread);
    }
    zp_change_signal_mask(SIG_SETMASK, mask);
    return start;
}

bool zp_threads_start(void) {
    /* The executable's name is the last thing on the first thread's stack, and the kernel keeps
     * other mappings further from there than the limit. */
    uint64_t limit_bytes = zp_resource_limit(RLIMIT_STACK);
    uintptr_t here = (uintptr_t)__builtin_frame_address(0), top = getauxval(AT_EXECFN);
    if (limit_bytes > LARGEST_STACK_BYTES) limit_bytes = LARGEST_STACK_BYTES;
    if (top - here < limit_bytes) {
        own_stack.high = top;
        own_stack.low = top - limit_bytes + DESCRIPTOR_ROOM_BYTES;
    }
    return pthread_key_create(&ending_key, on_thread_end) == 0;
}
