/* zprof finish: turns recordings into profiles. The agent runs it as a profiled program ends, and a
 * user runs it on what a killed one left. */
#include <signal.h>
#include <stdlib.h>
#include <zprof_writer.h>

#include "actions/code_rules.h"
#include "actions/serialize.h"
#include "actions/symbol_folders.h"
#include "cli/arguments.h"
#include "cli/messages.h"
#include "driver/destination.h"
#include "views/views.h"

static bool finish_one(const zp_arguments *arguments, const zp_symbol_places *places,
                       const char *path, ecoprof_error *error) {
    zp_writer_options options = {.omit_source = zp_arguments_has(arguments, ZP_OPTION_NO_SOURCE),
                                 .root = zp_arguments_text(arguments, ZP_OPTION_SYSROOT),
                                 .places = places};
    if (zp_arguments_has(arguments, ZP_OPTION_BEFORE_EXEC))
        return zp_recording_finish_before_exec(path, &options, error);

    zp_recording_info recording;
    if (!zp_recording_inspect(path, &recording, error)) return false;
    if (recording.live && !zp_arguments_has(arguments, ZP_OPTION_FROM_AGENT))
        return ecoprof_fail(error, "%s (pid %d) is still recording in %s; let it end first",
                            recording.program, recording.pid, path);
    const char *output = zp_arguments_text(arguments, ZP_OPTION_OUTPUT);
    uint32_t uid = (uint32_t)zp_arguments_number(arguments, ZP_OPTION_SERIALIZE, 0);
    if (uid && output) return zp_snapshot_serialize_from(path, uid, output, error);
    if (output && !zp_destination_check_profile(output, error)) return false;
    if (!output && options.root) { /* the folder that it names is the other machine's */
        zp_recording_place_output_beside(&recording);
        output = recording.output;
    }

    ecoprof *profile = zp_recording_finish(path, output, &options, error);
    if (!profile) return false;
    const char *shown = zp_destination_shown(output ? output : recording.output);
    zp_report_options summary = {0};
    zp_code_rules_from(arguments, &summary.filters);
    bool is_reported = zp_arguments_has(arguments, ZP_OPTION_QUIET) ||
                       zp_report_print(profile, shown, &summary, stderr, error);
    ecoprof_free(profile);
    return is_reported;
}

static int finish(const zp_arguments *arguments) {
    if (arguments->operand_count > 1 && zp_arguments_has(arguments, ZP_OPTION_OUTPUT))
        return zp_say_misused("--output names one profile; finish one recording at a time");
    /* These come from the program's surroundings, and should be errors, not deaths. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    ecoprof_error error;
    char **folders = zp_symbol_folders_from(arguments, &error);
    if (!folders) return zp_say_failed("%s", error.message);
    zp_symbol_places places = {.folders = folders};
    int status = ZP_EXIT_DONE;
    for (char **path = arguments->operands; *path; path++)
        if (!finish_one(arguments, &places, *path, &error))
            status = zp_say_failed("%s", error.message);
    free((void *)folders);
    return status;
}

const zp_command zp_command_finish = {
    .name = "finish",
    .synopsis = "[OPTIONS] RECORDING...",
    .summary = "make a profile from the recording that a killed program left",
    .description =
        "A program records into PROFILE.PID.rec, which becomes the profile when it exits. After a\n"
        "crash or a kill the recording stays. This writes its profile, prints the summary and\n"
        "removes it. Do it before rebuilding the program, whose debug information it needs.\n"
        "With --sysroot the recording is another machine's, and the profile is written beside "
        "it.\n",
    .examples =
        (const zp_example[]){
            {"zprof finish app.ecoprof.4711.rec", "write app.ecoprof"},
            {"zprof finish -o /tmp/app.ecoprof app.ecoprof.4711.rec", "write it elsewhere"},
            {"zprof finish --sysroot board --symbols build *.rec", "those of another machine"},
            {0},
        },
    .groups = ZP_IN(FINISH) | ZP_IN(OUTPUT),
    .least_operands = 1,
    .most_operands = ZP_ANY_NUMBER,
    .run = finish,
};
