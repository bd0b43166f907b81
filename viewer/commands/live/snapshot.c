/* zprof snapshot: a heap snapshot of a running program, saved, with what grew since the last. */
#include <stdlib.h>
#include <string.h>

#include "actions/live_arguments.h"
#include "actions/report_arguments.h"
#include "actions/serialize.h"
#include "cli/messages.h"
#include "containers/strings.h"
#include "driver/destination.h"
#include "driver/words.h"
#include "views/views.h"

/* Beside the profile that the process will write. */
static char *default_output(const zp_live *live, uint32_t uid) {
    const char *profile = live->process.recording.output;
    size_t stem = strlen(profile) - zp_ends_with(profile, ECOPROF_SUFFIX) * strlen(ECOPROF_SUFFIX);
    return zp_format("%.*s.%d.snapshot%u" ECOPROF_SUFFIX, (int)stem, profile, live->process.pid,
                     uid);
}

static int save(const zp_live *live, const ecoprof *profile, const char *output, FILE *out) {
    size_t last = profile->snapshots.count - 1;
    uint32_t uid = profile->snapshots.items[last].uid;
    char *path = output ? zp_format("%s", output) : default_output(live, uid);
    ecoprof_error error;
    int status = ZP_EXIT_DONE;
    if (zp_snapshot_write(profile, last, path, &error)) {
        zp_message_disarm(path);
        fprintf(out, "Snapshot %u is in %s\n", uid, zp_destination_shown(path));
    } else {
        status = zp_say_failed("%s. Nothing is lost: in `zprof console %d`, enter `save %u FILE`",
                               error.message, live->process.pid, uid);
    }
    free(path);
    return status;
}

static int take(zp_live *live, const zp_arguments *arguments, const zp_report_options *options) {
    ecoprof_error error;
    ecoprof *profile = zp_live_take_snapshot(live, arguments->operands[1], &error);
    if (!profile) return zp_say_failed("%s", error.message);
    int status = save(live, profile, zp_arguments_text(arguments, ZP_OPTION_OUTPUT),
                      options->json ? stderr : stdout);
    if (!zp_report_print(profile, live->label, options, stdout, &error))
        status = zp_say_failed("%s", error.message);
    ecoprof_free(profile);
    return status;
}

static int snapshot(const zp_arguments *arguments) {
    zp_report_options options = {.view = ZP_VIEW_HEAP};
    int status = zp_report_options_from(arguments, &options);
    options.is_growth_only = true;

    zp_live live;
    if (status == ZP_EXIT_DONE) status = zp_live_from(arguments->operands[0], &live);
    if (status != ZP_EXIT_DONE) return status;
    status = take(&live, arguments, &options);
    zp_live_close(&live);
    return status;
}

const zp_command zp_command_snapshot = {
    .name = "snapshot",
    .synopsis = "[OPTIONS] PID [TITLE]",
    .summary = "take a heap snapshot of a running program",
    .description =
        "Stops the program for a moment, and prints its leaks and its holders, or what grew since\n"
        "its last snapshot.\n"
        "The snapshot goes to PROGRAM.PID.snapshotN.ecoprof beside the program's\n"
        "profile, and will be in that too. A FILE named *.heapsnapshot is for Chrome DevTools.\n",
    .examples =
        (const zp_example[]){{"zprof snapshot 4711 before", "a first snapshot, with a title"},
                             {"zprof snapshot 4711 after", "a second, and what grew in between"},
                             {0}},
    .groups = ZP_IN(SNAPSHOT) | ZP_IN(FILTER) | ZP_IN(OUTPUT),
    .least_operands = 1,
    .most_operands = 2,
    .run = snapshot,
};
