/* Every view is one row of a table: a report made of sections, or an export with its own writer. */
#include "report/report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/ranking.h"
#include "analysis/subjects.h"
#include "export/callgrind.h"
#include "export/chrome_trace.h"
#include "export/flamegraph.h"
#include "export/folded.h"
#include "export/heapsnapshot.h"
#include "export/pprof.h"
#include "export/speedscope.h"
#include "files/replace.h"
#include "report/heap_choice.h"
#include "report/progress.h"
#include "report/section.h"
#include "report/timeline.h"
#include "web/html.h"

#define SUMMARY_HEIGHT 40
#define LONG_VIEW_ROW_FACTOR 3
#define TOP_JSON_ROWS 100
#define JSON_VERSION 1

#define SECTION_ADDRESS(id) &zp_section_##id,
static const zp_section *const sections[] = {ZP_SECTIONS(SECTION_ADDRESS)};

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
    [ZP_VIEW_ALLOCATIONS] = {"--allocations", .needs_metric = true, .metric = ZP_METRIC_ALLOCS},
    [ZP_VIEW_REQUESTS] = {.option = "--requests"},
    [ZP_VIEW_WAITS] = {"--waits", .needs_metric = true, .metric = ZP_METRIC_WAIT},
    [ZP_VIEW_HEAP] = {.option = "--heap"},
    [ZP_VIEW_HEAPSNAPSHOT] = {.option = "--heapsnapshot"},
    [ZP_VIEW_GC_STATS] = {"--gc-stats", .needs_metric = true, .metric = ZP_METRIC_ALLOCS},
    [ZP_VIEW_TREE] = {.option = "--tree"},
    [ZP_VIEW_CALLERS] = {"--callers", .takes_function = true},
    [ZP_VIEW_SOURCE] = {"--source", .takes_function = true},
    [ZP_VIEW_FLAMEGRAPH] = {"--flamegraph", .takes_metric = true, .export = zp_flamegraph_write},
    [ZP_VIEW_PPROF] = {"--pprof", .export_all = zp_pprof_write, .is_binary = true},
    [ZP_VIEW_SPEEDSCOPE] = {"--speedscope", .export_all = zp_speedscope_write},
    [ZP_VIEW_CALLGRIND] = {"--callgrind", .export_all = zp_callgrind_write},
    [ZP_VIEW_TIMELINE] = {"--timeline", .stream = zp_timeline_print},
    [ZP_VIEW_CHROME_TRACE] = {"--chrome-trace", .stream = zp_chrome_trace_write},
    [ZP_VIEW_FOLDED] = {"--folded", .takes_metric = true, .export = zp_folded_write},
    [ZP_VIEW_HTML] = {.option = "--html"},
};

size_t zp_report_rows(const zp_report *report, size_t in_summary) {
    const zp_report_options *options = report->options;
    if (options->rows) return options->rows;
    if (options->json) return ZP_ALL_ROWS;
    return options->view == ZP_VIEW_SUMMARY ? in_summary : in_summary * LONG_VIEW_ROW_FACTOR;
}

size_t zp_report_top_json_rows(const zp_report *report) {
    return report->options->rows ? report->options->rows : TOP_JSON_ROWS;
}

static void print_text(const zp_report *report, FILE *out) {
    const zp_report_options *options = report->options;
    bool is_summary = options->view == ZP_VIEW_SUMMARY;
    zp_page page = {.style = zp_style_of(out)};
    page.style.cuts_text = !options->filters.full_names;
    if (is_summary && page.style.width > ZP_STANDARD_WIDTH) page.style.width = ZP_STANDARD_WIDTH;
    for (size_t i = 0; i < ZP_COUNT_OF(sections); i++)
        if (sections[i]->text_views & 1u << options->view) sections[i]->print(report, &page);
    if (is_summary && !options->rows) zp_page_shorten(&page, SUMMARY_HEIGHT);

    zp_progress_make_way_for(out);
    /* In one piece, since stderr has no buffer and other processes may be writing to it. */
    char *text = NULL;
    size_t size = 0;
    FILE *buffer = open_memstream(&text, &size);
    zp_page_print(&page, buffer ? buffer : out);
    if (buffer && fclose(buffer) == 0) fwrite(text, 1, size, out);
    free(text);
    zp_page_free(&page);
}

static void print_json(const zp_report *report, FILE *out) {
    /* Scripts rely on these keys. Each stays null unless a section has something to put there. */
    static const char *const promised[] = {"allocations", "copies",     "functions", "lines",
                                           "types",       "subsystems", "heap"};
    json_object *root = json_object_new_object();
    zp_json_set_number(root, "version", JSON_VERSION);
    for (size_t i = 0; i < ZP_COUNT_OF(sections); i++)
        if (sections[i]->json_views & 1u << report->options->view)
            sections[i]->describe(report, root);
    for (size_t i = 0; i < ZP_COUNT_OF(promised); i++)
        if (!json_object_object_get_ex(root, promised[i], NULL))
            json_object_object_add(root, promised[i], NULL);
    zp_json_print(root, out);
    json_object_put(root);
}

static void print_sections(zp_report report, FILE *out) {
    zp_filters filters = report.options->filters;
    filters.mine = true;
    bool is_shared = report.selection->filters.mine;
    zp_selection mine = is_shared ? *report.selection : zp_select(report.profile, filters);
    zp_selection selection = *report.selection;
    if (!report.options->json) {
        /* A reader wants shares of the program's own time. The Time section says what is left out.
         */
        mine.dropped |= ZP_STACK_OVERHEAD;
        selection.dropped |= ZP_STACK_OVERHEAD;
    }
    report.selection = &selection;
    report.mine = &mine;
    if (report.options->json)
        print_json(&report, out);
    else
        print_text(&report, out);
    if (!is_shared) zp_selection_free(&mine);
}

static bool settle(zp_report_options *options, zp_metric *metric, ecoprof_error *error) {
    if (options->allocation_stacks) options->view = ZP_VIEW_ALLOCATIONS;
    const view_info *view = &views[options->view];
    *metric = view->metric;
    if (zp_report_is_export(options) && options->json)
        return ecoprof_fail(error, "%s has no JSON form; leave out --json", view->option);
    if (view->takes_metric && !zp_metric_parse(options->argument, metric, error)) return false;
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
           options->view == ZP_VIEW_CHROME_TRACE;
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

    if (zp_report_is_export(&settled) || view->stream) zp_progress_make_way_for(out);
    if (view->stream) return view->stream(profile, &settled, out, error) && flush(out, error);

    /* The summary shows nothing else, and one selection of a large profile is cheaper than two. */
    settled.filters.mine |= settled.view == ZP_VIEW_SUMMARY && !settled.json;
    zp_selection selection = zp_select(profile, settled.filters);
    if (view->export)
        view->export(&selection, metric, out);
    else if (view->export_all)
        view->export_all(&selection, out);
    else if (settled.view == ZP_VIEW_HEAPSNAPSHOT)
        zp_heapsnapshot_write(&selection, settled.snapshot, out);
    else if (settled.view == ZP_VIEW_HTML)
        zp_html_write((zp_site_content){&(zp_site_profile){profile, path}, 1, settled.filters,
                                        .rows = settled.rows},
                      out);
    else
        print_sections((zp_report){profile, path, &settled, &selection, NULL}, out);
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
    return zp_file_replace(output, fill_file, &report, error);
}
