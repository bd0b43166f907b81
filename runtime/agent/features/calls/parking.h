/* Pauses the counting of calls. The probes go on following the program, so that paths are right
 * afterwards, but each node is *parked*: it points to scratch counters in place of its own. */
#ifndef ZP_AGENT_CALL_PARKING_H
#define ZP_AGENT_CALL_PARKING_H

#include "features/calls/tree.h"

bool zp_call_parking_start(size_t node_limit);

/* Parks every thread's nodes, or brings them back. */
void zp_call_parking_set(bool is_paused);

/* Call once a new node is whole. */
void zp_call_parking_admit(zp_call_node *node);

#endif
