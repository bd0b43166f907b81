/* zprof symbolize: names a stripped program's profile later and elsewhere. */
#include "abi/launch.h"
#include "actions/debuginfod.h"
#include "actions/open_profile.h"
#include "actions/symbol_folders.h"
#include "cli/arguments.h"
#include "cli/messages.h"
#include "containers/strings.h"
#include "driver/destination.h"
#include "output/figures.h"
#include "terminal/progress.h"

/* Says which binaries of the user's still have no lines. Returns how many. */
static size_t list_unnamed(const ecoprof *profile) {
    bool *lacks_lines = zp_allocate(profile->modules.count, sizeof *lacks_lines);
    for (size_t id = 1; id < profile->functions.count; id++)
        if (profile->functions.items[id].flags & ECOPROF_FUNCTION_USER)
            lacks_lines[profile->functions.items[id].module] = true;
    for (size_t id = 1; id < profile->functions.count; id++)
        if (profile->functions.items[id].file)
            lacks_lines[profile->functions.items[id].module] = false;
    size_t count = 0;
    for (size_t id = 1; id < profile->modules.count; id++) {
        if (!lacks_lines[id]) continue;
        const ecoprof_module *module = &profile->modules.items[id];
        const char *name = zp_base_name(ecoprof_text(profile, module->path));
        if (module->build_id)
            zp_say(
                "found no debug information for %s, build id %s; name its folder with --symbols, "
                "or its server in DEBUGINFOD_URLS",
                name, ecoprof_text(profile, module->build_id));
        else
            zp_say("%s has no build id to find its debug file by; link it with -Wl,--build-id",
                   name);
        count++;
    }
    free(lacks_lines);
    return count;
}

static int rename_and_save(const char *path, const char *output, const zp_writer_options *options) {
    ecoprof *profile = zp_profile_open(path);
    if (!profile) return ZP_EXIT_FAILED;
    zp_progress_show("naming the code of %s", path);
    size_t renamed_count = 0, old_line_count = profile->source_lines.count;
    ecoprof_error error;
    profile = zp_profile_symbolize(profile, options, &renamed_count, &error);
    if (!profile) return zp_say_failed("cannot symbolize %s: %s", path, error.message);

    bool is_better = renamed_count || profile->source_lines.count > old_line_count;
    int status = ZP_EXIT_DONE;
    if (list_unnamed(profile) && !is_better)
        status = zp_say_failed("%s is left as it was", path);
    else if (!ecoprof_write(profile, output, &error))
        status = zp_say_failed("%s", error.message);
    else
        zp_say("named %s in %s", zp_counted((int64_t)renamed_count, "more place").text, output);
    ecoprof_free(profile);
    return status;
}

static int symbolize(const zp_arguments *arguments) {
    const char *path = arguments->operands[0];
    const char *output = zp_arguments_text(arguments, ZP_OPTION_OUTPUT);
    if (!output && zp_ends_with(path, ZP_RECORDING_SUFFIX))
        return zp_say_misused("%s is a recording; name the profile with -o", path);
    ecoprof_error error;
    if (output && !zp_destination_check_profile(output, &error))
        return zp_say_failed("%s", error.message);

    char **folders = zp_symbol_folders_from(arguments, &error);
    if (!folders) return zp_say_failed("%s", error.message);
    zp_symbol_places places = {.folders = folders};
    zp_writer_options options = {.places = &places,
                                 .omit_source = zp_arguments_has(arguments, ZP_OPTION_NO_SOURCE)};
    int status = zp_debuginfod_connect(&places, &error)
                     ? rename_and_save(path, output ? output : path, &options)
                     : zp_say_failed("%s", error.message);
    zp_debuginfod_disconnect(&places);
    free((void *)folders);
    return status;
}

const zp_command zp_command_symbolize = {
    .name = "symbolize",
    .synopsis = "[OPTIONS] FILE",
    .summary = "name a stripped program's profile from its debug files",
    .description = "Adds functions, lines and source to what the profile shows as offsets, and "
                   "replaces FILE.\n"
                   "Debug files are found by build id: in /usr/lib/debug, under --symbols, and on "
                   "the servers\n"
                   "in DEBUGINFOD_URLS. No other command asks a server.\n",
    .examples =
        (const zp_example[]){
            {"zprof symbolize app.ecoprof --symbols build", "from the unstripped build"},
            {"zprof symbolize app.ecoprof -o named.ecoprof", "from DEBUGINFOD_URLS, as a copy"},
            {0},
        },
    .groups = ZP_IN(SYMBOLS) | ZP_IN(OUTPUT),
    .least_operands = 1,
    .most_operands = 1,
    .run = symbolize,
};
