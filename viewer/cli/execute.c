/* Runs one command, from its words to its exit status. */
#include "cli/execute.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zprof_writer.h>

#include "cli/arguments.h"
#include "cli/help.h"
#include "cli/messages.h"
#include "containers/strings.h"
#include "terminal/progress.h"

/* Any command may come to finish a recording, so the writer takes these from the environment. */
static void export_source_maps(const zp_arguments *arguments) {
    char **maps = zp_arguments_all(arguments, ZP_OPTION_SOURCE_MAP);
    for (size_t i = 0; maps[i]; i++) {
        char *all =
            zp_format("%s%s%s", i ? getenv(ZP_SOURCE_MAP_VARIABLE) : "", i ? "\n" : "", maps[i]);
        setenv(ZP_SOURCE_MAP_VARIABLE, all, true);
        free(all);
    }
    free((void *)maps);
}

int zp_execute_command(const zp_command *command, char **words) {
    zp_arguments arguments;
    int status = zp_arguments_parse(&arguments, command, words);
    if (status == ZP_EXIT_DONE) {
        export_source_maps(&arguments);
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
