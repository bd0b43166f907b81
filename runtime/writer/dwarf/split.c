/* Split DWARF: the binary holds a skeleton of each unit, whose entries are in a .dwo file or in
 * the binary's .dwp package. An id in both tells whether they are from the same build. */
#include "writer/base/files.h"
#include "writer/dwarf/unit.h"

/* A split unit's range lists have no base attribute: they begin after their header. */
enum { RANGE_LISTS_HEADER_BYTES = 12 };

static zp_dwarf_file *open_split(zp_debug_info *info, const char *path) {
    Elf *elf = zp_elf_open(path);
    if (!elf) return NULL;
    zp_split_file split = {elf, zp_dwarf_file_open(elf, true)};
    ZP_PUSH(&info->split_files, split);
    return split.file;
}

static void adopt(zp_unit *unit, zp_dwarf_file *file, Dwarf_Die root, uint64_t abbreviations) {
    unit->entries = file;
    unit->entries_root = zp_entry_offset(root);
    unit->range_lists_base = unit->package_range_lists_offset + RANGE_LISTS_HEADER_BYTES;
    unit->is_misread = zp_abbreviations_are_misread(file, abbreviations, 0);
}

static bool find_in_object(zp_unit *unit, const char *path) {
    zp_dwarf_file *file = open_split(unit->info, path);
    for (zp_unit_header header; file && zp_unit_header_next(file, &header);) {
        uint64_t id =
            header.version < 5 ? zp_entry_number(header.root, DW_AT_GNU_dwo_id) : header.split_id;
        if (id == unit->split_id) adopt(unit, file, header.root, header.abbreviations_offset);
        dwarf_dealloc_die(header.root);
        if (id == unit->split_id) return true;
    }
    return false;
}

static bool find_in_package(zp_unit *unit) {
    zp_debug_info *info = unit->info;
    if (!info->sought_package)
        info->package = open_split(info, zp_pool_format(info->pool, "%s.dwp", info->path));
    info->sought_package = true;

    Dwarf_Sig8 id;
    memcpy(&id, &unit->split_id, sizeof id);
    Dwarf_Die root;
    if (!info->package ||
        dwarf_die_from_hash_signature(info->package->debug, &id, "cu", &root, NULL) != DW_DLV_OK)
        return false;
    Dwarf_Debug_Fission_Per_CU parts = {0};
    dwarf_get_debugfission_for_die(root, &parts, NULL);
    unit->package_range_lists_offset = parts.pcu_offset[DW_SECT_RNGLISTS];
    adopt(unit, info->package, root, parts.pcu_offset[DW_SECT_ABBREV]);
    dwarf_dealloc_die(root);
    return true;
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
        find_in_object(unit, zp_file_resolve(info->pool, beside_binary, zp_file_base_name(name))))
        return;
    unit->entries = NULL;
    info->faults |= ZP_DEBUG_SPLIT_MISSING;
}
