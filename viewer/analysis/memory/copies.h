/* Copies by the place that makes them, and which stacks ran inside each. */
#ifndef ZP_ANALYSIS_MEMORY_COPIES_H
#define ZP_ANALYSIS_MEMORY_COPIES_H

#include "analysis/costs/selection.h"
#include "containers/array.h"

typedef enum {
    ZP_COPY_KIND_BYTEWISE,
    ZP_COPY_KIND_CONSTRUCTOR,
    ZP_COPY_KIND_NESTED, /* bytewise, inside a constructor copy */
} zp_copy_kind;

/* The copies of one kind and type in one clause. */
typedef struct {
    ecoprof_id clause; /* its group in zp_group_by_clause */
    ecoprof_string type;
    zp_copy_kind kind;
    int64_t copies, bytes;
    bool is_estimate;   /* a library's code made them, for other lines too, and was sampled */
    bool is_allocators; /* as when realloc moves a block; it then has no type */
    bool has_lines;     /* without them, nothing is known to be inside it */
} zp_copy_place;

typedef struct {
    ZP_ARRAY(zp_copy_place) places; /* entry 0 is none */
    /* The place whose copy each stack is inside: the outermost, if there are several. */
    zp_groups inside;
    uint32_t *of_row; /* the place of each row of the table that the selection keeps */
} zp_copies;

/* Has no places but entry 0 if copies were not recorded. */
zp_copies zp_copies_find(const zp_selection *selection, const zp_groups *clauses);
void zp_copies_free(zp_copies *copies);

typedef struct {
    int64_t count;
    bool is_estimate;
    const zp_copy_place *most; /* its most frequent constructor copy, or NULL */
} zp_notable_copies;

/* Whether the place's copies are bytewise, and of only a few bytes each. */
bool zp_copies_are_small(const zp_copy_place *place);

/* For each clause, the copies that are worth a look: those by constructor, or if it has none, the
 * bytewise ones that are not small. For free(). */
zp_notable_copies *zp_copies_notable(const zp_copies *copies, size_t clause_count);

/* The type for people, or NULL if it is unknown. For free(). */
char *zp_copy_type_name(const zp_selection *selection, const zp_copy_place *place);

#endif
