/* What was allocated and reclaimed, the passes that reclaimed it, and what else fills the RSS. */
#include "analysis/memory/resident.h"
#include "output/figures.h"
#include "report/rss.h"

/* A figure that was not read is -1. */
typedef struct {
    int64_t allocated_bytes, live_bytes, reclaimed_bytes;
    int64_t trims, useful_trims, purges, purged_bytes;
    int64_t collections, collected_bytes, collector_allocated_bytes, collector_heap_bytes;
} stats;

static int64_t fact(const zp_report *report, const char *name) {
    return zp_figure_fact(report->profile, name);
}

static int64_t at_least(int64_t value, int64_t least) {
    return value > least ? value : least;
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
                          "among the mappings",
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

static void print(const zp_report *report, zp_page *page) {
    stats found = find_stats(report);
    zp_reading reclaimed = zp_best_total(report->selection, ZP_METRIC_LIVE_BYTES);
    reclaimed.amount = found.reclaimed_bytes;
    zp_page_heading(page, "Heap", ": %s allocated, %s reclaimed, %s live at the end",
                    zp_total_figure(report->selection, ZP_METRIC_ALLOC_BYTES, NULL).text,
                    zp_reading_figure(ZP_METRIC_LIVE_BYTES, reclaimed).text,
                    zp_total_figure(report->selection, ZP_METRIC_LIVE_BYTES, NULL).text);
    print_passes(&found, page);
    zp_rss_print(report, page);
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
        zp_json_set_if_read(jemalloc, "purged_bytes", found->purged_bytes);
    }
    json_object_object_add(stats_object, "boehm", NULL);
    if (found->collections >= 0) {
        json_object *boehm = zp_json_set_object(stats_object, "boehm");
        zp_json_set_number(boehm, "collections", found->collections);
        zp_json_set_if_read(boehm, "allocated_bytes", found->collector_allocated_bytes);
        zp_json_set_number(boehm, "reclaimed_bytes", found->collected_bytes);
        zp_json_set_if_read(boehm, "heap_bytes", found->collector_heap_bytes);
    }
}

static void describe(const zp_report *report, json_object *root) {
    stats found = find_stats(report);
    json_object *object = zp_json_set_object(root, "gc_stats");
    zp_json_set_number(object, "allocated_bytes", found.allocated_bytes);
    zp_json_set_number(object, "reclaimed_bytes", found.reclaimed_bytes);
    zp_json_set_number(object, "live_bytes", found.live_bytes);
    describe_passes(&found, object);
    zp_rss_describe(report, zp_json_set_object(object, "rss"));
}

const zp_section zp_section_gc_stats = {ZP_IN_VIEW(GC_STATS), print, ZP_IN_VIEW(GC_STATS),
                                        describe};
