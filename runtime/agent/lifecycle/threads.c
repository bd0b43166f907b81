#include "lifecycle/threads.h"

#include "abi/attach.h"
#include "base/memory.h"
#include "base/settings.h"
#include "core/cells/cells.h"
#include "core/process/process.h"
#include "core/record/names.h"
#include "core/signal/signal.h"
#include "core/unwind/stack.h"
#include "libc/threads.h"
#include "lifecycle/features.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>

#define NO_STACK ((uintptr_t)1 << 62)
#define LARGEST_STACK_BYTES ((size_t)1 << 30)
/* glibc allocates to set a later key, and a process that is attached to may have used these. */
#define KEYS_WITHOUT_MALLOC 32

static pthread_key_t ending_key;
static uintptr_t first_stack_top;

static bool is_gone(const zp_thread *thread) {
    return zp_syscall(SYS_tgkill, zp_recording.header->pid, thread->tid, 0) == -ESRCH;
}

static zp_thread *reuse_slot(void) {
    for (uint32_t slot = 1; slot <= zp_thread_slot_count(); slot++) {
        zp_thread *thread = zp_thread_in_slot(slot);
        zp_slot_state state = thread ? thread->state : ZP_SLOT_TAKEN;
        if (state == ZP_SLOT_TAKEN ||
            !atomic_compare_exchange_strong(&thread->state, &state, ZP_SLOT_TAKEN))
            continue;
        if (state == ZP_SLOT_FREE || is_gone(thread)) {
            ZP_TELL_FEATURES(vacate_slot, thread);
            thread->slot = (uint16_t)slot;
            return thread;
        }
        thread->state = state;
    }
    return NULL;
}

/* Numbers the slot's new thread and gives it an entry in the recording. */
static bool enrol(zp_thread *thread, bool is_first) {
    zp_recording_header *header = zp_recording.header;
    thread->number = is_first ? 0 : ++header->threads_created;
    thread->entry = thread->number < ZP_THREADS_LISTED ? thread->number : ZP_THREADS_LISTED;
    thread->route = 0;
    thread->tid = 0;
    thread->destructor_rounds = 0;
    thread->start = (zp_start_call){0};
    ZP_TELL_FEATURES(enrol, thread);
    uint32_t shown = header->threads.count;
    while (shown <= thread->entry &&
           !atomic_compare_exchange_weak(&header->threads.count, &shown, thread->entry + 1u))
        continue;
    zp_recording.threads[thread->entry].thread_count++;
    return zp_cells_prepare(thread);
}

/* After a fork or an earlier attachment a thread goes back to its own slot, which zp_self must not
 * share with another. */
static zp_thread *retake_own_slot(void) {
    zp_slot_state state = zp_settings.is_attached ? ZP_SLOT_WATCHED : ZP_SLOT_FREE;
    if (!zp_self || !atomic_compare_exchange_strong(&zp_self->state, &state, ZP_SLOT_TAKEN))
        return NULL;
    for (uint32_t slot = 1; slot <= zp_thread_slot_count(); slot++)
        if (zp_thread_in_slot(slot) == zp_self) zp_self->slot = (uint16_t)slot;
    return zp_self;
}

static zp_thread *take_slot(bool is_own, bool is_first) {
    zp_thread *thread = is_own ? retake_own_slot() : NULL;
    if (!thread) thread = reuse_slot();
    if (!thread) thread = zp_thread_add_slot();
    if (thread && enrol(thread, is_first)) return thread;
    if (thread) thread->state = ZP_SLOT_FREE;
    zp_count_loss(ZP_LOSS_THREADS_UNRECORDED);
    return NULL;
}

/* Runs among the thread's key destructors. It asks for every further round, to come after the
 * program's. Even then glibc may still free, so the slot stays the thread's until it is gone. */
static void on_thread_end(void *unused) {
    (void)unused;
    zp_thread *thread = zp_self;
    if (!thread || !thread->is_recording) return;
    ZP_TELL_FEATURES(end_thread, thread);
    if (++thread->destructor_rounds < PTHREAD_DESTRUCTOR_ITERATIONS) {
        pthread_setspecific(ending_key, &ending_key);
        return;
    }
    thread->wants_signal = false;
    zp_thread_note_name(thread);
    ZP_TELL_FEATURES(retire_thread, thread);
    thread->state = ZP_SLOT_WATCHED;
}

static void begin_recording(zp_thread *thread) {
    thread->tid = (uint32_t)zp_syscall(SYS_gettid);
    thread->stack_low = zp_local.stack_high ? zp_local.stack_low : NO_STACK;
    thread->stack_high = zp_local.stack_high;
    thread->wants_signal = !zp_local.blocks_signal;
    thread->holds_signal = false;
    if (thread->entry < ZP_THREADS_LISTED) zp_recording.threads[thread->entry].tid = thread->tid;
    zp_self = thread;
    thread->is_recording = true;
    if (ending_key < KEYS_WITHOUT_MALLOC)
        pthread_setspecific(ending_key, &ending_key);
    else
        thread->state = ZP_SLOT_WATCHED;
    zp_thread_note_name(thread);
    ZP_TELL_FEATURES(begin_thread, thread);
}

