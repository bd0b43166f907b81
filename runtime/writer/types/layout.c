/* Decodes types into layouts. A struct's members are read only when it is looked into, so asking
 * for one type does not decode all that it can reach. */
#include "abi/type_sites.h"
#include "writer/base/files.h"
#include "writer/types/catalog.h"

enum { POINTER_BYTES = 8 };

const char *zp_layout_name(const zp_layout *layout) {
    return layout->name;
}

uint64_t zp_layout_size_bytes(const zp_layout *layout) {
    return layout->size_bytes;
}

static zp_layout *add_layout(zp_catalog *catalog, zp_layout described) {
    zp_layout *layout = zp_allocate(1, sizeof *layout);
    *layout = described;
    layout->catalog = catalog;
    ZP_PUSH(&catalog->layouts, layout);
    return layout;
}

static zp_layout *pointer_to(zp_catalog *catalog, zp_layout *target) {
    const char *name = zp_pool_format(catalog->info->pool, "%s*", target ? target->name : "void");
    return add_layout(catalog,
                      (zp_layout){.kind = ZP_LAYOUT_POINTER, name, POINTER_BYTES, .inner = target});
}

static zp_layout *array_of(zp_catalog *catalog, zp_layout *element, Dwarf_Die entry,
                           zp_entry_place place) {
    if (!element) return NULL;
    uint64_t size_bytes = element->size_bytes;
    for (Dwarf_Die bound = zp_entry_first_child(entry); bound;
         bound = zp_entry_next(place.unit->entries, bound))
        size_bytes *= zp_entry_has(bound, DW_AT_upper_bound)
                          ? zp_entry_number(bound, DW_AT_upper_bound) + 1
                          : zp_entry_number(bound, DW_AT_count);
    const char *name = zp_pool_format(catalog->info->pool, "%s[]", element->name);
    return add_layout(catalog,
                      (zp_layout){.kind = ZP_LAYOUT_ARRAY, name, size_bytes, .inner = element});
}

static zp_layout *decode(zp_catalog *catalog, zp_entry_place place, unsigned depth);

/* NOLINTBEGIN(misc-no-recursion): bounded by ZP_LAYOUT_MAX_DEPTH */

static zp_layout *decode_named(zp_catalog *catalog, zp_layout_kind kind, Dwarf_Die entry,
                               zp_entry_place place, unsigned depth) {
    const char *name = zp_catalog_name(catalog, place);
    if (!name) return NULL;
    if (zp_entry_has(entry, DW_AT_declaration))
        return decode(catalog, zp_catalog_find(catalog, name, 0), depth + 1);
    return add_layout(
        catalog, (zp_layout){.kind = kind, name, zp_entry_number(entry, DW_AT_byte_size), place});
}

static zp_layout *decode_entry(zp_catalog *catalog, Dwarf_Die entry, zp_entry_place place,
                               unsigned depth) {
    zp_entry_place inner = zp_entry_follow(place.unit, entry, DW_AT_type);
    switch (zp_entry_tag(entry)) {
    case DW_TAG_typedef: {
        zp_layout *layout = decode(catalog, inner, depth + 1);
        const char *name = layout && zp_ends_with(layout->name, ZP_UNNAMED_TYPE)
                               ? zp_catalog_name(catalog, place)
                               : NULL;
        if (name) layout->name = name;
        return layout;
    }
    case DW_TAG_const_type:
    case DW_TAG_volatile_type:
    case DW_TAG_restrict_type:
    case DW_TAG_atomic_type:
        return decode(catalog, inner, depth + 1);
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        return pointer_to(catalog, decode(catalog, inner, depth + 1));
    case DW_TAG_array_type:
        return array_of(catalog, decode(catalog, inner, depth + 1), entry, place);
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
        return decode_named(catalog, ZP_LAYOUT_STRUCT, entry, place, depth);
    case DW_TAG_union_type:
        return decode_named(catalog, ZP_LAYOUT_UNION, entry, place, depth);
    case DW_TAG_base_type:
    case DW_TAG_enumeration_type:
        return decode_named(catalog, ZP_LAYOUT_SCALAR, entry, place, depth);
    default:
        return NULL;
    }
}

