/* The model's lists, described as tables. Each entry is a struct of 32-bit fields, so one piece of
 * code can intern, write, read and check them all. */
#ifndef ZP_FORMAT_LISTS_H
#define ZP_FORMAT_LISTS_H

#include <ecoprof.h>

typedef enum {
    ZP_MODULES,
    ZP_FUNCTIONS,
    ZP_FRAMES,
    ZP_STACKS,
    ZP_THREADS,
    ZP_SOURCE_LINES,
    ZP_WARNINGS,
    ZP_LIST_KINDS,
} zp_list_kind;

#define ZP_MAX_FIELDS 8

typedef struct {
    const char *name;
    size_t offset;     /* of the list in the profile */
    size_t key_fields; /* how many of the first fields tell two entries apart */
    size_t field_count;
    struct {
        const char *name;
        ecoprof_kind kind;
    } fields[ZP_MAX_FIELDS]; /* in the struct's order */
} zp_list_shape;

extern const zp_list_shape zp_list_shapes[ZP_LIST_KINDS];

/* Any ECOPROF_LIST of such structs. */
typedef struct __attribute__((may_alias)) {
    uint32_t *fields;
    size_t count, capacity;
} zp_any_list;

static inline zp_any_list *zp_list_of(const ecoprof *profile, zp_list_kind kind) {
    return (zp_any_list *)((char *)profile + zp_list_shapes[kind].offset);
}

/* Appends `count` entries of zeros, and returns the fields of the first. */
uint32_t *zp_list_extend(ecoprof *profile, zp_list_kind kind, size_t count);

/* Makes entries that were appended by zp_list_extend findable. */
void zp_list_index(ecoprof *profile, zp_list_kind kind);

/* Appends `count` rows that the caller fills, and returns the number of the first. */
size_t zp_table_extend(ecoprof_table *table, size_t count);
void zp_table_free(ecoprof_table *table);

/* Returns what is wrong with a profile's ids and amounts, or NULL. */
const char *zp_profile_fault(const ecoprof *profile);

#endif
