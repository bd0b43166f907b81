/* zprof view: any report or export of one profile. */
#include <stdlib.h>

#include "cli/arguments.h"
#include "cli/messages.h"
#include "commands/leak_arguments.h"
#include "commands/open_profile.h"
#include "commands/report_arguments.h"
#include "commands/table.h"
#include "report/progress.h"

static int show(const ecoprof *profile, const char *path, const zp_report_options *options,
                const char *output) {
    int status = zp_profile_protect(path, output);
    if (status != ZP_EXIT_DONE) return status;
    zp_progress_show("analysing %s", path);
    ecoprof_error error;
    bool is_shown = output ? zp_report_save(profile, path, options, output, &error)
                           : zp_report_print(profile, path, options, stdout, &error);
    if (!is_shown) return zp_say_failed("%s", error.message);

    char *miss = zp_report_is_export(options) ? zp_filters_miss(profile, &options->filters) : NULL;
    if (miss) zp_say("%s", miss);
    free(miss);
    return ZP_EXIT_DONE;
}

static int view(const zp_arguments *arguments) {
    zp_report_options options = {0};
    int status = zp_report_options_from(arguments, &options);
    zp_suppressions suppressions = {0};
    if (status == ZP_EXIT_DONE) status = zp_suppressions_from(arguments, &suppressions);
    if (status != ZP_EXIT_DONE) return status;

    char *newest = arguments->operand_count ? NULL : zp_profile_newest();
    const char *path = arguments->operand_count ? arguments->operands[0] : newest;
    if (path) zp_progress_show("reading %s", path);
    ecoprof *profile = path ? zp_profile_open(path) : NULL;
    if (profile) zp_leaks_settle(profile, &suppressions, options.snapshot);
    zp_suppressions_free(&suppressions);
    status = profile ? show(profile, path, &options, zp_arguments_text(arguments, ZP_OPTION_OUTPUT))
                     : ZP_EXIT_FAILED;
    ecoprof_free(profile);
    free(newest);
    return status;
}

const zp_command zp_command_view = {
    .name = "view",
    .synopsis = "[OPTIONS] [FILE]",
    .summary = "read a profile",
    .description =
        "Prints a profile's summary, or another report of it. Without FILE, it takes the newest\n"
        "profile in this folder. If the program was killed, it first finishes the recording.\n"
        "\n"
        "A METRIC is time, self, calls, wait, allocs, alloc-bytes, temp-allocs, live-bytes,\n"
        "peak-bytes, leaked-bytes, copies or copy-bytes. An RE is a POSIX extended expression.\n",
    .examples =
        (const zp_example[]){
            {"zprof view", "the summary of the newest profile"},
            {"zprof view --text --focus parse app.ecoprof", "more rows, for stacks through parse"},
            {"zprof view --allocation-stacks --mine", "who allocates, without library frames"},
            {"zprof view --folded time -o app.folded", "for speedscope or flamegraph.pl"},
            {0}},
    .groups = ZP_IN(REPORT) | ZP_IN(EXPORT) | ZP_IN(FILTER) | ZP_IN(OUTPUT),
    .most_operands = 1,
    .run = view,
};
