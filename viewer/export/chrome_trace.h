/* The timeline in Chrome's trace event format, for Perfetto and speedscope. */
#ifndef ZP_EXPORT_CHROME_TRACE_H
#define ZP_EXPORT_CHROME_TRACE_H

#include "report/report.h"

bool zp_chrome_trace_write(const ecoprof *profile, const zp_report_options *options, FILE *out,
                           ecoprof_error *error);

#endif
