#include "actions/range_arguments.h"

#include "analysis/history/range.h"
#include "cli/durations.h"
#include "cli/messages.h"
#include "containers/strings.h"

bool zp_range_is_given(const zp_arguments *arguments, zp_range_options options) {
    return zp_arguments_has(arguments, options.from) || zp_arguments_has(arguments, options.to);
}

ecoprof *zp_range_apply(const zp_arguments *arguments, zp_range_options options, ecoprof *profile) {
    if (!profile || !zp_range_is_given(arguments, options)) return profile;
    zp_range range = ZP_WHOLE_RUN;
    const char *from = zp_arguments_text(arguments, options.from);
    const char *to = zp_arguments_text(arguments, options.to);
    if (from) zp_time_parse(from, &range.from_ns);
    if (to) zp_time_parse(to, &range.to_ns);
    ecoprof_error error;
    if (zp_range_narrow(profile, range, &error)) return profile;
    zp_say("%s", error.message);
    ecoprof_free(profile);
    return NULL;
}

char *zp_range_label(const ecoprof *profile, const char *path) {
    zp_range range;
    int64_t run_ns;
    if (!zp_range_of(profile, &range, &run_ns)) return zp_format("%s", path);
    return zp_format("%s (%s to %s)", path, zp_moment_text(range.from_ns).text,
                     zp_moment_text(range.to_ns).text);
}
