/* Chooses a snapshot, applies the filters to its blocks, and puts each block in a group. */
#include "analysis/heap/view.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/source/names.h"
#include "containers/map.h"
#include "containers/strings.h"

#define MOST_LISTED 8
#define NEAR_SHARE 0.8

static bool fail_to_choose(const ecoprof *profile, const char *name, ecoprof_error *error) {
    char known[sizeof error->message / 2] = "";
    size_t count = profile->snapshots.count;
    for (size_t i = count > MOST_LISTED ? count - MOST_LISTED : 0; i < count; i++) {
        const ecoprof_snapshot *snapshot = &profile->snapshots.items[i];
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%u%s%.40s",
                 used ? ", "
                 : i  ? "… "
                      : "",
                 snapshot->uid, snapshot->title ? " " : "", ecoprof_text(profile, snapshot->title));
    }
    return ecoprof_fail(error, "there is no heap snapshot '%s'; choose one of %s", name, known);
}

static double bytes_in(const ecoprof_snapshot *snapshot) {
    double bytes = 0;
    for (size_t id = zp_graph_block_count(snapshot->graph); id-- > 0;)
        bytes += (double)snapshot->graph->nodes.items[id].size_bytes;
    return bytes;
}

bool zp_snapshot_prefers_peak(const ecoprof *profile) {
    if (!profile->peak_snapshot.graph) return false;
    if (profile->snapshots.count == 0) return true;
    const ecoprof_snapshot *last = zp_snapshot_at(profile, profile->snapshots.count - 1);
    return last->is_at_exit && bytes_in(last) < NEAR_SHARE * bytes_in(&profile->peak_snapshot);
}

/* zprof keeps none of its own where the one at exit is as large. */
static bool choose_peak(const ecoprof *profile, size_t *index, ecoprof_error *error) {
    *index = profile->snapshots.count;
    if (profile->peak_snapshot.graph) return true;
    const int64_t *peak_bytes = ecoprof_find_fact(profile, "peak_bytes");
    while (peak_bytes && (*index)-- > 0)
        if (bytes_in(zp_snapshot_at(profile, *index)) >= NEAR_SHARE * (double)*peak_bytes)
            return true;
    return ecoprof_fail(error, "there is no heap snapshot near the peak; a run with --heap "
                               "(ZPROF_HEAP=1) takes one once its heap has passed 16 KiB");
}

static bool find_by_title(const ecoprof *profile, const char *title, size_t *index) {
    for (*index = profile->snapshots.count; (*index)-- > 0;)
        if (strcmp(title, ecoprof_text(profile, profile->snapshots.items[*index].title)) == 0)
            return true;
    return false;
}

bool zp_snapshot_choose(const ecoprof *profile, const char *name, size_t *index,
                        ecoprof_error *error) {
    size_t count = profile->snapshots.count;
    if (name && strcmp(name, "peak") == 0)
        return find_by_title(profile, name, index) || choose_peak(profile, index, error);
    if (count == 0) {
        for (size_t i = 1; i < profile->warnings.count; i++) {
            const char *warning = ecoprof_text(profile, profile->warnings.items[i].text);
            if (zp_starts_with(warning, "heap snapshot "))
                return ecoprof_fail(error, "%s", warning);
        }
        if (zp_profile_is_light(profile))
            return ecoprof_fail(error, "this profile has no heap snapshot; %s",
                                zp_metric_remedy(profile, ZP_METRIC_LEAKED_BYTES));
        return ecoprof_fail(error, "this profile has no heap snapshot; %s",
                            profile->run.complete
                                ? "run the program again with --heap (ZPROF_HEAP=1)"
                                : "--heap takes one only at exit, so use --snapshot-signal");
    }
    *index = count - 1;
    if (!name) return true;
    for (*index = count; (*index)-- > 0;) {
        char uid[16];
        snprintf(uid, sizeof uid, "%u", profile->snapshots.items[*index].uid);
        if (strcmp(name, uid) == 0) return true;
    }
    return find_by_title(profile, name, index) || fail_to_choose(profile, name, error);
}

static bool keeps_origin(const zp_selection *selection, const zp_heap_origin *origin) {
    const int64_t stack = origin->stack, thread = origin->thread;
    zp_metric_rows row = {.stacks = &stack, .threads = &thread, .row_count = 1};
    return origin->kind != ECOPROF_NODE_BLOCK || zp_selection_keeps(selection, &row, 0);
}

ecoprof_string zp_allocating_name(const zp_selection *selection, const zp_heap_origin *origin) {
    ecoprof_id function =
        origin->kind == ECOPROF_NODE_BLOCK ? zp_allocating_function(selection, origin->stack) : 0;
    return function ? selection->profile->functions.items[function].name : origin->name;
}

zp_heap_view zp_heap_view_open(const zp_selection *selection, size_t snapshot_index) {
    const ecoprof_snapshot *snapshot = zp_snapshot_at(selection->profile, snapshot_index);
    const zp_graph *graph = snapshot->graph;
    zp_heap_view view = {selection,
                         selection->profile,
                         snapshot,
                         graph,
                         zp_graph_block_count(graph),
                         .is_kept = zp_allocate(graph->origins.count, sizeof *view.is_kept),
                         .groups = zp_allocate(graph->origins.count, sizeof *view.groups)};
    zp_map firsts = {0};
    for (size_t i = 0; i < graph->origins.count; i++) {
        const zp_heap_origin *origin = &graph->origins.items[i];
        view.is_kept[i] = keeps_origin(selection, origin);
        view.groups[i] = i;
        if (origin->kind != ECOPROF_NODE_BLOCK) continue;
        uint32_t *first = zp_map_at(
            &firsts,
            zp_key_pair(origin->type, origin->type ? 0 : zp_allocating_name(selection, origin)));
        if (!*first) *first = i + 1;
        view.groups[i] = *first - 1;
    }
    zp_map_free(&firsts);
    return view;
}

void zp_heap_view_close(zp_heap_view *view) {
    ecoprof_heap_close(view->heap);
    free(view->is_kept);
    free(view->groups);
}

const ecoprof_heap *zp_heap_analysed(zp_heap_view *view) {
    ecoprof_error impossible;
    size_t index = view->snapshot == &view->profile->peak_snapshot
                       ? ECOPROF_PEAK_SNAPSHOT
                       : (size_t)(view->snapshot - view->profile->snapshots.items);
    if (!view->heap) view->heap = ecoprof_heap_open(view->profile, index, &impossible);
    return view->heap;
}

char *zp_origin_name(const zp_heap_view *view, uint32_t id, bool is_whole) {
    const zp_heap_origin *origin = &view->graph->origins.items[id];
    bool is_block = origin->kind == ECOPROF_NODE_BLOCK;
    const char *text = ecoprof_text(
        view->profile,
        is_block && origin->type ? origin->type : zp_allocating_name(view->selection, origin));
    char *name = is_whole ? zp_format("%s", text) : zp_name_shorten(text, is_block && origin->type);
    if (!is_block || origin->type) return name;
    char *described = zp_format("[unknown type in %s]", name[0] ? name : ZP_UNKNOWN_NAME);
    free(name);
    return described;
}
