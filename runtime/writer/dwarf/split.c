/* Split DWARF: the binary holds a skeleton of each unit, whose entries are in a .dwo file or in
 * the binary's .dwp package. An id in both tells whether they are from the same build. */
#include "writer/base/files.h"
#include "writer/dwarf/cursor.h"
#include "writer/dwarf/unit.h"

/* A split unit's range lists have no base attribute: they begin after their header. */
enum { RANGE_LISTS_HEADER_BYTES = 12, RANGE_LISTS_HEADER_BYTES_64 = 20 };

static bool adopt(zp_unit *unit, zp_split_file split) {
    ZP_PUSH(&unit->info->split_files, split);
    for (zp_unit_header header; split.file && zp_unit_header_next(split.file, &header);) {
        uint64_t id =
            header.version < 5 ? zp_entry_number(header.root, DW_AT_GNU_dwo_id) : header.split_id;
        Dwarf_Off root = zp_entry_offset(header.root);
        dwarf_dealloc_die(header.root);
        if (id != unit->split_id) continue;
        unit->entries = split.file;
        unit->entries_root = root;
        unit->range_lists_base =
            header.offset_bytes == 8 ? RANGE_LISTS_HEADER_BYTES_64 : RANGE_LISTS_HEADER_BYTES;
        unit->abbreviations = header.abbreviations_offset;
        unit->is_misread = zp_abbreviations_are_misread(split.file, unit->abbreviations, 0);
        return true;
    }
    return false;
}

static bool find_in_object(zp_unit *unit, const char *path) {
    Elf *elf = zp_elf_open(path);
    return elf && adopt(unit, (zp_split_file){elf, zp_dwarf_file_open(elf, &(zp_split_parts){0})});
}

static uint64_t read_at(zp_byte_view bytes, uint64_t offset, size_t size_bytes) {
    return zp_dwarf_cursor_fixed(&(zp_dwarf_cursor){bytes, offset}, size_bytes);
}

/* A package's index is: counts | ids | their rows | the columns' sections | offsets | sizes. It is
 * read here because libdwarf 20210528 crashes on those of DWARF 4. */
static bool find_parts(zp_byte_view index, uint64_t id, zp_split_parts *parts) {
    uint64_t columns = read_at(index, 4, 4), rows = read_at(index, 8, 4);
    uint64_t slots = read_at(index, 12, 4), sections_at = 16 + slots * 12, row = 0;
    if (sections_at > index.size_bytes || columns > ZP_COUNT_OF(parts->offsets)) return false;
    for (uint64_t slot = 0; slot < slots && !row; slot++)
        if (read_at(index, 16 + slot * 8, 8) == id)
            row = read_at(index, 16 + slots * 8 + slot * 4, 4);
    for (uint64_t column = 0; row && column < columns; column++) {
        uint64_t at = sections_at + column * 4, section = read_at(index, at, 4);
        if (section >= ZP_COUNT_OF(parts->offsets)) continue;
        parts->offsets[section] = (uint32_t)read_at(index, at + row * columns * 4, 4);
        parts->sizes_bytes[section] = (uint32_t)read_at(index, at + (rows + row) * columns * 4, 4);
    }
    return row != 0;
}

static bool find_in_package(zp_unit *unit) {
    zp_debug_info *info = unit->info;
    if (!info->sought_package)
        info->package = zp_elf_open(zp_pool_format(info->pool, "%s.dwp", info->path));
    info->sought_package = true;
    if (!info->package) return false;
    zp_byte_view index =
        zp_elf_contents(info->package, zp_elf_section(info->package, ".debug_cu_index"));
    zp_split_parts parts = {.is_packaged = true};
    return find_parts(index, unit->split_id, &parts) &&
           adopt(unit, (zp_split_file){.file = zp_dwarf_file_open(info->package, &parts)});
}

void zp_unit_follow_split(zp_unit *unit) {
    zp_debug_info *info = unit->info;
    Dwarf_Die root = zp_entry_at(info->file, unit->root);
    if (!root) return;
    const char *name = zp_entry_text(root, unit->version < 5 ? DW_AT_GNU_dwo_name : DW_AT_dwo_name);
    dwarf_dealloc_die(root);
    if (!name) return;

    const char *beside_binary = zp_file_folder(info->pool, info->path);
    if (find_in_package(unit) ||
        find_in_object(unit, zp_file_resolve(info->pool, unit->folder, name)) ||
        find_in_object(unit, zp_file_resolve(info->pool, beside_binary, zp_base_name(name))))
        return;
    unit->entries = NULL;
    info->faults |= ZP_DEBUG_SPLIT_MISSING;
}
