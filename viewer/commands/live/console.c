/* zprof console: commands for a running program or a profile, from a terminal or a pipe. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "actions/live_arguments.h"
#include "actions/open_profile.h"
#include "cli/messages.h"
#include "console/editor.h"
#include "console/verbs.h"

#define PROMPT "(zprof) "

static volatile sig_atomic_t was_interrupted;

static void on_interrupt(int number) {
    (void)number;
    was_interrupted = true;
}

typedef char *line_reader(const char *prompt);

static char *read_plain_line(const char *prompt) {
    if (isatty(STDIN_FILENO)) fputs(prompt, stderr);
    char *line = NULL;
    size_t room = 0;
    if (getline(&line, &room, stdin) >= 0) return line;
    free(line);
    clearerr(stdin);
    return NULL;
}

static line_reader *open_line_reader(void) {
#ifdef ZPROF_EDITOR
    if (isatty(STDIN_FILENO) && isatty(STDOUT_FILENO)) {
        zp_editor_open(zp_verb_completion);
        return zp_editor_read_line;
    }
#endif
    return read_plain_line;
}

/* A script fails if any of its commands did. At a terminal, Ctrl+C drops the line. */
static int converse(zp_console *console) {
    bool is_terminal = isatty(STDIN_FILENO), has_failed = false;
    line_reader *read_line = open_line_reader();
    if (is_terminal) {
        sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt}, NULL);
        zp_say("%s; `help` lists the commands", zp_console_label(console));
    }
    while (!console->is_done) {
        was_interrupted = false;
        char *line = read_line(PROMPT);
        if (!line && is_terminal) fputc('\n', stderr);
        if (!line && !was_interrupted) break;
        if (line) has_failed |= !zp_verb_run(console, line);
        fflush(stdout);
        free(line);
    }
    return has_failed && !is_terminal ? ZP_EXIT_FAILED : ZP_EXIT_DONE;
}

static int run_console(const zp_arguments *arguments) {
    const char *subject = arguments->operands[0];
    zp_live live;
    zp_console console = {0};
    if (zp_word_is_pid(subject)) {
        int status = zp_live_from(subject, &live);
        if (status != ZP_EXIT_DONE) return status;
        console.live = &live;
    } else {
        console.path = subject;
        console.profile = zp_profile_open(subject);
        if (!console.profile) return ZP_EXIT_FAILED;
    }
    int status = converse(&console);
    zp_console_free(&console);
    if (console.live) zp_live_close(&live);
    return status;
}

const zp_command zp_command_console = {
    .name = "console",
    .synopsis = "PID|FILE",
    .summary = "control a running program, and walk heap snapshots",
    .description =
        "Reads commands, one a line: start, stop and reset profiling; take, list, compare, save\n"
        "and delete heap snapshots; walk from block to block; print any report. `help` lists\n"
        "them. From a pipe, the exit status is 1 if any command failed.\n",
    .examples = (const zp_example[]){{"zprof console 4711", "a running program"},
                                     {"zprof console app.ecoprof", "the snapshots of a profile"},
                                     {"echo start | zprof console 4711",
                                      "switch on a program that has ZPROF=paused"},
                                     {0}},
    .least_operands = 1,
    .most_operands = 1,
    .run = run_console,
};
