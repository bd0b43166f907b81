/* What `zprof finish` does for zprof_snapshot_serialize. */
#ifndef ZP_COMMANDS_SERIALIZE_H
#define ZP_COMMANDS_SERIALIZE_H

#include <ecoprof.h>

/* Writes one snapshot of a recording, which stays: in V8's format if `output` ends in
 * .heapsnapshot, and otherwise as a profile. */
bool zp_snapshot_serialize_from(const char *recording, uint32_t uid, const char *output,
                                ecoprof_error *error);

#endif
