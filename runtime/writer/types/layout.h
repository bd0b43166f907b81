/* What debug information says about the bytes of an object: its fields, what they point to, and
 * the standard containers among them. A layout is decoded when first asked for, and it and all that
 * these functions return last as long as the symbolizer. Equal pointers mean the same type; one
 * type may have several layouts, so group by name. */
#ifndef ZP_WRITER_LAYOUT_H
#define ZP_WRITER_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct zp_layout zp_layout;

/* As in reports: "node", "ns::Widget", "char*". */
const char *zp_layout_name(const zp_layout *layout);
uint64_t zp_layout_size_bytes(const zp_layout *layout);

typedef struct {
    /* "next", "inner.items[]" or "[]"; "" if the object is itself the word. The private members of
     * library classes are left out, so a word of a std::vector `items` is "items". */
    const char *path;
    /* What it is declared to point to; NULL for void *, for a word that is no pointer, and in a
     * union whose members disagree. */
    const zp_layout *pointee;
} zp_field;

/* The word at `offset_bytes` of a block that holds `whole`. Past the end of the layout lies its
 * flexible array member if it has one, and otherwise the next element of an array of it. Answers
 * are cached, and equal paths of one layout are the same pointer. */
zp_field zp_layout_field(const zp_layout *whole, uint64_t offset_bytes);

/* Whether its last member is a flexible array. */
bool zp_layout_is_flexible(const zp_layout *whole);

typedef struct {
    const char *type; /* "std::vector<Point, std::allocator<Point> >" */
    const char *kind; /* "vector", "map", "unordered_set", "list", "deque", "string", ... */
    const char *path; /* as in zp_field */
    uint64_t offset_bytes, size_bytes; /* of the container itself, in the outer layout */
    bool is_vector;
    uint64_t start_offset_bytes; /* of a vector's pointer to its elements, in the outer layout */
} zp_container;

/* The containers that `whole` is or holds by value, in order of offset. Those in unions are left
 * out, since they may not be alive. */
const zp_container *zp_layout_containers(const zp_layout *whole, size_t *count);

#endif
