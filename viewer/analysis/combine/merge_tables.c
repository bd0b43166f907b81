/* Sums the tables of many profiles. Runs with different options give the same table different
 * columns. Each set of columns is summed separately, and the sums are joined at the end, when it is
 * known how many profiles had each column. */
#include "analysis/combine/merge_tables.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/combine/repeats.h"
#include "analysis/costs/metrics.h"
#include "containers/strings.h"
#include "history_tables.h"

#define MOST_IN_ALL (UINT64_C(1) << 61) /* what a reader accepts of one column */

struct zp_table_sum {
    ecoprof *holder; /* owns the table, whose ids are those of the merged profile */
    ecoprof_table *table;
    size_t profile_count;
    uint64_t magnitudes[ECOPROF_MAX_COLUMNS];
};

bool zp_is_of_timeline(const char *name) {
    return zp_starts_with(name, "timeline");
}

static bool has_shape_of(const ecoprof_table *a, const ecoprof_table *b) {
    if (strcmp(a->name, b->name) != 0 || a->column_count != b->column_count) return false;
    for (size_t i = 0; i < a->column_count; i++)
        if (a->columns[i].kind != b->columns[i].kind ||
            strcmp(a->columns[i].name, b->columns[i].name) != 0)
            return false;
    return true;
}

/* Returns NULL if there are too many shapes. */
static struct zp_table_sum *sum_for(zp_table_sums *sums, const ecoprof_table *table) {
    for (size_t i = 0; i < sums->sums.count; i++)
        if (has_shape_of(sums->sums.items[i].table, table)) return &sums->sums.items[i];
    if (sums->sums.count == ECOPROF_MAX_TABLES) return NULL;
    struct zp_table_sum sum = {.holder = ecoprof_create()};
    sum.table = ecoprof_add_table(sum.holder, table->name, table->columns, table->column_count);
    ZP_PUSH(&sums->sums, sum);
    return &sums->sums.items[sums->sums.count - 1];
}

static void add_rows(struct zp_table_sum *sum, const ecoprof_table *table, zp_import *import) {
    sum->profile_count++;
    for (size_t row = 0; row < table->row_count; row++) {
        int64_t values[ECOPROF_MAX_COLUMNS];
        for (size_t i = 0; i < table->column_count; i++) {
            const ecoprof_column *column = &table->columns[i];
            values[i] = zp_import_value(import, column->kind, column->values[row]);
            if (column->kind == ECOPROF_AMOUNT) sum->magnitudes[i] += llabs(values[i]);
        }
        ecoprof_sum_row(sum->table, values);
    }
}

static bool fits_the_format(const zp_table_sums *sums, const char *name) {
    __uint128_t in_all = 0;
    for (size_t at = 0; at < sums->sums.count; at++) {
        const struct zp_table_sum *sum = &sums->sums.items[at];
        uint64_t largest = 0;
        for (size_t i = 0; i < sum->table->column_count; i++)
            if (sum->magnitudes[i] > largest) largest = sum->magnitudes[i];
        if (strcmp(sum->table->name, name) == 0) in_all += largest;
    }
    return in_all <= MOST_IN_ALL;
}

bool zp_table_sums_add(zp_table_sums *sums, zp_import *import, ecoprof_error *error) {
    sums->profile_count++;
    for (size_t i = 0; i < import->source->tables.count; i++) {
        const ecoprof_table *table = import->source->tables.items[i];
        bool is_timeline = zp_is_of_timeline(table->name);
        bool is_memory_over_time = strcmp(table->name, "memory") == 0;
        sums->lost_timeline |= is_timeline;
        sums->lost_memory_over_time |= is_memory_over_time;
        if (is_timeline || is_memory_over_time || zp_starts_with(table->name, ZP_HISTORY_TABLE) ||
            strcmp(table->name, ZP_RUNS_TABLE) == 0)
            continue;
        struct zp_table_sum *sum = sum_for(sums, table);
        if (sum) add_rows(sum, table, import);
        if (!sum || !fits_the_format(sums, table->name))
            return ecoprof_fail(error, "the sum is too large for a profile; merge fewer at a time");
    }
    return true;
}

