/* The hooks on malloc, operator new and their families, which forward to the real allocator. */
#ifndef ZP_AGENT_HOOKED_ALLOCATORS_H
#define ZP_AGENT_HOOKED_ALLOCATORS_H

#include "core/process/linkage.h"

/* Finds the allocator that the program would have had. Until then the hooks use the early arena. */
zp_allocator_facts zp_allocator_hooks_start(void);

/* Call after a library was unloaded: it may have been the C++ library. */
void zp_allocator_hooks_forget(void);

#endif
