/* The one way into every report and export: choose a view and filters, and print a profile. */
#ifndef ZP_VIEWS_VIEWS_H
#define ZP_VIEWS_VIEWS_H

#include "report/report.h"

/* Finds wrong usage that needs no profile, such as an unknown metric or a bad expression, so that
 * a command can refuse it before it runs anything. */
bool zp_report_check(const zp_report_options *options, ecoprof_error *error);

/* Whether the view is in an outside format, which has no place for warnings. */
bool zp_report_is_export(const zp_report_options *options);

/* Prints to `out`, with colour if that is a terminal. `path` names the profile in the heading. */
bool zp_report_print(const ecoprof *profile, const char *path, const zp_report_options *options,
                     FILE *out, ecoprof_error *error);

/* Prints into the file `output`. A failure leaves an earlier file as it was. */
bool zp_report_save(const ecoprof *profile, const char *path, const zp_report_options *options,
                    const char *output, ecoprof_error *error);

#endif
