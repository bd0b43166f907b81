/* One walk of a binary's DWARF that notes where its types and its static variables are. */
#include "writer/types/catalog.h"

#include "abi/type_sites.h"
#include "writer/base/files.h"
#include "writer/dwarf/cursor.h"

typedef struct {
    uint32_t holder;
    const char *function;
    unsigned depth;
} scope;

static uint32_t add_named(zp_catalog *self, zp_unit *unit, Dwarf_Die entry, scope around) {
    bool is_namespace = zp_entry_tag(entry) == DW_TAG_namespace;
    const char *name = zp_entry_text(entry, DW_AT_name);
    if (!name) name = is_namespace ? ZP_UNNAMED_NAMESPACE : ZP_UNNAMED_TYPE;
    zp_named named = {{unit, zp_entry_offset(entry)}, name, around.holder, 0};
    uint32_t number = (uint32_t)self->named.count + 1;
    if (!is_namespace && !zp_entry_has(entry, DW_AT_declaration)) {
        uint32_t *first = zp_map_at(&self->named_by_name, zp_hash_text(name));
        named.namesake = *first;
        *first = number;
    }
    *zp_map_at(&self->named_by_place, zp_place_key(named.place)) = number;
    ZP_PUSH(&self->named, named);
    return number;
}

/* A static member's definition leaves its name and type to the declaration. */
static zp_static describe_static(zp_unit *unit, Dwarf_Die entry, scope around) {
    zp_static variable = {zp_entry_follow(unit, entry, DW_AT_type),
                          zp_entry_text(entry, DW_AT_name), around.function, 0};
    zp_entry_place place = zp_entry_follow(unit, entry, DW_AT_specification);
    Dwarf_Die declared = place.offset ? zp_entry_at(place.unit->entries, place.offset) : NULL;
    if (!declared) return variable;
    if (!variable.type.offset) variable.type = zp_entry_follow(place.unit, declared, DW_AT_type);
    dwarf_dealloc_die(declared);
    return variable;
}

static uint64_t read_indexed_address(zp_unit *unit, zp_dwarf_cursor *in) {
    zp_dwarf_cursor table = {unit->info->file->addresses,
                             unit->addresses_base +
                                 zp_dwarf_cursor_unsigned(in) * sizeof(uint64_t)};
    return zp_dwarf_cursor_fixed(&table, sizeof(uint64_t));
}

