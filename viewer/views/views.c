/* Every view is one row of a table: a report made of sections, or an export with its own writer. */
#include "views/views.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "analysis/calls/subjects.h"
#include "export/callgrind.h"
#include "export/chrome_trace.h"
#include "export/flamegraph.h"
#include "export/folded.h"
#include "export/heapsnapshot.h"
#include "export/patch.h"
#include "export/pprof.h"
#include "export/speedscope.h"
#include "files/replace.h"
#include "output/report_file.h"
#include "report/heap_choice.h"
#include "report/sections/table.h"
#include "report/timeline.h"
#include "terminal/progress.h"
#include "web/html.h"

typedef struct {
    const char *option;
    bool takes_metric; /* its argument names the metric that it needs */
    bool needs_metric; /* it needs `metric` */
    zp_metric metric;
    void (*export)(const zp_selection *selection, zp_metric metric, FILE *out);
    void (*export_all)(const zp_selection *selection, FILE *out); /* every metric */
    bool takes_function;
    bool is_binary;
    /* For a view of the timeline, which has no stacks to select. */
    bool (*stream)(const ecoprof *profile, const zp_report_options *options, FILE *out,
                   ecoprof_error *error);
} view_info;

static const view_info views[] = {
    [ZP_VIEW_SUMMARY] = {.option = ""},
    [ZP_VIEW_TEXT] = {.option = "--text"},
    [ZP_VIEW_ADVICE] = {.option = "--advice"},
    [ZP_VIEW_PATCH] = {.option = "--patch"},
    [ZP_VIEW_ALLOCATIONS] = {"--allocations", .needs_metric = true, .metric = ZP_METRIC_ALLOCS},
    [ZP_VIEW_SIZES] = {.option = "--sizes"},
    [ZP_VIEW_REQUESTS] = {.option = "--requests"},
    [ZP_VIEW_WAITS] = {"--waits", .needs_metric = true, .metric = ZP_METRIC_WAIT},
    [ZP_VIEW_THREADS] = {.option = "--threads"},
    [ZP_VIEW_HEAP] = {.option = "--heap"},
    [ZP_VIEW_HEAPSNAPSHOT] = {.option = "--heapsnapshot"},
    [ZP_VIEW_GC_STATS] = {"--gc-stats", .needs_metric = true, .metric = ZP_METRIC_ALLOCS},
    [ZP_VIEW_TREE] = {.option = "--tree"},
    [ZP_VIEW_CALLERS] = {"--callers", .takes_function = true},
    [ZP_VIEW_SOURCE] = {"--source", .takes_function = true},
    [ZP_VIEW_FLAMEGRAPH] = {"--flamegraph", .takes_metric = true, .export = zp_flamegraph_write},
    [ZP_VIEW_PPROF] = {"--pprof", .export_all = zp_pprof_write, .is_binary = true},
    [ZP_VIEW_PPROF_AS] = {"--pprof-as", .needs_metric = true, .is_binary = true},
    [ZP_VIEW_SPEEDSCOPE] = {"--speedscope", .export_all = zp_speedscope_write},
    [ZP_VIEW_CALLGRIND] = {"--callgrind", .export_all = zp_callgrind_write},
    [ZP_VIEW_TIMELINE] = {"--timeline", .stream = zp_timeline_print},
    [ZP_VIEW_CHROME_TRACE] = {"--chrome-trace", .stream = zp_chrome_trace_write},
    [ZP_VIEW_FOLDED] = {"--folded", .takes_metric = true, .export = zp_folded_write},
    [ZP_VIEW_HTML] = {.option = "--html"},
};

