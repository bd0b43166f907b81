/* Memory over time: the heap drawn inside the RSS, in characters that need no colour. */
#include <stdlib.h>
#include <string.h>

#include "analysis/memory/footprint.h"
#include "output/figures.h"
#include "report/section.h"

enum { HEIGHT = 8, WIDTH = 64, MARGIN = 14, LEAST_WIDTH = 24, LEAST_POINTS = 3, NS_PER_US = 1000 };

#define HEAP_MARK "█"
#define RSS_MARK "░"
#define ZPROF_MARK "·"

typedef struct {
    size_t width;
    int64_t heap_bytes[WIDTH], own_rss_bytes[WIDTH], rss_bytes[WIDTH], top_bytes;
} chart;

static chart make_chart(const zp_footprint *footprint, size_t page_width) {
    chart made = {.width = page_width < WIDTH + MARGIN ? LEAST_WIDTH : WIDTH};
    zp_footprint_resample(footprint, footprint->heap_bytes, made.heap_bytes, made.width);
    zp_footprint_resample(footprint, footprint->rss_bytes, made.rss_bytes, made.width);
    int64_t *own_bytes = zp_allocate(footprint->count, sizeof *own_bytes);
    for (size_t i = 0; i < footprint->count; i++)
        own_bytes[i] =
            footprint->rss_bytes[i] - (footprint->zprof_bytes ? footprint->zprof_bytes[i] : 0);
    zp_footprint_resample(footprint, own_bytes, made.own_rss_bytes, made.width);
    free(own_bytes);
    for (size_t i = 0; i < made.width; i++) {
        if (made.heap_bytes[i] > made.top_bytes) made.top_bytes = made.heap_bytes[i];
        if (made.rss_bytes[i] > made.top_bytes) made.top_bytes = made.rss_bytes[i];
    }
    return made;
}

/* A mark stands where the value reaches the middle of its row. */
static void add_row(const chart *drawn, int row, zp_grid *grid) {
    double least_bytes = (double)drawn->top_bytes * (row - 0.5) / HEIGHT;
    char line[(WIDTH + 1) * sizeof HEAP_MARK], *end = stpcpy(line, "│");
    for (size_t i = 0; i < drawn->width; i++)
        end = stpcpy(end, (double)drawn->heap_bytes[i] > least_bytes      ? HEAP_MARK
                          : (double)drawn->own_rss_bytes[i] > least_bytes ? RSS_MARK
                          : (double)drawn->rss_bytes[i] > least_bytes     ? ZPROF_MARK
                                                                          : " ");
    while (end[-1] == ' ') *--end = '\0';
    bool has_label = row == HEIGHT || row == HEIGHT / 2;
    zp_grid_text(grid, has_label ? zp_bytes(drawn->top_bytes / (HEIGHT / row)).text : NULL);
    zp_grid_text(grid, line);
}

static void print(const zp_report *report, zp_page *page) {
    zp_footprint footprint = zp_footprint_of(report->profile);
    const char *legend = footprint.zprof_bytes
                             ? HEAP_MARK " live heap  " RSS_MARK " RSS  " ZPROF_MARK " zprof's own"
                             : HEAP_MARK " live heap  " RSS_MARK " RSS, with zprof's own";
    const zp_column columns[] = {{"", ZP_COLUMN_FIGURE}, {legend, ZP_COLUMN_TEXT}, {0}};
    if (footprint.count < LEAST_POINTS) {
        zp_page_heading(page, "Over time",
                        ": too few points to draw; they are taken every 10 ms while the program "
                        "uses the CPU, with --hz above 0");
        return;
    }
    chart drawn = make_chart(&footprint, page->style.width);
    zp_page_heading(page, "Over time", "%s",
                    zp_profile_is_light(report->profile) ? ": the live heap is an estimate" : "");
    zp_grid *grid = zp_page_grid(page, columns, HEIGHT);
    for (int row = HEIGHT; row > 0; row--) add_row(&drawn, row, grid);
    zp_grid_text(grid, NULL);
    zp_grid_take(grid, zp_format("0%*s", (int)drawn.width,
                                 zp_duration(footprint.times_ns[footprint.count - 1]).text));
}

static void describe(const zp_report *report, json_object *root) {
    zp_footprint footprint = zp_footprint_of(report->profile);
    json_object *rows = zp_json_set_array(root, "memory_over_time");
    for (size_t i = 0; i < footprint.count; i++) {
        json_object *row = zp_json_add_row(rows);
        zp_json_set_number(row, "time_us", footprint.times_ns[i] / NS_PER_US);
        zp_json_set_number(row, "heap_bytes", footprint.heap_bytes[i]);
        zp_json_set_number(row, "rss_bytes", footprint.rss_bytes[i]);
        if (footprint.zprof_bytes) zp_json_set_number(row, "zprof_bytes", footprint.zprof_bytes[i]);
    }
}

const zp_section zp_section_footprint_chart = {ZP_IN_VIEW(GC_STATS), print, ZP_IN_VIEW(GC_STATS),
                                               describe};
