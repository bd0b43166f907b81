/* The list of a binary's units, and which addresses each holds. */
#include "writer/dwarf/unit.h"

static void read_root(zp_unit *unit, Dwarf_Die root) {
    bool is_gnu = unit->version < 5;
    unit->folder = zp_entry_text(root, DW_AT_comp_dir);
    unit->addresses_base = zp_entry_number(root, is_gnu ? DW_AT_GNU_addr_base : DW_AT_addr_base);
    unit->ranges_base = zp_entry_number(root, DW_AT_GNU_ranges_base);
    unit->range_lists_base = zp_entry_number(root, DW_AT_rnglists_base);
    if (is_gnu) unit->split_id = zp_entry_number(root, DW_AT_GNU_dwo_id);
    unit->base_address = zp_entry_low_address(unit, root);
}

static void add_unit(zp_debug_info *info, const zp_unit_header *header) {
    zp_unit unit = {
        .info = info,
        .root = zp_entry_offset(header->root),
        .version = header->version,
        .offset_bytes = header->offset_bytes,
        .abbreviations = header->abbreviations_offset,
        .split_id = header->split_id,
        .entries = info->file,
        .entries_root = zp_entry_offset(header->root),
    };
    if (unit.version >= 5 &&
        zp_abbreviations_are_misread(info->file, unit.abbreviations, zp_entry_tag(header->root))) {
        unit.is_misread = unit.has_functions = unit.lines.is_loaded = true;
        info->faults |= ZP_DEBUG_UNIT_TOO_LARGE;
    } else {
        read_root(&unit, header->root);
        zp_entry_add_ranges(&unit, header->root, &info->unit_ranges, info->units.count);
    }
    ZP_PUSH(&info->units, unit);
}

static zp_debug_info *open_file(Elf *elf, zp_debug_info *shared, const char *path, zp_pool *pool) {
    zp_debug_info *info = zp_allocate(1, sizeof *info);
    *info = (zp_debug_info){.pool = pool, .path = path, .file = zp_dwarf_file_open(elf, NULL)};
    info->shared = shared;
    /* libdwarf then finds the strings there by itself. */
    if (info->file && shared && shared->file)
        dwarf_set_tied_dbg(info->file->debug, shared->file->debug, NULL);
    else if (zp_elf_section(elf, ".gnu_debugaltlink") || (shared && !shared->file))
        info->faults |= ZP_DEBUG_SHARED_MISSING;
    for (zp_unit_header header; info->file && zp_unit_header_next(info->file, &header);) {
        add_unit(info, &header);
        dwarf_dealloc_die(header.root);
    }
    zp_address_ranges_sort(&info->unit_ranges);
    return info;
}

zp_debug_info *zp_debug_info_open(Elf *elf, Elf *shared, const char *path, zp_pool *pool) {
    if (!zp_elf_section(elf, ".debug_info")) return NULL;
    zp_debug_info *info =
        open_file(elf, shared ? open_file(shared, NULL, path, pool) : NULL, path, pool);
    if (!shared && zp_elf_section(elf, ".debug_sup")) info->faults |= ZP_DEBUG_SHARED_MISSING;
    return info;
}

static void free_unit(zp_unit *unit) {
    free((void *)unit->lines.raw_files.items);
    free((void *)unit->lines.digests.items);
    zp_map_free(&unit->copies);
    free(unit->lines.rows.items);
    free(unit->lines.sequences.items);
    zp_outline_close(&unit->outline);
    free(unit->functions.items);
    free(unit->nesting.items);
    free(unit->scopes.items);
    free(unit->scope_ranges.items);
    zp_map_free(&unit->first_scopes);
    zp_map_free(&unit->declarations);
}

static void close_file(zp_debug_info *info) {
    if (!info) return;
    for (size_t i = 0; i < info->units.count; i++) free_unit(&info->units.items[i]);
    for (size_t i = 0; i < info->split_files.count; i++) {
        zp_dwarf_file_close(info->split_files.items[i].file);
        zp_elf_close(info->split_files.items[i].elf);
    }
    zp_elf_close(info->package);
    zp_dwarf_file_close(info->file);
    free(info->units.items);
    free(info->unit_ranges.items);
    free(info->split_files.items);
    free(info->declarations.items);
    free(info);
}

void zp_debug_info_close(zp_debug_info *info) {
    zp_debug_info *shared = info ? info->shared : NULL;
    if (shared && info->file) dwarf_set_tied_dbg(info->file->debug, NULL, NULL);
    close_file(info);
    close_file(shared);
}

uint32_t zp_debug_info_code_above(zp_debug_info *info, uint64_t address, zp_position position,
                                  zp_addresses *found) {
    found->count = 0;
    const zp_address_range *range = zp_address_ranges_find(&info->unit_ranges, address);
    return range ? zp_unit_code_above(&info->units.items[range->value], position, found) : 0;
}

void zp_debug_info_resolve(zp_debug_info *info, uint64_t address, zp_source_frames *frames) {
    frames->count = 0;
    const zp_address_range *range = zp_address_ranges_find(&info->unit_ranges, address);
    if (!range) return;
    zp_unit *unit = &info->units.items[range->value];
    zp_unit_add_frames(unit, address, frames);
    zp_position position;
    if (!zp_unit_position(unit, address, &position)) return;
    if (!frames->count) ZP_PUSH(frames, (zp_source_frame){0});
    frames->items[frames->count - 1].position = position;
}

unsigned zp_debug_info_faults(const zp_debug_info *info) {
    bool is_damaged = !info->file || info->file->had_error;
    for (size_t i = 0; i < info->split_files.count; i++)
        is_damaged |= info->split_files.items[i].file && info->split_files.items[i].file->had_error;
    is_damaged |= info->shared && info->shared->file && info->shared->file->had_error;
    return info->faults | (is_damaged ? ZP_DEBUG_DAMAGED : 0);
}
