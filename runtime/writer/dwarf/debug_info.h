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
    uint32_t line;
    bool is_artificial; /* the compiler wrote it */
    zp_result_kind result;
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
    ZP_DEBUG_DAMAGED = 1,       /* libdwarf refused some of it */
    ZP_DEBUG_SPLIT_MISSING = 2, /* a .dwo file is absent, or from another build */
    ZP_DEBUG_UNIT_TOO_LARGE = 4 /* this libdwarf would misread a unit, so only its lines are used */
};

/* NULL if there is none. `elf` and `pool` must outlive it; split files are sought near `path`. */
zp_debug_info *zp_debug_info_open(Elf *elf, const char *path, zp_pool *pool);
void zp_debug_info_close(zp_debug_info *info);

/* Replaces `frames` with those at `address`, outermost first: none if no unit holds it. */
void zp_debug_info_resolve(zp_debug_info *info, uint64_t address, zp_source_frames *frames);

/* The ZP_DEBUG_ faults met so far. */
unsigned zp_debug_info_faults(const zp_debug_info *info);

#endif
