/* Makes a launch start its program with the agent already loaded. So a binary needs no rebuilding,
 * and one built with the plugin does not execute itself again, which would stop the debugger. */
#ifndef ZP_DAP_PRELOAD_H
#define ZP_DAP_PRELOAD_H

#include <ecoprof.h>

#include "dap/message.h"

/* Adds to the `env` of a launch's arguments. Returns the absolute path of the profile to come, for
 * free(). If the program cannot be profiled it returns NULL, and changes nothing. */
char *zp_dap_preload(json_object *arguments, ecoprof_error *error);

#endif
