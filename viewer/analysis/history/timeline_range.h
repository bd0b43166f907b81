/* Cuts a profile's timeline to a range of the run. */
#ifndef ZP_ANALYSIS_HISTORY_TIMELINE_RANGE_H
#define ZP_ANALYSIS_HISTORY_TIMELINE_RANGE_H

#include <ecoprof.h>

/* An event that reaches past a bound is cut at it. Returns false, and changes nothing, unless the
 * profile has a sound timeline with timestamps. */
bool zp_timeline_narrow(ecoprof *profile, int64_t from_ns, int64_t to_ns);

#endif
