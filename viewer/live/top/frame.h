/* A board as plain lines of text, the same for the screen and for --once. */
#ifndef ZP_LIVE_TOP_FRAME_H
#define ZP_LIVE_TOP_FRAME_H

#include "live/top/board.h"
#include "terminal/style.h"

extern const char *const zp_top_tab_names[ZP_TOP_TAB_COUNT];

/* Two lines: the process, and its totals. */
void zp_frame_print_header(const zp_board *board, FILE *out);

/* What the list on show is, as printable text for free(). */
char *zp_frame_caption(const zp_board *board);

/* A line of titles and one for each row, or one line that says why there are no rows. */
void zp_frame_print_rows(const zp_board *board, const zp_style *style, FILE *out);

/* The header, every tab in turn, and the profile's warnings. */
void zp_frame_print_whole(zp_board *board, zp_top_amount order, FILE *out);

#endif
