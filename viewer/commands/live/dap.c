/* zprof dap: a debug adapter that profiles. */
#include "cli/command.h"
#include "dap/server.h"

static int run(const zp_arguments *arguments) {
    return zp_dap_serve(arguments->operands);
}

const zp_command zp_command_dap = {
    .name = "dap",
    .synopsis = "[-- ADAPTER [ARGUMENT...]]",
    .summary = "a debug adapter, to profile from an editor",
    .description =
        "Speaks the Debug Adapter Protocol on stdin and stdout, in front of lldb-dap. Debugging\n"
        "is unchanged, and the program is profiled. It adds the requests zprof/start, zprof/stop,\n"
        "zprof/report, zprof/allocations, zprof/heapSnapshot and zprof/timeline.\n",
    .examples =
        (const zp_example[]){
            {"zprof dap", "what an editor runs in place of lldb-dap"},
            {"zprof dap /opt/llvm/bin/lldb-dap", "use an lldb-dap that is not on PATH"},
            {0},
        },
    .most_operands = ZP_ANY_NUMBER,
    .run = run,
};
