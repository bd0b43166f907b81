/* Signals are blocked and taken with sigwaitinfo, so there is no handler and no race with fork. */
#include "driver/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/messages.h"
#include "driver/files.h"

#define SERVER_PATIENCE_S 5

static struct {
    bool held, was_told_to_stop;
    int stop_signal;
    sigset_t awaited, first_mask;
    struct sigaction first_child_action;
} signals;

static void hold_signals(void) {
    static const int awaited[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                  SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH};
    if (signals.held) return;
    signals.held = true;
    sigemptyset(&signals.awaited);
    for (size_t i = 0; i < ZP_COUNT_OF(awaited); i++) sigaddset(&signals.awaited, awaited[i]);
    sigset_t blocked = signals.awaited;
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &blocked, &signals.first_mask);
    /* With SIGCHLD ignored, the kernel would discard the child's status. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &signals.first_child_action);
}

void zp_process_release_signals(void) {
    if (!signals.held) return;
    signals.held = false;
    sigaction(SIGCHLD, &signals.first_child_action, NULL);
    sigprocmask(SIG_SETMASK, &signals.first_mask, NULL);
}

static _Noreturn void become(const zp_process *process, const char *path, int failure_fd) {
    zp_process_release_signals();
    if (process->input_fd > 0) dup2(process->input_fd, STDIN_FILENO);
    if (process->output_fd > 0) dup2(process->output_fd, STDOUT_FILENO);
    if (process->error_fd > 0) dup2(process->error_fd, STDERR_FILENO);
    execvpe(path, process->words, process->environment ? process->environment : environ);
    int cause = errno;
    _exit(write(failure_fd, &cause, sizeof cause) == sizeof cause ? 127 : 126);
}

pid_t zp_process_start(const zp_process *process, ecoprof_error *error) {
    const char *path = process->path ? process->path : process->words[0];
    int failure[2];
    if (pipe2(failure, O_CLOEXEC) != 0) {
        ecoprof_fail(error, "cannot start %s: %s; raise ulimit -n", path, strerror(errno));
        return -1;
    }
    hold_signals();
    pid_t child = fork();
    if (child == 0) become(process, path, failure[1]);
    int cause = errno;
    close(failure[1]);
    if (child > 0 && read(failure[0], &cause, sizeof cause) == sizeof cause) {
        waitpid(child, NULL, 0);
        child = -1;
    }
    close(failure[0]);
    if (child < 0)
        ecoprof_fail(error, "cannot start %s: %s%s", path, strerror(cause),
                     cause == ENOENT ? "; check that it and its interpreter are installed" : "");
    return child;
}

static bool child_has_missed(const siginfo_t *signal, pid_t child) {
    if (signal->si_signo == SIGCHLD) return false;
    if (signal->si_code != SI_KERNEL) return signal->si_pid != child;
    /* A terminal signals its whole foreground group, but a hang-up only the session's leader. */
    if (signal->si_signo == SIGALRM) return true;
    return getpgid(child) != getpgrp() || (signal->si_signo == SIGHUP && getsid(0) == getpid());
}

static bool asks_to_stop(int number) {
    return number == SIGINT || number == SIGTERM || number == SIGQUIT || number == SIGHUP;
}

/* Under nohup, a hang-up is not meant to stop anything. */
static void note_if_stop(int number) {
    struct sigaction action;
    if (asks_to_stop(number) && sigaction(number, NULL, &action) == 0 &&
        action.sa_handler != SIG_IGN)
        signals.stop_signal = number;
}

int zp_process_stop_signal(void) {
    sigset_t pending;
    sigpending(&pending);
    for (int number = 1; number < SIGRTMIN; number++)
        if (sigismember(&pending, number) == 1) note_if_stop(number);
    return signals.stop_signal;
}

int zp_process_wait(pid_t child) {
    int wait_status = 0;
    while (waitpid(child, &wait_status, WNOHANG) == 0) {
        siginfo_t signal;
        if (sigwaitinfo(&signals.awaited, &signal) <= 0) continue;
        note_if_stop(signal.si_signo);
        if (child_has_missed(&signal, child)) kill(child, signal.si_signo);
    }
    return wait_status;
}

typedef enum { SERVING, INTERRUPTED, TERMINATED } server_stage;

static server_stage terminate_server(pid_t child) {
    zp_say("the server is still running; sending SIGTERM. Another Ctrl+C kills it");
    kill(child, SIGTERM);
    return TERMINATED;
}

int zp_process_wait_for_server(pid_t child) {
    static const struct timespec patience = {.tv_sec = SERVER_PATIENCE_S};
    server_stage stage = SERVING;
    int wait_status = 0;
    while (waitpid(child, &wait_status, WNOHANG) == 0) {
        siginfo_t signal;
        int number =
            sigtimedwait(&signals.awaited, &signal, stage == INTERRUPTED ? &patience : NULL);
        if (number < 0 && errno == EAGAIN) stage = terminate_server(child);
        if (number == SIGINT && stage == TERMINATED) kill(child, SIGKILL);
        if (number == SIGINT && stage == SERVING) stage = INTERRUPTED;
        if (number > 0 && child_has_missed(&signal, child)) kill(child, number);
        signals.was_told_to_stop |= number == SIGINT || number == SIGTERM;
    }
    return wait_status;
}

bool zp_process_was_stopped(int wait_status) {
    int fatal = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
    return signals.was_told_to_stop && (fatal == SIGINT || fatal == SIGTERM || fatal == SIGKILL);
}

static bool has_succeeded(const char *tool, int wait_status, ecoprof_error *error) {
    if (WIFSIGNALED(wait_status))
        return ecoprof_fail(error, "%s was ended by a signal: %s", tool,
                            strsignal(WTERMSIG(wait_status)));
    return wait_status == 0 ||
           ecoprof_fail(error, "%s failed with status %d", tool, WEXITSTATUS(wait_status));
}

bool zp_process_run_tool(const zp_words *words, char **output, ecoprof_error *error) {
    int nothing_fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
    int printed_fd = output ? memfd_create("output", MFD_CLOEXEC) : STDERR_FILENO;
    zp_process tool = {.words = words->items,
                       .input_fd = nothing_fd,
                       .output_fd = printed_fd,
                       .error_fd = printed_fd};
    pid_t child = zp_process_start(&tool, error);
    bool succeeded = child > 0 && has_succeeded(words->items[0], zp_process_wait(child), error);
    if (output) {
        lseek(printed_fd, 0, SEEK_SET);
        *output = zp_read_all(printed_fd);
        if (printed_fd >= 0) close(printed_fd);
    }
    if (nothing_fd >= 0) close(nothing_fd);
    return succeeded;
}

int zp_process_end_like(int wait_status) {
    if (!WIFSIGNALED(wait_status)) return WEXITSTATUS(wait_status);
    int fatal = WTERMSIG(wait_status);
    fflush(NULL);
    /* A core file of zprof would replace the program's. */
    prctl(PR_SET_DUMPABLE, 0);
    signal(fatal, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, fatal);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(fatal);
    return 128 + fatal;
}
