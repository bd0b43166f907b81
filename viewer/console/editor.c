/* Line editing through libedit's readline interface. The history is a file in the home folder. */
#include "console/editor.h"

#include <editline/readline.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "containers/array.h"
#include "containers/strings.h"

#define HISTORY_FILE ".zprof_history"
#define HISTORY_LINES 500

static zp_completion *completion;
static size_t word_start;
static char *history_path;

static char *next_match(const char *word, int match_count) {
    static size_t index;
    if (match_count == 0) index = 0;
    for (const char *candidate; (candidate = completion(rl_line_buffer, word_start, index));) {
        index++;
        if (zp_starts_with(candidate, word)) return zp_format("%s", candidate);
    }
    return NULL;
}

static char **find_matches(const char *word, int start, int end) {
    (void)end;
    word_start = (size_t)start;
    return rl_completion_matches(word, next_match);
}

char *zp_editor_read_line(const char *prompt) {
    char *line = readline(prompt);
    if (!line || !*line) return line;
    add_history(line);
    if (history_path) write_history(history_path);
    return line;
}

void zp_editor_open(zp_completion *complete) {
    setlocale(LC_CTYPE, "");
    completion = complete;
    rl_attempted_completion_function = find_matches;
    using_history();
    stifle_history(HISTORY_LINES);
    if (getenv("HOME")) history_path = zp_format("%s/" HISTORY_FILE, getenv("HOME"));
    if (history_path) read_history(history_path);
}
