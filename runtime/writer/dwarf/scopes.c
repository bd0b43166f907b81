/* Finds the function at an address, and the calls inlined there. One walk of a unit notes where
 * its functions are; a function's own tree is read when an address first falls in it. */
#include "writer/dwarf/unit.h"

static bool qualifies_names(Dwarf_Half tag) {
    return tag == DW_TAG_namespace || tag == DW_TAG_class_type || tag == DW_TAG_structure_type ||
           tag == DW_TAG_union_type || tag == DW_TAG_subprogram;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by ZP_DWARF_MAX_DEPTH */
static void index_children(zp_unit *unit, Dwarf_Die entry, Dwarf_Off holder, unsigned depth) {
    if (depth > ZP_DWARF_MAX_DEPTH) return;
    for (Dwarf_Die child = zp_entry_first_child(entry); child;
         child = zp_entry_next(unit->entries, child)) {
        Dwarf_Half tag = zp_entry_tag(child);
        if (tag == DW_TAG_lexical_block || tag == DW_TAG_module)
            index_children(unit, child, holder, depth + 1);
        if (!qualifies_names(tag)) continue;
        Dwarf_Off offset = zp_entry_offset(child);
        if (holder) ZP_PUSH(&unit->nesting, (zp_nesting){offset, holder});
        if (tag == DW_TAG_subprogram) zp_entry_add_ranges(unit, child, &unit->functions, offset);
        index_children(unit, child, offset, depth + 1);
    }
}

void zp_unit_index_functions(zp_unit *unit) {
    if (unit->has_functions) return;
    unit->has_functions = true;
    if (unit->version >= 5)
        unit->is_misread = zp_abbreviations_are_misread(unit->entries, unit->abbreviations, 0);
    zp_unit_follow_split(unit);
    if (unit->is_misread) unit->info->faults |= ZP_DEBUG_UNIT_TOO_LARGE;
    if (!unit->entries || unit->is_misread) return;

    Dwarf_Die root = zp_entry_at(unit->entries, unit->entries_root);
    if (!root) return;
    index_children(unit, root, 0, 0);
    dwarf_dealloc_die(root);
    zp_spans_sort(&unit->functions);
}

static size_t open_scope(zp_unit *unit, Dwarf_Die entry) {
    zp_scope scope = {
        .entry = zp_entry_offset(entry),
        .first_range = unit->scope_ranges.count,
        .call_file = (uint32_t)zp_entry_number(entry, DW_AT_call_file),
        .call_line = (uint32_t)zp_entry_number(entry, DW_AT_call_line),
        .call_column = (uint32_t)zp_entry_number(entry, DW_AT_call_column),
    };
    zp_entry_add_ranges(unit, entry, &unit->scope_ranges, 0);
    scope.end_range = unit->scope_ranges.count;
    ZP_PUSH(&unit->scopes, scope);
    return unit->scopes.count - 1;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by ZP_DWARF_MAX_DEPTH */
static void read_scopes(zp_unit *unit, Dwarf_Die entry, bool is_scope, unsigned depth) {
    size_t index = is_scope ? open_scope(unit, entry) : 0;
    for (Dwarf_Die child = depth < ZP_DWARF_MAX_DEPTH ? zp_entry_first_child(entry) : NULL; child;
         child = zp_entry_next(unit->entries, child)) {
        Dwarf_Half tag = zp_entry_tag(child);
        if (tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block)
            read_scopes(unit, child, tag == DW_TAG_inlined_subroutine, depth + 1);
    }
    if (is_scope) unit->scopes.items[index].end = unit->scopes.count;
}

/* 1 + the index of the function's body, or 0. */
static size_t load_function(zp_unit *unit, Dwarf_Off offset) {
    uint32_t *known = zp_map_at(&unit->first_scopes, offset);
    Dwarf_Die entry = *known ? NULL : zp_entry_at(unit->entries, offset);
    if (entry) {
        *known = 1 + unit->scopes.count;
        read_scopes(unit, entry, true, 0);
        dwarf_dealloc_die(entry);
    }
    return *known;
}

static bool scope_holds(const zp_unit *unit, const zp_scope *scope, uint64_t address) {
    for (size_t i = scope->first_range; i < scope->end_range; i++)
        if (address >= unit->scope_ranges.items[i].low &&
            address < unit->scope_ranges.items[i].high)
            return true;
    return false;
}

void zp_unit_add_frames(zp_unit *unit, uint64_t address, zp_source_frames *frames) {
    zp_unit_index_functions(unit);
    const zp_span *function = zp_spans_find(&unit->functions, address);
    size_t body = function ? load_function(unit, function->value) : 0;
    if (!body) return;
    for (size_t i = body - 1, end = unit->scopes.items[i].end; i < end;) {
        const zp_scope *scope = &unit->scopes.items[i];
        if (!scope_holds(unit, scope, address)) {
            i = scope->end;
            continue;
        }
        if (frames->count)
            frames->items[frames->count - 1].position = (zp_position){
                zp_unit_file(unit, scope->call_file), scope->call_line, scope->call_column};
        zp_source_frame frame = {.function = zp_unit_declaration(unit, scope->entry)};
        ZP_PUSH(frames, frame);
        end = scope->end;
        i++;
    }
}
