/* Names for what a snapshot's file gives by number: the origins of blocks, the variables in roots,
 * and the fields that pointers lie in. */
#ifndef ZP_WRITER_SNAPSHOT_SOURCES_H
#define ZP_WRITER_SNAPSHOT_SOURCES_H

#include "abi/snapshot.h"
#include "heap/graph.h"
#include "writer/types/types.h"

/* Words this near to an object's start have a label each; further ones share by field. */
#define ZP_NEAR_WORDS 16

typedef struct {
    zp_path_id path;
    bool is_layout_known;
    const zp_layout *layout;
    uint32_t near_labels[ZP_NEAR_WORDS]; /* plus 1 */
} zp_source_facts;

/* Set the first two fields. */
typedef struct {
    zp_conversion *conversion;
    zp_graph *graph;
    ZP_ARRAY(zp_source_facts) facts; /* by origin */
    uint32_t *cell_origins;          /* plus 1 */
    zp_map path_origins, labels_by_field, labels_by_content;
    uint64_t run_start, run_end; /* of the latest pointers in data that has no symbols */
    uint64_t mappings_start;     /* of the first that holds a pointer */
} zp_sources;

void zp_sources_free(zp_sources *self);

uint32_t zp_origin_of_cell(zp_sources *self, uint32_t id);

/* The part of a root that gets a node of its own: a variable, or in a binary's data that has
 * no symbols a run of pointers, or else all of it. The program's mappings share one, as they do a
 * name. */
typedef struct {
    uint64_t address;
    zp_variable variable; /* with no name if there is none */
} zp_root_part;

zp_root_part zp_root_part_at(zp_sources *self, const zp_snapshot_root *root, uint64_t offset_bytes);
uint32_t zp_origin_of_root(zp_sources *self, const zp_snapshot_root *root,
                           const zp_root_part *part);

/* Whether the root may hold the allocator's own pointers, to the headers of its chunks. */
bool zp_root_sees_allocator(zp_sources *self, const zp_snapshot_root *root,
                            const zp_root_part *part);

uint32_t zp_label_at(zp_sources *self, uint32_t origin, uint64_t offset_bytes);

/* The label of a word in the tail of such a block as zp_has_tail finds. Returns false if the word
 * is part of the object after all. */
bool zp_label_in_tail(zp_sources *self, uint32_t origin, uint64_t offset_bytes, uint32_t *label);

/* Whether the word is a vector's end or the end of its storage, either of which may lead just past
 * that storage and into the next block. */
bool zp_is_vector_end(zp_sources *self, uint32_t origin, uint64_t offset_bytes);

#endif