static bool settle(zp_report_options *options, zp_metric *metric, ecoprof_error *error) {
    if (options->allocation_stacks) options->view = ZP_VIEW_ALLOCATIONS;
    const view_info *view = &views[options->view];
    *metric = view->metric;
    if (zp_report_is_export(options) && options->json)
        return ecoprof_fail(error, "%s has no JSON form; leave out --json", view->option);
    if (view->takes_metric && !zp_metric_parse(options->argument, metric, error)) return false;
    if (options->view == ZP_VIEW_PPROF_AS) {
        const zp_pprof_kind *kind = zp_pprof_kind_named(options->argument, error);
        if (!kind) return false;
        *metric = kind->period->metric;
    }
    return zp_filters_check(&options->filters, error);
}

bool zp_report_check(const zp_report_options *options, ecoprof_error *error) {
    zp_report_options settled = *options;
    zp_metric metric;
    return settle(&settled, &metric, error);
}

bool zp_report_is_export(const zp_report_options *options) {
    return views[options->view].export || views[options->view].export_all ||
           options->view == ZP_VIEW_HTML || options->view == ZP_VIEW_HEAPSNAPSHOT ||
           options->view == ZP_VIEW_CHROME_TRACE || options->view == ZP_VIEW_PPROF_AS ||
           (options->view == ZP_VIEW_PATCH && !options->json);
}

static bool flush(FILE *out, ecoprof_error *error) {
    return (fflush(out) == 0 && !ferror(out)) ||
           ecoprof_fail(error, "cannot write the report: %s; send it somewhere else",
                        strerror(errno));
}

bool zp_report_print(const ecoprof *profile, const char *path, const zp_report_options *options,
                     FILE *out, ecoprof_error *error) {
    zp_report_options settled = *options;
    zp_metric metric;
    if (!settle(&settled, &metric, error)) return false;
    const view_info *view = &views[settled.view];
    if ((view->takes_metric || view->needs_metric) && !zp_metric_require(profile, metric, error))
        return false;
    if (!zp_report_heap_check(profile, &settled, error)) return false;
    if (view->takes_function && !zp_subject_require(profile, settled.argument, error)) return false;
    if (view->is_binary && isatty(fileno(out)))
        return ecoprof_fail(error, "%s is not text; send it to a file with -o FILE", view->option);

    if (settled.view == ZP_VIEW_PATCH && !settled.json)
        return zp_patch_write(profile, &settled, out, error) && flush(out, error);
    if (zp_report_is_export(&settled) || view->stream) zp_progress_make_way_for(out);
    if (view->stream) return view->stream(profile, &settled, out, error) && flush(out, error);

    /* The summary shows nothing else, and one selection of a large profile is cheaper than two. */
    if (settled.view == ZP_VIEW_SUMMARY && !settled.json)
        settled.filters.mine = settled.filters.past_wrappers = true;
    zp_selection selection = zp_select(profile, settled.filters);
    if (view->export)
        view->export(&selection, metric, out);
    else if (view->export_all)
        view->export_all(&selection, out);
    else if (settled.view == ZP_VIEW_PPROF_AS)
        zp_pprof_write_kind(&selection, zp_pprof_kind_named(settled.argument, error), out);
    else if (settled.view == ZP_VIEW_HEAPSNAPSHOT)
        zp_heapsnapshot_write(&selection, settled.snapshot, out);
    else if (settled.view == ZP_VIEW_HTML)
        zp_html_write((zp_site_content){&(zp_site_profile){profile, .path = path}, 1,
                                        settled.filters, .rows = settled.rows},
                      out);
    else
        zp_sections_print((zp_report){profile, path, &settled, &selection, NULL}, out);
    zp_selection_free(&selection);
    return flush(out, error);
}

static bool fill_file(FILE *out, const void *content, ecoprof_error *error) {
    const zp_report *report = content;
    return zp_report_print(report->profile, report->path, report->options, out, error);
}

bool zp_report_save(const ecoprof *profile, const char *path, const zp_report_options *options,
                    const char *output, ecoprof_error *error) {
    zp_report report = {.profile = profile, .path = path, .options = options};
    return zp_file_may_become_report(output, options->view == ZP_VIEW_FOLDED, error) &&
           zp_file_replace(output, fill_file, &report, error);
}
