/* The copy is a child with no exit signal, made by the bare system call. So the program gets no
 * SIGCHLD, its wait calls do not see the child, and no fork handler runs. The agent has no thread
 * to wait for it either: the next snapshot does, or the end of the process. */
#include "features/snapshot/snapshot.h"

#include "abi/launch.h"
#include "base/memory.h"
#include "base/messages.h"
#include "base/text.h"
#include "core/process/children.h"
#include "core/process/process.h"
#include "core/process/tool.h"
#include "core/record/recording.h"
#include "features/heap/light.h"
#include "features/snapshot/scanner.h"
#include "machine/stacks.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/wait.h>

#define SNAPSHOT_LIMIT 65536
/* Closing a file can wait for a stopped thread, as in a program that serves it through FUSE. */
#define DETACHMENT_TIMEOUT_NS (2 * ZP_NS_PER_S)
#define STACK_BYTES ((size_t)128 << 10)

typedef struct {
    zp_snapshot_summary summary;
    bool is_in_spare_folder;
    _Atomic long scanner_pid; /* until it has been waited for */
} snapshot;

typedef struct {
    const char *title;
    const ucontext_t *interrupted;
    uintptr_t sp;
    uint32_t flags, uid;
    uint64_t delay_ns;
} order;

/* Mapped at the first snapshot. A forked child finds it zero, and so has none. */
static struct workspace {
    _Atomic bool is_locked;
    _Atomic uint32_t count;
    uint32_t peak_count;
    snapshot peak, scanned_peak; /* the second stands in if the first one's scan is killed */
    char path[PATH_MAX];
    snapshot snapshots[SNAPSHOT_LIMIT]; /* by uid less 1 */
    _Alignas(16) char stack[STACK_BYTES];
    zp_scan_request request;
} * _Atomic space;

static const char *path_of(const snapshot *taken) {
    zp_text path = ZP_TEXT(space->path);
    if (taken->is_in_spare_folder) zp_text_add(&path, ZP_SNAPSHOT_SPARE_FOLDER "/");
    zp_text_add(&path,
                taken->is_in_spare_folder ? zp_base_name(zp_recording.path) : zp_recording.path);
    zp_text_add(&path, ".");
    zp_text_add_number(&path, taken->summary.record->uid);
    zp_text_add(&path, ZP_SNAPSHOT_SUFFIX);
    return path.overflowed ? "" : path.chars;
}

static void give_up(const snapshot *taken, zp_snapshot_outcome outcome) {
#define FAULT_TEXTS(id, cause, remedy) {cause, remedy},
    static const char *const texts[][2] = {ZP_SNAPSHOT_FAULTS(FAULT_TEXTS)};
    taken->summary.record->outcome = outcome;
    zp_unlink(path_of(taken));
    char detail[96];
    zp_text text = ZP_TEXT(detail);
    bool is_thread = outcome.fault == ZP_SNAPSHOT_FAULT_THREAD;
    if (outcome.detail) zp_text_add(&text, is_thread ? ": thread " : ": ");
    if (is_thread) zp_text_add_number(&text, outcome.detail);
    if (outcome.detail && !is_thread) zp_text_add(&text, zp_error_text(-(long)outcome.detail));
    zp_say("no heap snapshot, because ", texts[outcome.fault][0], detail, "; ",
           texts[outcome.fault][1], NULL);
}

static void discard(snapshot *taken) {
    if (!taken->summary.record) return;
    taken->summary.record->flags |= ZP_SNAPSHOT_DELETED;
    zp_unlink(path_of(taken));
}

static void collect_scan(snapshot *taken) {
    if (!taken->scanner_pid) return;
    zp_children_reap_own(taken->scanner_pid);
    taken->scanner_pid = 0;
    zp_snapshot_header header = {0};
    /* If it cannot be opened now, the writer will tell whether it is whole. */
    long fd = zp_open(path_of(taken), O_RDONLY | O_CLOEXEC, 0);
    zp_syscall(SYS_read, fd, &header, sizeof header);
    zp_syscall(SYS_close, fd);
    taken->summary.block_count = header.block_count;
    taken->summary.live_bytes = header.live_bytes;
    if (header.outcome.fault && header.outcome.fault < ZP_SNAPSHOT_FAULT_COUNT)
        give_up(taken, header.outcome);
}

