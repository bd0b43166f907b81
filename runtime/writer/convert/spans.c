/* Spans: the table of them by name and stack, and the totals of the subsystems. */
#include "abi/spans.h"
#include "writer/convert/history.h"

enum { STACK, THREAD, ROUTE, CATEGORY, NAME, SPAN_NS, FIRST_COUNT };
#define COLUMN_COUNT (FIRST_COUNT + ZP_SPAN_CATEGORY_COUNT)

/* A row counts in its category's column alone, which makes each category a metric. */
static const ecoprof_column columns[COLUMN_COUNT] = {
    [STACK] = {.name = "stack", .kind = ECOPROF_STACK},
    [THREAD] = {.name = "thread", .kind = ECOPROF_THREAD},
    [ROUTE] = {.name = "route", .kind = ECOPROF_STRING},
    [CATEGORY] = {.name = "category", .kind = ECOPROF_STRING},
    [NAME] = {.name = "name", .kind = ECOPROF_STRING},
    [SPAN_NS] = {.name = "span_ns", .kind = ECOPROF_AMOUNT},
    [FIRST_COUNT + ZP_SPAN_TASK] = {.name = "tasks", .kind = ECOPROF_AMOUNT},
    [FIRST_COUNT + ZP_SPAN_JOB] = {.name = "jobs", .kind = ECOPROF_AMOUNT},
    [FIRST_COUNT + ZP_SPAN_MESSAGE] = {.name = "messages", .kind = ECOPROF_AMOUNT},
    [FIRST_COUNT + ZP_SPAN_QUERY] = {.name = "queries", .kind = ECOPROF_AMOUNT},
    [FIRST_COUNT + ZP_SPAN_REQUEST] = {.name = "requests", .kind = ECOPROF_AMOUNT},
};

ecoprof_id zp_function_of_span(zp_conversion *self, uint32_t detail) {
    zp_thread_entry starter = {.function = detail & ~ZP_SPAN_NAMED_BY_PATH};
    const ecoprof *profile = self->profile;
    ecoprof_id stack = zp_stack_of_thread(self, &starter);
    return profile->frames.items[profile->stacks.items[stack].frame].function;
}

static ecoprof_string name_of(zp_conversion *self, const zp_cell *cell) {
    if (!(cell->detail & ZP_SPAN_NAMED_BY_PATH)) return zp_string_of_name(self, cell->detail);
    ecoprof_id function = zp_function_of_span(self, cell->detail);
    return self->profile->functions.items[function].name;
}

static void add_cell(zp_conversion *self, ecoprof_table *table, const zp_cell *cell) {
    unsigned category = cell->kind - ZP_CELL_SPAN;
    int64_t row[COLUMN_COUNT] = {
        [THREAD] = zp_thread_of(cell), [SPAN_NS] = (int64_t)cell->timed.elapsed_ns};
    row[STACK] = zp_stack_of_path(self, cell->path);
    row[ROUTE] = zp_string_of_name(self, cell->route);
    row[CATEGORY] = ecoprof_add_string(self->profile, zp_span_category_word(category));
    row[NAME] = name_of(self, cell);
    row[FIRST_COUNT + category] = (int64_t)cell->timed.count;
    size_t added = ecoprof_sum_row(table, row);
    zp_history_follow(self, table, added, FIRST_COUNT + category, row[FIRST_COUNT + category],
                      zp_counter_in_cell(self, cell, &cell->timed.count));
    zp_history_follow(self, table, added, SPAN_NS, row[SPAN_NS],
                      zp_counter_in_cell(self, cell, &cell->timed.elapsed_ns));
}

void zp_convert_spans(zp_conversion *self) {
    const zp_recording *recording = self->recording;
    ecoprof_table *table = NULL;
    /* The header has every thread, also those that the C library started for itself. */
    int64_t totals[ZP_SPAN_CATEGORY_COUNT] = {[ZP_SPAN_TASK] = recording->header.threads_created};
    for (size_t i = 0; i < recording->cell_count; i++) {
        const zp_cell *cell = &recording->cells[i];
        if (cell->kind < ZP_CELL_SPAN || cell->kind > ZP_CELL_LAST_SPAN) continue;
        if (!cell->timed.count && !cell->timed.elapsed_ns) continue;
        if (!table) table = ecoprof_add_table(self->profile, "spans", columns, COLUMN_COUNT);
        add_cell(self, table, cell);
        bool is_thread =
            cell->kind == ZP_CELL_SPAN + ZP_SPAN_TASK && cell->detail & ZP_SPAN_NAMED_BY_PATH;
        if (!is_thread) totals[cell->kind - ZP_CELL_SPAN] += (int64_t)cell->timed.count;
    }
    for (size_t category = 0; category < ZP_SPAN_CATEGORY_COUNT; category++)
        ecoprof_set_fact(self->profile, columns[FIRST_COUNT + category].name, totals[category]);
}
