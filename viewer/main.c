/* The zprof command: picks a command from the table, parses its words and runs it. */
#include <locale.h>
#include <stdio.h>
#include <string.h>

#include "cli/execute.h"
#include "cli/help.h"
#include "cli/messages.h"
#include "commands/table.h"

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
    return command ? zp_execute_command(command, words + 1) : ZP_EXIT_USAGE;
}

int main(int argc, char **argv) {
    /* Names are UTF-8 whatever the user's locale is, and "." in a filter is one letter of them. */
    setlocale(LC_CTYPE, "C.UTF-8");
    return zp_exit_status(dispatch(argc > 0 ? argv + 1 : argv));
}
