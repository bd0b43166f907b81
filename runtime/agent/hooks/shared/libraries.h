/* Where the hooks on an optional library forward to.
 *
 * The library may be absent, or be opened later, and plugins may each bring a copy of their own.
 * A hooked call must reach the same copy as its caller's other calls do, so the answer is found for
 * each calling binary, once. The first call from a binary takes the loader's lock. */
#ifndef ZP_AGENT_LIBRARIES_H
#define ZP_AGENT_LIBRARIES_H

#include "libc/symbols.h"

#define ZP_LIBRARY_FUNCTION_LIMIT 21

typedef struct {
    zp_symbol functions[ZP_LIBRARY_FUNCTION_LIMIT];
    bool is_caller;       /* the call came from the library itself */
    bool shows_own_calls; /* its own calls to its first function reach the hook */
} zp_library;

/* The library that `caller` means. It has the first of `names`, which end with NULL, and its
 * functions are in their order. Those that it lacks are NULL. The result may be in `spare`. */
const zp_library *zp_library_of(void *caller, const char *const *names, zp_library *spare);

/* In a hook: declares `library`. */
#define ZP_FIND_LIBRARY(names)                                                                     \
    zp_library spare_library;                                                                      \
    const zp_library *library = zp_library_of(__builtin_return_address(0), names, &spare_library)

/* Call after a binary was unloaded. */
void zp_libraries_forget(void);

#endif
