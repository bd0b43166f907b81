/* Starts a program under the agent, as abi/launch.h describes. */
#ifndef ZP_DRIVER_LAUNCH_H
#define ZP_DRIVER_LAUNCH_H

#include <sys/types.h>

#include "driver/executable.h"
#include "driver/words.h"

/* `settings` are for the agent, each like "HZ=500". Returns the pid, for zp_process_wait, or -1.
 * The agent leaves that process's recording for this one to finish. */
pid_t zp_launch(const zp_executable *executable, char *const *words, const zp_words *settings,
                ecoprof_error *error);

#endif
