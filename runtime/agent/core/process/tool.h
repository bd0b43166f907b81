/* Runs the zprof command without the program noticing: no SIGCHLD, no fork handlers, no copy of its
 * memory and none of its descriptors but stderr. Signal-safe. */
#ifndef ZP_AGENT_TOOL_H
#define ZP_AGENT_TOOL_H

/* Waits for the command, whose `arguments` start with its name and end with NULL. Returns its wait
 * status, or -errno if it could not be started. */
long zp_tool_run(const char *const *arguments);

#endif
