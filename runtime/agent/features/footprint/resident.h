/* What the process's resident pages are for. All is signal-safe, for one caller at a time. */
#ifndef ZP_AGENT_RESIDENT_H
#define ZP_AGENT_RESIDENT_H

#include "abi/footprint.h"
#include "base/system.h"

/* The part of a zp_rss_split that has the figure ZP_FOOTPRINT_RSS_<id>. */
#define ZP_PART(split, id) ((split)->parts[ZP_FOOTPRINT_RSS_##id - ZP_FOOTPRINT_RSS_LIVE])

/* For the end of the run: it is slow, and reads memory that another thread could unmap. `split`
 * starts as zero. Returns false without /proc or a free descriptor. */
bool zp_resident_measure(zp_rss_split *split, uint64_t live_bytes);

/* For any moment. It needs no shadow: the allocator gets the anonymous memory that is nothing else.
 * `point` and `shares` give the totals. */
bool zp_resident_estimate(zp_rss_split *split, zp_footprint_point point,
                          zp_footprint_shares shares);

/* The kernel's figure, or 0. */
uint64_t zp_resident_peak_bytes(void);

/* The two halves of an estimate of zprof's part. The agent's private memory is slow to measure. The
 * recording is quick, and is among the `file_bytes` that the kernel counts. */
uint64_t zp_resident_private_bytes(void);
uint64_t zp_resident_recorded_bytes(uint64_t file_bytes);

#endif
