/* What the main functions of zprof and zprof-finish share. */
#ifndef ZP_CLI_EXECUTE_H
#define ZP_CLI_EXECUTE_H

#include "cli/command.h"

/* Parses `words`, those after the command's name, and runs the command or prints its help. Returns
 * the status to exit with. */
int zp_execute_command(const zp_command *command, char **words);

/* Flushes stdout and returns `status`, unless that is success and the output could not be written.
 */
int zp_exit_status(int status);

#endif
