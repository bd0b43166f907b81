/* A unit's line table: its files, and its rows in sequences of rising addresses. */
#include "writer/base/files.h"
#include "writer/dwarf/unit.h"

static void keep_files(zp_unit *unit, Dwarf_Die root, unsigned table_version) {
    zp_debug_info *info = unit->info;
    char **names;
    Dwarf_Signed count;
    if (dwarf_srcfiles(root, &names, &count, NULL) != DW_DLV_OK) return;
    if (table_version < 5) ZP_PUSH(&unit->lines.raw_files, (const char *)NULL);
    for (Dwarf_Signed i = 0; i < count; i++) {
        const char *known = names[i];
        if (zp_starts_with(known, ZP_DWARF_PLACEHOLDER) && strchr(known, '/'))
            known = strchr(known, '/') + 1;
        const char *name = zp_pool_text(info->pool, known, strlen(known));
        ZP_PUSH(&unit->lines.raw_files, name);
        dwarf_dealloc(info->file->debug, names[i], DW_DLA_STRING);
    }
    dwarf_dealloc(info->file->debug, (void *)names, DW_DLA_LIST);
    unit->lines.files = (const char **)zp_pool_zeroed(info->pool, unit->lines.raw_files.count *
                                                                      sizeof(const char *));
}

static void load_table(zp_unit *unit) {
    if (unit->lines.is_loaded) return;
    unit->lines.is_loaded = true;
    Dwarf_Die root = zp_entry_at(unit->info->file, unit->root);
    if (!root) return;
    Dwarf_Bool has_table = false;
    dwarf_hasattr(root, DW_AT_stmt_list, &has_table, NULL);
    if (has_table) {
        unsigned version = zp_line_program_run(&unit->lines, unit->info->file->lines,
                                               zp_entry_number(root, DW_AT_stmt_list));
        if (version) keep_files(unit, root, version);
        if (!version) unit->info->faults |= ZP_DEBUG_DAMAGED;
    }
    dwarf_dealloc_die(root);
}

const char *zp_unit_file(zp_unit *unit, uint64_t number) {
    load_table(unit);
    zp_line_table *table = &unit->lines;
    if (number >= table->raw_files.count || !table->raw_files.items[number]) return NULL;
    /* libdwarf has already put the unit's folder in front. */
    if (!table->files[number])
        table->files[number] =
            zp_file_resolve(unit->info->pool, NULL, table->raw_files.items[number]);
    return table->files[number];
}

bool zp_unit_position(zp_unit *unit, uint64_t address, zp_position *position) {
    load_table(unit);
    const zp_address_range *sequence = zp_address_ranges_find(&unit->lines.sequences, address);
    if (!sequence) return false;
    const zp_line_row *rows = unit->lines.rows.items;
    size_t found = sequence->value >> 32, end = (uint32_t)sequence->value;
    while (end - found > 1) {
        size_t middle = found + (end - found) / 2;
        if (rows[middle].address <= address)
            found = middle;
        else
            end = middle;
    }
    *position =
        (zp_position){zp_unit_file(unit, rows[found].file), rows[found].line, rows[found].column};
    return true;
}

uint32_t zp_unit_code_above(zp_unit *unit, zp_position position, zp_addresses *found) {
    load_table(unit);
    uint32_t nearest = 0;
    for (size_t i = 0; i < unit->lines.rows.count; i++) {
        const zp_line_row *row = &unit->lines.rows.items[i];
        if (!row->line || row->line > position.line || row->line < nearest) continue;
        const char *file = zp_unit_file(unit, row->file);
        if (!file || strcmp(file, position.file) != 0) continue;
        if (row->line > nearest) found->count = 0;
        nearest = row->line;
        ZP_PUSH(found, row->address);
    }
    return nearest;
}

void zp_debug_info_visit_digests(const zp_debug_info *info, zp_digest_visitor *visit,
                                 void *context) {
    for (size_t i = 0; i < info->units.count; i++) {
        const zp_line_table *table = &info->units.items[i].lines;
        if (table->digests.count != table->raw_files.count) continue;
        for (size_t number = 0; number < table->digests.count; number++)
            if (table->files[number])
                visit(table->files[number], table->digests.items[number], context);
    }
}
