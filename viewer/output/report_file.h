/* Keeps a report from replacing anything but an earlier report of zprof's. */
#ifndef ZP_OUTPUT_REPORT_FILE_H
#define ZP_OUTPUT_REPORT_FILE_H

#include <ecoprof.h>

/* Folded stacks with no callers look like any list of names and numbers, so only more folded stacks
 * replace those. */
bool zp_file_may_become_report(const char *path, bool is_folded, ecoprof_error *error);

#endif
