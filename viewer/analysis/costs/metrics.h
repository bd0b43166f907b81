/* Every quantity that a report or an export can show, and the column of the profile that holds it.
 * A new metric is one row. */
#ifndef ZP_ANALYSIS_COSTS_METRICS_H
#define ZP_ANALYSIS_COSTS_METRICS_H

#include <ecoprof.h>

#define ZP_NEEDS_SAMPLES "run the program again with --hz above 0"
#define ZP_NEEDS_HEAP "build it with --profile and no sanitizer, or start it with `zprof run`"
#define ZP_NEEDS_COPIES "build the program with --profile"
#define ZP_NEEDS_SPANS "the program had no thread, job, message, query or request that zprof sees"

/* X(id, name, table, column, unit, how to record it). */
#define ZP_METRICS(X)                                                                              \
    X(TIME, "time", "calls", "self_ns", NANOSECONDS, ZP_NEEDS_SAMPLES)                             \
    X(SELF, "self", "calls", "self_ns", NANOSECONDS, ZP_NEEDS_SAMPLES)                             \
    X(CPU, "cpu", "samples", "cpu_ns", NANOSECONDS, ZP_NEEDS_SAMPLES)                              \
    X(SAMPLES, "samples", "samples", "samples", COUNT, ZP_NEEDS_SAMPLES)                           \
    X(WAIT, "wait", "waits", "wait_ns", NANOSECONDS, "run the program again with --waits")         \
    X(CAUSED_WAIT, "caused-wait", "holds", "caused_wait_ns", NANOSECONDS,                          \
      "run the program again with --waits")                                                        \
    X(CALLS, "calls", "calls", "calls", COUNT, "build the program with --profile-calls")           \
    X(ALLOCS, "allocs", "heap", "allocs", COUNT, ZP_NEEDS_HEAP)                                    \
    X(REALLOCS, "reallocs", "heap", "reallocs", COUNT, ZP_NEEDS_HEAP)                              \
    X(FREES, "frees", "heap", "frees", COUNT, ZP_NEEDS_HEAP)                                       \
    X(ALLOC_BYTES, "alloc-bytes", "heap", "alloc_bytes", BYTES, ZP_NEEDS_HEAP)                     \
    X(TEMP_ALLOCS, "temp-allocs", "heap", "temp_allocs", COUNT, ZP_NEEDS_HEAP)                     \
    X(LIVE_BLOCKS, "live-blocks", "heap", "live_blocks", COUNT, ZP_NEEDS_HEAP)                     \
    X(LIVE_BYTES, "live-bytes", "heap", "live_bytes", BYTES, ZP_NEEDS_HEAP)                        \
    X(LEAKED_BYTES, "leaked-bytes", "leaks", "leaked_bytes", BYTES,                                \
      "run the program again with --heap")                                                         \
    X(LEAKED_BLOCKS, "leaked-blocks", "leaks", "leaked_blocks", COUNT,                             \
      "run the program again with --heap")                                                         \
    X(PEAK_BYTES, "peak-bytes", "heap", "peak_bytes", BYTES, ZP_NEEDS_HEAP)                        \
    X(MAPPED_BYTES, "mapped-bytes", "mappings", "live_mapped_bytes", BYTES,                        \
      "run the program again with this version of zprof")                                          \
    X(TASKS, "tasks", "spans", "tasks", COUNT, ZP_NEEDS_SPANS)                                     \
    X(JOBS, "jobs", "spans", "jobs", COUNT, ZP_NEEDS_SPANS)                                        \
    X(MESSAGES, "messages", "spans", "messages", COUNT, ZP_NEEDS_SPANS)                            \
    X(QUERIES, "queries", "spans", "queries", COUNT, ZP_NEEDS_SPANS)                               \
    X(REQUESTS, "requests", "spans", "requests", COUNT, ZP_NEEDS_SPANS)                            \
    X(COPIES, "copies", "copies", "copies", COUNT, ZP_NEEDS_COPIES)                                \
    X(CONSTRUCTOR_COPIES, "constructor-copies", "copies", "constructor_copies", COUNT,             \
      ZP_NEEDS_COPIES)                                                                             \
    X(COPY_BYTES, "copy-bytes", "copies", "copy_bytes", BYTES, ZP_NEEDS_COPIES)

#define ZP_METRIC_ID(id, ...) ZP_METRIC_##id,
typedef enum { ZP_METRICS(ZP_METRIC_ID) ZP_METRIC_COUNT } zp_metric;

typedef enum { ZP_UNIT_COUNT, ZP_UNIT_BYTES, ZP_UNIT_NANOSECONDS } zp_unit;

typedef struct {
    const char *name;
    const char *table, *column;
    zp_unit unit;
    const char *remedy;
} zp_metric_info;

extern const zp_metric_info zp_metrics[ZP_METRIC_COUNT];

/* A metric's rows in one profile. A key that the table lacks is NULL. */
typedef struct {
    const ecoprof_table *table;
    const int64_t *amounts; /* NULL if the metric was not recorded */
    const int64_t *stacks, *threads, *routes;
    size_t row_count;
} zp_metric_rows;

/* The same for an amount that is no metric. */
zp_metric_rows zp_column_rows(const ecoprof *profile, const char *table_name, const char *column);

/* TIME and SELF are elapsed time where calls were timed, and otherwise CPU. */
zp_metric_rows zp_metric_rows_in(const ecoprof *profile, zp_metric metric);
bool zp_time_is_elapsed(const ecoprof *profile);

/* Whether the run, or one of those merged, was started in light mode. See estimates.h. */
bool zp_profile_is_light(const ecoprof *profile);
/* How to record a metric that the profile lacks. */
const char *zp_metric_remedy(const ecoprof *profile, zp_metric metric);

bool zp_metric_is_recorded(const ecoprof *profile, zp_metric metric);
/* Whether a profile that lacks the metric had none of it, as opposed to not counting it. */
bool zp_metric_is_zero_if_absent(zp_metric metric);
/* zp_metric_is_recorded, with an error that says how to record it. */
bool zp_metric_require(const ecoprof *profile, zp_metric metric, ecoprof_error *error);
/* Whether the total is exact, but not how it is shared among stacks, as for the copies that a
 * library makes for several callers. */
bool zp_metric_is_estimate(const ecoprof *profile, zp_metric metric);

/* Fails with an error that lists the names. */
bool zp_metric_parse(const char *name, zp_metric *metric, ecoprof_error *error);

#endif
