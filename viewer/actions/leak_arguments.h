/* The options that decide which leaks count: --suppress, --suppressions and --snapshot. */
#ifndef ZP_ACTIONS_LEAK_ARGUMENTS_H
#define ZP_ACTIONS_LEAK_ARGUMENTS_H

#include "analysis/heap/suppressions.h"
#include "cli/command.h"

/* Returns an exit status, having said what is wrong. On success, free `patterns`. */
int zp_suppressions_from(const zp_arguments *arguments, zp_suppressions *patterns);

/* Makes the profile's leaks those of the snapshot so named (NULL for the last), less the
 * suppressed. A wrong name is left for the report to refuse. */
void zp_leaks_settle(ecoprof *profile, const zp_suppressions *patterns, const char *snapshot);

#endif
