/* Names as reports show them, and what a name or a path says about whose code it is. */
#ifndef ZP_WRITER_NAMES_H
#define ZP_WRITER_NAMES_H

#include <stdbool.h>

#include "writer/base/pool.h"

typedef struct {
    const char *name;         /* with scopes and template arguments, without parameters */
    const char *full_name;    /* NULL if it would add nothing */
    const char *linkage_name; /* NULL unless it is mangled */
} zp_symbol_names;

/* Names a function from its symbol, or from its qualified name in the source, or from neither.
 * Clones such as f.cold and f.isra.0 get the name of their original. */
zp_symbol_names zp_symbol_names_make(zp_pool *pool, const char *symbol, const char *source_name);

/* The body of an OpenMP construct is a function of its own, named after the one that holds it. */
#define ZP_OPENMP_REGION "[OpenMP region]"
/* Where the symbol says that it is such a body, or NULL. */
const char *zp_symbol_openmp_suffix(const char *symbol);
/* `function` is NULL if it is unknown. */
zp_symbol_names zp_symbol_names_of_region(zp_pool *pool, const zp_symbol_names *function);

/* Whether it is a piece that the compiler took out of a function, which now calls it. */
bool zp_symbol_is_called_part(const char *symbol);

/* malloc and its family, operator new and delete, and std::allocator's way to them. */
bool zp_name_is_allocator(const char *name);
/* Whether the name belongs to the language's implementation: std::, __gnu_cxx::, _start. */
bool zp_name_is_reserved(const char *name);

/* Each takes a path without "." and ".." steps. */
bool zp_path_is_system_source(const char *path);
bool zp_path_is_system_library(const char *path);

#endif
