/* Allocations: the heap's totals. The section of paths follows it. */
#include <math.h>

#include "analysis/memory/runtime_blocks.h"
#include "output/figures.h"
#include "report/section.h"

static void print(const zp_report *report, zp_page *page) {
    const zp_selection *selection = report->selection;
    if (!zp_metric_is_recorded(report->profile, ZP_METRIC_ALLOCS)) return;
    zp_reading allocs = zp_best_total(selection, ZP_METRIC_ALLOCS);
    if (allocs.amount == 0) {
        zp_page_heading(page, "Allocations", ": none%s", allocs.is_estimate ? " sampled" : "");
        return;
    }
    zp_page_heading(page, "Allocations", ": %s (%s), %s, %s in all, peak %s",
                    zp_total_figure(selection, ZP_METRIC_ALLOCS, "alloc").text,
                    zp_total_figure(selection, ZP_METRIC_REALLOCS, "realloc").text,
                    zp_total_figure(selection, ZP_METRIC_FREES, "free").text,
                    zp_total_figure(selection, ZP_METRIC_ALLOC_BYTES, NULL).text,
                    zp_total_figure(selection, ZP_METRIC_PEAK_BYTES, NULL).text);
    if (zp_total(selection, ZP_METRIC_ALLOCS) == 0)
        zp_page_paragraph(page, ZP_INK_PLAIN, "",
                          "None was sampled; a lower --sample-bytes would show their paths.");
}

/* A total that is an estimate also gets a standard error, under the same key. */
static void describe_totals(const zp_selection *selection, json_object *totals) {
    static const struct {
        const char *key;
        zp_metric metric;
    } amounts[] = {{"allocs", ZP_METRIC_ALLOCS},
                   {"reallocs", ZP_METRIC_REALLOCS},
                   {"frees", ZP_METRIC_FREES},
                   {"temp_allocs", ZP_METRIC_TEMP_ALLOCS},
                   {"bytes", ZP_METRIC_ALLOC_BYTES},
                   {"peak_bytes", ZP_METRIC_PEAK_BYTES},
                   {"live_blocks", ZP_METRIC_LIVE_BLOCKS},
                   {"live_bytes", ZP_METRIC_LIVE_BYTES}};
    json_object *errors = json_object_new_object();
    for (size_t i = 0; i < ZP_COUNT_OF(amounts); i++) {
        zp_json_set_total(totals, amounts[i].key, selection, amounts[i].metric);
        zp_reading total = zp_best_total(selection, amounts[i].metric);
        if (total.is_estimate)
            zp_json_set_number(errors, amounts[i].key, llround(sqrt(total.variance)));
    }
    zp_json_set_flag(totals, "estimated", json_object_object_length(errors) > 0);
    json_object_object_add(totals, "standard_errors", errors);
}

static void describe(const zp_report *report, json_object *root) {
    const zp_selection *selection = report->selection;
    if (!zp_metric_is_recorded(report->profile, ZP_METRIC_ALLOCS)) return;
    json_object *totals = zp_json_set_object(root, "allocations");
    describe_totals(selection, totals);
    zp_runtime_share runtime = zp_runtime_blocks(selection);
    zp_json_set_number(totals, "runtime_blocks", runtime.blocks);
    zp_json_set_number(totals, "runtime_bytes", runtime.bytes);
    zp_json_set_total(totals, "leaked_blocks", selection, ZP_METRIC_LEAKED_BLOCKS);
    zp_json_set_total(totals, "leaked_bytes", selection, ZP_METRIC_LEAKED_BYTES);
}

const zp_section zp_section_allocations = {ZP_IN_SUMMARY_AND_TEXT | ZP_IN_VIEW(ALLOCATIONS), print,
                                           ZP_IN_EVERY_VIEW, describe};
