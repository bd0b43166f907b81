/* What the files of this folder share: one binary's named types and variables, and its layouts. */
#ifndef ZP_WRITER_CATALOG_H
#define ZP_WRITER_CATALOG_H

#include "writer/dwarf/unit.h"
#include "writer/types/layout.h"

/* Types nested deeper than this are not looked into, which also ends a cycle in damaged data. */
#define ZP_LAYOUT_MAX_DEPTH 48
/* The parts of a layout that one question may visit. */
#define ZP_LAYOUT_MAX_VISITS 100000

typedef struct zp_catalog zp_catalog;

/* A type or a namespace. */
typedef struct {
    zp_entry_place place;
    const char *name;
    uint32_t holder;   /* 1 + an index of named; 0 at the top and in a function */
    uint32_t namesake; /* likewise, the next definition of the same unqualified name */
} zp_named;

typedef struct {
    zp_entry_place type;
    const char *name, *function; /* either may be NULL */
    uint64_t offset_bytes;       /* where the optimizer has split the variable */
} zp_static;

typedef enum {
    ZP_LAYOUT_SCALAR,
    ZP_LAYOUT_POINTER,
    ZP_LAYOUT_ARRAY,
    ZP_LAYOUT_STRUCT,
    ZP_LAYOUT_UNION,
} zp_layout_kind;

typedef struct {
    const char *name; /* NULL for a base class or an anonymous member */
    uint64_t offset_bytes;
    zp_layout *layout;
} zp_member;

struct zp_layout {
    zp_catalog *catalog;
    zp_layout_kind kind;
    const char *name;
    uint64_t size_bytes;
    zp_entry_place place;
    zp_layout *inner; /* what it points to or is an array of, or its first template argument */

    bool has_members, has_containers;
    ZP_ARRAY(zp_member) members;
    ZP_ARRAY(zp_container) containers;
    ZP_ARRAY(zp_field) fields;
    zp_map field_numbers, path_numbers; /* an offset, or a path's hash -> 1 + an index of fields */
};

struct zp_catalog {
    zp_debug_info *info;
    ZP_ARRAY(zp_named) named;
    zp_map named_by_place, named_by_name; /* 1 + an index of named */
    ZP_ARRAY(zp_static) statics;
    zp_map statics_by_address[2];  /* 1 + an index; the second is of thread-local ones */
    ZP_ARRAY(zp_layout *) layouts; /* each once */
    ZP_ARRAY(zp_layout *) known;   /* what each entry came to, which may be NULL */
    zp_map layouts_by_place;       /* 1 + an index of known */
};

/* catalog.c */

/* Walks all of `info`, which must outlive the result. */
zp_catalog *zp_catalog_open(zp_debug_info *info);
void zp_catalog_close(zp_catalog *self);

static inline uint64_t zp_place_key(zp_entry_place place) {
    return place.offset ^ (uintptr_t)place.unit->entries * UINT64_C(0x9e3779b97f4a7c15);
}

/* The type's name with its scopes, or NULL if the catalog lacks it. */
const char *zp_catalog_name(zp_catalog *self, zp_entry_place place);

/* The definition of a qualified name, on `line` unless that is 0. None if it is ambiguous. */
zp_entry_place zp_catalog_find(zp_catalog *self, const char *name, uint32_t line);

/* The variable that starts at `address`, or NULL. */
const zp_static *zp_catalog_static(const zp_catalog *self, uint64_t address, bool is_thread_local);

/* layout.c: each gives NULL for void, and for a type that has no definition. */

zp_layout *zp_layout_at(zp_catalog *catalog, zp_entry_place place);
/* `name` is as in abi/type_sites.h. */
zp_layout *zp_layout_named(zp_catalog *catalog, const char *name, uint32_t line);

/* Fills `members` and `inner` of a struct or a union, once. */
void zp_layout_read_members(zp_layout *layout);

/* fields.c */

/* `path`, then the member's name unless it is a library's private one. It may be `path` itself. */
const char *zp_path_to_member(const zp_layout *holder, const char *path, const zp_member *member);

#endif
