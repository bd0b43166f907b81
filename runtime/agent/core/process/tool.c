/* program --clone--> go-between --clone, exec--> zprof
 *
 * An exec turns a child's exit signal back into SIGCHLD, so the program's own child is a go-between
 * that never executes anything and ends in silence. Both share the program's memory. */
#include "core/process/tool.h"

#include "abi/launch.h"
#include "base/memory.h"
#include "base/messages.h"
#include "base/settings.h"
#include "base/text.h"
#include "core/process/children.h"
#include "libc/private.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define STACK_BYTES ((size_t)32 << 10)

typedef struct {
    const char *const *arguments;
    char *stacks;
    bool keeps_stderr;
    long result;
} launch;

static void replace_descriptors(bool keeps_stderr) {
    zp_syscall(SYS_close_range, STDERR_FILENO + 1, ~0u, 0);
    for (int fd = STDIN_FILENO; fd <= (keeps_stderr ? STDOUT_FILENO : STDERR_FILENO); fd++) {
        zp_syscall(SYS_close, fd);
        zp_open("/dev/null", O_RDWR, 0);
    }
}

/* Returns if that program cannot be run, and zprof itself then does the same work. */
static void execute_finish_program(const char *const *arguments) {
    char path[PATH_MAX];
    zp_text text = ZP_TEXT(path);
    zp_text_add_part(&text, zp_settings.tool, zp_base_name(zp_settings.tool) - zp_settings.tool);
    zp_text_add(&text, ZP_FINISH_PROGRAM);
    if (!text.overflowed) zp_syscall(SYS_execve, path, arguments, zp_settings.tool_environment);
}

static int execute_tool(void *argument) {
    launch *run = argument;
    zp_lift_resource_limit(RLIMIT_NOFILE);
    zp_lift_resource_limit(RLIMIT_AS);
    zp_lift_resource_limit(RLIMIT_DATA);
    replace_descriptors(run->keeps_stderr);
    zp_change_signal_mask(SIG_SETMASK, ZP_SIGNAL_BIT(SIGPIPE) | ZP_SIGNAL_BIT(SIGXFSZ));
    if (strcmp(run->arguments[1], "finish") == 0) execute_finish_program(run->arguments);
    run->result =
        zp_syscall(SYS_execve, zp_settings.tool, run->arguments, zp_settings.tool_environment);
    return 1;
}

static int go_between(void *argument) {
    launch *run = argument;
    const uint64_t default_action[4] = {0};
    zp_change_signal_mask(SIG_SETMASK, UINT64_MAX);
    for (int number = 1; number < NSIG; number++)
        zp_syscall(SYS_rt_sigaction, number, default_action, NULL, sizeof(uint64_t));
    int status = 0;
    int pid =
        __clone(execute_tool, run->stacks + STACK_BYTES, CLONE_VM | CLONE_VFORK | SIGCHLD, run);
    if (pid < 0) run->result = -errno;
    if (pid > 0) zp_syscall(SYS_wait4, pid, &status, 0, NULL);
    if (run->result == 0) run->result = status;
    return 0;
}

long zp_tool_run(const char *const *arguments) {
    launch run = {.arguments = arguments, .keeps_stderr = zp_stderr_is_original()};
    run.stacks = zp_scratch_take(2 * STACK_BYTES);
    if (!run.stacks) return -ENOMEM;
    int host_errno = errno;
    uint64_t mask = zp_block_signals();
    int pid = __clone(go_between, run.stacks + 2 * STACK_BYTES, CLONE_VM | CLONE_VFORK, &run);
    if (pid < 0) run.result = -errno;
    if (pid > 0) zp_children_reap_own(pid);
    zp_change_signal_mask(SIG_SETMASK, mask);
    errno = host_errno;
    zp_scratch_return(run.stacks, 2 * STACK_BYTES);
    return run.result;
}
