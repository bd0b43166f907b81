/* The agent's few words on stderr. Signal-safe. */
#ifndef ZP_AGENT_MESSAGES_H
#define ZP_AGENT_MESSAGES_H

#include <stdbool.h>

void zp_messages_start(void);

/* False once the program has closed stderr, and perhaps given its number to a file of its own. */
bool zp_stderr_is_original(void);

/* Prints "zprof: ", the parts up to a NULL, and a newline. */
__attribute__((sentinel)) void zp_say(const char *part, ...);

/* The text for a result of zp_syscall. */
const char *zp_error_text(long error);

#endif
