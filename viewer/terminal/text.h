/* Names, paths and source lines are the user's bytes, and may be anything. These make them plain
 * UTF-8 that no terminal obeys, and fit them to a width. Each result is for free(). */
#ifndef ZP_TERMINAL_TEXT_H
#define ZP_TERMINAL_TEXT_H

#include <stddef.h>

/* A tab becomes a space. Other control characters, line separators, marks that reverse the
 * direction of text and bytes that are not UTF-8 become U+FFFD. */
char *zp_text_printable(const char *text);

/* The same, but keeps the characters below U+0020, for a format that escapes those itself. */
char *zp_text_for_escaping(const char *text);

/* The rest take printable text. A width is in terminal columns. */

size_t zp_text_width(const char *text);

/* The length in bytes of the longest start of `text` that fits. */
size_t zp_text_fitting_bytes(const char *text, size_t width);

/* If the text is too wide, "…" stands for its end, or for its start. `width` is at least 1. */
char *zp_text_keep_start(const char *text, size_t width);
char *zp_text_keep_end(const char *text, size_t width);

#endif
