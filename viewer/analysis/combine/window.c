/* Subtracts an earlier reading of a run from a later one.
 *
 * Two amounts cannot be subtracted row by row, because the writer divides their totals among the
 * rows afresh at each reading: a thread's CPU time among its samples, and a line's copies among its
 * paths. Such a row may shrink or grow though nothing happened there. So only their totals are
 * subtracted, and the differences are divided among the rows again. */
#include "analysis/combine/window.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/combine/import.h"
#include "containers/array.h"
#include "containers/strings.h"
#include "history_tables.h"
#include "tables/lists.h"

static const char *const level_tables[] = {"timeline", "leaks", "memory", "resident_mappings",
                                           "copy_proofs"};
static const char *const level_columns[] = {"live_", "peak_"};
static const char *const counted_facts[] = {"tasks", "jobs", "messages", "queries", "requests"};

static bool starts_with_any(const char *name, const char *const *prefixes, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (zp_starts_with(name, prefixes[i])) return true;
    return false;
}

static bool is_counter(const ecoprof_column *column) {
    return column->kind == ECOPROF_AMOUNT &&
           !starts_with_any(column->name, level_columns, ZP_COUNT_OF(level_columns));
}

static bool is_live(const ecoprof_column *column) {
    return zp_starts_with(column->name, "live_");
}

static void subtract_columns(ecoprof_table *table, const ecoprof_table *earlier, zp_import *import,
                             bool (*is_chosen)(const ecoprof_column *column)) {
    const int64_t *columns[ECOPROF_MAX_COLUMNS] = {0};
    for (size_t i = 0; i < table->column_count; i++)
        columns[i] = ecoprof_find_column(earlier, table->columns[i].name, table->columns[i].kind);
    for (size_t row = 0; row < earlier->row_count; row++) {
        int64_t values[ECOPROF_MAX_COLUMNS] = {0};
        for (size_t i = 0; i < table->column_count; i++) {
            const ecoprof_column *column = &table->columns[i];
            if (!columns[i]) continue;
            if (column->kind != ECOPROF_AMOUNT)
                values[i] = zp_import_value(import, column->kind, columns[i][row]);
            else if (is_chosen(column))
                values[i] = -columns[i][row];
        }
        ecoprof_sum_row(table, values);
    }
}

/* Keeps each group's total, but gives it to the rows in proportion to their weights. */
static void share_out(int64_t *values, const double *weights, const int64_t *groups,
                      size_t row_count, size_t group_count) {
    struct {
        int64_t amount;
        long double weight;
    } *left = zp_allocate(group_count, sizeof *left);
    for (size_t row = 0; row < row_count; row++) {
        left[groups[row]].amount += values[row];
        if (weights[row] > 0) left[groups[row]].weight += weights[row];
    }
    for (size_t row = 0; row < row_count; row++) {
        __auto_type group = &left[groups[row]];
        values[row] = 0;
        if (weights[row] <= 0 || group->amount <= 0) continue;
        long double share = weights[row] < group->weight ? weights[row] / group->weight : 1;
        values[row] = (int64_t)(group->amount * share + 0.5L);
        group->amount -= values[row];
        group->weight -= weights[row];
    }
    free(left);
}

static int64_t *amounts(ecoprof_table *table, const char *name) {
    return (int64_t *)ecoprof_find_column(table, name, ECOPROF_AMOUNT);
}

/* A new sample weighs what the samples of its row weigh on average. */
static void subtract_samples(ecoprof_table *table, const ecoprof_table *earlier,
                             zp_import *import) {
    size_t known_count = table->row_count;
    double *weights = zp_allocate(known_count + earlier->row_count, sizeof *weights);
    const int64_t *samples = amounts(table, "samples");
    int64_t *cpu_ns = amounts(table, "cpu_ns");
    for (size_t row = 0; row < known_count; row++)
        if (samples[row]) weights[row] = (double)cpu_ns[row] / (double)samples[row];
    subtract_columns(table, earlier, import, is_counter);
    samples = amounts(table, "samples");
    cpu_ns = amounts(table, "cpu_ns");
    for (size_t row = 0; row < known_count; row++)
        weights[row] = weights[row] > 0 ? weights[row] * (double)samples[row] : (double)cpu_ns[row];
    share_out(cpu_ns, weights, ecoprof_find_column(table, "thread", ECOPROF_THREAD),
              table->row_count, import->target->threads.count);
    free(weights);
}

