/* zprof view: any report or export of one profile. */
#include "actions/live_arguments.h"
#include "actions/show_report.h"
#include "cli/messages.h"

static int view(const zp_arguments *arguments) {
    const char *pid = zp_arguments_text(arguments, ZP_OPTION_PID);
    if (!pid && zp_arguments_has(arguments, ZP_OPTION_LAST))
        return zp_say_misused("--last is for a running program; add --pid PID");
    if (!pid) return zp_view_run(arguments, NULL, arguments->operands[0]);
    if (arguments->operand_count) return zp_say_misused("give either --pid or a FILE, not both");
    zp_live live;
    int status = zp_live_from(pid, &live);
    if (status != ZP_EXIT_DONE) return status;
    status = zp_view_run(arguments, &live, NULL);
    zp_live_close(&live);
    return status;
}

const zp_command zp_command_view = {
    .name = "view",
    .synopsis = ZP_VIEW_SYNOPSIS,
    .summary = "read a profile",
    .description =
        "Prints a profile's summary, or another report of it. Without FILE, it takes the newest\n"
        "profile in this folder. If the program was killed, it first finishes the recording.\n"
        "\n"
        "A METRIC is time, self, calls, wait, allocs, alloc-bytes, temp-allocs, live-bytes,\n"
        "peak-bytes, mapped-bytes, leaked-bytes, leaked-blocks, copies or copy-bytes.\n"
        "An RE is a POSIX extended expression.\n",
    .examples =
        (const zp_example[]){
            {"zprof view", "the summary of the newest profile"},
            {"zprof view --text --focus parse app.ecoprof", "more rows, for stacks through parse"},
            {"zprof view --allocation-stacks --mine", "who allocates, without library frames"},
            {"zprof view --folded time -o app.folded", "for speedscope or flamegraph.pl"},
            {"zprof view --from -5s app.ecoprof", "the last five seconds, as before a kill"},
            {"zprof view --pid 4711 --last 10s", "ten seconds of a running program"},
            {0}},
    .groups = ZP_IN(PROCESS) | ZP_IN(WINDOW) | ZP_IN(RANGE) | ZP_IN(REPORT) | ZP_IN(EXPORT) |
              ZP_IN(FILTER) | ZP_IN(OUTPUT),
    .most_operands = 1,
    .run = view,
};