static snapshot *last_snapshot(void) {
    uint32_t count = space->count;
    return &space->snapshots[count ? count - 1 : 0];
}

/* Returns the signal mask for `unlock`. Signals stay open while it waits, which may be long. */
static uint64_t lock_and_settle(void) {
    for (;;) {
        siginfo_t ending;
        long pid = last_snapshot()->scanner_pid;
        if (pid &&
            zp_syscall(SYS_waitid, P_PID, pid, &ending, WEXITED | WNOWAIT | __WALL) == -EINTR)
            continue;
        uint64_t mask = zp_block_signals();
        if (!atomic_exchange(&space->is_locked, true)) {
            collect_scan(last_snapshot());
            return mask;
        }
        zp_change_signal_mask(SIG_SETMASK, mask);
        zp_sleep_ns(ZP_NS_PER_MS);
    }
}

static void unlock(uint64_t mask) {
    space->is_locked = false;
    zp_change_signal_mask(SIG_SETMASK, mask);
}

/* Returns the descriptor, locked, or -errno. */
static long create_file(snapshot *taken, zp_snapshot_header *header) {
    const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    long fd = zp_open(path_of(taken), flags, 0600);
    taken->is_in_spare_folder = fd == -EACCES || fd == -EROFS || fd == -ENOENT;
    if (taken->is_in_spare_folder) fd = zp_open(path_of(taken), flags, 0600);
    if (fd < 0) return fd;
    *header = (zp_snapshot_header){.start_unix_ns = zp_recording.header->start_unix_ns,
                                   .outcome.fault = ZP_SNAPSHOT_FAULT_UNFINISHED};
    memcpy(header->magic, ZP_SNAPSHOT_MAGIC, sizeof header->magic);
    zp_syscall(SYS_flock, fd, LOCK_EX);
    long written = zp_syscall(SYS_write, fd, header, sizeof *header);
    if (written == sizeof *header) return fd;
    zp_syscall(SYS_close, fd);
    return written < 0 ? written : -ENOSPC;
}

static bool has_ended(long pid) {
    siginfo_t ending = {0};
    return zp_syscall(SYS_waitid, P_PID, pid, &ending, WEXITED | WNOHANG | WNOWAIT | __WALL) < 0 ||
           ending.si_pid;
}

/* While the copy has the program's descriptors and mapped files, closing one would not release its
 * lock, its port or the other end of its pipe. */
static void await_detachment(long pid) {
    const struct timespec moment = {.tv_nsec = 5 * ZP_NS_PER_MS};
    uint64_t start_ns = zp_clock_ns(CLOCK_MONOTONIC);
    for (uint32_t flags; !((flags = *space->request.flags) & ZP_SNAPSHOT_DETACHED);) {
        if (has_ended(pid) || zp_clock_ns(CLOCK_MONOTONIC) - start_ns > DETACHMENT_TIMEOUT_NS)
            return;
        zp_syscall(SYS_futex, space->request.flags, FUTEX_WAIT, flags, &moment);
    }
}

static zp_snapshot_outcome start_scanner(snapshot *taken) {
    zp_memory_advise_wiped(MADV_KEEPONFORK);
    long pid = zp_syscall(SYS_clone, CLONE_UNTRACED);
    if (pid == 0) zp_scan(&space->request);
    zp_memory_advise_wiped(MADV_WIPEONFORK);
    if (pid < 0) return (zp_snapshot_outcome){ZP_SNAPSHOT_FAULT_COPY, (uint32_t)-pid};
    taken->scanner_pid = pid;
    await_detachment(pid);
    return (zp_snapshot_outcome){0};
}

static bool has_untracked_blocks(void) {
    const uint32_t gaps = ZP_RECORDING_FORKED | ZP_RECORDING_STARTED_PAUSED |
                          ZP_RECORDING_PAUSED_LATER | ZP_RECORDING_LIGHT | ZP_RECORDING_ATTACHED;
    return zp_recording.header->flags & gaps ||
           zp_recording.header->losses[ZP_LOSS_BLOCKS_UNTRACKED];
}

