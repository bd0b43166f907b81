/* --help, drawn from the command and option tables. */
#ifndef ZP_CLI_HELP_H
#define ZP_CLI_HELP_H

#include <stdio.h>

#include "cli/command.h"

/* `commands` ends with NULL. */
void zp_help_print_overview(FILE *out, const zp_command *const *commands);
void zp_help_print_command(FILE *out, const zp_command *command);

#endif
