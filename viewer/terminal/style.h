/* What the place that a report goes to can show. All escape codes come from here. */
#ifndef ZP_TERMINAL_STYLE_H
#define ZP_TERMINAL_STYLE_H

#include <stdbool.h>
#include <stdio.h>

#define ZP_STANDARD_WIDTH 100

typedef struct {
    bool is_terminal;
    bool has_colour; /* a terminal, unless NO_COLOR is set or TERM is dumb */
    bool cuts_text;  /* tables shorten their text to fit the width */
    size_t width;    /* the terminal's, or the standard width */
} zp_style;

zp_style zp_style_of(FILE *out);

typedef enum {
    ZP_INK_PLAIN,
    ZP_INK_CHIP,
    ZP_INK_HEADING,
    ZP_INK_FAINT,
    ZP_INK_PLACE,
    ZP_INK_WARNING,
} zp_ink;

/* `text` must be printable. */
void zp_style_write(const zp_style *style, zp_ink ink, const char *text, FILE *out);

#endif
