/* What was allocated and reclaimed, the passes that reclaimed it, and what else fills the RSS. */
#include "analysis/memory/footprint.h"
#include "output/figures.h"
#include "report/section.h"

#define LARGEST_FACT (INT64_C(1) << 59)
#define PARTS_OF_HEAP 2 /* the first of those below */

static const struct {
    const char *fact, *key, *meaning;
} parts[] = {
    {"rss_live_bytes", "live_bytes", "live blocks"},
    {"rss_free_bytes", "allocator_free_bytes", "the allocator's free space and headers"},
    {"rss_stack_bytes", "stack_bytes", "stacks"},
    {"rss_file_bytes", "file_bytes", "code, static data and mapped files"},
    {"rss_other_bytes", "other_bytes", "other mappings, and zeroed static data"},
    {"rss_zprof_bytes", "zprof_bytes", "zprof itself"},
};

/* A figure that was not read is -1. */
typedef struct {
    int64_t allocated_bytes, live_bytes, reclaimed_bytes;
    int64_t trims, useful_trims, purges, purged_bytes;
    int64_t collections, collected_bytes, collector_allocated_bytes, collector_heap_bytes;
    int64_t rss_bytes, peak_rss_bytes;
    int64_t zprof_bytes, peak_zprof_bytes; /* parts of those two */
    bool has_parts;
} stats;

static int64_t fact(const zp_report *report, const char *name) {
    const int64_t *value = ecoprof_find_fact(report->profile, name);
    return value && *value >= 0 && *value < LARGEST_FACT ? *value : -1;
}

static int64_t at_least(int64_t value, int64_t least) {
    return value > least ? value : least;
}

/* A process that was killed has only its points. */
static void find_rss(const zp_report *report, stats *found) {
    zp_footprint footprint = zp_footprint_of(report->profile);
    int64_t sum_bytes = 0;
    found->has_parts = true;
    for (size_t i = 0; i < ZP_COUNT_OF(parts); i++) {
        found->has_parts &= fact(report, parts[i].fact) >= 0;
        sum_bytes += fact(report, parts[i].fact);
    }
    found->rss_bytes = found->has_parts  ? sum_bytes
                       : footprint.count ? footprint.rss_bytes[footprint.count - 1]
                                         : -1;
    found->peak_rss_bytes = at_least(fact(report, "peak_rss_bytes"), found->rss_bytes);
    size_t highest = 0;
    for (size_t i = 0; i < footprint.count; i++) {
        found->peak_rss_bytes = at_least(found->peak_rss_bytes, footprint.rss_bytes[i]);
        if (footprint.rss_bytes[i] >= footprint.rss_bytes[highest]) highest = i;
    }
    bool has_shares = footprint.count && footprint.zprof_bytes;
    found->zprof_bytes = found->has_parts ? fact(report, "rss_zprof_bytes")
                         : has_shares     ? footprint.zprof_bytes[footprint.count - 1]
                                          : -1;
    found->peak_zprof_bytes = has_shares ? footprint.zprof_bytes[highest] : -1;
}

static stats find_stats(const zp_report *report) {
    stats found = {
        .allocated_bytes = zp_best_total(report->selection, ZP_METRIC_ALLOC_BYTES).amount,
        .live_bytes = zp_total(report->selection, ZP_METRIC_LIVE_BYTES),
        .trims = at_least(fact(report, "malloc_trims"), 0),
        .useful_trims = at_least(fact(report, "malloc_trims_that_released"), 0),
        .purges = fact(report, "jemalloc_purges"),
        .purged_bytes = fact(report, "jemalloc_purged_bytes"),
        .collections = fact(report, "boehm_collections"),
        .collector_allocated_bytes = fact(report, "boehm_allocated_bytes"),
        .collector_heap_bytes = fact(report, "boehm_heap_bytes"),
    };
    found.reclaimed_bytes = at_least(found.allocated_bytes - found.live_bytes, 0);
    int64_t in_use_bytes = found.collector_heap_bytes - fact(report, "boehm_free_bytes");
    found.collected_bytes = at_least(found.collector_allocated_bytes - in_use_bytes, 0);
    find_rss(report, &found);
    return found;
}

static int64_t pass_count(const stats *found) {
    return found->trims + at_least(found->purges, 0) + at_least(found->collections, 0);
}

static void print_passes(const stats *found, zp_page *page) {
    zp_page_heading(page, "Reclamation passes", ": %s",
                    pass_count(found) ? zp_count(pass_count(found)).text
                                      : "none by Boehm GC, jemalloc or malloc_trim");
    if (found->collections >= 0)
        zp_page_paragraph(page, ZP_INK_PLAIN, "Boehm GC",
                          ": %s; %s allocated, about %s reclaimed, in a heap of %s that counts "
                          "under other mappings",
                          zp_counted(found->collections, "collection").text,
                          zp_bytes(found->collector_allocated_bytes).text,
                          zp_bytes(found->collected_bytes).text,
                          zp_bytes(found->collector_heap_bytes).text);
    if (found->purges > 0)
        zp_page_paragraph(page, ZP_INK_PLAIN, "jemalloc", ": %s gave back %s",
                          zp_counted(found->purges, "purge").text,
                          zp_bytes(found->purged_bytes).text);
    if (found->trims)
        zp_page_paragraph(page, ZP_INK_PLAIN, "malloc_trim", ": %s, of which %s gave memory back",
                          zp_counted(found->trims, "call").text,
                          zp_count(found->useful_trims).text);
}

