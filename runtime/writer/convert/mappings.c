/* The program's own mappings. Each stack ends in a frame that names the kind of memory. */
#include "abi/mappings.h"
#include "containers/strings.h"
#include "writer/convert/history.h"

enum { STACK, THREAD, ROUTE, MAPPED, ANONYMOUS, FILE_BACKED, RESERVED, COLUMN_COUNT };

static const ecoprof_column columns[COLUMN_COUNT] = {
    [STACK] = {.name = "stack", .kind = ECOPROF_STACK},
    [THREAD] = {.name = "thread", .kind = ECOPROF_THREAD},
    [ROUTE] = {.name = "route", .kind = ECOPROF_STRING},
    [MAPPED] = {.name = "live_mapped_bytes", .kind = ECOPROF_AMOUNT},
    [ANONYMOUS] = {.name = "live_anonymous_bytes", .kind = ECOPROF_AMOUNT},
    [FILE_BACKED] = {.name = "live_file_bytes", .kind = ECOPROF_AMOUNT},
    [RESERVED] = {.name = "live_reserved_bytes", .kind = ECOPROF_AMOUNT},
};

static const struct {
    const char *leaf;
    unsigned column;
} kinds[ZP_MAPPING_KIND_COUNT] = {
    [ZP_MAPPING_ANONYMOUS] = {"mmap", ANONYMOUS},
    [ZP_MAPPING_BREAK] = {"sbrk", ANONYMOUS},
    [ZP_MAPPING_FILE] = {"mmap [file]", FILE_BACKED},
    [ZP_MAPPING_RESERVED] = {"mmap [reserved]", RESERVED},
};

/* The agent cannot tell an allocator inside the executable, unless it saw the call to it. */
static bool is_allocators(const ecoprof *profile, ecoprof_id stack) {
    static const char *const prefixes[] = {"je_", "jemalloc_", "_mi_", "tcmalloc::"};
    for (; stack; stack = profile->stacks.items[stack].parent) {
        const ecoprof_frame *frame = &profile->frames.items[profile->stacks.items[stack].frame];
        const char *name = ecoprof_text(profile, profile->functions.items[frame->function].name);
        for (size_t i = 0; i < ZP_COUNT_OF(prefixes); i++)
            if (zp_starts_with(name, prefixes[i])) return true;
    }
    return false;
}

ecoprof_id zp_stack_of_mapping(zp_conversion *self, const zp_cell *cell) {
    if (cell->kind != ZP_CELL_MAPPING || cell->detail >= ZP_MAPPING_KIND_COUNT) return 0;
    ecoprof_id caller = zp_stack_of_path(self, cell->path);
    if (is_allocators(self->profile, caller)) return 0;
    ecoprof_id leaf = zp_frame_named(self, kinds[cell->detail].leaf, ECOPROF_FUNCTION_ALLOCATOR);
    return ecoprof_add_stack(self->profile, caller, leaf);
}

void zp_convert_mappings(zp_conversion *self) {
    const zp_recording *recording = self->recording;
    if (!(recording->header.flags & ZP_RECORDING_MAPPINGS)) return;
    ecoprof_table *table = ecoprof_add_table(self->profile, "mappings", columns, COLUMN_COUNT);
    for (size_t i = 0; i < recording->cell_count; i++) {
        const zp_cell *cell = &recording->cells[i];
        if (cell->kind != ZP_CELL_MAPPING) continue;
        int64_t bytes = (int64_t)(cell->heap.allocated.bytes - cell->heap.released.bytes);
        int64_t row[COLUMN_COUNT] = {[THREAD] = zp_thread_of(cell), [MAPPED] = bytes};
        zp_past past = zp_past_of(&self->history, zp_offset_of_counters(self, cell));
        row[STACK] = bytes || past.next ? zp_stack_of_mapping(self, cell) : 0;
        if (!row[STACK]) continue;
        row[ROUTE] = zp_string_of_name(self, cell->route);
        row[kinds[cell->detail].column] = bytes;
        for (size_t added = ecoprof_sum_row(table, row); zp_past_next(&past);) {
            row[MAPPED] = row[kinds[cell->detail].column] = zp_live_bytes_of(&past.change.heap);
            zp_history_add(self, table, added, past.slice, row);
        }
    }
    /* In a copy of a running program, a release may be newer than its mapping's cell. */
    for (size_t column = MAPPED; column < COLUMN_COUNT; column++)
        for (size_t i = 0; i < table->row_count; i++)
            if (table->columns[column].values[i] < 0) table->columns[column].values[i] = 0;
}
