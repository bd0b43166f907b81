/* What a binary says about whose code a function is. Reports refine this by paths and options. */
#ifndef ZP_WRITER_OWNERSHIP_H
#define ZP_WRITER_OWNERSHIP_H

#include "writer/symbols/binary.h"

bool zp_is_users_source(const zp_binary *binary, const char *file);

/* For a function without a source file, which starts at `start`. `name` is "" if it has none. The
 * executable's are the user's, apart from those of a libc that was linked into it. */
bool zp_is_users_symbol(zp_binary *binary, const char *name, uint64_t start);

/* Its ECOPROF_FUNCTION_IMPLICIT and ECOPROF_FUNCTION_GIVES_ flags. */
uint32_t zp_traits_of(const zp_declaration *declared, const char *name);

#endif
