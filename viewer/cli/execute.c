/* Runs one command, from its words to its exit status. */
#include "cli/execute.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "cli/arguments.h"
#include "cli/help.h"
#include "cli/messages.h"
#include "terminal/progress.h"

int zp_execute_command(const zp_command *command, char **words) {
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

int zp_exit_status(int status) {
    if (status == ZP_EXIT_DONE && (fflush(stdout) != 0 || ferror(stdout)))
        return zp_say_failed("cannot write the output: %s", strerror(errno));
    return status;
}
