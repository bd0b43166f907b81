/* How a profile holds its history. The run is cut into *slices*, and between two that do not touch
 * it was idle.
 *
 *   history       start_ns, end_ns, cpu_ns, peak_bytes: the slices, in order
 *   history.NAME  row (of the table NAME), slice, and what the row's amounts gained in that slice
 *
 * Rows and slices are positions, from 0. What a row has beyond its history belongs to the last
 * slice. A level, such as live_bytes, may gain less than 0. The gain of peak_bytes is that of
 * live_bytes between the slice's start and its peak. The last slice has no gains, so the rows of
 * its peak are known only if that is the run's. */
#ifndef ZP_FORMAT_HISTORY_TABLES_H
#define ZP_FORMAT_HISTORY_TABLES_H

#define ZP_HISTORY_TABLE "history"
#define ZP_HISTORY_PREFIX ZP_HISTORY_TABLE "."

#endif
