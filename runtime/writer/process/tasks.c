#include "writer/process/tasks.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "abi/control.h"
#include "containers/array.h"

FILE *zp_task_open(pid_t tid, const char *name) {
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/%s", tid, name);
    return fopen(path, "re");
}

static bool has_signal(const char *mask) {
    return strtoull(mask, NULL, 16) >> (SIGURG - 1) & 1;
}

zp_task zp_task_of(pid_t tid) {
    zp_task task = {0};
    char line[256];
    FILE *status = zp_task_open(tid, "status");
    while (status && fgets(line, sizeof line, status)) {
        char *value = strchr(line, '\t');
        if (!value) continue;
        *value++ = '\0';
        if (strcmp(line, "State:") == 0) task.state = *value;
        if (strcmp(line, "Tgid:") == 0) task.process = (pid_t)strtol(value, NULL, 10);
        if (strcmp(line, "Uid:") == 0) task.user = (uid_t)strtoul(value, NULL, 10);
        if (strcmp(line, "SigBlk:") == 0) task.blocks_signal = has_signal(value);
        if (strcmp(line, "SigCgt:") == 0) task.catches_signal = has_signal(value);
    }
    if (status) (void)fclose(status);
    return task;
}

static bool is_alive(zp_task task) {
    return task.state && task.state != 'Z' && task.state != 'X';
}

zp_tids zp_tasks_list(pid_t pid) {
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/task", pid);
    zp_tids tids = {0};
    DIR *listing = opendir(path);
    for (struct dirent *entry; listing && (entry = readdir(listing));) {
        pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (tid > 0) ZP_PUSH(&tids, tid);
    }
    if (listing) closedir(listing);
    return tids;
}

pid_t zp_task_living(pid_t pid) {
    if (is_alive(zp_task_of(pid))) return pid;
    zp_tids tids = zp_tasks_list(pid);
    pid_t living = 0;
    for (size_t i = 0; i < tids.count && !living; i++)
        if (is_alive(zp_task_of(tids.items[i]))) living = tids.items[i];
    free(tids.items);
    return living;
}

static int send_signal(pid_t pid, pid_t tid) {
    siginfo_t info = {.si_signo = SIGURG, .si_code = SI_QUEUE};
    info.si_pid = getpid();
    info.si_uid = getuid();
    info.si_ptr = (void *)ZP_CONTROL_TAG;
    return syscall(SYS_rt_tgsigqueueinfo, pid, tid, SIGURG, &info) == 0 ? 0 : errno;
}

int zp_task_wake(pid_t pid, unsigned attempt) {
    zp_tids tids = zp_tasks_list(pid);
    size_t willing_count = 0, running_count = 0;
    for (size_t i = 0; i < tids.count; i++) {
        pid_t tid = tids.items[i];
        zp_task task = zp_task_of(tid);
        if (!is_alive(task) || task.blocks_signal) continue;
        tids.items[willing_count++] = tid;
        if (task.state != 'R') continue;
        tids.items[willing_count - 1] = tids.items[running_count];
        tids.items[running_count++] = tid;
    }
    int result = willing_count ? send_signal(pid, tids.items[attempt % willing_count]) : EAGAIN;
    free(tids.items);
    return result;
}
