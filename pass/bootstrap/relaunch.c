/* Finds the agent and the program's own file, and executes the one under the other. */
#include "relaunch.h"

#include "abi/launch.h"
#include "bootstrap.h"
#include "freestanding.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <stdint.h>

#define PRELOAD "LD_PRELOAD="
#define SAVED ZP_ENV_SAVED_PRELOAD "="
#define AGENT_FD ZP_ENV_AGENT_FD "="
#define OWN_FILE "/proc/self/exe"
#define INSTALL_FOLDERS                                                                            \
    "/usr/local/lib:/usr/local/lib64:/usr/lib/" ZP_MULTIARCH ":/usr/lib64:/usr/lib"

static long open_to_read(const char *path) {
    return zp_system_call(ZP_SYS_openat, AT_FDCWD, (long)path, O_RDONLY, 0);
}

static void close_descriptor(long descriptor) {
    zp_system_call(ZP_SYS_close, descriptor, 0, 0, 0);
}

/* Leaves the agent's name in `path` and returns its descriptor, or a negative number. */
static long open_agent_in(const char *folders, char path[PATH_MAX]) {
    while (folders && *folders) {
        size_t length = 0;
        for (; *folders && *folders != ':'; folders++)
            if (length < PATH_MAX - sizeof "/" ZP_AGENT_FILE) path[length++] = *folders;
        if (*folders) folders++;
        zp_text_put(path + length, "/" ZP_AGENT_FILE);
        long descriptor = open_to_read(path);
        if (descriptor >= 0) return descriptor;
    }
    return -1;
}

/* The loader could search for the bare name, but it complains aloud when it finds nothing. */
static long open_agent(const zp_launch *launch, char path[PATH_MAX]) {
    zp_text_put(path, launch->agent_path);
    long descriptor = open_to_read(path);
    if (descriptor < 0)
        descriptor =
            open_agent_in(zp_environment_find(launch->environment, "LD_LIBRARY_PATH="), path);
    return descriptor < 0 ? open_agent_in(INSTALL_FOLDERS, path) : descriptor;
}

/* The start of struct stat is the same on every processor, and none has a longer rest. */
typedef struct {
    uint64_t device, inode, rest[16];
} file_status;

static bool identify_file(const char *path, file_status *file) {
    file->device = file->inode = 0;
    return zp_system_call(ZP_SYS_newfstatat, AT_FDCWD, (long)path, (long)file, 0) == 0;
}

static bool names_file(const char *path, const file_status *file) {
    file_status found;
    return identify_file(path, &found) && found.device == file->device &&
           found.inode == file->inode;
}

/* The name it was started by keeps the process's name, but for an interpreter that is the script,
 * and after fexecve or an unlink it is nothing. */
static const char *find_program(const char *started_as, char buffer[PATH_MAX]) {
    file_status own;
    if (!identify_file(OWN_FILE, &own) || names_file(started_as, &own)) return started_as;
    long length =
        zp_system_call(ZP_SYS_readlinkat, AT_FDCWD, (long)OWN_FILE, (long)buffer, PATH_MAX - 1);
    buffer[length < 0 ? 0 : length] = '\0';
    return names_file(buffer, &own) ? buffer : OWN_FILE;
}

static char *put_number(char *to, long number) {
    long scale = 1;
    while (number / scale >= 10) scale *= 10;
    for (; scale; scale /= 10) *to++ = (char)('0' + number / scale % 10);
    *to = '\0';
    return to;
}

static long read_number(const char *digits) {
    long number = 0;
    for (; *digits; digits++) number = number * 10 + (*digits - '0');
    return number;
}

/* `extra` is one more variable, or NULL. LD_PRELOAD keeps its place, so that the order of the
 * program's environment is the same once the agent has restored it. */
static void execute(const zp_launch *launch, const char *agent, char *extra) {
    const char *own = zp_environment_find(launch->environment, PRELOAD);
    const char *first = launch->must_lead ? launch->must_lead : "";
    size_t own_length = own ? zp_text_length(own) : 0;

    char saved[sizeof SAVED PRELOAD + own_length];
    char *end = zp_text_put(saved, SAVED);
    if (own) zp_text_put(zp_text_put(end, PRELOAD), own);

    char preload[sizeof PRELOAD "::" + zp_text_length(first) + zp_text_length(agent) + own_length];
    end = zp_text_put(zp_text_put(preload, PRELOAD), first);
    end = zp_text_put(zp_text_put(end, *first ? ":" : ""), agent);
    if (own) zp_text_put(zp_text_put(end, ":"), own);

    size_t count = 0;
    while (launch->environment && launch->environment[count]) count++;
    char *environment[count + 4];
    for (size_t i = 0; i < count; i++)
        environment[i] =
            zp_text_after(launch->environment[i], PRELOAD) ? preload : launch->environment[i];
    if (!own) environment[count++] = preload;
    environment[count++] = saved;
    environment[count++] = extra;
    environment[count] = NULL;

    char buffer[PATH_MAX];
    zp_system_call(ZP_SYS_execve, (long)find_program(launch->started_as, buffer),
                   (long)launch->argv, (long)environment, 0);
}

const char *zp_relaunch(const zp_launch *launch) {
    char agent[PATH_MAX];
    long descriptor = open_agent(launch, agent);
    if (descriptor < 0)
        return "cannot find " ZP_AGENT_FILE "; install zprof, or start it with `zprof run`";

    if (zp_text_contains(agent, " ") || zp_text_contains(agent, ":")) {
        char variable[sizeof AGENT_FD + 20];
        put_number(zp_text_put(variable, AGENT_FD), descriptor);
        put_number(zp_text_put(agent, "/proc/self/fd/"), descriptor);
        execute(launch, agent, variable);
        close_descriptor(descriptor);
    } else {
        close_descriptor(descriptor);
        execute(launch, agent, NULL);
    }
    return "it could not be executed again with " ZP_AGENT_FILE "; start it with `zprof run`";
}

void zp_relaunch_undo(char **environment) {
    const char *saved = zp_environment_find(environment, SAVED);
    const char *descriptor = zp_environment_find(environment, AGENT_FD);
    if (descriptor) close_descriptor(read_number(descriptor));
    char **kept = environment;
    for (char **entry = environment; *entry; entry++) {
        if (zp_text_after(*entry, PRELOAD)) {
            if (*saved) *kept++ = (char *)saved;
        } else if (!zp_text_after(*entry, ZP_PRIVATE_PREFIX)) {
            *kept++ = *entry;
        }
    }
    *kept = NULL;
}
