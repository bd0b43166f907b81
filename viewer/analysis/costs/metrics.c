/* Finding a metric by its name, and its column in a profile. */
#include "analysis/costs/metrics.h"

#include <stdio.h>
#include <string.h>

#define ROW(id, name, table, column, unit, remedy) {name, table, column, ZP_UNIT_##unit, remedy},
const zp_metric_info zp_metrics[ZP_METRIC_COUNT] = {ZP_METRICS(ROW)};

zp_metric_rows zp_column_rows(const ecoprof *profile, const char *table_name, const char *column) {
    const ecoprof_table *table = ecoprof_find_table(profile, table_name);
    zp_metric_rows rows = {
        .table = table,
        .amounts = ecoprof_find_column(table, column, ECOPROF_AMOUNT),
        .stacks = ecoprof_find_column(table, "stack", ECOPROF_STACK),
        .threads = ecoprof_find_column(table, "thread", ECOPROF_THREAD),
        .routes = ecoprof_find_column(table, "route", ECOPROF_STRING),
    };
    if (!table || !rows.amounts || !rows.stacks) return (zp_metric_rows){0};
    rows.row_count = table->row_count;
    return rows;
}

static zp_metric_rows rows_of(const ecoprof *profile, const zp_metric_info *info) {
    return zp_column_rows(profile, info->table, info->column);
}

bool zp_time_is_elapsed(const ecoprof *profile) {
    return rows_of(profile, &zp_metrics[ZP_METRIC_TIME]).amounts != NULL;
}

zp_metric_rows zp_metric_rows_in(const ecoprof *profile, zp_metric metric) {
    bool is_time = metric == ZP_METRIC_TIME || metric == ZP_METRIC_SELF;
    if (is_time && !zp_time_is_elapsed(profile)) metric = ZP_METRIC_CPU;
    return rows_of(profile, &zp_metrics[metric]);
}

bool zp_profile_is_light(const ecoprof *profile) {
    return ecoprof_find_fact(profile, "light") != NULL;
}

const char *zp_metric_remedy(const ecoprof *profile, zp_metric metric) {
    const zp_metric_info *info = &zp_metrics[metric];
    if (zp_profile_is_light(profile) && strcmp(info->table, "leaks") == 0)
        return "that needs every block, so run the program with --heap in place of --light";
    if (zp_profile_is_light(profile) && strcmp(info->table, "copies") == 0)
        return "build the program with --profile, and run it without --light";
    return info->remedy;
}

bool zp_metric_is_recorded(const ecoprof *profile, zp_metric metric) {
    return zp_metric_rows_in(profile, metric).amounts != NULL;
}

bool zp_metric_is_zero_if_absent(zp_metric metric) {
    return strcmp(zp_metrics[metric].table, zp_metrics[ZP_METRIC_TASKS].table) == 0;
}

bool zp_metric_require(const ecoprof *profile, zp_metric metric, ecoprof_error *error) {
    return zp_metric_is_recorded(profile, metric) ||
           ecoprof_fail(error, "the metric '%s' was not recorded in this profile; %s",
                        zp_metrics[metric].name, zp_metric_remedy(profile, metric));
}

bool zp_metric_parse(const char *name, zp_metric *metric, ecoprof_error *error) {
    char known[sizeof error->message] = "";
    for (*metric = 0; *metric < ZP_METRIC_COUNT; ++*metric) {
        const char *candidate = zp_metrics[*metric].name;
        if (strcmp(name, candidate) == 0) return true;
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", used ? ", " : "", candidate);
    }
    return ecoprof_fail(error, "unknown metric '%s'; choose one of %s", name, known);
}

bool zp_metric_is_estimate(const ecoprof *profile, zp_metric metric) {
    if (metric != ZP_METRIC_COPIES && metric != ZP_METRIC_COPY_BYTES) return false;
    zp_metric_rows rows = zp_metric_rows_in(profile, metric);
    const int64_t *estimated = ecoprof_find_column(rows.table, "estimated_copies", ECOPROF_AMOUNT);
    for (size_t row = 0; estimated && row < rows.row_count; row++)
        if (estimated[row] > 0) return true;
    return false;
}
