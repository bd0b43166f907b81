/* A report is its sections, in the order below. To add one, define
 * `const zp_section zp_section_<id>` in <id>.c and give it a row. */
#include "report/sections/table.h"

#include <limits.h>
#include <stdlib.h>

#include "terminal/progress.h"

#define SUMMARY_HEIGHT 40
#define JSON_VERSION 1

#define ZP_SECTIONS(X)                                                                             \
    X(run)                                                                                         \
    X(repeats)                                                                                     \
    X(history)                                                                                     \
    X(light)                                                                                       \
    X(schedule)                                                                                    \
    X(scaling)                                                                                     \
    X(routes)                                                                                      \
    X(subsystems)                                                                                  \
    X(waits)                                                                                       \
    X(holders)                                                                                     \
    X(time)                                                                                        \
    X(your_lines)                                                                                  \
    X(allocations)                                                                                 \
    X(allocation_paths)                                                                            \
    X(types)                                                                                       \
    X(sizes)                                                                                       \
    X(heap)                                                                                        \
    X(gc_stats)                                                                                    \
    X(mappings)                                                                                    \
    X(footprint_chart)                                                                             \
    X(copies)                                                                                      \
    X(hot_spots)                                                                                   \
    X(hot_lines)                                                                                   \
    X(tiny_functions)                                                                              \
    X(threads)                                                                                     \
    X(call_tree)                                                                                   \
    X(callers)                                                                                     \
    X(source)                                                                                      \
    X(advice)                                                                                      \
    X(warnings)

#define ZP_SECTION_DECLARATION(id) extern const zp_section zp_section_##id;
ZP_SECTIONS(ZP_SECTION_DECLARATION)

#define SECTION_ADDRESS(id) &zp_section_##id,
static const zp_section *const sections[] = {ZP_SECTIONS(SECTION_ADDRESS)};

static void print_text(const zp_report *report, FILE *out) {
    const zp_report_options *options = report->options;
    bool is_summary = options->view == ZP_VIEW_SUMMARY;
    zp_page page = {.style = zp_style_of(out), .estimates = zp_estimates_of(report->profile)};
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

void zp_sections_print(zp_report report, FILE *out) {
    zp_filters filters = report.options->filters;
    filters.mine = filters.past_wrappers = true;
    bool is_shared = report.selection->filters.past_wrappers;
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

/* The page is too wide to wrap anything. */
void zp_outline_summary(const zp_selection *selection, const zp_selection *mine, unsigned rows,
                        json_object *blocks) {
    zp_report_options options = {.rows = rows, .filters = selection->filters};
    zp_report report = {selection->profile, "", &options, selection, mine};
    zp_page page = {.style.width = INT_MAX, .estimates = zp_estimates_of(report.profile)};
    for (size_t i = 0; i < ZP_COUNT_OF(sections); i++) {
        const zp_section *section = sections[i];
        if (section == &zp_section_run || section == &zp_section_warnings) continue;
        if (section->text_views & ZP_IN_VIEW(SUMMARY)) section->print(&report, &page);
    }
    if (report.profile->threads.count > 2) zp_section_schedule.print(&report, &page);
    zp_page_describe(&page, report.profile, blocks);
    zp_page_free(&page);
}
