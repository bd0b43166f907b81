/*   header, two lines
 *   tabs
 *   caption
 *   titles, and the rows that fit
 *   a notice or a warning, if there is one
 *   keys */
#include "live/top/watch.h"

#include <stdlib.h>
#include <string.h>

#include "live/clock.h"
#include "live/top/frame.h"
#include "live/top/screen.h"
#include "terminal/text.h"

enum { TAB_ROW = 2, CAPTION_ROW, TITLE_ROW, FIRST_ROW, FOOTER_HEIGHT = 2, NOTICE_S = 5 };

#define KEYS "Enter open  Esc back  s sort  a %s  m %s  r %s  q quit"

typedef struct {
    zp_board *board;
    int height, width;
    size_t first_shown;
    ecoprof_error notice;
    int64_t notice_until_ns;
} watch;

static size_t rows_that_fit(const watch *self) {
    int count = self->height - FIRST_ROW - FOOTER_HEIGHT;
    return count > 0 ? (size_t)count : 1;
}

static void draw_line(const watch *self, int row, zp_pen pen, const char *text) {
    char *fitted = zp_text_keep_start(text, self->width);
    char *line = zp_format("%s%*s", fitted, self->width - (int)zp_text_width(fitted), "");
    zp_screen_write(row, 0, pen, line);
    free(line);
    free(fitted);
}

static void draw_tabs(const watch *self) {
    int column = 0;
    for (zp_top_kind tab = 0; tab < ZP_TOP_TAB_COUNT; tab++) {
        char label[32];
        int length = snprintf(label, sizeof label, " %d %s ", tab + 1, zp_top_tab_names[tab]);
        if (column + length > self->width) return;
        bool is_shown = tab == self->board->steps[0].place.kind;
        zp_screen_write(TAB_ROW, column, is_shown ? ZP_PEN_REVERSE : ZP_PEN_PLAIN, label);
        column += length + 1;
    }
}

/* `text` has the header's lines, the titles and the rows. */
static void draw_text(watch *self, char *text) {
    draw_line(self, 0, ZP_PEN_BOLD, strsep(&text, "\n"));
    draw_line(self, 1, ZP_PEN_PLAIN, strsep(&text, "\n"));
    draw_line(self, TITLE_ROW, ZP_PEN_BOLD, strsep(&text, "\n"));
    size_t cursor = self->board->steps[self->board->depth].cursor, room = rows_that_fit(self);
    if (cursor < self->first_shown || self->board->rows.count <= room)
        self->first_shown = cursor < room ? 0 : cursor;
    if (cursor >= self->first_shown + room) self->first_shown = cursor + 1 - room;
    for (size_t i = 0; i < self->board->rows.count && i < self->first_shown + room; i++) {
        const char *line = strsep(&text, "\n");
        if (i < self->first_shown) continue;
        draw_line(self, FIRST_ROW + (int)(i - self->first_shown),
                  i == cursor ? ZP_PEN_REVERSE : ZP_PEN_PLAIN, line);
    }
}

static char *describe_trouble(const watch *self) {
    const ecoprof *profile = self->board->whole;
    if (zp_now_ns() < self->notice_until_ns) return zp_format("%s", self->notice.message);
    size_t count = profile->warnings.count - 1;
    if (!count) return zp_format("%s", "");
    /* They take turns on the one line. */
    size_t index = (size_t)(zp_now_ns() / ZP_NS_PER_SECOND / NOTICE_S) % count;
    return zp_format("warning %zu of %zu: %s", index + 1, count,
                     ecoprof_text(profile, profile->warnings.items[index + 1].text));
}

