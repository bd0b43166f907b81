/* Names this process's profile. Signal-safe. */
#ifndef ZP_AGENT_OUTPUT_H
#define ZP_AGENT_OUTPUT_H

#include "base/text.h"

/* Writes an absolute path. The pid is in it if the process is a descendant of a profiled one that
 * would have the same name. */
void zp_output_name(zp_text *path, uint32_t pid, bool is_forked);

/* Whether `zprof run --children` reached this program by way of another. */
bool zp_is_followed_child(void);

#endif
