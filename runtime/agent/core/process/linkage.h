/* What differs between libzprof.so, which interposes on libc, and libzprof.a, which wraps it. Each
 * has its own linkage.c under hooks/. */
#ifndef ZP_AGENT_LINKAGE_H
#define ZP_AGENT_LINKAGE_H

#include "base/system.h"

#include <limits.h>

typedef struct {
    bool is_glibc;  /* its blocks are 32 bytes apart, and its entry points never call each other */
    bool is_hidden; /* the program may call an allocator that no hook sees */
    bool is_sanitizer;
    bool has_library_operators; /* operator new and delete only call malloc and free */
} zp_allocator_facts;

/* The program's allocator, as zp_linkage_start found it. */
ZP_INTERNAL zp_allocator_facts zp_program_allocator;

/* Whether every block is one of glibc's, whose layout is known. */
static inline bool zp_heap_is_glibcs(void) {
    return zp_program_allocator.is_glibc && !zp_program_allocator.is_hidden;
}

typedef struct {
    const char *start, *end;
} zp_code_range;

ZP_INTERNAL const zp_code_range zp_agent_code;

static inline bool zp_is_agent_code(uintptr_t address) {
    return address >= (uintptr_t)zp_agent_code.start && address < (uintptr_t)zp_agent_code.end;
}

/* Finds the functions that the hooks forward to. */
zp_allocator_facts zp_linkage_start(void);

/* Called when probes cover the executable's calls to its own allocator: covers the libraries'. */
void zp_linkage_cover_hidden_allocator(void);

/* Has the features told of each catch and longjmp, where the linkage allows it. */
void zp_linkage_watch_unwinding(void);

void zp_linkage_find_tool(char path[PATH_MAX]);

#endif
