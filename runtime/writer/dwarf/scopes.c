/* Finds the function at an address, and the calls inlined there. One walk of a unit notes where
 * its functions are; a function's own tree is read when an address first falls in it, and a call's
 * attributes when an address first comes that far. */
#include "writer/dwarf/unit.h"

static bool qualifies_names(Dwarf_Half tag) {
    return tag == DW_TAG_namespace || tag == DW_TAG_class_type || tag == DW_TAG_structure_type ||
           tag == DW_TAG_union_type || tag == DW_TAG_subprogram;
}

static void add_ranges(zp_unit *unit, Dwarf_Off offset, zp_address_ranges *ranges) {
    Dwarf_Die entry = zp_entry_at(unit->entries, offset);
    if (!entry) return;
    zp_entry_add_ranges(unit, entry, ranges, offset);
    dwarf_dealloc_die(entry);
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by ZP_DWARF_MAX_DEPTH */
static void index_children(zp_unit *unit, Dwarf_Off *at, Dwarf_Off holder, unsigned depth) {
    for (zp_outline_entry child; zp_outline_next(&unit->outline, at, &child);) {
        bool qualifies = qualifies_names(child.tag);
        if (qualifies && (holder || child.tag == DW_TAG_structure_type))
            ZP_PUSH(&unit->nesting, (zp_nesting){child.offset, holder});
        if (child.tag == DW_TAG_subprogram && child.has_addresses)
            add_ranges(unit, child.offset, &unit->functions);
        bool may_hold =
            qualifies || child.tag == DW_TAG_lexical_block || child.tag == DW_TAG_module;
        if (may_hold && child.has_children && depth < ZP_DWARF_MAX_DEPTH)
            index_children(unit, at, qualifies ? child.offset : holder, depth + 1);
        else
            zp_outline_skip(&unit->outline, at, &child);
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

    Dwarf_Off at = unit->entries_root;
    zp_outline_open(&unit->outline, unit->entries, at, unit->abbreviations);
    zp_outline_entry root;
    if (zp_outline_next(&unit->outline, &at, &root) && root.has_children)
        index_children(unit, &at, 0, 0);
    zp_address_ranges_sort(&unit->functions);
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by ZP_DWARF_MAX_DEPTH */
static void read_scopes(zp_unit *unit, Dwarf_Off *at, const zp_outline_entry *entry,
                        unsigned depth) {
    size_t index = unit->scopes.count;
    bool is_scope = entry->tag != DW_TAG_lexical_block;
    if (is_scope) ZP_PUSH(&unit->scopes, (zp_scope){.entry = entry->offset});
    for (zp_outline_entry child;
         entry->has_children && zp_outline_next(&unit->outline, at, &child);) {
        bool may_hold = child.tag == DW_TAG_inlined_subroutine || child.tag == DW_TAG_lexical_block;
        if (may_hold && depth < ZP_DWARF_MAX_DEPTH)
            read_scopes(unit, at, &child, depth + 1);
        else
            zp_outline_skip(&unit->outline, at, &child);
    }
    if (is_scope) unit->scopes.items[index].end = unit->scopes.count;
}

/* 1 + the index of the function's body, or 0. */
static size_t load_function(zp_unit *unit, Dwarf_Off at) {
    uint32_t *known = zp_map_at(&unit->first_scopes, at);
    zp_outline_entry entry;
    if (!*known && zp_outline_next(&unit->outline, &at, &entry)) {
        *known = 1 + unit->scopes.count;
        read_scopes(unit, &at, &entry, 0);
    }
    return *known;
}

static bool scope_holds(zp_unit *unit, zp_scope *scope, uint64_t address) {
    if (!scope->has_ranges) {
        scope->has_ranges = true;
        scope->first_range = unit->scope_ranges.count;
        add_ranges(unit, scope->entry, &unit->scope_ranges);
        scope->end_range = unit->scope_ranges.count;
    }
    for (size_t i = scope->first_range; i < scope->end_range; i++)
        if (address >= unit->scope_ranges.items[i].low &&
            address < unit->scope_ranges.items[i].high)
            return true;
    return false;
}

static zp_position place_of_call(zp_unit *unit, zp_scope *scope) {
    Dwarf_Die entry = scope->has_call ? NULL : zp_entry_at(unit->entries, scope->entry);
    if (entry) {
        scope->has_call = true;
        scope->call_file = (uint32_t)zp_entry_number(entry, DW_AT_call_file);
        scope->call_line = (uint32_t)zp_entry_number(entry, DW_AT_call_line);
        scope->call_column = (uint32_t)zp_entry_number(entry, DW_AT_call_column);
        dwarf_dealloc_die(entry);
    }
    return (zp_position){zp_unit_file(unit, scope->call_file), scope->call_line,
                         scope->call_column};
}

void zp_unit_add_frames(zp_unit *unit, uint64_t address, zp_source_frames *frames) {
    zp_unit_index_functions(unit);
    const zp_address_range *function = zp_address_ranges_find(&unit->functions, address);
    size_t body = function ? load_function(unit, function->value) : 0;
    if (!body) return;
    for (size_t i = body - 1, end = unit->scopes.items[i].end; i < end;) {
        zp_scope *scope = &unit->scopes.items[i];
        if (!scope_holds(unit, scope, address)) {
            i = scope->end;
            continue;
        }
        if (frames->count) frames->items[frames->count - 1].position = place_of_call(unit, scope);
        zp_source_frame frame = {.function = zp_unit_declaration(unit, scope->entry)};
        ZP_PUSH(frames, frame);
        end = scope->end;
        i++;
    }
}
