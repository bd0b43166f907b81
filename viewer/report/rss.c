#include "report/rss.h"

#include <stdlib.h>

#include "analysis/memory/resident.h"
#include "containers/strings.h"
#include "output/figures.h"

/* The RSS is far above the heap at this multiple of it, and this many bytes more than it. */
#define FAR_FACTOR 2
#define FAR_BYTES 16000000
/* The summary names the parts that are at least this fraction of the RSS. */
#define NOTABLE_DIVISOR 10

static const struct {
    const char *key, *meaning, *brief;
} parts[ZP_RSS_PART_COUNT] = {
    {"live_bytes", "live blocks", "live blocks"},
    {"allocator_free_bytes", "the allocator's free space and headers",
     "the allocator's free space"},
    {"mapped_bytes", "the program's own anonymous mappings", "its own mappings"},
    {"stack_bytes", "stacks", "stacks"},
    {"file_bytes", "code, static data and mapped files", "code and files"},
    {"other_bytes", "other mappings, and zeroed static data", "static data and other memory"},
    {"zprof_bytes", "zprof itself", NULL},
};

/* The allocator's free space is what the live blocks leave. The other parts are measured. */
static zp_figure part_figure(const zp_page *page, const zp_rss_parts *split, zp_rss_part part) {
    return part <= ZP_RSS_FREE
               ? zp_marked_amount(&page->estimates, ZP_METRIC_LIVE_BYTES, split->parts[part])
               : zp_bytes(split->parts[part]);
}

static void print_parts(const zp_rss_parts *split, const char *title, zp_page *page) {
    static const zp_column columns[] = {
        {"bytes", ZP_COLUMN_FIGURE}, {"share", ZP_COLUMN_FIGURE}, {"held by", ZP_COLUMN_TEXT}, {0}};
    if (title)
        zp_page_heading(page, title, ": %s%s%s", zp_bytes(split->bytes).text,
                        split->time_ns < 0 ? "" : ", after ",
                        split->time_ns < 0 ? "" : zp_duration(split->time_ns).text);
    zp_grid *grid = zp_page_grid(page, columns, ZP_RSS_PART_COUNT);
    for (zp_rss_part part = 0; part < ZP_RSS_PART_COUNT; part++) {
        if (part == ZP_RSS_MAPPED && split->parts[part] <= 0) continue;
        zp_grid_text(grid, split->parts[part] ? part_figure(page, split, part).text : "-");
        zp_grid_share(grid, split->parts, part, split->bytes);
        zp_grid_text(grid, parts[part].meaning);
    }
}

void zp_rss_print(const zp_report *report, zp_page *page) {
    zp_rss rss = zp_rss_of(report->profile);
    if (rss.bytes < 0) {
        zp_page_heading(page, "RSS", ": not in this profile");
        return;
    }
    zp_page_heading(page, "RSS", ": %s at the end, peak %s%s", zp_bytes(rss.bytes).text,
                    zp_bytes(rss.peak_bytes).text,
                    rss.latest.bytes < 0 ? "; its parts were not read" : "");
    if (rss.peak_zprof_bytes >= 0)
        zp_page_paragraph(
            page, ZP_INK_PLAIN, "Without zprof's own", ": %s at the end, peak about %s",
            zp_bytes(rss.bytes - rss.zprof_bytes).text, zp_bytes(zp_rss_own_peak_bytes(&rss)).text);
    if (rss.latest.bytes >= 0)
        print_parts(&rss.latest, rss.latest.bytes == rss.bytes ? NULL : "When last split", page);
    if (rss.highest.bytes > rss.latest.bytes) print_parts(&rss.highest, "Near the peak", page);
}

bool zp_rss_print_if_far_above_heap(const zp_report *report, zp_page *page) {
    zp_rss rss = zp_rss_of(report->profile);
    int64_t own_bytes = zp_rss_own_peak_bytes(&rss);
    int64_t heap_bytes = zp_figure_fact(report->profile, "peak_bytes");
    if (heap_bytes < 0 || own_bytes < FAR_FACTOR * heap_bytes || own_bytes < heap_bytes + FAR_BYTES)
        return false;
    char *causes = zp_format("%s", "");
    for (zp_rss_part part = 0; rss.highest.bytes >= 0 && part < ZP_RSS_PART_COUNT; part++) {
        if (!parts[part].brief || rss.highest.parts[part] < own_bytes / NOTABLE_DIVISOR) continue;
        char *longer = zp_format("%s%s %s in %s", causes, causes[0] ? "," : ", with",
                                 part_figure(page, &rss.highest, part).text, parts[part].brief);
        free(causes);
        causes = longer;
    }
    zp_page_heading(page, "Peak RSS", ": %s%s%s; see --gc-stats", zp_bytes(own_bytes).text,
                    rss.peak_zprof_bytes < 0 ? "" : " without zprof's own", causes);
    free(causes);
    return true;
}

void zp_json_set_if_read(json_object *object, const char *key, int64_t value) {
    json_object_object_add(object, key, value < 0 ? NULL : json_object_new_int64(value));
}

/* Scripts add up the parts that there were before `mapped_bytes`, so `other_bytes` includes it. */
static void describe_parts(zp_rss_parts split, json_object *object) {
    if (split.parts[ZP_RSS_MAPPED] > 0) split.parts[ZP_RSS_OTHER] += split.parts[ZP_RSS_MAPPED];
    zp_json_set_if_read(object, "time_us", split.time_ns < 0 ? -1 : split.time_ns / 1000);
    for (zp_rss_part part = 0; part < ZP_RSS_PART_COUNT; part++)
        zp_json_set_if_read(object, parts[part].key, split.parts[part]);
}

void zp_rss_describe(const zp_report *report, json_object *object) {
    zp_rss rss = zp_rss_of(report->profile);
    zp_json_set_if_read(object, "bytes", rss.bytes);
    zp_json_set_if_read(object, "peak_bytes", rss.peak_bytes);
    describe_parts(rss.latest, object);
    zp_json_set_if_read(object, "zprof_bytes", rss.zprof_bytes);
    zp_json_set_if_read(object, "peak_zprof_bytes", rss.peak_zprof_bytes);
    json_object_object_add(object, "at_peak", NULL);
    if (rss.highest.bytes < 0) return;
    json_object *at_peak = zp_json_set_object(object, "at_peak");
    zp_json_set_number(at_peak, "bytes", rss.highest.bytes);
    describe_parts(rss.highest, at_peak);
}
