/* zprof allocations: `zprof run` with the allocation report. */
#include "commands/record/run.h"

static int allocations(const zp_arguments *arguments) {
    return zp_run_program(arguments, (zp_run_defaults){.view = ZP_VIEW_ALLOCATIONS});
}

const zp_command zp_command_allocations = {
    .name = "allocations",
    .summary = "run a program and report its allocations",
    .description = "The same as 'zprof run --allocations': who allocates most, and what is never "
                   "freed.\n",
    .examples =
        (const zp_example[]){
            {"zprof allocations app.c", "build, run and report"},
            {"zprof allocations --allocation-stacks ./app", "show the whole stack of each"},
            {"zprof allocations -o allocations.json ./app", "save the report as JSON"},
            {0},
        },
    ZP_RUNS_PROGRAM,
    .run = allocations,
};
