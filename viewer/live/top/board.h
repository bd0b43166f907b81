/* The state of `zprof top`: its latest readings, and the way that the user took to the list on
 * show. It knows nothing of terminals. */
#ifndef ZP_LIVE_TOP_BOARD_H
#define ZP_LIVE_TOP_BOARD_H

#include "live/live.h"
#include "live/top/rows.h"

#define ZP_BOARD_DEPTH 64

typedef struct {
    zp_top_place place;
    zp_top_amount order;
    char *title;         /* of the row that was opened; NULL for a tab */
    size_t cursor;       /* a row's index */
    bool follows_row;    /* the user has moved the cursor, so it stays with its row */
    uint64_t cursor_key; /* that row's */
} zp_board_step;

typedef struct {
    /* The caller sets these. */
    zp_live *live;
    zp_filters filters;
    size_t row_limit;
    bool shows_whole_run; /* totals, in place of rates over the last interval */

    zp_target_state state;
    ecoprof *whole, *window; /* the window is NULL until the second reading */
    int64_t growth_bytes;    /* of the heap, in the window */
    zp_board_step steps[ZP_BOARD_DEPTH];
    size_t depth; /* the index of the step on show */
    zp_top_rows rows;
} zp_board;

static inline bool zp_board_shows_rates(const zp_board *board) {
    return board->window && !board->shows_whole_run;
}

static inline const ecoprof *zp_board_profile(const zp_board *board) {
    return zp_board_shows_rates(board) ? board->window : board->whole;
}

/* Takes a reading. The rows stay as they were until they are listed again. */
bool zp_board_read(zp_board *board, ecoprof_error *error);
void zp_board_list(zp_board *board);

/* The user's moves. Each leaves the rows up to date. A tab that lacks `order` takes its own. */
void zp_board_show_tab(zp_board *board, zp_top_kind tab, zp_top_amount order);
void zp_board_sort_by_next(zp_board *board);
void zp_board_move_cursor(zp_board *board, long row_count);
void zp_board_open_row(zp_board *board);
void zp_board_go_back(zp_board *board);

void zp_board_free(zp_board *board);

#endif
