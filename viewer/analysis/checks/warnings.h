/* All that makes a report less trustworthy: what the profile itself lists, and what follows from
 * its numbers and from the filters. */
#ifndef ZP_ANALYSIS_CHECKS_WARNINGS_H
#define ZP_ANALYSIS_CHECKS_WARNINGS_H

#include "analysis/costs/selection.h"
#include "containers/strings.h"

typedef zp_strings zp_warnings;

/* The gravest come first. */
zp_warnings zp_warnings_of(const zp_selection *selection);
/* The same, for a report that shows no CPU time. */
zp_warnings zp_warnings_apart_from_cpu(const zp_selection *selection);

/* How the run ended, such as "exit status 0" or "killed by SIGSEGV". For free(). */
char *zp_describe_ending(const ecoprof_run *run);

#endif
