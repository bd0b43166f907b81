/* The zprof command: picks a command from the table, parses its words and runs it. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "cli/arguments.h"
#include "cli/help.h"
#include "cli/messages.h"
#include "commands/table.h"
#include "terminal/progress.h"

static int run_command(const zp_command *command, char **words) {
    zp_arguments arguments;
    int status = zp_arguments_parse(&arguments, command, words);
    if (status == ZP_EXIT_DONE) {
        if (zp_arguments_has(&arguments, ZP_OPTION_HELP))
            zp_help_print_command(stdout, command);
        else
            status = command->run(&arguments);
    }
    zp_progress_stop();
    zp_arguments_free(&arguments);
    return status;
}

static int dispatch(char **words) {
    if (!words[0]) {
        zp_help_print_overview(stderr, zp_commands);
        return ZP_EXIT_USAGE;
    }
    if (strcmp(words[0], "--version") == 0) {
        puts("zprof " ZPROF_VERSION);
        return ZP_EXIT_DONE;
    }
    bool asks_for_help = strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0;
    const zp_command *command = asks_for_help ? &zp_command_help : zp_command_require(words[0]);
    return command ? run_command(command, words + 1) : ZP_EXIT_USAGE;
}

int main(int argc, char **argv) {
    int status = dispatch(argc > 0 ? argv + 1 : argv);
    if (status == ZP_EXIT_DONE && (fflush(stdout) != 0 || ferror(stdout)))
        return zp_say_failed("cannot write the output: %s", strerror(errno));
    return status;
}
