/* The man page and the shells' completions, written from the tables of commands and options. This
 * folder is a program that runs during the build, and is no part of zprof. */
#ifndef ZP_MANUAL_H
#define ZP_MANUAL_H

#include <stdio.h>

#include "commands/table.h"

static inline bool zp_command_shows(const zp_command *command, const zp_option *option) {
    return option->help && option->groups & (command->groups | ZP_IN(GENERAL));
}

void zp_write_man_page(FILE *out);
void zp_write_bash_completion(FILE *out);
void zp_write_zsh_completion(FILE *out);

#endif
