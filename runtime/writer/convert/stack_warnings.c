/* Says how many stacks are not whole, and why. */
#include <inttypes.h>

#include "writer/base/files.h"
#include "writer/convert/steps.h"

static uint64_t events_of(const zp_cell *cell, zp_cell_kind kind) {
    if (cell->kind != kind) return 0;
    return kind == ZP_CELL_SAMPLE ? cell->sample.count : cell->heap.allocated.count;
}

/* The id of the module that the outermost frame is in, which is where the walk broke. */
static uint32_t last_module_of(const zp_recording *recording, zp_path_id path) {
    uint32_t module = ZP_MODULE_NONE;
    while (path >= ZP_PATH_FIRST_FRAME && path < recording->path_count &&
           recording->paths[path].parent < path) {
        module = recording->paths[path].module;
        path = recording->paths[path].parent;
    }
    return module;
}

/* The module where most walks broke, or NULL if that was outside any. */
static const zp_module *worst_module(zp_conversion *self, zp_cell_kind kind) {
    uint64_t *counts = zp_allocate(self->modules.count + 1, sizeof *counts);
    size_t worst = 0;
    for (size_t i = 0; i < self->recording->cell_count; i++) {
        const zp_cell *cell = &self->recording->cells[i];
        if (!events_of(cell, kind) || zp_fault_of_path(self, cell->path) != ZP_STACK_BROKEN)
            continue;
        size_t at = zp_map_get(&self->module_indexes, last_module_of(self->recording, cell->path));
        counts[at] += events_of(cell, kind);
        if (counts[at] > counts[worst]) worst = at;
    }
    free(counts);
    return worst ? &self->modules.items[worst - 1] : NULL;
}

static const char *reason_of(uint32_t module_flags) {
    switch (module_flags & (ZP_MODULE_TABLES_MISSING | ZP_MODULE_TABLES_FAILED)) {
    case ZP_MODULE_TABLES_MISSING:
        return ", in code that has no unwind tables and shows no way back";
    case ZP_MODULE_TABLES_FAILED:
        return ", whose unwind tables did not lead to a caller";
    default:
        return ", where the caller could not be found";
    }
}

static void warn_of_events(zp_conversion *self, zp_cell_kind kind, const char *events) {
    uint64_t counts[ZP_STACK_FAULTS] = {0}, total = 0;
    for (size_t i = 0; i < self->recording->cell_count; i++) {
        const zp_cell *cell = &self->recording->cells[i];
        uint64_t count = events_of(cell, kind);
        if (count) counts[zp_fault_of_path(self, cell->path)] += count;
        total += count;
    }
    uint64_t broken = counts[ZP_STACK_BROKEN], cut = counts[ZP_STACK_CUT];
    if (broken) {
        const zp_module *module = worst_module(self, kind);
        ecoprof_add_warning(
            self->profile,
            "%" PRIu64 " of %" PRIu64 " %s (%.1f%%) are under [broken stack]: most end in %s%s",
            broken, total, events, 100.0 * (double)broken / (double)total,
            module ? zp_base_name(module->record->path) : "code that is in no file, as a JIT's is",
            module ? reason_of(module->record->flags) : "");
    }
    if (cut)
        ecoprof_add_warning(self->profile,
                            "%" PRIu64 " of %" PRIu64 " %s (%.1f%%) had stacks too deep to keep "
                            "whole: their middle is [frames omitted]",
                            cut, total, events, 100.0 * (double)cut / (double)total);
}

void zp_warn_of_stacks(zp_conversion *self) {
    warn_of_events(self, ZP_CELL_SAMPLE, "samples");
    warn_of_events(self, ZP_CELL_HEAP, "allocations");
}
