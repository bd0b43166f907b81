/* The parser. Options may stand before or after operands, as "--name value" or "--name=value",
 * and "--" ends them. */
#ifndef ZP_CLI_ARGUMENTS_H
#define ZP_CLI_ARGUMENTS_H

#include "cli/command.h"

/* Parses `words`, those after the command's name, which end with NULL. Returns ZP_EXIT_DONE, or
 * says what is wrong and returns the status to exit with. Free `arguments` in either case. */
int zp_arguments_parse(zp_arguments *arguments, const zp_command *command, char **words);
void zp_arguments_free(zp_arguments *arguments);

bool zp_arguments_has(const zp_arguments *arguments, zp_option_id id);

/* The option's last value, or NULL if it was not given. */
const char *zp_arguments_text(const zp_arguments *arguments, zp_option_id id);

/* Each of its values in order, and then NULL. The caller frees the array. */
char **zp_arguments_all(const zp_arguments *arguments, zp_option_id id);

/* The last value of an option that has a range, or `fallback`. */
long zp_arguments_number(const zp_arguments *arguments, zp_option_id id, long fallback);

/* The first option given that belongs to one of `groups`, or NULL. */
const zp_option *zp_arguments_first_in(const zp_arguments *arguments, unsigned groups);

#endif
