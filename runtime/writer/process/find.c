/* From a pid to its recording, or to the reason why there is none. */
#include <errno.h>
#include <pwd.h>
#include <stdio.h>
#include <unistd.h>

#include "abi/launch.h"
#include "writer/base/files.h"
#include "writer/process/tasks.h"
#include "writer/recording/reader.h"

enum { WAKE_ATTEMPTS = 50, WAKE_PAUSE_US = 20000 };

typedef struct {
    bool is_forbidden, has_agent, is_deleted, is_found;
} findings;

static bool shares_mounts(pid_t tid) {
    struct stat own, other;
    char *path = zp_format("/proc/%d/ns/mnt", tid);
    bool differ = stat("/proc/self/ns/mnt", &own) == 0 && stat(path, &other) == 0 &&
                  own.st_ino != other.st_ino;
    free(path);
    return !differ;
}

/* In a container or after a chroot, the path holds only under the process's own root. A reader that
 * is given such a path looks for the binaries there too. */
static bool inspect_mapped(pid_t tid, const char *path, zp_recording_info *info) {
    ecoprof_error ignored;
    char *rooted = zp_format("/proc/%d/root%s", tid, path);
    bool is_live =
        (shares_mounts(tid) && zp_recording_inspect(path, info, &ignored) && info->live) ||
        (zp_recording_inspect(rooted, info, &ignored) && info->live);
    free(rooted);
    return is_live;
}

static findings search_mappings(pid_t tid, zp_recording_info *info) {
    FILE *maps = zp_task_open(tid, "maps");
    findings seen = {.is_forbidden = !maps && errno == EACCES};
    char *line = NULL;
    for (size_t room = 0; maps && !seen.is_found && getline(&line, &room, maps) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        const char *path = strchr(line, '/');
        if (!path) continue;
        seen.has_agent |= zp_starts_with(zp_base_name(path), "libzprof.so");
        seen.is_deleted |= zp_ends_with(path, ZP_RECORDING_SUFFIX " (deleted)");
        if (!zp_ends_with(path, ZP_RECORDING_SUFFIX)) continue;
        seen.is_found = inspect_mapped(tid, path, info);
        seen.is_forbidden = !seen.is_found && access(path, R_OK) != 0 && errno == EACCES;
    }
    free(line);
    if (maps) (void)fclose(maps);
    return seen;
}

static bool is_switched_off(pid_t tid) {
    FILE *environment = zp_task_open(tid, "environ");
    char *entry = NULL;
    bool is_off = false;
    for (size_t room = 0; environment && getdelim(&entry, &room, '\0', environment) > 0;)
        is_off |= strcmp(entry, "ZPROF=off") == 0;
    free(entry);
    if (environment) (void)fclose(environment);
    return is_off;
}

/* A forked child opens its recording at its first event, which an idle or paused one never has. */
static bool wake_forked_child(pid_t tid, zp_target *process) {
    for (unsigned attempt = 0; attempt < WAKE_ATTEMPTS; attempt++) {
        zp_task task = zp_task_of(tid);
        if (!task.state) return false;
        if (task.catches_signal) zp_task_wake(process->pid, attempt);
        usleep(WAKE_PAUSE_US);
        if (search_mappings(tid, &process->recording).is_found) return true;
    }
    return false;
}

static bool find_only_child(zp_target *process) {
    zp_recording_list all = zp_recordings_find(NULL, 0);
    size_t child_count = 0;
    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i].parent_pid != process->pid || !all.items[i].live) continue;
        process->recording = all.items[i];
        child_count++;
    }
    free(all.items);
    if (child_count == 1) process->pid = process->recording.pid;
    return child_count == 1;
}

static bool is_launcher(pid_t tid) {
    char name[32] = "";
    FILE *file = zp_task_open(tid, "comm");
    bool is_zprof = file && fgets(name, sizeof name, file) && strcmp(name, "zprof\n") == 0;
    if (file) (void)fclose(file);
    return is_zprof;
}

bool zp_task_refuse_foreign(pid_t pid, uid_t owner, ecoprof_error *error) {
    if (owner == geteuid())
        return ecoprof_fail(error,
                            "process %d changed its user or made itself undumpable, so it is "
                            "closed to you; run zprof as root",
                            pid);
    const struct passwd *user = getpwuid(owner);
    return ecoprof_fail(
        error, "process %d belongs to another user (%s); run zprof as that user or as root", pid,
        user ? user->pw_name : "with no name");
}

bool zp_target_find(pid_t pid, zp_target *process, ecoprof_error *error) {
    pid_t tid = zp_task_living(pid);
    if (!tid)
        return ecoprof_fail(error, "there is no process %d; `zprof top` lists the profiled ones",
                            pid);
    zp_task task = zp_task_of(tid);
    process->pid = task.process ?: pid;
    findings seen = search_mappings(tid, &process->recording);
    if (seen.is_found) return true;
    if (seen.is_forbidden) return zp_task_refuse_foreign(pid, task.user, error);
    if (seen.is_deleted)
        return ecoprof_fail(error,
                            "the recording of process %d was deleted; restart the program, and "
                            "leave its " ZP_RECORDING_SUFFIX " file in place",
                            pid);
    if (is_switched_off(tid))
        return ecoprof_fail(error,
                            "process %d is not being profiled, because of ZPROF=off; run `zprof "
                            "attach %d`, or start it with "
                            "ZPROF=paused to switch it on later",
                            pid, pid);
    if (seen.has_agent ? wake_forked_child(tid, process)
                       : is_launcher(tid) && find_only_child(process))
        return true;
    return ecoprof_fail(
        error,
        "process %d is not being profiled; run `zprof attach %d` first, or start it "
        "with `zprof run`",
        pid, pid);
}

zp_target_state zp_target_state_of(const zp_target *process) {
    zp_recording recording;
    ecoprof_error ignored;
    if (!zp_recording_open(&recording, process->recording.path, &ignored))
        return ZP_TARGET_HAS_ENDED;
    bool is_live =
        recording.is_locked && recording.header.start_unix_ns == process->recording.start_unix_ns;
    bool is_paused = recording.header.flags & ZP_RECORDING_PAUSED;
    zp_recording_close(&recording);
    pid_t tid = is_live ? zp_task_living(process->pid) : 0;
    if (!tid) return ZP_TARGET_HAS_ENDED;
    char state = zp_task_of(tid).state;
    if (state == 'T' || state == 't') return ZP_TARGET_IS_STOPPED;
    return is_paused ? ZP_TARGET_IS_PAUSED : ZP_TARGET_IS_RECORDING;
}

zp_target_mode zp_target_mode_of(const zp_target *process) {
    zp_recording recording;
    ecoprof_error ignored;
    if (!zp_recording_open(&recording, process->recording.path, &ignored))
        return ZP_TARGET_IS_EXACT;
    uint32_t flags = recording.is_locked ? recording.header.flags : 0;
    zp_recording_close(&recording);
    if (!(flags & ZP_RECORDING_LIGHT)) return ZP_TARGET_IS_EXACT;
    return flags & ZP_RECORDING_EXACT_NOW ? ZP_TARGET_IS_EXACT_FOR_NOW : ZP_TARGET_IS_LIGHT;
}

bool zp_target_explain_end(const zp_target *process, ecoprof_error *error) {
    return ecoprof_fail(error, "process %d has ended; read its profile with `zprof view %s`",
                        process->pid, process->recording.output);
}
