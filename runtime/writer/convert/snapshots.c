/* Heap snapshots: each record that has a whole file becomes a graph, and each other one a warning.
 */
#include <inttypes.h>

#include "writer/convert/steps.h"
#include "writer/snapshot/graph.h"

static void warn_of_failure(zp_conversion *self, uint32_t uid, zp_snapshot_outcome outcome) {
#define FAULT_TEXTS(id, cause, remedy) {cause, remedy},
    static const char *const texts[][2] = {ZP_SNAPSHOT_FAULTS(FAULT_TEXTS)};
    if (outcome.fault >= ZP_SNAPSHOT_FAULT_COUNT) outcome.fault = ZP_SNAPSHOT_FAULT_UNFINISHED;
    char *detail = outcome.fault == ZP_SNAPSHOT_FAULT_THREAD
                       ? zp_format(": thread %u", outcome.detail)
                       : zp_format(": %s", strerror((int)outcome.detail));
    ecoprof_add_warning(self->profile, "heap snapshot %u failed, because %s%s; %s", uid,
                        texts[outcome.fault][0], outcome.detail ? detail : "",
                        texts[outcome.fault][1]);
    free(detail);
}

/* A title that fills its room may have been cut within a UTF-8 character, which is then left out.
 */
static size_t whole_length(const char *title) {
    size_t length = strnlen(title, ZP_SNAPSHOT_TITLE_BYTES), last = length - 1;
    if (length < ZP_SNAPSHOT_TITLE_BYTES - 1) return length;
    while (last > length - 4 && (title[last] & 0xc0) == 0x80) last--;
    unsigned char lead = title[last];
    size_t needed = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : lead >= 0xc0 ? 2 : 1;
    return last + needed > length ? last : length;
}

static bool has_leaks(const zp_graph *graph) {
    ecoprof_node_id leaks = graph->nodes.count - 2;
    return graph->nodes.items[leaks].edges_end > zp_edges_start(graph, leaks);
}

static void warn_of_gaps(zp_conversion *self, const zp_snapshot_record *record,
                         const zp_snapshot_file *file, const zp_graph *graph) {
    if (has_leaks(graph) && file->header.protected_bytes)
        ecoprof_add_warning(self->profile,
                            "heap snapshot %u skipped %" PRIu64 " protected bytes; a block that "
                            "only they point to is shown as leaked",
                            record->uid, file->header.protected_bytes);
    if (has_leaks(graph) && record->flags & ZP_SNAPSHOT_HAS_RINGS)
        ecoprof_add_warning(
            self->profile,
            "the program uses io_uring or AIO, whose pending requests cannot all "
            "be read; a block that only one of those points to may be shown as leaked");
    if (record->flags & ZP_SNAPSHOT_MID_RESIZE)
        ecoprof_add_warning(self->profile,
                            "heap snapshot %u caught a block in realloc, and shows what only that "
                            "block points to as leaked; take another",
                            record->uid);
    for (size_t i = 0; i < file->header.root_count; i++)
        if (file->roots[i].kind == ZP_ROOT_UNTRACKED_HEAP)
            ecoprof_add_warning(self->profile,
                                "some blocks were never counted (from before a fork, or during a "
                                "pause), so snapshots take the rest of the heap as a root, and may "
                                "miss leaks");
}

static bool add_snapshot(zp_conversion *self, const zp_snapshot_record *record,
                         zp_snapshot_file *file) {
    ecoprof *profile = self->profile;
    ecoprof_snapshot *snapshot = zp_snapshot_add(profile);
    if (!zp_graph_read(self, file, snapshot->graph)) {
        zp_graph_free(profile->snapshots.items[--profile->snapshots.count].graph);
        return false;
    }
    uint64_t time_ns = record->monotonic_ns - self->recording->header.start_monotonic_ns;
    snapshot->uid = record->flags & ZP_SNAPSHOT_AT_PEAK ? 0 : record->uid;
    snapshot->title = ecoprof_add_bytes(profile, record->title, whole_length(record->title));
    snapshot->is_at_exit = record->flags & ZP_SNAPSHOT_AT_EXIT;
    snapshot->time_ns = time_ns <= INT64_MAX ? time_ns : 0;
    snapshot->pause_ns = record->pause_ns <= INT64_MAX ? record->pause_ns : 0;
    if (snapshot->uid) warn_of_gaps(self, record, file, snapshot->graph);
    return true;
}

