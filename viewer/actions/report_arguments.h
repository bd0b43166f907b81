/* From the command line to a report, for every command that prints one. */
#ifndef ZP_ACTIONS_REPORT_ARGUMENTS_H
#define ZP_ACTIONS_REPORT_ARGUMENTS_H

#include "cli/arguments.h"
#include "report/report.h"

#define ZP_REPORT_GROUPS                                                                           \
    (ZP_IN(RANGE) | ZP_IN(REPORT) | ZP_IN(EXPORT) | ZP_IN(FILTER) | ZP_IN(OUTPUT))

/* Fills `options`, whose `view` is on entry the one to use if no option names another. Returns
 * ZP_EXIT_DONE, or says what is wrong and returns the status to exit with. */
int zp_report_options_from(const zp_arguments *arguments, zp_report_options *options);

#endif
