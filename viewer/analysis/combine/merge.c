/* All of a merge but its tables: the run, binaries, threads, facts and warnings. Nothing here may
 * grow with the number of profiles, so threads are summed by name and warnings are capped. */
#include "analysis/combine/merge.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/combine/merge_tables.h"
#include "analysis/costs/metrics.h"
#include "analysis/source/names.h"
#include "containers/map.h"
#include "containers/strings.h"

#define MOST_WARNINGS 6

struct zp_merge {
    ecoprof *sum;
    zp_table_sums tables;
    zp_map threads; /* by name */
    zp_map modules_by_build, modules_by_name;
    ZP_ARRAY(char *) warnings; /* of the profiles; they go after those of the merge */
    bool lost_warnings, lost_snapshots;
    ecoprof_string rebuilt; /* a binary of which there are several builds */
    bool has_several_programs;
    int64_t process_count;
    size_t incomplete_count;
};

zp_merge *zp_merge_start(void) {
    zp_merge *merge = zp_allocate(1, sizeof *merge);
    merge->sum = ecoprof_create();
    return merge;
}

void zp_merge_free(zp_merge *merge) {
    ecoprof_free(merge->sum);
    zp_table_sums_free(&merge->tables);
    zp_map_free(&merge->threads);
    zp_map_free(&merge->modules_by_build);
    zp_map_free(&merge->modules_by_name);
    for (size_t i = 0; i < merge->warnings.count; i++) free(merge->warnings.items[i]);
    free(merge->warnings.items);
    free(merge);
}

/* The ending is that of the first run that went wrong. */
static void add_run(zp_merge *merge, zp_import *import) {
    ecoprof_run *sum = &merge->sum->run, run = import->source->run;
    run.program = zp_import_string(import, run.program);
    merge->incomplete_count += !run.complete;
    if (merge->tables.profile_count == 0) {
        *sum = run;
        return;
    }
    merge->has_several_programs |= run.program != sum->program;
    if (sum->complete && (!run.complete || (run.ending_code && !sum->ending_code))) {
        sum->ending = run.ending;
        sum->ending_code = run.ending_code;
        sum->complete = run.complete;
    }
    sum->pid = 0;
    sum->cpu_ns += run.cpu_ns;
    if (run.wall_ns > sum->wall_ns) sum->wall_ns = run.wall_ns;
    if (run.start_unix_ns < sum->start_unix_ns) sum->start_unix_ns = run.start_unix_ns;
    if (run.period_ns > sum->period_ns) sum->period_ns = run.period_ns;
    if (!sum->clock || run.clock == ECOPROF_CLOCK_TIMER) sum->clock = run.clock;
}

/* One binary may be in another folder on each host, or be built on each. */
static void add_module(zp_merge *merge, zp_import *import, ecoprof_id id) {
    ecoprof_module module = import->source->modules.items[id];
    const char *path = ecoprof_text(import->source, module.path);
    ecoprof_string build = zp_import_string(import, module.build_id);
    ecoprof_id known = build ? zp_map_get(&merge->modules_by_build, build) : 0;
    if (!known) {
        ecoprof_string name = ecoprof_add_string(merge->sum, zp_base_name(path));
        uint32_t *named = zp_map_at(&merge->modules_by_name, name);
        if (*named && build) merge->rebuilt = name;
        if (!*named) *named = zp_import_value(import, ECOPROF_MODULE, id);
        known = *zp_map_at(&merge->modules_by_build, build) = *named;
    }
    import->ids[ECOPROF_MODULE][id] = known;
}

static void add_thread(zp_merge *merge, zp_import *import, ecoprof_id id) {
    ecoprof_thread thread = import->source->threads.items[id];
    ecoprof_string name = zp_import_string(import, thread.name);
    uint32_t *known = zp_map_at(&merge->threads, name);
    if (!*known) *known = ecoprof_add_thread(merge->sum, (ecoprof_thread){name, thread.tid, 0});
    ecoprof_thread *sum = &merge->sum->threads.items[*known];
    if (sum->tid != thread.tid) sum->tid = 0;
    sum->thread_count += thread.thread_count;
    import->ids[ECOPROF_THREAD][id] = *known;
}

