/* Knows the containers of libstdc++ and libc++ by their names, and tells them from look-alikes by
 * their private members, wherever a version of the library has put those. */
#include "writer/base/files.h"
#include "writer/types/catalog.h"

enum { MAX_CONTAINERS = 4096, WORD_BYTES = 8, DEQUE_ITERATOR_BYTES = 32 };

/* What the members of a recipe are. */
typedef enum { A_COUNT, TWO_POINTERS, TWO_ITERATORS } member_form;

typedef struct {
    const char *name, *kind;
    member_form form;
    const char *members[2];
} recipe;

/* The first that fits is used: libstdc++'s, then those of new and old versions of libc++. */
/* clang-format off */
#define COUNTED(name, gnu, old_llvm)                                                               \
    {name "<", name, A_COUNT, {gnu}},                                                      \
    {name "<", name, A_COUNT, {"__size_"}},                                                \
    {name "<", name, A_COUNT, {old_llvm}}
/* clang-format on */
static const recipe recipes[] = {
    {"vector<", "vector", TWO_POINTERS, {"_M_start", "_M_finish"}},
    {"vector<", "vector", TWO_POINTERS, {"__begin_", "__end_"}},
    {"deque<", "deque", TWO_ITERATORS, {"_M_start", "_M_finish"}},
    {"deque<", "deque", A_COUNT, {"__size_"}},
    {"basic_string<", "string", A_COUNT, {"_M_string_length"}},
    COUNTED("list", "_M_size", "__size_alloc_"),
    COUNTED("map", "_M_node_count", "__pair3_"),
    COUNTED("multimap", "_M_node_count", "__pair3_"),
    COUNTED("set", "_M_node_count", "__pair3_"),
    COUNTED("multiset", "_M_node_count", "__pair3_"),
    COUNTED("unordered_map", "_M_element_count", "__p2_"),
    COUNTED("unordered_multimap", "_M_element_count", "__p2_"),
    COUNTED("unordered_set", "_M_element_count", "__p2_"),
    COUNTED("unordered_multiset", "_M_element_count", "__p2_"),
};

/* What follows std:: and an inline namespace, or NULL. */
static const char *name_in_std(const char *name) {
    static const char *const scopes[] = {"std::__cxx11::", "std::__1::", "std::"};
    for (size_t i = 0; i < ZP_COUNT_OF(scopes); i++)
        if (zp_starts_with(name, scopes[i])) return name + strlen(scopes[i]);
    return NULL;
}

/* A member of `layout` or of its parts, with its offset from the start. Its layout is NULL if there
 * is none. A container's own members come before those of its parts.
 * NOLINTNEXTLINE(misc-no-recursion): bounded by ZP_LAYOUT_MAX_DEPTH */
static zp_member find_member(zp_layout *layout, const char *name, unsigned depth,
                             unsigned *visits) {
    zp_member found = {0};
    if (depth > ZP_LAYOUT_MAX_DEPTH || ++*visits > ZP_LAYOUT_MAX_VISITS) return found;
    zp_layout_read_members(layout);
    const zp_member *members = layout->members.items;
    for (size_t i = 0; i < layout->members.count; i++)
        if (members[i].name && strcmp(members[i].name, name) == 0) return members[i];
    for (size_t i = 0; i < layout->members.count && !found.layout; i++) {
        found = find_member(members[i].layout, name, depth + 1, visits);
        found.offset_bytes += members[i].offset_bytes;
    }
    return found;
}

static bool apply(const recipe *way, zp_layout *layout, zp_container *container, unsigned *visits) {
    uint64_t member_bytes = way->form == TWO_ITERATORS ? DEQUE_ITERATOR_BYTES : WORD_BYTES;
    for (size_t i = 0; i < ZP_COUNT_OF(way->members) && way->members[i]; i++) {
        zp_member member = find_member(layout, way->members[i], 0, visits);
        if (!member.layout || member.layout->size_bytes != member_bytes) return false;
        if (i == 0) container->start_offset_bytes = container->offset_bytes + member.offset_bytes;
    }
    container->kind = way->kind;
    container->is_vector = way->form == TWO_POINTERS;
    return way->form == A_COUNT || (layout->inner && layout->inner->size_bytes);
}

typedef struct {
    zp_layout *whole;
    unsigned visits;
} walk;

static bool add_if_container(walk *self, zp_layout *layout, uint64_t offset_bytes,
                             const char *path) {
    const char *name = layout->kind == ZP_LAYOUT_STRUCT ? name_in_std(layout->name) : NULL;
    zp_container container = {layout->name, .path = path, offset_bytes, layout->size_bytes};
    for (size_t i = 0; name && zp_ends_with(name, ">") && i < ZP_COUNT_OF(recipes); i++) {
        if (!zp_starts_with(name, recipes[i].name) ||
            !apply(&recipes[i], layout, &container, &self->visits))
            continue;
        ZP_PUSH(&self->whole->containers, container);
        return true;
    }
    return false;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by ZP_LAYOUT_MAX_DEPTH */
static void gather(walk *self, zp_layout *layout, uint64_t offset_bytes, const char *path,
                   unsigned depth) {
    const size_t *count = &self->whole->containers.count;
    if (depth > ZP_LAYOUT_MAX_DEPTH || ++self->visits > ZP_LAYOUT_MAX_VISITS ||
        *count >= MAX_CONTAINERS || add_if_container(self, layout, offset_bytes, path))
        return;
    if (layout->kind == ZP_LAYOUT_ARRAY && layout->inner->size_bytes) {
        const char *element = zp_pool_format(layout->catalog->info->pool, "%s[]", path);
        for (uint64_t at = 0; at < layout->size_bytes; at += layout->inner->size_bytes) {
            size_t before = *count;
            gather(self, layout->inner, offset_bytes + at, element, depth + 1);
            if (*count == before) break;
        }
    }
    if (layout->kind != ZP_LAYOUT_STRUCT) return;
    zp_layout_read_members(layout);
    for (size_t i = 0; i < layout->members.count; i++) {
        const zp_member *member = &layout->members.items[i];
        if (member->layout->kind >= ZP_LAYOUT_ARRAY)
            gather(self, member->layout, offset_bytes + member->offset_bytes,
                   zp_path_to_member(layout, path, member), depth + 1);
    }
}

static int compare_offsets(const void *left, const void *right) {
    const zp_container *a = left, *b = right;
    return (a->offset_bytes > b->offset_bytes) - (a->offset_bytes < b->offset_bytes);
}

const zp_container *zp_layout_containers(const zp_layout *whole, size_t *count) {
    zp_layout *layout = (zp_layout *)whole;
    if (!layout->has_containers) {
        layout->has_containers = true;
        gather(&(walk){.whole = layout}, layout, 0, "", 0);
        if (layout->containers.count)
            qsort(layout->containers.items, layout->containers.count, sizeof(zp_container),
                  compare_offsets);
    }
    *count = layout->containers.count;
    return layout->containers.items;
}
