/* Tells a library's calls to its own entry points from the program's. */
#ifndef ZP_AGENT_CALLERS_H
#define ZP_AGENT_CALLERS_H

#include <dlfcn.h>
#include <stdbool.h>

static inline bool zp_is_in_same_binary(void *caller, void *function) {
    struct dl_find_object binary;
    return _dl_find_object(function, &binary) == 0 && caller >= binary.dlfo_map_start &&
           caller < binary.dlfo_map_end;
}

#endif
