/* Chooses the routines that each binary's call probes will call, by whether calls are counted,
 * timed or watched. Nothing is set up until a binary has such probes. */
#ifndef ZP_AGENT_PROBES_PROBES_H
#define ZP_AGENT_PROBES_PROBES_H

#include "abi/probes.h"

void zp_probes_read_settings(void);

/* Connects a binary's call probes, and records how it was built. */
void zp_probes_attach(zp_probe_table *table);

#endif
