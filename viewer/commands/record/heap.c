/* zprof heap: `zprof run` with a snapshot at exit, and its report. */
#include "commands/record/run.h"

static int heap(const zp_arguments *arguments) {
    static const char *const settings[] = {"HEAP=1", NULL};
    return zp_run_program(arguments, (zp_run_defaults){.view = ZP_VIEW_HEAP, .settings = settings});
}

const zp_command zp_command_heap = {
    .name = "heap",
    .summary = "run a program and report what holds its memory, and what it leaks",
    .description = "The same as 'zprof run --heap': takes a heap snapshot as the program exits.\n",
    .examples =
        (const zp_example[]){
            {"zprof heap app.c", "build, run and report"},
            {"zprof heap --suppressions known.supp ./app", "leave out the leaks that are known"},
            {"zprof heap --snapshot-signal USR2 ./server", "also take one at each kill -USR2"},
            {0},
        },
    ZP_RUNS_PROGRAM,
    .run = heap,
};
