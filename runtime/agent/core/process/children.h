/* Tells the CPU time of the program's children from that of the agent's own, such as scanners. */
#ifndef ZP_AGENT_CHILDREN_H
#define ZP_AGENT_CHILDREN_H

#include <stdint.h>

/* Leaves out the children that the process had before this program began. */
void zp_children_start(void);

/* Waits for a child of the agent's. */
void zp_children_reap_own(long pid);

/* Of the program's children that it has waited for. */
uint64_t zp_children_cpu_ns(void);

#endif
