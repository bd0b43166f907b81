/* What the names of the C and C++ libraries say about blocks. Results may be in `pool`. */
#ifndef ZP_WRITER_LIBRARY_TYPES_H
#define ZP_WRITER_LIBRARY_TYPES_H

#include "writer/base/pool.h"

/* The type of all that the function allocates, as for strdup or std::allocator<T>; or NULL. */
const char *zp_type_allocated_by(zp_pool *pool, const char *function);

/* The name under which reports show `type`: T for the block of std::make_shared<T>, and
 * std::string for its long form wherever that occurs. */
const char *zp_type_shown_name(zp_pool *pool, const char *type);

#endif
