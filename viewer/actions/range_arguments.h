/* --from and --to, and diff's --base-from and --base-to. */
#ifndef ZP_ACTIONS_RANGE_ARGUMENTS_H
#define ZP_ACTIONS_RANGE_ARGUMENTS_H

#include <ecoprof.h>

#include "analysis/history/range.h"
#include "cli/arguments.h"
#include "report/report.h"

typedef struct {
    zp_option_id from, to;
} zp_range_options;

#define ZP_RANGE_OPTIONS ((zp_range_options){ZP_OPTION_FROM, ZP_OPTION_TO})
#define ZP_BASE_RANGE_OPTIONS ((zp_range_options){ZP_OPTION_BASE_FROM, ZP_OPTION_BASE_TO})

bool zp_range_is_given(const zp_arguments *arguments, zp_range_options options);

/* The whole run if neither option is given. */
zp_range zp_range_from(const zp_arguments *arguments, zp_range_options options);

/* Narrows the profile if --from or --to is given. It fails if that leaves the report nothing. */
bool zp_range_apply_for_report(const zp_arguments *arguments, const zp_report_options *options,
                               ecoprof *profile, ecoprof_error *error);

/* Narrows the profile if either option is given. On failure it says why, frees the profile and
 * returns NULL. `profile` may be NULL. */
ecoprof *zp_range_apply(const zp_arguments *arguments, zp_range_options options, ecoprof *profile);

/* If the profile is a range, says its bounds, for an output that has no place for them. */
void zp_range_say(const ecoprof *profile);

/* `path`, followed by the profile's bounds if it is a range. For free(). */
char *zp_range_label(const ecoprof *profile, const char *path);

#endif
