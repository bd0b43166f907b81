/* The *host* is the process that is attached to. This opens it, and finds every reason not to go on
 * before anything in it is changed. */
#ifndef ZP_WRITER_ATTACH_HOST_H
#define ZP_WRITER_ATTACH_HOST_H

#include "ecoprof.h"
#include "writer/attach/bystanders.h"
#include "writer/attach/moments.h"

typedef struct {
    pid_t pid;
    zp_image image;
    zp_landmarks landmarks;
    zp_bystanders bystanders;
    /* These keep its files within reach after it has ended. */
    int root_fd, mounts_fd, executable_fd;
    char root[32]; /* a path for root_fd */
    bool is_ptrace_refused, must_avoid_perf;
} zp_host;

/* Opens as much as the caller may. Close it even after a failure. */
bool zp_host_open(zp_host *host, pid_t pid, ecoprof_error *error);
void zp_host_close(zp_host *host);

/* Whether the agent can be loaded into it and do no harm. No other zprof can attach from now on. */
bool zp_host_admits_agent(zp_host *host, ecoprof_error *error);

/* Reads its mappings and landmarks again. */
bool zp_host_survey(zp_host *host);

/* zp_tracee_visit, with the bystanders that the thread has now. */
int zp_host_visit(zp_host *host, pid_t tid, zp_visitor *visit, void *context);

/* Says why ptrace failed with EPERM, and returns false. */
bool zp_host_explain_refusal(zp_host *host, ecoprof_error *error);

#define ZP_TIME_ONLY_ADVICE "--time-only samples it from outside"

#endif