static zp_layout *decode(zp_catalog *catalog, zp_entry_place place, unsigned depth) {
    if (!place.offset || depth > ZP_LAYOUT_MAX_DEPTH) return NULL;
    uint32_t number = zp_map_get(&catalog->layouts_by_place, zp_place_key(place));
    if (number) return catalog->known.items[number - 1];
    Dwarf_Die entry = zp_entry_at(place.unit->entries, place.offset);
    if (!entry) return NULL;
    zp_layout *layout = decode_entry(catalog, entry, place, depth);
    dwarf_dealloc_die(entry);
    ZP_PUSH(&catalog->known, layout);
    *zp_map_at(&catalog->layouts_by_place, zp_place_key(place)) = catalog->known.count;
    return layout;
}

/* NOLINTEND(misc-no-recursion) */

zp_layout *zp_layout_at(zp_catalog *catalog, zp_entry_place place) {
    return decode(catalog, place, 0);
}

zp_layout *zp_layout_named(zp_catalog *catalog, const char *name, uint32_t line) {
    size_t length = strlen(name), stars = 0;
    while (stars < length && stars < ZP_LAYOUT_MAX_DEPTH && name[length - stars - 1] == '*')
        stars++;
    const char *base = zp_pool_text(catalog->info->pool, name, length - stars);
    zp_layout *layout = zp_layout_at(catalog, zp_catalog_find(catalog, base, line));
    while (stars--) layout = pointer_to(catalog, layout);
    return layout;
}

/* libstdc++ keeps the values of its nodes in raw bytes. */
static bool is_storage_for_argument(const zp_layout *layout) {
    return layout->inner && (zp_starts_with(layout->name, "__gnu_cxx::__aligned_membuf<") ||
                             zp_starts_with(layout->name, "__gnu_cxx::__aligned_buffer<"));
}

/* A virtual base has no fixed offset, and a bit field holds no pointer. */
static bool has_fixed_offset(Dwarf_Die member) {
    return !zp_entry_has(member, DW_AT_declaration) && !zp_entry_has(member, DW_AT_bit_size) &&
           !zp_entry_expression(member, DW_AT_data_member_location).size_bytes;
}

void zp_layout_read_members(zp_layout *layout) {
    if (layout->has_members || layout->kind < ZP_LAYOUT_STRUCT) return;
    layout->has_members = true;
    zp_unit *unit = layout->place.unit;
    Dwarf_Die entry = zp_entry_at(unit->entries, layout->place.offset);
    if (!entry) return;
    bool has_argument = false;
    for (Dwarf_Die child = zp_entry_first_child(entry); child;
         child = zp_entry_next(unit->entries, child)) {
        Dwarf_Half tag = zp_entry_tag(child);
        bool is_argument = tag == DW_TAG_template_type_parameter && !has_argument;
        bool is_part =
            (tag == DW_TAG_member || tag == DW_TAG_inheritance) && has_fixed_offset(child);
        if (!is_argument && !is_part) continue;
        zp_entry_place type = zp_entry_follow(unit, child, DW_AT_type);
        zp_member member = {zp_entry_text(child, DW_AT_name),
                            zp_entry_number(child, DW_AT_data_member_location),
                            zp_layout_at(layout->catalog, type)};
        has_argument |= is_argument;
        if (is_argument)
            layout->inner = member.layout;
        else if (member.layout)
            ZP_PUSH(&layout->members, member);
    }
    dwarf_dealloc_die(entry);
    if (!is_storage_for_argument(layout)) return;
    layout->members.count = 0;
    ZP_PUSH(&layout->members, (zp_member){.layout = layout->inner});
}
