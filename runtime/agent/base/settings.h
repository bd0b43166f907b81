/* What the agent learns at its start, from the environment and from the kernel. It keeps copies,
 * since a program may change its folder or write over its environment. */
#ifndef ZP_AGENT_SETTINGS_H
#define ZP_AGENT_SETTINGS_H

#include "base/system.h"

#include <limits.h>

#define ZP_PASSED_ENVIRONMENT_LIMIT 12

typedef struct {
    bool is_off, starts_paused, is_light, is_quiet, omits_source, follows_children;
    bool is_attached;       /* `zprof attach` loaded the agent, and finishes its recordings */
    bool avoids_perf;       /* a seccomp filter would kill the program for a perf event */
    uint64_t period_ns;     /* between samples; 0 for none */
    uint32_t finishing_pid; /* a `zprof run` that finishes its child's recording, or 0 */
    char output[PATH_MAX];  /* as the user gave it, or empty */
    char directory[PATH_MAX], executable[PATH_MAX], temporary_folder[PATH_MAX];
    char tool[PATH_MAX];
    char *tool_environment[ZP_PASSED_ENVIRONMENT_LIMIT + 1];
    uintptr_t program_headers, program_header_count, vdso, loader;
} zp_agent_settings;

ZP_INTERNAL zp_agent_settings zp_settings;

void zp_settings_read(char **environment);

/* The value of _ZPROF_<name>, else of ZPROF_<name>, else NULL. Valid only while the agent starts.
 */
const char *zp_setting(const char *name);

/* A setting that is a number from `least` to `most`. For any other value it says so, and returns
 * `usual`, as it does without one. */
uint64_t zp_setting_number(const char *name, uint64_t least, uint64_t most, uint64_t usual);

/* Whether a setting is there, and is neither empty nor 0. */
bool zp_setting_is_on(const char *name);

/* Takes out of the environment what a launcher added (see abi/launch.h). */
void zp_settings_restore_environment(void);

#endif
