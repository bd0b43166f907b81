/* The console's commands, in the order of its help. */
#ifndef ZP_CONSOLE_VERBS_H
#define ZP_CONSOLE_VERBS_H

#include "console/console.h"
#include "console/editor.h"

/* X(name, its words, how many at least and at most, whether it needs a process, help). */
#define ZP_VERBS(X)                                                                                \
    X(status, "", 0, 0, true, "whether the process is recording")                                  \
    X(start, "", 0, 0, true, "start recording")                                                    \
    X(stop, "", 0, 0, true, "stop recording")                                                      \
    X(exact, "", 0, 0, true, "in light mode: count every block from now on")                       \
    X(light, "", 0, 0, true, "go back to sampling blocks")                                         \
    X(reset, "", 0, 0, true, "make this console's reports count from now")                         \
    X(wait, "TIME", 1, 1, true, "let the process run, as in `wait 10s`")                           \
    X(view, "[OPTIONS]", 0, ZP_ANY_WORDS, false, "any report or export of `zprof view`")           \
    X(snapshot, "[TITLE]", 0, 1, true, "take a heap snapshot, and show what grew")                 \
    X(list, "", 0, 0, false, "the snapshots")                                                      \
    X(compare, "[OLD [NEW]]", 0, 2, false, "what grew between two; by default the last two")       \
    X(save, "SNAPSHOT FILE", 2, 2, false, "as a profile, or for DevTools as *.heapsnapshot")       \
    X(delete, "SNAPSHOT|all", 1, 1, true, "remove from the process's recording")                   \
    X(use, "SNAPSHOT", 1, 1, false, "walk this one; by default the last")                          \
    X(largest, "[ROWS]", 0, 1, false, "the blocks that retain most")                               \
    X(root, "", 0, 0, false, "go to the root, whose children are variables and stacks")            \
    X(node, "[NODE]", 0, 1, false, "go to a node: its size, who holds it, who allocated it")       \
    X(children, "[NODE [ROWS]]", 0, 2, false, "what it points to")                                 \
    X(retainers, "[NODE [ROWS]]", 0, 2, false, "what points to it")                                \
    X(dominator, "[NODE]", 0, 1, false, "go to the nearest node that alone keeps it alive")        \
    X(help, "", 0, 0, false, "this list")                                                          \
    X(quit, "", 0, 0, false, "leave; the process runs on")

#define ZP_ANY_WORDS 1000

/* `words` follow the name, and end with NULL. A failure with an empty message has been said. */
typedef bool zp_verb(zp_console *console, char **words, ecoprof_error *error);

#define ZP_VERB_DECLARATION(name, ...) zp_verb zp_verb_##name;
ZP_VERBS(ZP_VERB_DECLARATION)

/* Runs one line, which it changes. If that fails, it says why and returns false. */
bool zp_verb_run(zp_console *console, char *line);

zp_completion zp_verb_completion;

#endif
