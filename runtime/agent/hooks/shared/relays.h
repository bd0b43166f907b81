/* Counts the calls to allocators that hooks cannot see, by redirecting references to them. */
#ifndef ZP_AGENT_SHARED_RELAYS_H
#define ZP_AGENT_SHARED_RELAYS_H

/* For je_malloc and the like, where a library that is loaded now has them. */
void zp_relays_cover_prefixed_allocators(void);
void zp_relays_uncover_prefixed_allocators(void);

#endif
