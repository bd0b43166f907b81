/* Each thread's life as running, waiting for a core and blocked, and the cores that there were.
 *
 * A thread that has not ended is known up to the agent's last reading. If its process still runs,
 * the kernel is asked for the rest. If it was killed, only the time spent running is known. */
#include "abi/schedule.h"

#include <sched.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "writer/convert/steps.h"
#include "writer/process/cpu_quota.h"

/* With this, no sum can overflow. */
#define MAX_TOTAL_NS (UINT64_C(1) << 60)

enum { THREAD, START_NS, RUNNING_NS, READY_NS, BLOCKED_NS, UNKNOWN_NS, COLUMN_COUNT };

static const ecoprof_column columns[COLUMN_COUNT] = {
    [THREAD] = {.name = "thread", .kind = ECOPROF_THREAD},
    [START_NS] = {.name = "start_ns", .kind = ECOPROF_AMOUNT},
    [RUNNING_NS] = {.name = "running_ns", .kind = ECOPROF_AMOUNT},
    [READY_NS] = {.name = "ready_ns", .kind = ECOPROF_AMOUNT},
    [BLOCKED_NS] = {.name = "blocked_ns", .kind = ECOPROF_AMOUNT},
    [UNKNOWN_NS] = {.name = "unknown_ns", .kind = ECOPROF_AMOUNT},
};

/* Whether the recording's pid and tids name its process here and now. */
static bool is_in_sight(const zp_recording *recording) {
    struct stat status;
    return recording->is_locked && stat(ZP_PID_NAMESPACE_FILE, &status) == 0 &&
           status.st_ino == recording->header.pid_namespace;
}

static bool ask_kernel(uint32_t pid, uint32_t tid, zp_schedule_reading *reading) {
    char *path = zp_format("/proc/%u/task/%u/schedstat", pid, tid), text[96], *rest;
    FILE *file = fopen(path, "re");
    free(path);
    if (!file) return false;
    bool is_read = fgets(text, sizeof text, file);
    fclose(file);
    if (!is_read) return false;
    uint64_t running_ns = strtoull(text, &rest, 10), ready_ns = strtoull(rest, &rest, 10);
    if (!strtoull(rest, NULL, 10)) return false;
    reading->running_ns = running_ns;
    reading->ready_ns = ready_ns;
    return true;
}

/* Its ticks have gone on counting a thread's CPU time since the reading. */
static void read_to_end(const zp_conversion *self, bool is_live, zp_schedule_record *thread) {
    const zp_recording *recording = self->recording;
    zp_schedule_reading end = {recording->header.start_monotonic_ns + self->profile->run.wall_ns,
                               thread->running_ns, ZP_NOT_TOLD};
    if (thread->thread < ZP_THREADS_LISTED)
        end.running_ns += zp_gain_within(recording->threads[thread->thread].cpu_ns,
                                         thread->life.running_ns, UINT64_MAX);
    if (is_live) ask_kernel(recording->header.pid, thread->tid, &end);
    zp_schedule_advance(thread, end);
}

static int64_t take(uint64_t *left_ns, uint64_t part_ns) {
    if (part_ns > *left_ns) part_ns = *left_ns;
    *left_ns -= part_ns;
    return (int64_t)part_ns;
}

static void add_thread(const zp_conversion *self, const zp_schedule_record *thread,
                       ecoprof_table *table) {
    uint64_t left_ns = thread->life.whole_ns;
    int64_t row[COLUMN_COUNT] = {[THREAD] = thread->thread + 1};
    if (thread->thread < ZP_THREADS_LISTED)
        row[START_NS] = (int64_t)zp_gain_within(
            thread->start_ns, self->recording->header.start_monotonic_ns, MAX_TOTAL_NS >> 10);
    row[RUNNING_NS] = take(&left_ns, thread->life.running_ns);
    row[READY_NS] = take(&left_ns, thread->life.ready_ns);
    row[UNKNOWN_NS] = take(&left_ns, thread->life.unknown_ns);
    row[BLOCKED_NS] = (int64_t)left_ns;
    ecoprof_sum_row(table, row);
}

static void add_threads(zp_conversion *self, bool is_live) {
    zp_recording *recording = self->recording;
    zp_records found =
        zp_recording_records(recording, ZP_LIST_SCHEDULE, sizeof(zp_schedule_record));
    ecoprof_table *table =
        found.count ? ecoprof_add_table(self->profile, "schedule", columns, COLUMN_COUNT) : NULL;
    bool is_added[ZP_THREADS_LISTED + 1] = {0};
    uint64_t total_ns = 0;
    for (size_t i = 0; i < found.count; i++) {
        zp_schedule_record *thread = (zp_schedule_record *)found.items[i];
        if (thread->thread >= recording->thread_count || thread->thread > ZP_THREADS_LISTED ||
            is_added[thread->thread])
            continue;
        is_added[thread->thread] = thread->thread < ZP_THREADS_LISTED;
        if (thread->read_ns) read_to_end(self, is_live, thread);
        if (thread->life.whole_ns > MAX_TOTAL_NS - total_ns) continue;
        total_ns += thread->life.whole_ns;
        add_thread(self, thread, table);
    }
    free((void *)found.items);
}

static void add_cores(zp_conversion *self, bool is_live) {
    zp_records found =
        zp_recording_records(self->recording, ZP_LIST_CORES, sizeof(zp_cores_record));
    int64_t count = 0;
    for (size_t i = 0; found.count && i < ZP_CORE_MASK_WORDS; i++)
        count += __builtin_popcountll(((const zp_cores_record *)found.items[0])->mask[i]);
    free((void *)found.items);
    cpu_set_t allowed;
    if (!count && is_live &&
        sched_getaffinity((pid_t)self->recording->header.pid, sizeof allowed, &allowed) == 0)
        count = CPU_COUNT(&allowed);
    if (count) ecoprof_set_fact(self->profile, "cores", count);
}

/* A process that has gone was in the groups of the parent that started it. */
static void add_quota(zp_conversion *self, bool is_live) {
    if (self->recording->thread_count < 2 || (!is_live && !self->options->has_wait_status)) return;
    char *path =
        zp_format("/proc/%d/cgroup", is_live ? (pid_t)self->recording->header.pid : getpid());
    int64_t quota = zp_cpu_quota_millicores(path, "/sys/fs/cgroup");
    if (quota) ecoprof_set_fact(self->profile, "quota_millicores", quota);
    free(path);
}

void zp_convert_schedule(zp_conversion *self) {
    bool is_live = is_in_sight(self->recording);
    add_threads(self, is_live);
    add_cores(self, is_live);
    add_quota(self, is_live);
}
