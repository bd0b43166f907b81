#include "dap/task.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/files.h"

/* Far more than a single step takes. */
#define PROGRESS_NS 1000000

/* Empty if it cannot be read. */
static char *read_file(pid_t tid, const char *name) {
    char path[96];
    snprintf(path, sizeof path, "/proc/%d/task/%d/%s", tid, tid, name);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    char *text = zp_read_all(fd);
    if (fd >= 0) close(fd);
    return text;
}

static uint64_t mask_in(const char *status, const char *label) {
    const char *found = strstr(status, label);
    return found ? strtoull(found + strlen(label), NULL, 16) : 0;
}

bool zp_dap_task_has_sample_pending(pid_t tid) {
    char *status = read_file(tid, "status");
    uint64_t due = mask_in(status, "\nSigPnd:") & ~mask_in(status, "\nSigBlk:");
    free(status);
    return due >> (SIGURG - 1) & 1;
}

uint64_t zp_dap_task_cpu_ns(pid_t tid) {
    char *numbers = read_file(tid, "schedstat");
    uint64_t cpu_ns = strtoull(numbers, NULL, 10);
    free(numbers);
    return cpu_ns;
}

bool zp_dap_task_has_moved_on(pid_t tid, uint64_t cpu_ns) {
    char *status = read_file(tid, "status");
    bool is_asleep = strstr(status, "\nState:\tS") || strstr(status, "\nState:\tZ");
    free(status);
    uint64_t now_ns = zp_dap_task_cpu_ns(tid);
    return is_asleep || !now_ns || now_ns > cpu_ns + PROGRESS_NS;
}
