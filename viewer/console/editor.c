/* libedit is loaded only on demand, since every profiled program waits for zprof to start. */
#include "console/editor.h"

#include <dlfcn.h>
#include <editline/readline.h>
#include <locale.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "containers/array.h"
#include "containers/strings.h"

#define HISTORY_FILE ".zprof_history"
#define HISTORY_LINES 500

#define SYMBOLS(X)                                                                                 \
    X(readline)                                                                                    \
    X(using_history)                                                                               \
    X(add_history)                                                                                 \
    X(read_history)                                                                                \
    X(write_history)                                                                               \
    X(stifle_history)                                                                              \
    X(rl_completion_matches)                                                                       \
    X(rl_attempted_completion_function)                                                            \
    X(rl_line_buffer)

#define POINTER(name) __typeof__(name) *name;
static struct { SYMBOLS(POINTER) } library;

static zp_completion *completion;
static size_t word_start;
static char *history_path;

static char *next_match(const char *word, int match_count) {
    static size_t index;
    if (match_count == 0) index = 0;
    for (const char *candidate;
         (candidate = completion(*library.rl_line_buffer, word_start, index));) {
        index++;
        if (zp_starts_with(candidate, word)) return zp_format("%s", candidate);
    }
    return NULL;
}

static char **find_matches(const char *word, int start, int end) {
    (void)end;
    word_start = (size_t)start;
    return library.rl_completion_matches(word, next_match);
}

static char *read_line(const char *prompt) {
    char *line = library.readline(prompt);
    if (!line || !*line) return line;
    library.add_history(line);
    if (history_path) library.write_history(history_path);
    return line;
}

const zp_editor *zp_editor_open(zp_completion *complete) {
    static const zp_editor editor = {read_line};
    /* Debian numbers it 2, and other systems 0. */
    void *handle = dlopen("libedit.so.2", RTLD_NOW) ?: dlopen("libedit.so.0", RTLD_NOW);
#define FIND(name) &&(library.name = dlsym(handle, #name))
    if (!(handle SYMBOLS(FIND))) return NULL;
    setlocale(LC_CTYPE, "");
    completion = complete;
    *library.rl_attempted_completion_function = find_matches;
    library.using_history();
    library.stifle_history(HISTORY_LINES);
    if (getenv("HOME")) history_path = zp_format("%s/" HISTORY_FILE, getenv("HOME"));
    if (history_path) library.read_history(history_path);
    return &editor;
}