/* Understands an address, a thread-local offset, and pieces that are those. */
static void add_static(zp_catalog *self, zp_unit *unit, Dwarf_Die entry, scope around) {
    zp_dwarf_cursor in = {zp_entry_expression(entry, DW_AT_location), 0};
    uint64_t address = 0, offset_bytes = 0;
    bool is_placed = false, is_thread_local = false;
    for (uint64_t operation = DW_OP_piece; operation;) {
        operation = zp_dwarf_cursor_fixed(&in, 1);
        if (operation == DW_OP_addr || operation == DW_OP_const8u || operation == DW_OP_const4u) {
            address = zp_dwarf_cursor_fixed(&in, operation == DW_OP_const4u ? 4 : 8);
            is_placed = operation == DW_OP_addr;
        } else if (operation == DW_OP_addrx || operation == DW_OP_GNU_addr_index ||
                   operation == DW_OP_constx || operation == DW_OP_GNU_const_index) {
            address = read_indexed_address(unit, &in);
            is_placed = true;
        } else if (operation == DW_OP_form_tls_address || operation == DW_OP_GNU_push_tls_address) {
            is_placed = is_thread_local = true;
        } else if (operation == DW_OP_piece || !operation) {
            if (is_placed) {
                zp_static variable = describe_static(unit, entry, around);
                variable.offset_bytes = offset_bytes;
                ZP_PUSH(&self->statics, variable);
                *zp_map_at(&self->statics_by_address[is_thread_local], address) =
                    self->statics.count;
            }
            offset_bytes += zp_dwarf_cursor_unsigned(&in);
            is_placed = is_thread_local = false;
        } else {
            return;
        }
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by ZP_DWARF_MAX_DEPTH */
static void visit_children(zp_catalog *self, zp_unit *unit, Dwarf_Die entry, scope around) {
    if (++around.depth > ZP_DWARF_MAX_DEPTH) return;
    for (Dwarf_Die child = zp_entry_first_child(entry); child;
         child = zp_entry_next(unit->entries, child)) {
        scope inside = around;
        switch (zp_entry_tag(child)) {
        case DW_TAG_variable:
            add_static(self, unit, child, around);
            continue;
        case DW_TAG_typedef:
        case DW_TAG_base_type:
        case DW_TAG_enumeration_type:
            add_named(self, unit, child, around);
            continue;
        case DW_TAG_namespace:
        case DW_TAG_structure_type:
        case DW_TAG_class_type:
        case DW_TAG_union_type:
            inside.holder = add_named(self, unit, child, around);
            break;
        case DW_TAG_subprogram:
            inside.holder = 0;
            inside.function = zp_entry_text(child, DW_AT_name);
            break;
        case DW_TAG_lexical_block:
            break;
        default:
            continue;
        }
        visit_children(self, unit, child, inside);
    }
}

static void visit_units(zp_catalog *self, zp_debug_info *info) {
    for (size_t i = 0; i < info->units.count; i++) {
        zp_unit *unit = &info->units.items[i];
        zp_unit_index_functions(unit); /* which finds where its entries are */
        Dwarf_Die root = unit->entries && !unit->is_misread
                             ? zp_entry_at(unit->entries, unit->entries_root)
                             : NULL;
        if (!root) continue;
        visit_children(self, unit, root, (scope){0});
        dwarf_dealloc_die(root);
    }
}

zp_catalog *zp_catalog_open(zp_debug_info *info) {
    zp_catalog *self = zp_allocate(1, sizeof *self);
    self->info = info;
    visit_units(self, info);
    if (info->shared) visit_units(self, info->shared);
    return self;
}

void zp_catalog_close(zp_catalog *self) {
    if (!self) return;
    for (size_t i = 0; i < self->layouts.count; i++) {
        zp_layout *layout = self->layouts.items[i];
        free(layout->members.items);
        free(layout->containers.items);
        free(layout->fields.items);
        zp_map_free(&layout->field_numbers);
        zp_map_free(&layout->path_numbers);
        free(layout);
    }
    free(self->layouts.items);
    free(self->known.items);
    free(self->named.items);
    free(self->statics.items);
    zp_map_free(&self->layouts_by_place);
    zp_map_free(&self->named_by_place);
    zp_map_free(&self->named_by_name);
    for (size_t i = 0; i < ZP_COUNT_OF(self->statics_by_address); i++)
        zp_map_free(&self->statics_by_address[i]);
    free(self);
}

const char *zp_catalog_name(zp_catalog *self, zp_entry_place place) {
    const char *name = NULL;
    for (uint32_t number = zp_map_get(&self->named_by_place, zp_place_key(place)); number;) {
        const zp_named *named = &self->named.items[number - 1];
        name = name ? zp_pool_format(self->info->pool, "%s::%s", named->name, name) : named->name;
        number = named->holder;
    }
    return name;
}

static bool has_name(const zp_catalog *self, const zp_named *named, const char *name) {
    for (size_t left = strlen(name);; left -= strlen("::")) {
        size_t length = strlen(named->name);
        if (length > left || memcmp(name + left - length, named->name, length) != 0) return false;
        left -= length;
        if (!named->holder || left < strlen("::")) return !named->holder && !left;
        named = &self->named.items[named->holder - 1];
    }
}

static const char *unqualified(const char *name) {
    const char *last = name;
    for (int depth = 0; *name; name++) {
        depth += (*name == '<' || *name == '(') - (*name == '>' || *name == ')');
        if (!depth && zp_starts_with(name, "::")) last = name + strlen("::");
    }
    return last;
}

zp_entry_place zp_catalog_find(zp_catalog *self, const char *name, uint32_t line) {
    zp_entry_place found = {0};
    uint64_t found_line = 0, found_bytes = 0;
    for (uint32_t number = zp_map_get(&self->named_by_name, zp_hash_text(unqualified(name)));
         number; number = self->named.items[number - 1].namesake) {
        const zp_named *named = &self->named.items[number - 1];
        Dwarf_Die entry = has_name(self, named, name)
                              ? zp_entry_at(named->place.unit->entries, named->place.offset)
                              : NULL;
        if (!entry) continue;
        uint64_t own_line = zp_entry_number(entry, DW_AT_decl_line);
        uint64_t own_bytes = zp_entry_number(entry, DW_AT_byte_size);
        bool is_typedef = zp_entry_tag(entry) == DW_TAG_typedef;
        dwarf_dealloc_die(entry);
        /* In `typedef struct node node`, the struct is the definition. */
        if ((line && own_line != line) || (is_typedef && (!line || found_bytes))) continue;
        if (found_bytes && (own_line != found_line || own_bytes != found_bytes))
            return (zp_entry_place){0};
        found = named->place;
        found_line = own_line;
        found_bytes = own_bytes;
    }
    return found;
}

const zp_static *zp_catalog_static(const zp_catalog *self, uint64_t address, bool is_thread_local) {
    uint32_t number = zp_map_get(&self->statics_by_address[is_thread_local], address);
    return number ? &self->statics.items[number - 1] : NULL;
}