static zp_snapshot_outcome copy_process(snapshot *taken, const order *wanted) {
    zp_scan_request *request = &space->request;
    zp_snapshot_record *record = taken->summary.record;
    uint64_t start_ns = zp_clock_ns(CLOCK_MONOTONIC);
    request->flags = &record->flags;
    request->delay_ns = wanted->delay_ns;
    request->pid = zp_process->pid;
    request->has_untracked_blocks = has_untracked_blocks();
    zp_snapshot_outcome outcome = zp_world_stop(&request->world, wanted->interrupted, wanted->sp);
    if (!outcome.fault) {
        zp_scan_prepare(request);
        if (request->kernel.has_rings) record->flags |= ZP_SNAPSHOT_HAS_RINGS;
        if (request->kernel.count > ZP_KERNEL_WORD_LIMIT)
            outcome.fault = ZP_SNAPSHOT_FAULT_TOO_LARGE;
        if (!request->binary_count) outcome.fault = ZP_SNAPSHOT_FAULT_PROC;
    }
    if (!outcome.fault) outcome = start_scanner(taken);
    zp_world_resume(&request->world);
    record->pause_ns = zp_clock_ns(CLOCK_MONOTONIC) - start_ns;
    return outcome;
}

/* Ends the latest peak's scan, or keeps its result if it has one. */
static void retire_peak(void) {
    snapshot *peak = &space->peak;
    if (peak->scanner_pid && !has_ended(peak->scanner_pid)) {
        /* A process that has dropped its privileges may not kill it, and must not wait. */
        if (zp_syscall(SYS_kill, peak->scanner_pid, SIGKILL) == 0)
            zp_children_reap_own(peak->scanner_pid);
        discard(peak);
    } else if (peak->summary.record) {
        collect_scan(peak);
        bool is_whole = !peak->summary.record->outcome.fault;
        discard(is_whole ? &space->scanned_peak : peak);
        if (is_whole) space->scanned_peak = *peak;
    }
    *peak = (snapshot){0};
}

static void take(void *argument) {
    order *wanted = argument;
    bool is_at_peak = wanted->flags & ZP_SNAPSHOT_AT_PEAK;
    if (is_at_peak) retire_peak();
    zp_snapshot_record *record =
        space->count < SNAPSHOT_LIMIT ? zp_record_new(sizeof *record) : NULL;
    if (!record) {
        zp_say("no heap snapshot, because the recording or its disk is full; make room", NULL);
        return;
    }
    snapshot *taken = is_at_peak ? &space->peak : &space->snapshots[space->count++];
    taken->summary.record = record;
    record->uid = is_at_peak ? ZP_FIRST_PEAK_UID + space->peak_count++ : space->count;
    record->flags = wanted->flags;
    record->monotonic_ns = zp_clock_ns(CLOCK_MONOTONIC);
    if (wanted->title)
        memcpy(record->title, wanted->title, strnlen(wanted->title, sizeof record->title - 1));

    long fd = space->request.fd = create_file(taken, &space->request.header);
    zp_record_publish(ZP_LIST_SNAPSHOTS, &record->record);
    zp_snapshot_outcome outcome = {ZP_SNAPSHOT_FAULT_FILE, (uint32_t)-fd};
    if (fd >= 0) outcome = copy_process(taken, wanted);
    zp_syscall(SYS_close, fd);
    if (outcome.fault)
        give_up(taken, outcome);
    else
        wanted->uid = record->uid;
}

static uint32_t carry_out(order wanted) {
    if (!zp_process_records() || !zp_process_owns_recording() ||
        zp_recording.header->flags & ZP_RECORDING_NO_HEAP)
        return 0;
    if (zp_is_sampling) {
        zp_say(
            "no heap snapshot, because light mode keeps only a sample of the blocks; run without "
            "it, or first switch to exact in `zprof console`",
            NULL);
        return 0;
    }
    struct workspace *none = NULL;
    if (!space)
        atomic_compare_exchange_strong(&space, &none,
                                       zp_memory_map(sizeof *none, ZP_WIPED_ON_FORK));
    if (!space) {
        zp_say("no heap snapshot, because the address space is used up; raise ulimit -v", NULL);
        return 0;
    }
    uint64_t mask = lock_and_settle();
    /* The caller's stack may be small, and should be left with no words of ours. */
    zp_call_on_stack(&wanted, take, space->stack + STACK_BYTES);
    unlock(mask);
    return wanted.uid;
}

