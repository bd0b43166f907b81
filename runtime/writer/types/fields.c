/* Finds the field at an offset, by descending through members, bases and array elements. */
#include "writer/base/files.h"
#include "writer/types/catalog.h"

typedef struct {
    zp_field field;
    bool is_pointer;
} finding;

static bool is_library_class(const zp_layout *layout) {
    return zp_starts_with(layout->name, "std::") || zp_starts_with(layout->name, "__gnu_cxx::");
}

/* Of a library's private members, only the links between nodes mean anything to a reader. */
static const char *shown_name(const zp_layout *holder, const char *name) {
    static const char *const links[][2] = {
        {"_M_left", "left"},   {"_M_right", "right"}, {"_M_next", "next"},
        {"_M_prev", "prev"},   {"_M_nxt", "next"},    {"__left_", "left"},
        {"__right_", "right"}, {"__next_", "next"},   {"__prev_", "prev"}};
    if (!name || name[0] != '_' || !is_library_class(holder)) return name;
    for (size_t i = 0; i < ZP_COUNT_OF(links); i++)
        if (strcmp(name, links[i][0]) == 0) return links[i][1];
    return NULL;
}

const char *zp_path_to_member(const zp_layout *holder, const char *path, const zp_member *member) {
    const char *name = shown_name(holder, member->name);
    if (!name || !*path) return name ? name : path;
    return zp_pool_format(holder->catalog->info->pool, "%s.%s", path, name);
}

/* Of a struct's last member, which may run on past the end. */
static bool is_flexible(const zp_layout *holder, const zp_member *member) {
    const zp_layout *array = member->layout;
    return member == &holder->members.items[holder->members.count - 1] &&
           array->kind == ZP_LAYOUT_ARRAY && array->size_bytes <= array->inner->size_bytes;
}

bool zp_layout_is_flexible(const zp_layout *whole) {
    zp_layout_read_members((zp_layout *)whole);
    return whole->members.count &&
           is_flexible(whole, &whole->members.items[whole->members.count - 1]);
}

/* Several members hold an offset in a union, or where one of them is an empty class. */
static finding choose(finding first, finding second, const char *shared_path) {
    if (!second.is_pointer) return first.field.path ? first : second;
    if (!first.is_pointer) return second;
    if (first.field.pointee == second.field.pointee) return first;
    return (finding){{shared_path, NULL}, true};
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by ZP_LAYOUT_MAX_DEPTH */
static finding descend(zp_layout *layout, uint64_t offset_bytes, const char *path, unsigned depth,
                       unsigned *visits) {
    finding found = {0};
    if (depth > ZP_LAYOUT_MAX_DEPTH || ++*visits > ZP_LAYOUT_MAX_VISITS) return found;
    if (layout->kind == ZP_LAYOUT_POINTER && !offset_bytes)
        return (finding){{path, layout->inner}, true};
    if (layout->kind == ZP_LAYOUT_ARRAY && layout->inner->size_bytes)
        return descend(layout->inner, offset_bytes % layout->inner->size_bytes,
                       zp_pool_format(layout->catalog->info->pool, "%s[]", path), depth + 1,
                       visits);
    zp_layout_read_members(layout);
    for (size_t i = 0; i < layout->members.count; i++) {
        const zp_member *member = &layout->members.items[i];
        uint64_t inside_bytes = offset_bytes - member->offset_bytes;
        if (offset_bytes < member->offset_bytes ||
            (inside_bytes >= member->layout->size_bytes && !is_flexible(layout, member)))
            continue;
        found = choose(found,
                       descend(member->layout, inside_bytes,
                               zp_path_to_member(layout, path, member), depth + 1, visits),
                       path);
    }
    if (!found.field.path) found.field.path = path;
    return found;
}

/* The offset in the first element that stands for `offset_bytes`, so that the cache stays small. */
static uint64_t reduce(zp_layout *layout, uint64_t offset_bytes) {
    zp_layout_read_members(layout);
    uint64_t start_bytes = 0, stride_bytes = layout->size_bytes;
    if (layout->kind == ZP_LAYOUT_ARRAY) stride_bytes = layout->inner->size_bytes;
    for (size_t i = 0; layout->kind == ZP_LAYOUT_STRUCT && i < layout->members.count; i++) {
        const zp_member *member = &layout->members.items[i];
        const zp_layout *part = member->layout;
        if (part->kind != ZP_LAYOUT_ARRAY || offset_bytes < member->offset_bytes) continue;
        if (is_flexible(layout, member) || offset_bytes - member->offset_bytes < part->size_bytes) {
            start_bytes = member->offset_bytes;
            stride_bytes = part->inner->size_bytes;
        }
    }
    return stride_bytes ? start_bytes + (offset_bytes - start_bytes) % stride_bytes : 0;
}

static uint32_t remember(zp_layout *layout, zp_field field) {
    uint32_t *same = zp_map_at(&layout->path_numbers, zp_hash_text(field.path));
    if (*same)
        field.path = layout->fields.items[*same - 1].path;
    else
        *same = layout->fields.count + 1;
    ZP_PUSH(&layout->fields, field);
    return layout->fields.count;
}

zp_field zp_layout_field(const zp_layout *whole, uint64_t offset_bytes) {
    zp_layout *layout = (zp_layout *)whole;
    uint32_t number = zp_map_get(&layout->field_numbers, offset_bytes);
    if (!number) {
        offset_bytes = reduce(layout, offset_bytes);
        uint32_t *known = zp_map_at(&layout->field_numbers, offset_bytes);
        unsigned visits = 0;
        if (!*known) *known = remember(layout, descend(layout, offset_bytes, "", 0, &visits).field);
        number = *known;
    }
    return layout->fields.items[number - 1];
}
