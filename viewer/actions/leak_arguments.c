/* Reads the leak suppressions that the options name, and applies them to a profile's snapshots. */
#include "actions/leak_arguments.h"

#include "analysis/heap/view.h"
#include "cli/messages.h"
#include "containers/strings.h"

int zp_suppressions_from(const zp_arguments *arguments, zp_suppressions *patterns) {
    ecoprof_error error;
    int status = ZP_EXIT_DONE;
    for (size_t i = 0; status == ZP_EXIT_DONE && i < arguments->option_count; i++) {
        zp_given_option given = arguments->options[i];
        if (given.id == ZP_OPTION_SUPPRESS && !zp_suppressions_add(patterns, given.value, &error))
            status = zp_say_misused("%s", error.message);
        if (given.id == ZP_OPTION_SUPPRESSIONS &&
            !zp_suppressions_read(patterns, given.value, &error))
            status = zp_say_failed("%s", error.message);
    }
    if (status != ZP_EXIT_DONE) zp_strings_free(patterns);
    return status;
}

void zp_leaks_settle(ecoprof *profile, const zp_suppressions *patterns, const char *snapshot) {
    size_t index;
    ecoprof_error ignored;
    zp_suppressions_apply(patterns, profile);
    if ((!patterns->count && !snapshot) || !zp_snapshot_choose(profile, snapshot, &index, &ignored))
        return;
    zp_graph_tally_leaks(profile, zp_snapshot_at(profile, index)->graph);
}
