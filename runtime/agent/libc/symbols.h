/* Finds symbols in the loaded binaries. Unlike dlsym it never allocates, leaves dlerror alone, and
 * sees libraries that were opened with RTLD_LOCAL. It takes the loader's lock. Only libzprof.so
 * has this part. */
#ifndef ZP_AGENT_SYMBOLS_H
#define ZP_AGENT_SYMBOLS_H

#include "base/system.h"

typedef struct {
    void *address;      /* NULL if there is none */
    const char *binary; /* its file's base name */
    size_t size_bytes;
} zp_symbol;

typedef enum { ZP_BEFORE_AGENT, ZP_AFTER_AGENT } zp_symbol_scope;

/* Points the agent's own calls straight at libc. A sanitizer's stand-ins for its functions crash
 * until the sanitizer has started. Call first, while there is one thread. */
void zp_symbols_bind_to_libc(void);

/* The first definition of the default version, in the loader's order. */
zp_symbol zp_symbol_find(const char *name, zp_symbol_scope scope);

struct link_map;

/* The binary whose `name` the loader would give to `caller` if there were no agent, or NULL: one
 * that was loaded at the start, else the caller's or one that it needs, else any. */
const struct link_map *zp_symbol_definer(const char *name, const struct link_map *caller);

zp_symbol zp_symbol_in(const struct link_map *binary, const char *name);

/* Whether a binary reaches its own definition through the loader, and so through a hook. */
bool zp_symbol_is_referenced_in(const struct link_map *binary, const char *name);

/* Points at `target` every reference to `name` that the binaries in `scope` have. If
 * `original` is not NULL, that includes variables that were initialized with it and still hold it.
 */
void zp_symbol_redirect(const char *name, zp_symbol_scope scope, const void *original,
                        void *target);

/* Whether `zprof attach` loaded the agent. If so, it counts as standing just after the executable,
 * as if it had been preloaded. Call before all else. */
bool zp_symbols_find_lateness(void);

/* For such an agent: makes the program call the hooks for which `is_wanted` holds, and no longer
 * the others. Other threads may run meanwhile. The symbols that the hooks stand for are changed
 * too, so the loader itself gives the hooks to lazy references and to libraries opened later. */
void zp_symbols_divert(bool (*is_wanted)(const char *name));

#endif