uint32_t zp_snapshot_take_from(const char *title, const ucontext_t *interrupted, uintptr_t sp,
                               uint32_t flags) {
    return carry_out((order){title, interrupted, sp, .flags = flags});
}

static uintptr_t take_peak_above(uintptr_t delay_ns, uintptr_t unused, uintptr_t sp) {
    (void)unused;
    return carry_out((order){"peak", .sp = sp, .flags = ZP_SNAPSHOT_AT_PEAK, .delay_ns = delay_ns});
}

bool zp_snapshot_take_at_peak(uint64_t delay_ns) {
    return zp_call_with_registers(delay_ns, 0, take_peak_above);
}

void zp_snapshot_decide_peak(bool is_wanted) {
    if (!space || !zp_process_owns_recording()) return;
    uint64_t mask = lock_and_settle();
    if (!is_wanted) {
        retire_peak();
        discard(&space->scanned_peak);
    } else if (space->peak.scanner_pid && !has_ended(space->peak.scanner_pid)) {
        zp_syscall(SYS_kill, space->peak.scanner_pid, ZP_SCAN_NOW);
    }
    unlock(mask);
}

static uintptr_t take_above(uintptr_t title, uintptr_t interrupted, uintptr_t sp) {
    return zp_snapshot_take_from((const char *)title, (const ucontext_t *)interrupted, sp, 0);
}

uint32_t zp_snapshot_take(const char *title, const ucontext_t *interrupted) {
    return (uint32_t)zp_call_with_registers((uintptr_t)title, (uintptr_t)interrupted, take_above);
}

static bool has_snapshots(void) {
    return space && space->count && zp_process_owns_recording();
}

void zp_snapshots_settle(void) {
    if (!space || !zp_process_owns_recording()) return;
    uint64_t mask = lock_and_settle();
    collect_scan(&space->peak);
    unlock(mask);
}

static bool is_usable(uint32_t uid) {
    if (uid == 0 || uid > space->count) return false;
    const zp_snapshot_record *record = space->snapshots[uid - 1].summary.record;
    return !record->outcome.fault && !(record->flags & ZP_SNAPSHOT_DELETED);
}

size_t zp_snapshots_list(size_t index, zp_snapshot_summary *found) {
    if (!has_snapshots()) return 0;
    uint64_t mask = lock_and_settle();
    size_t count = 0;
    for (uint32_t uid = 1; uid <= space->count; uid++)
        if (is_usable(uid) && count++ == index) *found = space->snapshots[uid - 1].summary;
    unlock(mask);
    return count;
}

bool zp_snapshots_exist(void) {
    return zp_snapshots_list(SIZE_MAX, NULL) > 0;
}

bool zp_snapshot_find(uint32_t uid, zp_snapshot_summary *found) {
    if (!has_snapshots()) return false;
    uint64_t mask = lock_and_settle();
    bool is_found = is_usable(uid);
    if (is_found) *found = space->snapshots[uid - 1].summary;
    unlock(mask);
    return is_found;
}

bool zp_snapshot_delete(uint32_t uid) {
    if (!has_snapshots()) return false;
    uint64_t mask = lock_and_settle();
    bool is_found = is_usable(uid);
    if (is_found) discard(&space->snapshots[uid - 1]);
    unlock(mask);
    return is_found;
}

bool zp_snapshot_serialize(uint32_t uid, const char *path) {
    zp_snapshot_summary found;
    if (!path || !zp_snapshot_find(uid, &found)) return false;
    char number[24];
    zp_text text = ZP_TEXT(number);
    zp_text_add_number(&text, uid);
    const char *const arguments[] = {
        "zprof",           "finish", ZP_FINISH_FROM_AGENT, ZP_FINISH_SNAPSHOT, number, "-o", path,
        zp_recording.path, NULL};
    return zp_tool_run(arguments) == 0;
}