static size_t profiles_with(const zp_table_sums *sums, const zp_metric_info *metric) {
    size_t count = 0;
    for (size_t i = 0; i < sums->sums.count; i++) {
        const struct zp_table_sum *sum = &sums->sums.items[i];
        if (strcmp(sum->table->name, metric->table) == 0 &&
            ecoprof_find_column(sum->table, metric->column, ECOPROF_AMOUNT))
            count += sum->profile_count;
    }
    return count;
}

/* Were it kept, "time" would be elapsed time and leave the other profiles out. */
static bool is_partial_elapsed_time(const zp_table_sums *sums, const char *table,
                                    const char *column) {
    const zp_metric_info *time = &zp_metrics[ZP_METRIC_TIME];
    return strcmp(table, time->table) == 0 && strcmp(column, time->column) == 0 &&
           profiles_with(sums, time) < sums->profile_count;
}

static ecoprof_table shape_of_all(const zp_table_sums *sums, const char *name) {
    ecoprof_table shape = {.name = name};
    for (size_t i = 0; i < sums->sums.count; i++) {
        const ecoprof_table *table = sums->sums.items[i].table;
        for (size_t k = 0; strcmp(table->name, name) == 0 && k < table->column_count; k++) {
            const ecoprof_column *column = &table->columns[k];
            if (!ecoprof_find_column(&shape, column->name, column->kind) &&
                !is_partial_elapsed_time(sums, name, column->name) &&
                shape.column_count < ECOPROF_MAX_COLUMNS)
                shape.columns[shape.column_count++] = *column;
        }
    }
    return shape;
}

static void copy_rows(const ecoprof_table *from, ecoprof_table *to) {
    const int64_t *columns[ECOPROF_MAX_COLUMNS] = {0};
    for (size_t i = 0; i < to->column_count; i++)
        columns[i] = ecoprof_find_column(from, to->columns[i].name, to->columns[i].kind);
    for (size_t row = 0; row < from->row_count; row++) {
        int64_t values[ECOPROF_MAX_COLUMNS];
        for (size_t i = 0; i < to->column_count; i++) values[i] = columns[i] ? columns[i][row] : 0;
        ecoprof_add_row(to, values);
    }
}

static void warn_of_gaps(const zp_table_sums *sums, ecoprof *target) {
    const char *last_table = "";
    for (zp_metric metric = 0; metric < ZP_METRIC_COUNT; metric++) {
        const zp_metric_info *info = &zp_metrics[metric];
        size_t count = profiles_with(sums, info);
        if (count == 0 || count >= sums->profile_count || zp_metric_is_zero_if_absent(metric) ||
            strcmp(info->table, last_table) == 0)
            continue;
        last_table = info->table;
        if (metric == ZP_METRIC_TIME)
            ecoprof_add_warning(target,
                                "only %zu of %zu merged profiles timed their calls, so time is "
                                "sampled CPU for all",
                                count, sums->profile_count);
        else
            ecoprof_add_warning(target, "only %zu of %zu merged profiles recorded %s", count,
                                sums->profile_count, info->name);
    }
}

void zp_table_sums_finish(const zp_table_sums *sums, ecoprof *target) {
    for (size_t i = 0; i < sums->sums.count; i++) {
        const ecoprof_table *from = sums->sums.items[i].table;
        ecoprof_table *to = (ecoprof_table *)ecoprof_find_table(target, from->name);
        ecoprof_table shape = shape_of_all(sums, from->name);
        if (shape.column_count == 0) continue;
        if (!to) to = ecoprof_add_table(target, from->name, shape.columns, shape.column_count);
        copy_rows(from, to);
    }
    warn_of_gaps(sums, target);
    if (sums->lost_timeline)
        ecoprof_add_warning(target, "timelines cannot be summed; each profile still has its own");
    if (sums->lost_memory_over_time)
        ecoprof_add_warning(target, "memory over time cannot be summed; each profile has its own");
}

void zp_table_sums_free(zp_table_sums *sums) {
    for (size_t i = 0; i < sums->sums.count; i++) ecoprof_free(sums->sums.items[i].holder);
    free(sums->sums.items);
}
