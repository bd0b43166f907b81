/* `zprof view`, for the console. */
#ifndef ZP_COMMANDS_VIEW_H
#define ZP_COMMANDS_VIEW_H

#include "cli/arguments.h"
#include "live/live.h"

/* Prints the report that the options ask for: of `live`, or if that is NULL of the file `path`, or
 * if that is NULL too of the newest profile. Returns the status to exit with. */
int zp_view_run(const zp_arguments *arguments, zp_live *live, const char *path);

#endif