static void settle_copies(const ecoprof *profile, ecoprof_table *table) {
    const int64_t *stacks = ecoprof_find_column(table, "stack", ECOPROF_STACK);
    int64_t *frames = zp_allocate(table->row_count, sizeof *frames);
    double *weights = zp_allocate(table->row_count, sizeof *weights);
    for (size_t row = 0; row < table->row_count; row++)
        frames[row] = profile->stacks.items[stacks[row]].frame;
    for (size_t i = 0; i < table->column_count; i++) {
        int64_t *values = table->columns[i].values;
        if (!is_counter(&table->columns[i])) continue;
        for (size_t row = 0; row < table->row_count; row++) weights[row] = (double)values[row];
        share_out(values, weights, frames, table->row_count, profile->frames.count);
    }
    free(weights);
    free(frames);
}

/* An estimate, such as a call's time less the probes' cost, may have fallen a little. */
void zp_drop_empty_rows(ecoprof_table *table) {
    size_t kept = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        bool has_amount = false;
        for (size_t i = 0; i < table->column_count; i++) {
            ecoprof_column *column = &table->columns[i];
            int64_t value = column->values[row];
            column->values[kept] = is_counter(column) && value < 0 ? 0 : value;
            has_amount |= column->kind == ECOPROF_AMOUNT && column->values[kept];
        }
        kept += has_amount;
    }
    table->row_count = kept;
}

void zp_drop_table(ecoprof *profile, size_t index) {
    zp_table_free(profile->tables.items[index]);
    for (size_t i = index + 1; i < profile->tables.count; i++)
        profile->tables.items[i - 1] = profile->tables.items[i];
    profile->tables.count--;
}

static void narrow_table(ecoprof_table *table, zp_import *import) {
    const ecoprof_table *earlier = ecoprof_find_table(import->source, table->name);
    if (!earlier || starts_with_any(table->name, level_tables, ZP_COUNT_OF(level_tables))) return;
    if (strcmp(table->name, "samples") == 0)
        subtract_samples(table, earlier, import);
    else
        subtract_columns(table, earlier, import, is_counter);
    if (strcmp(table->name, "copies") == 0) settle_copies(import->target, table);
    zp_drop_empty_rows(table);
}

static uint64_t growth(uint64_t later, uint64_t earlier) {
    return later > earlier ? later - earlier : 0;
}

/* This comes first, since no row can be added to a table once its empty ones have been dropped. */
static void subtract_live(ecoprof *later, zp_import *import) {
    ecoprof_table *heap = (ecoprof_table *)ecoprof_find_table(later, "heap");
    const ecoprof_table *earlier = ecoprof_find_table(import->source, "heap");
    if (heap && earlier) subtract_columns(heap, earlier, import, is_live);
}

static void narrow(ecoprof *later, const ecoprof *earlier, bool subtracts_live) {
    for (size_t i = later->tables.count; i-- > 0;)
        if (zp_starts_with(later->tables.items[i]->name, ZP_HISTORY_TABLE)) zp_drop_table(later, i);
    zp_import import = zp_import_start(later, earlier);
    for (size_t id = 1; id < earlier->threads.count && id < later->threads.count; id++)
        import.ids[ECOPROF_THREAD][id] = id;
    zp_import_stacks(&import);
    if (subtracts_live) subtract_live(later, &import);
    for (size_t i = 0; i < later->tables.count; i++) narrow_table(later->tables.items[i], &import);
    zp_import_end(&import);

    for (size_t i = 0; i < ZP_COUNT_OF(counted_facts); i++) {
        const int64_t *now = ecoprof_find_fact(later, counted_facts[i]);
        const int64_t *before = ecoprof_find_fact(earlier, counted_facts[i]);
        if (now && before)
            ecoprof_set_fact(later, counted_facts[i], (int64_t)growth(*now, *before));
    }
    later->run.wall_ns = growth(later->run.wall_ns, earlier->run.wall_ns);
    later->run.cpu_ns = growth(later->run.cpu_ns, earlier->run.cpu_ns);
    ecoprof_set_fact(later, ZP_FACT_WINDOW_START, (int64_t)earlier->run.wall_ns);
}

void zp_window_narrow(ecoprof *later, const ecoprof *earlier) {
    narrow(later, earlier, false);
}

void zp_window_narrow_to_change(ecoprof *later, const ecoprof *earlier) {
    narrow(later, earlier, true);
}
