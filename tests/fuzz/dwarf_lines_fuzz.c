/* The input is a .debug_line section. Whatever it holds, each address that the decoded table covers
 * has a row. */
#include "writer/dwarf/unit.h"

#include <stdlib.h>

static void check_table(zp_byte_view section, uint64_t offset) {
    zp_unit unit = {.lines.is_loaded = true};
    zp_line_table *table = &unit.lines;
    if (!zp_line_program_run(table, section, offset) && table->rows.count) abort();
    for (size_t i = 0; i < table->sequences.count; i++) {
        const zp_address_range *sequence = &table->sequences.items[i];
        uint64_t first_row = sequence->value >> 32, end_row = (uint32_t)sequence->value;
        if (first_row >= end_row || end_row > table->rows.count) abort();
        zp_position position;
        if (!zp_unit_position(&unit, sequence->low, &position)) abort();
        if (!zp_unit_position(&unit, sequence->high - 1, &position)) abort();
    }
    free(table->rows.items);
    free(table->sequences.items);
    free((void *)table->digests.items);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const uint64_t offsets[] = {0, size / 2, size, size + 1, UINT64_MAX};
    for (size_t i = 0; i < sizeof offsets / sizeof *offsets; i++)
        check_table((zp_byte_view){data, size}, offsets[i]);
    return 0;
}