static void add_facts(zp_merge *merge, const ecoprof *profile) {
    const int64_t *processes = ecoprof_find_fact(profile, ZP_FACT_PROCESSES);
    merge->process_count += processes && *processes > 0 && *processes < INT32_MAX ? *processes : 1;
    for (size_t i = 0; i < profile->facts.count; i++) {
        const char *name = ecoprof_text(profile, profile->facts.items[i].name);
        if (zp_is_of_timeline(name)) continue;
        const int64_t *known = ecoprof_find_fact(merge->sum, name);
        int64_t sum;
        if (__builtin_add_overflow(known ? *known : 0, profile->facts.items[i].value, &sum))
            sum = INT64_MAX;
        ecoprof_set_fact(merge->sum, name, sum);
    }
}

bool zp_warnings_are_alike(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, "0123456789.,");
        b += strspn(b, "0123456789.,");
        if (*a != *b || !*a) return *a == *b;
    }
}

static void add_warning(zp_merge *merge, const char *text) {
    for (size_t i = 0; i < merge->warnings.count; i++)
        if (zp_warnings_are_alike(merge->warnings.items[i], text)) return;
    if (merge->warnings.count < MOST_WARNINGS)
        ZP_PUSH(&merge->warnings, zp_format("%s", text));
    else
        merge->lost_warnings = true;
}

bool zp_merge_add(zp_merge *merge, const ecoprof *profile, ecoprof_error *error) {
    zp_import import = zp_import_start(merge->sum, profile);
    add_run(merge, &import);
    for (size_t id = 1; id < profile->modules.count; id++) add_module(merge, &import, id);
    for (size_t id = 1; id < profile->threads.count; id++) add_thread(merge, &import, id);
    for (size_t id = 1; id < profile->warnings.count; id++)
        add_warning(merge, ecoprof_text(profile, profile->warnings.items[id].text));
    add_facts(merge, profile);
    merge->lost_snapshots |= profile->snapshots.count > 0;
    zp_import_source_lines(&import);
    zp_import_stacks(&import);
    bool is_added = zp_table_sums_add(&merge->tables, &import, error);
    zp_import_end(&import);
    return is_added;
}

static void warn_of_differences(const zp_merge *merge) {
    ecoprof *sum = merge->sum;
    if (merge->incomplete_count > 0)
        ecoprof_add_warning(sum, "%zu of %zu merged runs did not finish", merge->incomplete_count,
                            merge->tables.profile_count);
    if (merge->has_several_programs)
        ecoprof_add_warning(sum, "the merged profiles are of several programs");
    if (merge->rebuilt)
        ecoprof_add_warning(sum,
                            "the merged profiles are of several builds of %s, so a line may be "
                            "shown with the text that it had in the first",
                            ecoprof_text(sum, merge->rebuilt));
}

const ecoprof *zp_merge_finish(zp_merge *merge) {
    ecoprof *sum = merge->sum;
    ecoprof_set_fact(sum, ZP_FACT_PROCESSES, merge->process_count);
    warn_of_differences(merge);
    zp_table_sums_finish(&merge->tables, sum);
    if (merge->process_count > 1 && zp_metric_is_recorded(sum, ZP_METRIC_PEAK_BYTES))
        ecoprof_add_warning(sum, "the peak is the sum of each process's own, so it is an upper "
                                 "bound: they need not have come at one time");
    if (merge->lost_snapshots)
        ecoprof_add_warning(sum, "heap snapshots cannot be summed, though their leaks are; each "
                                 "profile still has its own");
    for (size_t i = 0; i < merge->warnings.count; i++) {
        const char *text = merge->warnings.items[i];
        bool is_repeat = false;
        for (size_t id = 1; id < sum->warnings.count; id++)
            is_repeat |= strcmp(ecoprof_text(sum, sum->warnings.items[id].text), text) == 0;
        if (!is_repeat) ecoprof_add_warning(sum, "in a merged profile, %s", text);
    }
    if (merge->lost_warnings)
        ecoprof_add_warning(sum, "the merged profiles have more warnings than these");
    return sum;
}
