/* --patch: the proven advice as a unified diff. */
#ifndef ZP_EXPORT_PATCH_H
#define ZP_EXPORT_PATCH_H

#include "report/report.h"

/* What it leaves out, and why, goes to stderr. It fails if the tooling is missing, or if all that
 * it could have patched has changed since the build. */
bool zp_patch_write(const ecoprof *profile, const zp_report_options *options, FILE *out,
                    ecoprof_error *error);

#endif
