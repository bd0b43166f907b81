/* From the command line to a running process, for every command that takes one. Each call returns
 * ZP_EXIT_DONE, or says what is wrong and returns the status to exit with. */
#ifndef ZP_ACTIONS_LIVE_ARGUMENTS_H
#define ZP_ACTIONS_LIVE_ARGUMENTS_H

#include "cli/arguments.h"
#include "live/live.h"

bool zp_word_is_pid(const char *word);

int zp_live_from(const char *pid, zp_live *live);

/* Leaves `duration_ns` alone if the option was not given. */
int zp_duration_from(const zp_arguments *arguments, zp_option_id id, int64_t *duration_ns);

#endif