static void print_rss(const zp_report *report, const stats *found, zp_page *page) {
    static const zp_column columns[] = {
        {"bytes", ZP_COLUMN_FIGURE}, {"share", ZP_COLUMN_FIGURE}, {"held by", ZP_COLUMN_TEXT}, {0}};
    if (found->rss_bytes < 0) {
        zp_page_heading(page, "RSS", ": not in this profile");
        return;
    }
    zp_page_heading(page, "RSS", ": %s at the end, peak %s%s", zp_bytes(found->rss_bytes).text,
                    zp_bytes(found->peak_rss_bytes).text,
                    found->has_parts ? "" : "; its parts are read only when the program exits");
    if (found->peak_zprof_bytes >= 0)
        zp_page_paragraph(page, ZP_INK_PLAIN, "Without zprof's own",
                          ": %s at the end, peak about %s",
                          zp_bytes(found->rss_bytes - found->zprof_bytes).text,
                          zp_bytes(at_least(found->peak_rss_bytes - found->peak_zprof_bytes,
                                            found->rss_bytes - found->zprof_bytes))
                              .text);
    zp_grid *grid = zp_page_grid(page, columns, ZP_COUNT_OF(parts));
    for (size_t i = 0; found->has_parts && i < ZP_COUNT_OF(parts); i++) {
        int64_t bytes = fact(report, parts[i].fact);
        /* The allocator's free space is what the live blocks leave. The other parts are measured.
         */
        if (i == PARTS_OF_HEAP) grid->estimates = (zp_estimates){0};
        zp_grid_amount(grid, ZP_METRIC_LIVE_BYTES, &bytes, 0);
        zp_grid_share(grid, &bytes, 0, found->rss_bytes);
        zp_grid_text(grid, parts[i].meaning);
    }
}

static void print(const zp_report *report, zp_page *page) {
    stats found = find_stats(report);
    zp_reading reclaimed = zp_best_total(report->selection, ZP_METRIC_LIVE_BYTES);
    reclaimed.amount = found.reclaimed_bytes;
    zp_page_heading(page, "Heap", ": %s allocated, %s reclaimed, %s live at the end",
                    zp_total_figure(report->selection, ZP_METRIC_ALLOC_BYTES, NULL).text,
                    zp_reading_figure(ZP_METRIC_LIVE_BYTES, reclaimed).text,
                    zp_total_figure(report->selection, ZP_METRIC_LIVE_BYTES, NULL).text);
    print_passes(&found, page);
    print_rss(report, &found, page);
}

static void set_if_read(json_object *object, const char *key, int64_t value) {
    json_object_object_add(object, key, value < 0 ? NULL : json_object_new_int64(value));
}

static void describe_passes(const stats *found, json_object *stats_object) {
    zp_json_set_number(stats_object, "passes", pass_count(found));
    json_object *trim = zp_json_set_object(stats_object, "malloc_trim");
    zp_json_set_number(trim, "calls", found->trims);
    zp_json_set_number(trim, "released_calls", found->useful_trims);
    json_object_object_add(stats_object, "jemalloc", NULL);
    if (found->purges >= 0) {
        json_object *jemalloc = zp_json_set_object(stats_object, "jemalloc");
        zp_json_set_number(jemalloc, "purges", found->purges);
        set_if_read(jemalloc, "purged_bytes", found->purged_bytes);
    }
    json_object_object_add(stats_object, "boehm", NULL);
    if (found->collections >= 0) {
        json_object *boehm = zp_json_set_object(stats_object, "boehm");
        zp_json_set_number(boehm, "collections", found->collections);
        set_if_read(boehm, "allocated_bytes", found->collector_allocated_bytes);
        zp_json_set_number(boehm, "reclaimed_bytes", found->collected_bytes);
        set_if_read(boehm, "heap_bytes", found->collector_heap_bytes);
    }
}

static void describe(const zp_report *report, json_object *root) {
    stats found = find_stats(report);
    json_object *object = zp_json_set_object(root, "gc_stats");
    zp_json_set_number(object, "allocated_bytes", found.allocated_bytes);
    zp_json_set_number(object, "reclaimed_bytes", found.reclaimed_bytes);
    zp_json_set_number(object, "live_bytes", found.live_bytes);
    describe_passes(&found, object);
    json_object *rss = zp_json_set_object(object, "rss");
    set_if_read(rss, "bytes", found.rss_bytes);
    set_if_read(rss, "peak_bytes", found.peak_rss_bytes);
    for (size_t i = 0; i < ZP_COUNT_OF(parts); i++)
        set_if_read(rss, parts[i].key, fact(report, parts[i].fact));
    set_if_read(rss, "zprof_bytes", found.zprof_bytes);
    set_if_read(rss, "peak_zprof_bytes", found.peak_zprof_bytes);
}

const zp_section zp_section_gc_stats = {ZP_IN_VIEW(GC_STATS), print, ZP_IN_VIEW(GC_STATS),
                                        describe};
