/* What the hook on syscall() needs of the hooks on mappings. */
#ifndef ZP_AGENT_HOOKS_MAPPINGS_H
#define ZP_AGENT_HOOKS_MAPPINGS_H

#include "base/system.h"

static inline bool zp_call_changes_mappings(long number) {
    return number == SYS_mmap || number == SYS_munmap || number == SYS_mremap ||
           number == SYS_mprotect;
}

/* Makes such a call through `next`, which is libc's syscall, and counts what it did. */
long zp_call_on_mappings(long (*next)(long, long, long, long, long, long, long), long number,
                         const long arguments[6], const void *caller);

#endif
