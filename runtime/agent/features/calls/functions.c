/* A hash table of copies of the functions' descriptions. A function's number is its place. */
#include "features/calls/functions.h"

#include "base/memory.h"
#include "core/record/recording.h"

#include <stdatomic.h>
#include <string.h>

#define PROBE_LIMIT 256
#define COPY_BYTES ((size_t)32 << 20)

static struct {
    _Atomic uint32_t offsets[ZP_CALL_FUNCTION_LIMIT]; /* into copies; 0 is a free place */
    _Atomic size_t used_bytes;
    char copies[COPY_BYTES];
} * table;

static bool *is_recorded; /* a child starts again, with a recording of its own */

bool zp_call_functions_start(void) {
    table = zp_memory_map(sizeof *table, ZP_KEPT_ON_FORK);
    is_recorded = zp_memory_map(ZP_CALL_FUNCTION_LIMIT * sizeof *is_recorded, ZP_WIPED_ON_FORK);
    if (table) table->used_bytes = _Alignof(zp_call_function);
    return table && is_recorded;
}

static size_t size_of(const zp_call_function *function) {
    const char *file = zp_call_file(function), *name = file + strlen(file) + 1;
    return (size_t)(name - (const char *)function) + strlen(name) + 1;
}

static uint32_t make_copy(const zp_call_function *function) {
    size_t size_bytes = size_of(function);
    size_t offset =
        atomic_fetch_add(&table->used_bytes, zp_round_up(size_bytes, _Alignof(zp_call_function)));
    if (offset + size_bytes > COPY_BYTES) return 0;
    memcpy(table->copies + offset, function, size_bytes);
    return (uint32_t)offset;
}

uint32_t zp_call_function_number(const zp_call_function *function) {
    uint32_t copy = 0;
    for (uint32_t step = 0; step < PROBE_LIMIT; step++) {
        uint32_t number =
            1 + ((uint32_t)(zp_mix(0, function->id) >> 40) + step) % (ZP_CALL_FUNCTION_LIMIT - 1);
        uint32_t seen = table->offsets[number];
        if (!seen) {
            if (!copy) copy = make_copy(function);
            if (!copy) return 0;
            if (atomic_compare_exchange_strong(&table->offsets[number], &seen, copy)) return number;
        }
        if (zp_call_function_at(number)->id == function->id) return number;
    }
    return 0;
}

const zp_call_function *zp_call_function_at(uint32_t number) {
    return (const zp_call_function *)(table->copies + table->offsets[number]);
}

bool zp_call_function_record_once(uint32_t number) {
    if (is_recorded[number]) return true;
    const zp_call_function *function = zp_call_function_at(number);
    zp_call_function_record *record = zp_record_new(sizeof *record + size_of(function));
    if (!record) return false;
    record->number = number;
    memcpy(record + 1, function, size_of(function));
    zp_record_publish(ZP_LIST_CALL_FUNCTIONS, &record->record);
    is_recorded[number] = true;
    return true;
}
