/* The checks that let everything after the reader trust a profile: ids are in range, stacks form
 * a tree of bounded depth, and no sum of amounts can overflow. */
#include "tables/lists.h"

#include "containers/array.h"
#include "heap/graph.h"

#include <stdlib.h>

/* Leaves room to add or subtract two columns. */
#define MAX_COLUMN_SUM (UINT64_C(1) << 61)

/* One more than the highest id of a kind, or 0 if its values are not ids. */
static size_t id_limit(const ecoprof *profile, ecoprof_kind kind) {
    const size_t limits[ECOPROF_KIND_COUNT] = {
        [ECOPROF_STRING] = profile->strings.count,     [ECOPROF_MODULE] = profile->modules.count,
        [ECOPROF_FUNCTION] = profile->functions.count, [ECOPROF_FRAME] = profile->frames.count,
        [ECOPROF_STACK] = profile->stacks.count,       [ECOPROF_THREAD] = profile->threads.count,
    };
    return limits[kind];
}

static bool list_is_sound(const ecoprof *profile, zp_list_kind kind) {
    const zp_list_shape *shape = &zp_list_shapes[kind];
    const zp_any_list *list = zp_list_of(profile, kind);
    for (size_t field = 0; field < shape->field_count; field++) {
        size_t limit = id_limit(profile, shape->fields[field].kind);
        for (size_t id = 0; limit && id < list->count; id++)
            if (list->fields[id * shape->field_count + field] >= limit) return false;
    }
    return true;
}

static const char *column_fault(const ecoprof *profile, const ecoprof_column *column, size_t rows) {
    size_t limit = id_limit(profile, column->kind);
    for (size_t row = 0; limit && row < rows; row++)
        if ((uint64_t)column->values[row] >= limit) return "a table has an id that is out of range";

    uint64_t sum = 0;
    for (size_t row = 0; column->kind == ECOPROF_AMOUNT && row < rows; row++) {
        int64_t value = column->values[row];
        sum += value < 0 ? -(uint64_t)value : (uint64_t)value;
        if (sum > MAX_COLUMN_SUM) return "a table's amounts are impossibly large";
    }
    return NULL;
}

static const char *stacks_fault(const ecoprof *profile) {
    uint32_t *depths = zp_allocate(profile->stacks.count, sizeof *depths);
    const char *fault = NULL;
    for (size_t id = 1; !fault && id < profile->stacks.count; id++) {
        ecoprof_id parent = profile->stacks.items[id].parent;
        depths[id] = depths[parent] + 1;
        if (parent >= id) fault = "a stack comes before its caller";
        if (depths[id] > ECOPROF_MAX_STACK_DEPTH) fault = "a stack is deeper than the limit";
    }
    free(depths);
    return fault;
}

static bool run_is_sound(const ecoprof *profile) {
    const ecoprof_run *run = &profile->run;
    for (size_t i = 0; i < profile->facts.count; i++)
        if (profile->facts.items[i].name >= profile->strings.count) return false;
    return run->program < profile->strings.count && (unsigned)run->clock <= ECOPROF_CLOCK_PERF &&
           (unsigned)run->ending <= ECOPROF_ENDING_RUNNING;
}

const char *zp_profile_fault(const ecoprof *profile) {
    if (!run_is_sound(profile)) return "a fact about the run is out of range";
    for (zp_list_kind kind = 0; kind < ZP_LIST_KINDS; kind++)
        if (!list_is_sound(profile, kind)) return "a list has an id that is out of range";
    for (size_t i = 0; i < profile->tables.count; i++) {
        const ecoprof_table *table = profile->tables.items[i];
        for (size_t column = 0; column < table->column_count; column++) {
            const char *fault = column_fault(profile, &table->columns[column], table->row_count);
            if (fault) return fault;
        }
    }
    for (size_t i = 0; i < zp_snapshot_count(profile); i++) {
        const ecoprof_snapshot *snapshot = zp_snapshot_at(profile, i);
        if (snapshot->title >= profile->strings.count) return "a snapshot's title is out of range";
        const char *fault = zp_graph_fault(profile, snapshot->graph);
        if (fault) return fault;
    }
    return stacks_fault(profile);
}