static void draw_footer(const watch *self) {
    const zp_board *board = self->board;
    if (self->height <= FIRST_ROW + FOOTER_HEIGHT) return;
    char *trouble = describe_trouble(self), *printable = zp_text_printable(trouble);
    draw_line(self, self->height - 2, ZP_PEN_BOLD, printable);
    char *keys = zp_format(KEYS, board->shows_whole_run ? "rates" : "totals",
                           board->filters.mine ? "all code" : "my code",
                           board->state == ZP_TARGET_IS_PAUSED ? "record" : "pause");
    draw_line(self, self->height - 1, ZP_PEN_FAINT, keys);
    free(keys);
    free(printable);
    free(trouble);
}

static void draw(watch *self) {
    zp_screen_begin_frame(&self->height, &self->width);
    char *text = NULL;
    size_t size = 0;
    FILE *out = self->width > 0 ? open_memstream(&text, &size) : NULL;
    if (!out) return;
    zp_frame_print_header(self->board, out);
    zp_frame_print_rows(self->board, &(zp_style){.cuts_text = true, .width = self->width}, out);
    if (fclose(out) == 0) draw_text(self, text);
    free(text);
    draw_tabs(self);
    char *caption = zp_frame_caption(self->board);
    draw_line(self, CAPTION_ROW, ZP_PEN_FAINT, caption);
    free(caption);
    draw_footer(self);
}

static void switch_recording(watch *self) {
    zp_board *board = self->board;
    zp_order order = {.kind = board->state == ZP_TARGET_IS_PAUSED ? ZP_ORDER_START : ZP_ORDER_STOP};
    if (!zp_target_send(&board->live->process, &order, &self->notice))
        self->notice_until_ns = zp_now_ns() + NOTICE_S * ZP_NS_PER_SECOND;
    board->state = zp_target_state_of(&board->live->process);
}

static void flip(zp_board *board, bool *setting) {
    *setting = !*setting;
    zp_board_list(board);
}

static void obey(watch *self, int key) {
    zp_board *board = self->board;
    long page = (long)rows_that_fit(self);
    const zp_board_step *tab = &board->steps[0];
    if (key >= '1' && key < '1' + ZP_TOP_TAB_COUNT) zp_board_show_tab(board, key - '1', ZP_TOP_CPU);
    if (key == '\t') zp_board_show_tab(board, (tab->place.kind + 1) % ZP_TOP_TAB_COUNT, ZP_TOP_CPU);
    if (key == ZP_KEY_UP || key == 'k') zp_board_move_cursor(board, -1);
    if (key == ZP_KEY_DOWN || key == 'j') zp_board_move_cursor(board, 1);
    if (key == ZP_KEY_PAGE_UP) zp_board_move_cursor(board, -page);
    if (key == ZP_KEY_PAGE_DOWN) zp_board_move_cursor(board, page);
    if (key == ZP_KEY_OPEN) zp_board_open_row(board);
    if (key == ZP_KEY_BACK) zp_board_go_back(board);
    if (key == 's') zp_board_sort_by_next(board);
    if (key == 'a') flip(board, &board->shows_whole_run);
    if (key == 'm') flip(board, &board->filters.mine);
    if (key == 'r') switch_recording(self);
}

bool zp_top_watch(zp_board *board, int64_t interval_ns, ecoprof_error *error) {
    if (!zp_screen_open(error)) return false;
    watch self = {.board = board};
    bool is_readable = true;
    for (int64_t due_ns = zp_now_ns() + interval_ns; is_readable;) {
        draw(&self);
        int64_t left_ns = due_ns - zp_now_ns();
        if (left_ns > ZP_NS_PER_SECOND) left_ns = ZP_NS_PER_SECOND;
        int key = zp_screen_await_key(left_ns > 0 ? (int)(left_ns / 1000000) + 1 : 0);
        if (key == 'q' || key == ZP_KEY_QUIT) break;
        obey(&self, key);
        bool has_ended = zp_target_state_of(&board->live->process) == ZP_TARGET_HAS_ENDED;
        if (zp_now_ns() < due_ns && !has_ended) continue;
        is_readable = zp_board_read(board, error);
        zp_board_list(board);
        due_ns = zp_now_ns() + interval_ns;
    }
    zp_screen_close();
    return is_readable;
}
