/* No hook saw main or the earlier threads begin, so the places in libc where stacks start have to
 * be found on a stack. Signal-safe. */
#ifndef ZP_AGENT_FEATURES_ATTACH_ROOTS_H
#define ZP_AGENT_FEATURES_ATTACH_ROOTS_H

#include "core/process/thread.h"

/* Call in the thread, before its first event. */
void zp_roots_find_own(const zp_thread *thread);

#endif
