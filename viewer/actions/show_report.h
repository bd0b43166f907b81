/* The work of `zprof view`, which is also that of the console's `view`. */
#ifndef ZP_ACTIONS_SHOW_REPORT_H
#define ZP_ACTIONS_SHOW_REPORT_H

#include "cli/arguments.h"
#include "live/live.h"

#define ZP_VIEW_SYNOPSIS "[OPTIONS] [FILE]"

/* Prints the report that the options ask for: of `live`, or if that is NULL of the file `path`, or
 * if that is NULL too of the newest profile. Returns the status to exit with. */
int zp_view_run(const zp_arguments *arguments, zp_live *live, const char *path);

#endif
