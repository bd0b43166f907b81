/* Types: what the allocations hold, and which of the user's functions make each. */
#include <stdlib.h>
#include <string.h>

#include "analysis/memory/types.h"
#include "analysis/source/names.h"
#include "output/figures.h"
#include "report/section.h"
#include "terminal/text.h"

enum { ROWS = 4, ARGUMENT_DEPTH = 2, NAME_WIDTH = 52, PAIRED_NAME_WIDTH = 44 };

/* A type is told by its first template arguments and by its last characters, as in `>*`. */
static char *fitted_name(const char *name, size_t width) {
    char *shown = zp_text_printable(name);
    if (zp_text_width(shown) <= width) return shown;
    char *shortened = zp_name_shorten(shown, ARGUMENT_DEPTH);
    free(shown);
    const char *end = strrchr(shortened, '>');
    if (!end || zp_text_width(shortened) <= width || zp_text_width(end) > width / 2)
        return shortened;
    char *start = zp_text_keep_start(shortened, width - zp_text_width(end));
    shown = zp_format("%s%s", start, end);
    free(start);
    free(shortened);
    return shown;
}

static char *unknown_name(const char *function) {
    return zp_format("[unknown type in %s]", function);
}

static zp_names function_names(const zp_report *report, const zp_types *types) {
    zp_names names = {report->profile, .full = report->options->filters.full_names};
    for (size_t i = 0; i < types->top.count; i++)
        zp_names_add(&names, types->groups.items[types->top.ids[i]].function);
    zp_names_settle(&names);
    return names;
}

static void print_rows(const zp_report *report, const zp_types *types, bool by_function,
                       zp_page *page) {
    static const zp_column columns[] = {
        {"allocs", ZP_COLUMN_FIGURE},  {"bytes", ZP_COLUMN_FIGURE},
        {"at peak", ZP_COLUMN_FIGURE}, {"unfreed", ZP_COLUMN_FIGURE},
        {"live", ZP_COLUMN_FIGURE},    {"type", ZP_COLUMN_TEXT},
        {"function", ZP_COLUMN_NAME},  {0}};
    zp_names names = function_names(report, types);
    zp_grid *grid = zp_page_grid(page, columns, ROWS);
    for (size_t i = 0; i < types->top.count; i++) {
        const zp_type_group *group = &types->groups.items[types->top.ids[i]];
        for (size_t k = 0; k < ZP_TYPE_AMOUNTS; k++) {
            bool is_shown = !by_function || k <= ZP_TYPE_BYTES || k == ZP_TYPE_LIVE_BYTES;
            zp_grid_amount(grid, zp_type_metrics[k], is_shown ? group->amounts : NULL, k);
        }
        const char *type = ecoprof_text(report->profile, group->type);
        const char *function = zp_names_get(&names, group->function);
        if (!group->type)
            zp_grid_take(grid, by_function ? zp_format(ZP_UNKNOWN_NAME) : unknown_name(function));
        else if (names.full)
            zp_grid_text(grid, type);
        else
            zp_grid_take(grid, fitted_name(type, by_function ? PAIRED_NAME_WIDTH : NAME_WIDTH));
        zp_grid_text(grid, by_function ? function : NULL);
        if (by_function)
            zp_grid_link(grid,
                         (zp_link){ZP_LINK_FUNCTION, group->function, .metric = ZP_METRIC_ALLOCS});
    }
    zp_names_free(&names);
}

static void print(const zp_report *report, zp_page *page) {
    bool is_in_depth = report->options->view == ZP_VIEW_ALLOCATIONS;
    zp_types types = zp_types_find(report->mine, false, zp_report_rows(report, ROWS));
    if (types.typed_allocs) {
        zp_page_heading(page, "Types", ", known for %s of the allocations",
                        zp_percent(types.typed_allocs, types.allocs).text);
        print_rows(report, &types, false, page);
    } else if (types.allocs && is_in_depth) {
        zp_page_heading(page, "Types", ": none known; they need a build with --profile and -g");
    }
    if (types.typed_allocs && is_in_depth) {
        zp_types pairs = zp_types_find(report->mine, true, zp_report_rows(report, ROWS));
        zp_page_heading(page, "Types by function", ", library cost included");
        print_rows(report, &pairs, true, page);
        zp_types_free(&pairs);
    }
    zp_types_free(&types);
}

static void describe_groups(const zp_report *report, bool by_function, json_object *rows) {
    static const char *const keys[ZP_TYPE_AMOUNTS] = {"allocs", "bytes", "peak_bytes",
                                                      "live_blocks", "live_bytes"};
    zp_types types = zp_types_find(report->mine, by_function, zp_report_rows(report, ROWS));
    for (size_t i = 0; i < types.top.count; i++) {
        const zp_type_group *group = &types.groups.items[types.top.ids[i]];
        const char *function =
            zp_function_name(report->profile, group->function, report->options->filters.full_names);
        char *unknown = group->type ? NULL : unknown_name(function);
        json_object *row = zp_json_add_row(rows);
        zp_json_set_text(row, "name", unknown ?: ecoprof_text(report->profile, group->type));
        free(unknown);
        zp_json_set_text(row, "function", group->function ? function : NULL);
        for (size_t k = 0; k < ZP_TYPE_AMOUNTS; k++)
            zp_json_set_number(row, keys[k], group->amounts[k]);
    }
    zp_types_free(&types);
}

static void describe(const zp_report *report, json_object *root) {
    if (!zp_metric_is_recorded(report->profile, ZP_METRIC_ALLOCS)) return;
    describe_groups(report, false, zp_json_set_array(root, "types"));
    if (report->options->view == ZP_VIEW_ALLOCATIONS)
        describe_groups(report, true, zp_json_set_array(root, "types_by_function"));
}

const zp_section zp_section_types = {ZP_IN_VIEW(TEXT) | ZP_IN_VIEW(ALLOCATIONS), print,
                                     ZP_IN_EVERY_VIEW, describe};
