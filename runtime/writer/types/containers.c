/* Knows the containers of libstdc++ and libc++ by their names, and finds the words that give their
 * lengths by the names of private members, wherever a version of the library has put them. */
#include "writer/base/files.h"
#include "writer/types/catalog.h"

enum { MAX_CONTAINERS = 4096, WORD_BYTES = 8, DEQUE_NODE_BYTES = 512, DEQUE_ITERATOR_BYTES = 32 };

typedef struct {
    const char *name, *kind;
    zp_count_rule rule;
    const char *members[2];
} recipe;

/* The first that fits is used: libstdc++'s, then those of new and old versions of libc++. */
/* clang-format off */
#define COUNTED(name, gnu, old_llvm)                                                               \
    {name "<", name, ZP_COUNT_STORED, {gnu}},                                                      \
    {name "<", name, ZP_COUNT_STORED, {"__size_"}},                                                \
    {name "<", name, ZP_COUNT_STORED, {old_llvm}}
/* clang-format on */
static const recipe recipes[] = {
    {"vector<", "vector", ZP_COUNT_RANGE, {"_M_start", "_M_finish"}},
    {"vector<", "vector", ZP_COUNT_RANGE, {"__begin_", "__end_"}},
    {"deque<", "deque", ZP_COUNT_DEQUE, {"_M_start", "_M_finish"}},
    {"deque<", "deque", ZP_COUNT_STORED, {"__size_"}},
    {"basic_string<", "string", ZP_COUNT_STORED, {"_M_string_length"}},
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
    static const unsigned iterator_words[] = {0, 1, 3};
    bool is_deque = way->rule == ZP_COUNT_DEQUE;
    container->word_count = 0;
    for (size_t i = 0; i < ZP_COUNT_OF(way->members) && way->members[i]; i++) {
        zp_member member = find_member(layout, way->members[i], 0, visits);
        if (!member.layout ||
            member.layout->size_bytes != (is_deque ? DEQUE_ITERATOR_BYTES : WORD_BYTES))
            return false;
        for (size_t word = 0; word < (is_deque ? ZP_COUNT_OF(iterator_words) : 1); word++)
            container->word_offsets[container->word_count++] =
                container->offset_bytes + member.offset_bytes + iterator_words[word] * WORD_BYTES;
    }
    container->kind = way->kind;
    container->rule = way->rule;
    container->element_bytes = layout->inner ? layout->inner->size_bytes : 0;
    return way->rule == ZP_COUNT_STORED || container->element_bytes;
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

static uint64_t deque_length(uint64_t element_bytes, const uint64_t *words) {
    uint64_t skipped_bytes = words[0] - words[1], last_bytes = words[3] - words[4];
    uint64_t per_node = element_bytes < DEQUE_NODE_BYTES ? DEQUE_NODE_BYTES / element_bytes : 1;
    if (skipped_bytes > DEQUE_NODE_BYTES || last_bytes > DEQUE_NODE_BYTES || words[5] < words[2])
        return 0;
    return (words[5] - words[2]) / WORD_BYTES * per_node + last_bytes / element_bytes -
           skipped_bytes / element_bytes;
}

uint64_t zp_container_length(const zp_container *container, const uint64_t *words) {
    const uint64_t address_space_bytes = UINT64_C(1) << 47;
    uint64_t length = words[0], element_bytes = container->element_bytes;
    if (container->rule == ZP_COUNT_DEQUE) length = deque_length(element_bytes, words);
    if (container->rule == ZP_COUNT_RANGE) {
        uint64_t used_bytes = words[1] - words[0];
        bool is_sane = used_bytes < address_space_bytes && used_bytes % element_bytes == 0;
        length = is_sane ? used_bytes / element_bytes : 0;
    }
    return length < address_space_bytes / 1024 ? length : 0;
}
