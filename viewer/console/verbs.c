/* From a line to a verb. Words are split at spaces outside quotes, and # starts a comment. */
#include "console/verbs.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "actions/report_arguments.h"
#include "actions/show_report.h"
#include "cli/messages.h"

typedef struct {
    const char *name, *synopsis;
    size_t least_words, most_words;
    bool needs_process;
    const char *help;
    zp_verb *run;
} verb;

#define VERB_ROW(name, ...) {#name, __VA_ARGS__, zp_verb_##name},
static const verb verbs[] = {ZP_VERBS(VERB_ROW)};

typedef ZP_ARRAY(char *) word_list;

static bool split(char *line, word_list *words, ecoprof_error *error) {
    for (char *from = line;;) {
        while (isspace((unsigned char)*from)) from++;
        if (!*from || *from == '#') return true;
        char *to = from, quote = 0;
        ZP_PUSH(words, to);
        for (; *from && (quote || !isspace((unsigned char)*from)); from++) {
            if (*from == quote || (!quote && (*from == '"' || *from == '\'')))
                quote = quote ? '\0' : *from;
            else
                *to++ = *from;
        }
        if (quote) return ecoprof_fail(error, "a quote is left open; close it with %c", quote);
        from += *from != '\0';
        *to = '\0';
    }
}

static bool dispatch(zp_console *console, word_list *words, ecoprof_error *error) {
    const char *name = strcmp(words->items[0], "exit") == 0 ? "quit" : words->items[0];
    size_t count = words->count - 1;
    ZP_PUSH(words, NULL);
    for (const verb *one = verbs; one < verbs + ZP_COUNT_OF(verbs); one++) {
        if (strcmp(one->name, name) != 0) continue;
        if (one->needs_process && !console->live)
            return ecoprof_fail(error, "`%s` is for a running process; use `zprof console PID`",
                                name);
        if (count < one->least_words || count > one->most_words)
            return ecoprof_fail(error, "usage: %s%s%s", name, *one->synopsis ? " " : "",
                                one->synopsis);
        return one->run(console, words->items + 1, error);
    }
    return ecoprof_fail(error, "unknown command '%s'; `help` lists them", name);
}

bool zp_verb_run(zp_console *console, char *line) {
    word_list words = {0};
    ecoprof_error error = {0};
    bool is_done =
        split(line, &words, &error) && (!words.count || dispatch(console, &words, &error));
    fflush(stdout);
    if (!is_done && error.message[0]) zp_say("%s", error.message);
    free((void *)words.items);
    return is_done;
}

const char *zp_verb_completion(const char *line, size_t word_start, size_t index) {
    if (strspn(line, " ") >= word_start)
        return index < ZP_COUNT_OF(verbs) ? verbs[index].name : NULL;
    for (const zp_option *option = zp_options; option < zp_options + ZP_OPTION_COUNT; option++)
        if (line[word_start] == '-' && option->groups & ZP_REPORT_GROUPS && option->help &&
            index-- == 0)
            return option->name;
    return NULL;
}

bool zp_verb_help(zp_console *console, char **words, ecoprof_error *error) {
    (void)words, (void)error;
    const int name_width = 26;
    for (const verb *one = verbs; one < verbs + ZP_COUNT_OF(verbs); one++)
        if (console->live || !one->needs_process)
            printf("  %s %-*s%s\n", one->name, name_width - (int)strlen(one->name), one->synopsis,
                   one->help);
    puts("A SNAPSHOT is a number or a title. A NODE is an id or a 0x address, and by default the\n"
         "one last gone to.");
    return true;
}

bool zp_verb_quit(zp_console *console, char **words, ecoprof_error *error) {
    (void)words, (void)error;
    console->is_done = true;
    return true;
}

bool zp_verb_view(zp_console *console, char **words, ecoprof_error *error) {
    const zp_command view = {
        .name = "view", .synopsis = ZP_VIEW_SYNOPSIS, .groups = ZP_REPORT_GROUPS};
    zp_arguments arguments;
    bool is_done = zp_arguments_parse(&arguments, &view, words) == ZP_EXIT_DONE;
    if (is_done && zp_arguments_has(&arguments, ZP_OPTION_HELP))
        is_done = ecoprof_fail(error, "`zprof help view` lists the options; Tab completes them");
    is_done = is_done && zp_view_run(&arguments, console->live, console->path) == ZP_EXIT_DONE;
    zp_arguments_free(&arguments);
    return is_done;
}
