/* The environment keeps its order, and the agent takes out again what is added here. */
#include "driver/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "abi/launch.h"
#include "containers/strings.h"
#include "driver/files.h"
#include "driver/process.h"

/* Replaces the variable where it stands, or adds it. Any old value follows `value`. */
static void prepend_to_list(zp_words *environment, const char *prefix, const char *value) {
    for (size_t i = 0; i < environment->count; i++) {
        char *entry = environment->items[i];
        if (!zp_starts_with(entry, prefix)) continue;
        environment->items[i] = zp_format("%s%s:%s", prefix, value, entry + strlen(prefix));
        free(entry);
        return;
    }
    zp_words_add_format(environment, "%s%s", prefix, value);
}

/* Sets `*agent_fd` if the agent's path needs a descriptor to stand in for it. */
static bool add_agent(zp_words *environment, int *agent_fd, ecoprof_error *error) {
    char *agent = zp_installed_require(ZP_AGENT_FILE, error);
    if (!agent) return false;
    if (strpbrk(agent, " :$")) {
        *agent_fd = open(agent, O_RDONLY);
        if (*agent_fd < 0) ecoprof_fail(error, "cannot open %s: %s", agent, strerror(errno));
        free(agent);
        if (*agent_fd < 0) return false;
        agent = zp_format("/proc/self/fd/%d", *agent_fd);
        zp_words_add_format(environment, ZP_ENV_AGENT_FD "=%d", *agent_fd);
    }
    const char *preload = getenv("LD_PRELOAD");
    zp_words_add_format(environment, ZP_ENV_SAVED_PRELOAD "=%s%s", preload ? "LD_PRELOAD=" : "",
                        preload ? preload : "");
    prepend_to_list(environment, "LD_PRELOAD=", agent);
    free(agent);
    return true;
}

pid_t zp_launch(const zp_executable *executable, char *const *words, const zp_words *settings,
                ecoprof_error *error) {
    zp_words environment = {0};
    for (char **entry = environ; *entry; entry++)
        if (!zp_starts_with(*entry, ZP_PRIVATE_PREFIX)) ZP_WORDS_ADD(&environment, *entry);
    /* A shared AddressSanitizer otherwise refuses to start behind another library. */
    if (executable->loads_asan)
        prepend_to_list(&environment, "ASAN_OPTIONS=", "verify_asan_link_order=0");

    pid_t child = -1;
    int agent_fd = -1;
    if (add_agent(&environment, &agent_fd, error)) {
        zp_words_add_format(&environment, ZP_ENV_PARENT "=%d", getpid());
        zp_words_add_format(&environment, ZP_ENV_TOOL "=%s", zp_tool_path());
        for (size_t i = 0; i < settings->count; i++)
            zp_words_add_format(&environment, ZP_PRIVATE_PREFIX "%s", settings->items[i]);
        zp_process program = {
            .path = executable->path, .words = words, .environment = environment.items};
        child = zp_process_start(&program, error);
    }
    if (agent_fd >= 0) close(agent_fd);
    zp_strings_free(&environment);
    return child;
}
