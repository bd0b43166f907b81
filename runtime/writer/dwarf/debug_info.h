/* A binary's DWARF, as a map from addresses to source.
 *
 * Opening it reads only the address ranges of its units. A unit is decoded when an address first
 * falls in it, and so are a function's inlined calls. */
#ifndef ZP_WRITER_DEBUG_INFO_H
#define ZP_WRITER_DEBUG_INFO_H

#include "writer/base/elf_file.h"
#include "writer/base/pool.h"

typedef struct zp_debug_info zp_debug_info;

/* What a function hands to its caller, as far as that tells an allocator's wrapper. */
typedef enum {
    ZP_RESULT_UNKNOWN,
    ZP_RESULT_MEMORY, /* it returns void *, and takes an integer that may be the size */
    ZP_RESULT_BYTES,  /* it returns char *, or void * without a size, or fills in a void ** */
    ZP_RESULT_OTHER,
} zp_result_kind;

/* A function as the compiler declared it. Any of the texts may be NULL. */
typedef struct {
    const char *name; /* with its namespaces, classes and enclosing functions */
    const char *linkage_name;
    const char *file;
    uint32_t line, column;
    bool is_artificial; /* the compiler wrote it */
    zp_result_kind result;
    uint64_t address; /* if its name is ambiguous: where a symbol may tell more, or 0 */
} zp_declaration;

typedef struct {
    const char *file; /* NULL if unknown */
    uint32_t line, column;
} zp_position;

typedef struct {
    const zp_declaration *function; /* the same pointer for each use; NULL if unknown */
    zp_position position;
} zp_source_frame;

typedef ZP_ARRAY(zp_source_frame) zp_source_frames;

enum {
    ZP_DEBUG_DAMAGED = 1,        /* libdwarf refused some of it */
    ZP_DEBUG_SPLIT_MISSING = 2,  /* a .dwo file is absent, or from another build */
    ZP_DEBUG_SHARED_MISSING = 8, /* so is the file that dwz made */
    ZP_DEBUG_UNIT_TOO_LARGE = 4 /* this libdwarf would misread a unit, so only its lines are used */
};

/* NULL if there is none. `shared` is the file that dwz made for it, or NULL. Both and `pool` must
 * outlive it. Split files are sought near `path`. */
zp_debug_info *zp_debug_info_open(Elf *elf, Elf *shared, const char *path, zp_pool *pool);
void zp_debug_info_close(zp_debug_info *info);

/* Replaces `frames` with those at `address`, outermost first: none if no unit holds it. */
void zp_debug_info_resolve(zp_debug_info *info, uint64_t address, zp_source_frames *frames);

typedef ZP_ARRAY(uint64_t) zp_addresses;

/* The nearest line at or above `position` that has code in the unit of `address`, or 0. Replaces
 * `found` with the addresses of that code. */
uint32_t zp_debug_info_code_above(zp_debug_info *info, uint64_t address, zp_position position,
                                  zp_addresses *found);

/* Visits the MD5 of each file that a frame has named so far, where the compiler recorded one. */
typedef void zp_digest_visitor(const char *file, const uint8_t *digest, void *context);
void zp_debug_info_visit_digests(const zp_debug_info *info, zp_digest_visitor *visit,
                                 void *context);

/* The ZP_DEBUG_ faults met so far. */
unsigned zp_debug_info_faults(const zp_debug_info *info);

#endif
