/* zprof-finish is zprof with only its `finish` command, and takes the same arguments.
 *
 * Every profiled program waits for it at exit, so it links only the libraries that finishing needs.
 * Loading those of the server, the screen and the console, which bring in a TLS library, takes
 * `zprof --version` from 1.0 ms to 3.3 ms. */
#include <string.h>

#include "cli/execute.h"
#include "cli/messages.h"
#include "commands/table.h"

int main(int argc, char **argv) {
    if (argc < 2 || strcmp(argv[1], zp_command_finish.name) != 0)
        return zp_say_misused("this program is run by profiled programs; use `zprof finish`");
    return zp_exit_status(zp_execute_command(&zp_command_finish, argv + 2));
}
