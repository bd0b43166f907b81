#include "report/heap_choice.h"

/* People are shown the peak's snapshot where there is no other. */
static const char *name_to_show(const ecoprof *profile, const zp_report_options *options) {
    bool has_only_peak = !profile->snapshots.count && profile->peak_snapshot.graph;
    return !options->snapshot && !options->json && has_only_peak ? "peak" : options->snapshot;
}

bool zp_report_heap_check(const ecoprof *profile, const zp_report_options *options,
                          ecoprof_error *error) {
    size_t index;
    bool is_needed = options->view == ZP_VIEW_HEAP || options->view == ZP_VIEW_HEAPSNAPSHOT;
    if ((is_needed || options->snapshot) &&
        !zp_snapshot_choose(profile, name_to_show(profile, options), &index, error))
        return false;
    return !options->since || zp_snapshot_choose(profile, options->since, &index, error);
}

bool zp_report_heap_open(const zp_report *report, zp_heap_view *view) {
    size_t index;
    ecoprof_error none;
    if (!zp_snapshot_choose(report->profile, name_to_show(report->profile, report->options), &index,
                            &none))
        return false;
    *view = zp_heap_view_open(report->selection, index);
    return true;
}

bool zp_report_heap_change(const zp_report *report, zp_heap_view *view, const zp_heap_sums *types,
                           zp_heap_change *change) {
    size_t index = view->snapshot == &report->profile->peak_snapshot
                       ? 0
                       : (size_t)(view->snapshot - report->profile->snapshots.items);
    const char *since = report->options->since;
    ecoprof_error none;
    if (since ? !zp_snapshot_choose(report->profile, since, &index, &none) : index-- == 0)
        return false;

    zp_heap_sums holders = zp_heap_sum_holders(view);
    zp_heap_view earlier = zp_heap_view_open(report->selection, index);
    earlier.omits_runtime = view->omits_runtime;
    zp_heap_sums old_types = zp_heap_sum_types(&earlier),
                 old_holders = zp_heap_sum_holders(&earlier);
    *change = (zp_heap_change){earlier.snapshot, .by_type = zp_heap_growth(&old_types, types),
                               .by_holder = zp_heap_growth(&old_holders, &holders)};
    for (size_t i = 0; i < change->by_type.count; i++) {
        change->total.blocks += change->by_type.items[i].amount.blocks;
        change->total.bytes += change->by_type.items[i].amount.bytes;
    }
    zp_heap_view_close(&earlier);
    zp_heap_sums_free(&holders);
    zp_heap_sums_free(&old_types);
    zp_heap_sums_free(&old_holders);
    return true;
}
