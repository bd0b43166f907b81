/* A line on the terminal that says what is being done, once that has taken a second. It shows only
 * if stderr is a terminal and zprof is in its foreground, and it leaves no trace. */
#ifndef ZP_TERMINAL_PROGRESS_H
#define ZP_TERMINAL_PROGRESS_H

#include <stdio.h>

/* Starts the clock, unless it runs already, and sets the words. They may be anything. */
void zp_progress_show(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Takes the line away. Call it before printing anything, and before the command ends. */
void zp_progress_stop(void);

/* The same, unless `out` is a plain file. What goes into a pipe may be on its way to a pager. */
void zp_progress_make_way_for(FILE *out);

#endif
