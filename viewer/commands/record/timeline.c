/* zprof timeline: `zprof run` with everything traced, and the timeline as its report. */
#include "commands/record/run.h"

static int timeline(const zp_arguments *arguments) {
    return zp_run_program(arguments, (zp_run_defaults){.view = ZP_VIEW_TIMELINE});
}

const zp_command zp_command_timeline = {
    .name = "timeline",
    .summary = "run a program and list what it did, in order",
    .description =
        "The same as 'zprof run --timeline': calls, threads, jobs, messages, queries and "
        "requests.\n"
        "Two runs of a deterministic program print the same. Calls need a program that was built\n"
        "with --profile-calls, as sources that are given here are.\n",
    .examples =
        (const zp_example[]){
            {"zprof timeline app.c", "build, run and list every call"},
            {"zprof timeline --trace queries,requests ./server", "with no rebuild"},
            {"zprof timeline --output run.timeline.json ./app", "save the events as JSON"},
            {"zprof timeline --timestamps --chrome-trace -o trace.json ./app", "for Perfetto"},
            {0},
        },
    ZP_RUNS_PROGRAM,
    .run = timeline,
};
