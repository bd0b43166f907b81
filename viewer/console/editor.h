/* Reads lines at a terminal through libedit: editing, a history that lasts, and completion. */
#ifndef ZP_CONSOLE_EDITOR_H
#define ZP_CONSOLE_EDITOR_H

#include <stddef.h>

/* Candidate number `index` for the word at `word_start` of `line`, or NULL past the last. The
 * editor keeps those that begin as the word does. If there are none, it completes file names. */
typedef const char *zp_completion(const char *line, size_t word_start, size_t index);

typedef struct {
    /* The line, for free(); NULL at the end of the input, or after a signal. */
    char *(*read_line)(const char *prompt);
} zp_editor;

/* NULL if there is no libedit. */
const zp_editor *zp_editor_open(zp_completion *complete);

#endif