/* The executable's name is the last thing on the first thread's stack, and the kernel keeps other
 * mappings further from there than the limit. */
static void find_first_stack(void) {
    uint64_t limit_bytes = zp_smaller(zp_resource_limit(RLIMIT_STACK), LARGEST_STACK_BYTES);
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    if (first_stack_top - here >= limit_bytes) return;
    zp_local.stack_high = first_stack_top;
    zp_local.stack_low = first_stack_top - limit_bytes + ZP_DESCRIPTOR_ROOM_BYTES;
}

/* For a thread that no hook saw start. */
static void find_own_stack(void) {
    uintptr_t top = (uintptr_t)pthread_self();
    zp_local.stack_low = zp_descriptor_stack_low((const uint64_t *)top, top);
    if (zp_local.stack_low)
        zp_local.stack_high = top;
    else
        find_first_stack();
}

zp_thread *zp_thread_adopt(void) {
    if (zp_local.is_unrecorded || !zp_process_records()) return NULL;
    uint64_t mask = zp_block_signals();
    zp_thread *thread = zp_self;
    if (!thread || !thread->is_recording) {
        bool is_first = zp_syscall(SYS_gettid) == zp_recording.header->pid;
        thread = take_slot(true, is_first);
        zp_local.is_unrecorded = !thread;
        if (thread && !zp_local.stack_high) find_own_stack();
        if (thread && zp_settings.is_attached) mask = zp_signal_take_over(mask);
        if (thread) begin_recording(thread);
        /* It may be past its key destructors already. */
        if (thread && !is_first) thread->state = ZP_SLOT_WATCHED;
    }
    zp_change_signal_mask(SIG_SETMASK, mask);
    return thread;
}

zp_thread *zp_thread_prepare(zp_start_call start, size_t stack_bytes) {
    zp_thread *thread = zp_thread_recording() ? take_slot(false, false) : NULL;
    if (!thread) return NULL;
    thread->start = start;
    thread->stack_bytes = stack_bytes;
    thread->blocks_signal_at_start = zp_signal_is_blocked();
    zp_thread_entry *entry = &zp_recording.threads[thread->entry];
    if (thread->entry < ZP_THREADS_LISTED)
        entry->function = zp_path_of_address(ZP_PATH_ROOT, (uintptr_t)start.function);
    ZP_TELL_FEATURES(create_thread, zp_self, thread);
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
    uint64_t mask = zp_block_signals();
    zp_rules_add_root(return_address);
    zp_local.stack_high = (uintptr_t)pthread_self();
    zp_local.stack_low = zp_local.stack_high + ZP_DESCRIPTOR_ROOM_BYTES - thread->stack_bytes;
    bool creator_blocks = thread->blocks_signal_at_start;
    /* A handler may have run first, and had the thread adopted. */
    if (zp_self || zp_process_stage_now() != ZP_PROCESS_RECORDING)
        thread->state = ZP_SLOT_FREE;
    else
        begin_recording(thread);
    zp_change_signal_mask(SIG_SETMASK, zp_signal_inherit_mask(mask, creator_blocks));
    return start;
}

bool zp_threads_start(void) {
    if (first_stack_top) return true; /* from an earlier attachment */
    if (pthread_key_create(&ending_key, on_thread_end) != 0) return false;
    first_stack_top = getauxval(AT_EXECFN);
    find_first_stack();
    return true;
}

bool zp_threads_are_starting(void) {
    for (uint32_t slot = 1; slot <= zp_thread_slot_count(); slot++) {
        const zp_thread *thread = zp_thread_in_slot(slot);
        if (thread && thread->state == ZP_SLOT_TAKEN && !thread->tid) return true;
    }
    return false;
}

bool zp_threads_wipe_memory(void) {
    uint32_t count = zp_thread_slot_count();
    uint32_t *tids = zp_scratch_take((count + 1) * sizeof *tids);
    if (!tids) return false;
    for (uint32_t slot = 1; slot <= count; slot++) {
        const zp_thread *thread = zp_thread_in_slot(slot);
        if (thread && thread->state != ZP_SLOT_FREE) tids[slot] = thread->tid;
    }
    zp_memory_advise_wiped(MADV_DONTNEED);
    for (uint32_t slot = 1; slot <= count; slot++) {
        if (!tids[slot]) continue;
        zp_thread_in_slot(slot)->tid = tids[slot];
        zp_thread_in_slot(slot)->state = ZP_SLOT_WATCHED;
    }
    zp_scratch_return(tids, (count + 1) * sizeof *tids);
    return true;
}
