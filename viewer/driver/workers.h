/* A server's forked workers each write a profile, and its requests are in those. */
#ifndef ZP_DRIVER_WORKERS_H
#define ZP_DRIVER_WORKERS_H

#include "analysis/combine/merge.h"
#include "driver/collect.h"

/* The sum of `server` and of its workers that had requests, for zp_merge_free, or NULL if there are
 * none. It gives them a moment to end, and reads those that do not as they are. `has_any_name` says
 * that their profiles need not be named after the server's. */
zp_merge *zp_workers_merge(const zp_ended_run *run, const ecoprof *server, bool has_any_name);

/* Where that sum belongs: "app.all.ecoprof" beside "app.ecoprof". The caller frees it. */
char *zp_workers_output(const zp_ended_run *run);

#endif
