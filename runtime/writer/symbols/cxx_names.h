/* C++ names, spelled one way whichever compiler made them. */
#ifndef ZP_WRITER_CXX_NAMES_H
#define ZP_WRITER_CXX_NAMES_H

#include "writer/symbols/names.h"

/* `symbol` is mangled. `source_name`, which may be NULL, stands in if it cannot be read. */
zp_symbol_names zp_cxx_names(zp_pool *pool, const char *symbol, const char *source_name);

#endif
