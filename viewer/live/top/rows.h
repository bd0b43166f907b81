/* The rows that `zprof top` lists for one place in a profile. Ids differ from one reading to the
 * next, so rows and places are known by keys that are hashes of their names. */
#ifndef ZP_LIVE_TOP_ROWS_H
#define ZP_LIVE_TOP_ROWS_H

#include "analysis/costs/filters.h"
#include "analysis/costs/metrics.h"
#include "containers/array.h"

typedef enum {
    ZP_TOP_FUNCTIONS,
    ZP_TOP_PATHS,
    ZP_TOP_TYPES,
    ZP_TOP_THREADS,
    /* These are reached from a row, and have its key. */
    ZP_TOP_FUNCTION, /* its lines, callers and callees */
    ZP_TOP_PATH,     /* its frames */
    ZP_TOP_TYPE,     /* the paths that allocate it */
    ZP_TOP_THREAD,   /* its functions */
    ZP_TOP_KIND_COUNT,
} zp_top_kind;

#define ZP_TOP_TAB_COUNT ZP_TOP_FUNCTION

typedef struct {
    zp_top_kind kind;
    uint64_t key;
} zp_top_place;

typedef enum {
    ZP_TOP_CPU,
    ZP_TOP_TOTAL, /* CPU with callees */
    ZP_TOP_ALLOCS,
    ZP_TOP_BYTES,
    ZP_TOP_LIVE,
    ZP_TOP_AMOUNT_COUNT,
} zp_top_amount;

extern const zp_metric zp_top_metrics[ZP_TOP_AMOUNT_COUNT];
extern const char *const zp_top_amount_names[ZP_TOP_AMOUNT_COUNT];

/* `name` is one of those. */
zp_top_amount zp_top_amount_named(const char *name);

typedef struct {
    uint64_t key;
    zp_top_place opens;
    int64_t amounts[ZP_TOP_AMOUNT_COUNT];
    const char *role; /* such as "caller", or NULL */
    char *name;
    char *where;   /* or NULL */
    char *subject; /* the name of what it opens, if that is not its own; or NULL */
} zp_top_row;

typedef ZP_ARRAY(zp_top_row) zp_top_rows;

typedef struct {
    zp_top_place place;
    zp_top_amount order;
    zp_filters filters;
    size_t row_limit;
} zp_top_query;

/* Whether the rows of that kind of place have the amount. */
bool zp_top_has_amount(zp_top_kind kind, zp_top_amount amount);

zp_top_rows zp_top_rows_find(const ecoprof *profile, const zp_top_query *query);
void zp_top_rows_free(zp_top_rows *rows);

#endif
