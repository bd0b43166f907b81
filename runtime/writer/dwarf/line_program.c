/* Runs the program that encodes a unit's line table.
 *
 * libdwarf 20210528 starts each DWARF 5 sequence in file 0 instead of file 1, which silently puts
 * lines in the wrong file, and every version allocates each row. So the rows are decoded here. */
#include "writer/dwarf/cursor.h"
#include "writer/dwarf/unit.h"

typedef struct {
    zp_dwarf_cursor in;
    uint8_t instruction_bytes, line_range, opcode_base;
    int8_t line_base;
    uint8_t operand_counts[UINT8_MAX + 1];

    zp_line_table *table;
    zp_line_row row;
    uint64_t first_row; /* of this sequence */
} machine;

static unsigned read_header(machine *self) {
    zp_dwarf_cursor *in = &self->in;
    uint64_t length = zp_dwarf_cursor_fixed(in, 4);
    size_t offset_bytes = length == UINT32_MAX ? 8 : 4;
    if (offset_bytes == 8) length = zp_dwarf_cursor_fixed(in, 8);
    if (length > zp_dwarf_cursor_left(in)) return 0;
    in->bytes.size_bytes = in->at + length;

    unsigned version = (unsigned)zp_dwarf_cursor_fixed(in, 2);
    if (version >= 5) zp_dwarf_cursor_fixed(in, 2); /* the sizes of an address and of a segment */
    uint64_t header_bytes = zp_dwarf_cursor_fixed(in, offset_bytes),
             program_at = in->at + header_bytes;
    if (header_bytes > zp_dwarf_cursor_left(in)) return 0;
    self->instruction_bytes = (uint8_t)zp_dwarf_cursor_fixed(in, 1);
    zp_dwarf_cursor_fixed(in, version >= 4 ? 2 : 1); /* operations per instruction, and is_stmt */
    self->line_base = (int8_t)zp_dwarf_cursor_fixed(in, 1);
    self->line_range = (uint8_t)zp_dwarf_cursor_fixed(in, 1);
    self->opcode_base = (uint8_t)zp_dwarf_cursor_fixed(in, 1);
    for (unsigned opcode = 1; opcode < self->opcode_base; opcode++)
        self->operand_counts[opcode] = (uint8_t)zp_dwarf_cursor_fixed(in, 1);
    if (version == 5 && in->at < program_at)
        zp_line_digests_read(self->table,
                             (zp_byte_view){in->bytes.data + in->at, program_at - in->at},
                             offset_bytes);
    in->at = program_at;
    return version >= 2 && version <= 5 && self->line_range ? version : 0;
}

static void start_sequence(machine *self) {
    self->row = (zp_line_row){.file = 1, .line = 1};
    self->first_row = self->table->rows.count;
}

static void run_extended(machine *self) {
    uint64_t length = zp_dwarf_cursor_unsigned(&self->in), left = zp_dwarf_cursor_left(&self->in);
    uint64_t end = self->in.at + (length < left ? length : left);
    uint64_t opcode = length ? zp_dwarf_cursor_fixed(&self->in, 1) : 0;
    zp_line_table *table = self->table;
    if (opcode == DW_LNE_set_address) self->row.address = zp_dwarf_cursor_fixed(&self->in, 8);
    if (opcode == DW_LNE_end_sequence) {
        if (table->rows.count > self->first_row)
            zp_address_ranges_add(&table->sequences, table->rows.items[self->first_row].address,
                                  self->row.address, self->first_row << 32 | table->rows.count);
        start_sequence(self);
    }
    self->in.at = end;
}

static void advance(machine *self, uint64_t instructions) {
    self->row.address += instructions * self->instruction_bytes;
}

static void run_standard(machine *self, unsigned opcode) {
    zp_dwarf_cursor *in = &self->in;
    switch (opcode) {
    case DW_LNS_copy:
        ZP_PUSH(&self->table->rows, self->row);
        break;
    case DW_LNS_advance_pc:
        advance(self, zp_dwarf_cursor_unsigned(in));
        break;
    case DW_LNS_advance_line:
        self->row.line += (uint32_t)zp_dwarf_cursor_leb128(in, true);
        break;
    case DW_LNS_set_file:
        self->row.file = (uint32_t)zp_dwarf_cursor_unsigned(in);
        break;
    case DW_LNS_set_column:
        self->row.column = (uint32_t)zp_dwarf_cursor_unsigned(in);
        break;
    case DW_LNS_const_add_pc:
        advance(self, (UINT8_MAX - self->opcode_base) / self->line_range);
        break;
    case DW_LNS_fixed_advance_pc:
        self->row.address += zp_dwarf_cursor_fixed(in, 2);
        break;
    default:
        for (unsigned i = 0; i < self->operand_counts[opcode]; i++) zp_dwarf_cursor_unsigned(in);
    }
}

unsigned zp_line_program_run(zp_line_table *table, zp_byte_view section, uint64_t offset) {
    machine self = {.in = {section, offset}, .table = table};
    unsigned version = read_header(&self);
    for (start_sequence(&self); version && zp_dwarf_cursor_left(&self.in);) {
        unsigned opcode = (unsigned)zp_dwarf_cursor_fixed(&self.in, 1);
        if (opcode == 0) {
            run_extended(&self);
        } else if (opcode < self.opcode_base) {
            run_standard(&self, opcode);
        } else {
            advance(&self, (opcode - self.opcode_base) / self.line_range);
            self.row.line +=
                (uint32_t)self.line_base + (opcode - self.opcode_base) % self.line_range;
            ZP_PUSH(&table->rows, self.row);
        }
    }
    zp_address_ranges_sort(&table->sequences);
    return version;
}
