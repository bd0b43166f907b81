/* Saves a heap snapshot by itself, for zprof_snapshot_serialize and the live commands. */
#ifndef ZP_ACTIONS_SERIALIZE_H
#define ZP_ACTIONS_SERIALIZE_H

#include <ecoprof.h>

/* Writes one snapshot of a profile: in V8's format if `output` ends in .heapsnapshot, and otherwise
 * as a profile that has no other. */
bool zp_snapshot_write(const ecoprof *profile, size_t index, const char *output,
                       ecoprof_error *error);

/* The same from a recording, which stays. */
bool zp_snapshot_serialize_from(const char *recording, uint32_t uid, const char *output,
                                ecoprof_error *error);

#endif
