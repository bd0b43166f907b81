/* `zprof top` on a terminal: draws a board, obeys keys, and takes a reading at each interval. */
#ifndef ZP_LIVE_TOP_WATCH_H
#define ZP_LIVE_TOP_WATCH_H

#include "live/top/board.h"

/* The board has had its first reading and shows a tab. Returns true when the user quits. */
bool zp_top_watch(zp_board *board, int64_t interval_ns, ecoprof_error *error);

#endif
