/* zprof serve: `zprof run` for a program that runs until it is stopped, reported by request. */
#include <signal.h>

#include "commands/record/run.h"

static int serve(const zp_arguments *arguments) {
    /* A script's background jobs start with SIGINT ignored, and the server would inherit that. */
    signal(SIGINT, SIG_DFL);
    return zp_run_program(arguments, (zp_run_defaults){
                                         .view = ZP_VIEW_REQUESTS,
                                         .settings = (const char *const[]){"SERVE=1", NULL},
                                         .is_server = true,
                                     });
}

const zp_command zp_command_serve = {
    .name = "serve",
    .summary = "run a server and report by request",
    .description =
        "Runs a server until Ctrl+C, then prints a row for each route: count, p50, p99, CPU,\n"
        "allocations and queries. It sees plain HTTP/1.x on the sockets that the server accepts.\n"
        "Ids in paths, query strings, headers, bodies and SQL literals are never stored.\n",
    .examples =
        (const zp_example[]){
            {"zprof serve ./server --port 8080", "send it traffic, then press Ctrl+C"},
            {"zprof serve --waits -o serve.json ./server", "with blocked time, as JSON"},
            {"zprof view --route 'GET /users'", "afterwards: the summary of one route"},
            {0},
        },
    ZP_RUNS_PROGRAM_WITH(0),
    .run = serve,
};
