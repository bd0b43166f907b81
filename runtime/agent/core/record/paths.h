/* Gives each distinct stack a small id, shared by all threads. Signal-safe and free of locks. */
#ifndef ZP_AGENT_PATHS_H
#define ZP_AGENT_PATHS_H

#include "core/record/recording.h"

bool zp_paths_start(void);

/* Returns the path that is `root` followed by `frames`, which are given leaf first and whose
 * parents are ignored. Once the table is under pressure, a frame that is already on the path leads
 * back to its node. When it is full, the result is ZP_PATH_TRUNCATED. */
zp_path_id zp_path_intern(zp_path_id root, const zp_path *frames, size_t count);

#endif
