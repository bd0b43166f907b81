/* Where a program keeps pointers outside its blocks. */
#ifndef ZP_AGENT_SNAPSHOT_ROOTS_H
#define ZP_AGENT_SNAPSHOT_ROOTS_H

#include "features/snapshot/scanner.h"

/* In the process, on its first thread. */
void zp_roots_start(void);

/* In the scanner, once the blocks are collected: a list of zp_snapshot_root. A root may have blocks
 * inside it, which are no part of it. `resized` is from zp_resizes_collect. */
zp_scan_list zp_roots_collect(const zp_scan_request *request, zp_scan_list resized);

#endif
