/* The parts of the first heap that the program took for itself, with sbrk or brk. They lie between
 * malloc's, and nothing in memory tells them apart. */
#ifndef ZP_AGENT_SNAPSHOT_BREAKS_H
#define ZP_AGENT_SNAPSHOT_BREAKS_H

#include "features/snapshot/scanner.h"

/* The program has moved the break. Like sbrk itself, this is for one thread at a time. */
void zp_break_moved(uintptr_t from, uintptr_t to);

/* In order of address. */
const zp_range *zp_break_parts(size_t *count);

#endif
