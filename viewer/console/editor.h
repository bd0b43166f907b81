/* Reads lines at a terminal through libedit: editing, a history that lasts, and completion. */
#ifndef ZP_CONSOLE_EDITOR_H
#define ZP_CONSOLE_EDITOR_H

#include <stddef.h>

/* Candidate number `index` for the word at `word_start` of `line`, or NULL past the last. The
 * editor keeps those that begin as the word does. If there are none, it completes file names. */
typedef const char *zp_completion(const char *line, size_t word_start, size_t index);

void zp_editor_open(zp_completion *complete);

/* The line, for free(); NULL at the end of the input, or after a signal. */
char *zp_editor_read_line(const char *prompt);

#endif