static void convert_one(zp_conversion *self, const zp_snapshot_record *record) {
    if (record->outcome.fault) {
        warn_of_failure(self, record->uid, record->outcome);
        return;
    }
    /* A scan outlives a process that was killed. */
    bool waits = !self->recording->is_locked || self->options->snapshot_uid;
    zp_snapshot_file file;
    zp_snapshot_access access = zp_snapshot_open(&file, self->recording, record->uid, waits);
    if (access == ZP_SNAPSHOT_OPENED && !add_snapshot(self, record, &file))
        access = ZP_SNAPSHOT_DAMAGED;
    if (access == ZP_SNAPSHOT_FAILED) warn_of_failure(self, record->uid, file.header.outcome);
    if (access == ZP_SNAPSHOT_MISSING || access == ZP_SNAPSHOT_DAMAGED)
        ecoprof_add_warning(self->profile,
                            "heap snapshot %u is left out, because its file is %s; keep the "
                            "*" ZP_SNAPSHOT_SUFFIX " files beside the recording",
                            record->uid, access == ZP_SNAPSHOT_MISSING ? "missing" : "damaged");
    zp_snapshot_close(&file);
}

/* The latest whose scan is whole. A running process may be yet to scan a later one. */
static void convert_peak(zp_conversion *self, zp_records records) {
    for (size_t i = records.count; i-- > 0 && !self->profile->peak_snapshot.graph;) {
        const zp_snapshot_record *record = (const zp_snapshot_record *)records.items[i];
        if ((record->flags & (ZP_SNAPSHOT_AT_PEAK | ZP_SNAPSHOT_DELETED)) != ZP_SNAPSHOT_AT_PEAK)
            continue;
        zp_snapshot_file file;
        zp_snapshot_access access =
            zp_snapshot_open(&file, self->recording, record->uid, !self->recording->is_locked);
        if (access == ZP_SNAPSHOT_OPENED && add_snapshot(self, record, &file))
            zp_snapshot_set_peak_apart(self->profile);
        else if (access != ZP_SNAPSHOT_IN_PROGRESS)
            ecoprof_add_warning(self->profile,
                                "a snapshot near the heap's peak failed or was killed, so holders "
                                "are shown from another moment, if any; free some memory and disk");
        zp_snapshot_close(&file);
    }
}

/* Only a seccomp filter, a tracer or patched code could stop a bare exit_group, and each of those
 * changes what the program may do. */
static void warn_of_unseen_exit(zp_conversion *self) {
    const zp_recording *recording = self->recording;
    if (!(recording->header.flags & ZP_RECORDING_AWAITS_SNAPSHOT) || recording->is_locked ||
        recording->header.ending != ZP_ENDING_RUNNING)
        return;
    ecoprof_add_warning(self->profile,
                        "heap snapshot at exit not taken, because the program %s; take one while "
                        "it runs, with `zprof snapshot PID`",
                        self->profile->run.ending == ECOPROF_ENDING_IMMEDIATE_EXIT
                            ? "left by the bare exit_group system call, as Go programs do, which "
                              "no hook sees"
                            : "was killed or did not leave through libc");
}

void zp_convert_snapshots(zp_conversion *self) {
    if (self->options->omit_snapshots || self->profile->threads.count < 2) return;
    warn_of_unseen_exit(self);
    zp_records records =
        zp_recording_records(self->recording, ZP_LIST_SNAPSHOTS, sizeof(zp_snapshot_record));
    if (!self->options->snapshot_uid) convert_peak(self, records);
    const zp_snapshot_record *before = NULL;
    for (size_t i = 0; i < records.count; i++) {
        const zp_snapshot_record *record = (const zp_snapshot_record *)records.items[i];
        if (record->flags & (ZP_SNAPSHOT_DELETED | ZP_SNAPSHOT_AT_PEAK)) continue;
        uint32_t wanted = self->options->snapshot_uid;
        if (record->uid == wanted && before) convert_one(self, before);
        if (!wanted || record->uid == wanted) convert_one(self, record);
        if (wanted && self->options->adds_snapshot_before && !record->outcome.fault)
            before = record;
    }
    free((void *)records.items);
    size_t count = self->profile->snapshots.count;
    if (count) zp_graph_tally_leaks(self->profile, self->profile->snapshots.items[count - 1].graph);
}
