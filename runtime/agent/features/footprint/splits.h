/* Keeps two splits of the RSS in the record: the latest, and the highest. A split takes time in
 * proportion to the RSS, so one is made only when the RSS has changed and time can be spared, or
 * when it has passed the highest by an eighth. All is signal-safe, for one caller at a time. */
#ifndef ZP_AGENT_FOOTPRINT_SPLITS_H
#define ZP_AGENT_FOOTPRINT_SPLITS_H

#include "abi/footprint.h"
#include "base/system.h"

void zp_splits_open(zp_footprint_record *record);

/* `is_falling` says that the RSS is about to fall, which makes a smaller rise worth a split. */
bool zp_split_is_due(zp_footprint_point point, bool is_falling);

/* `start_cpu_ns` is the thread's CPU time before it measured `shares`. */
void zp_split_estimate(zp_footprint_point point, zp_footprint_shares shares, uint64_t start_cpu_ns);

/* The slow and exact way, for the end of the run. Returns NULL if it fails. */
const zp_rss_split *zp_split_measure(zp_footprint_point point);

#endif
