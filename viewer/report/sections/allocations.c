/* Allocations: the heap's totals. The section of paths follows it. */
#include "analysis/memory/runtime_blocks.h"
#include "output/figures.h"
#include "report/section.h"

static void print(const zp_report *report, zp_page *page) {
    const zp_selection *selection = report->selection;
    if (!zp_metric_is_recorded(report->profile, ZP_METRIC_ALLOCS)) return;
    int64_t allocs = zp_total(selection, ZP_METRIC_ALLOCS);
    if (allocs == 0) {
        zp_page_heading(page, "Allocations", ": none");
        return;
    }
    zp_page_heading(page, "Allocations", ": %s (%s), %s, %s in all, peak %s",
                    zp_counted(allocs, "alloc").text,
                    zp_counted(zp_total(selection, ZP_METRIC_REALLOCS), "realloc").text,
                    zp_counted(zp_total(selection, ZP_METRIC_FREES), "free").text,
                    zp_bytes(zp_total(selection, ZP_METRIC_ALLOC_BYTES)).text,
                    zp_bytes(zp_peak_bytes(selection)).text);
}

static void describe(const zp_report *report, json_object *root) {
    const zp_selection *selection = report->selection;
    if (!zp_metric_is_recorded(report->profile, ZP_METRIC_ALLOCS)) return;
    json_object *totals = zp_json_set_object(root, "allocations");
    zp_json_set_total(totals, "allocs", selection, ZP_METRIC_ALLOCS);
    zp_json_set_total(totals, "reallocs", selection, ZP_METRIC_REALLOCS);
    zp_json_set_total(totals, "frees", selection, ZP_METRIC_FREES);
    zp_json_set_total(totals, "temp_allocs", selection, ZP_METRIC_TEMP_ALLOCS);
    zp_json_set_total(totals, "bytes", selection, ZP_METRIC_ALLOC_BYTES);
    zp_json_set_number(totals, "peak_bytes", zp_peak_bytes(selection));
    zp_json_set_total(totals, "live_blocks", selection, ZP_METRIC_LIVE_BLOCKS);
    zp_json_set_total(totals, "live_bytes", selection, ZP_METRIC_LIVE_BYTES);
    zp_runtime_share runtime = zp_runtime_blocks(selection);
    zp_json_set_number(totals, "runtime_blocks", runtime.blocks);
    zp_json_set_number(totals, "runtime_bytes", runtime.bytes);
    zp_json_set_total(totals, "leaked_blocks", selection, ZP_METRIC_LEAKED_BLOCKS);
    zp_json_set_total(totals, "leaked_bytes", selection, ZP_METRIC_LEAKED_BYTES);
}

const zp_section zp_section_allocations = {ZP_IN_SUMMARY_AND_TEXT | ZP_IN_VIEW(ALLOCATIONS), print,
                                           ZP_IN_EVERY_VIEW, describe};
