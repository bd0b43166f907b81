/* The timeline as indented text or as JSON. Both are written as they are read, thread by thread,
 * and hold nothing that differs between two runs of a deterministic program. */
#ifndef ZP_REPORT_TIMELINE_H
#define ZP_REPORT_TIMELINE_H

#include "report/report.h"

/* `options->rows` limits each thread to about that many events: what is open then still exits. */
bool zp_timeline_print(const ecoprof *profile, const zp_report_options *options, FILE *out,
                       ecoprof_error *error);

#endif
