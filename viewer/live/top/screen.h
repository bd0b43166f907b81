/* The whole terminal, through ncurses. It is put back as it was however the command ends. */
#ifndef ZP_LIVE_TOP_SCREEN_H
#define ZP_LIVE_TOP_SCREEN_H

#include <ecoprof.h>

/* A key is a character or one of these. */
enum {
    ZP_KEY_NONE = -1, /* the time ran out, or the size changed */
    ZP_KEY_QUIT = -2, /* a signal asked for it, or the terminal has gone */
    ZP_KEY_UP = -3,
    ZP_KEY_DOWN = -4,
    ZP_KEY_PAGE_UP = -5,
    ZP_KEY_PAGE_DOWN = -6,
    ZP_KEY_OPEN = -7,
    ZP_KEY_BACK = -8,
};

typedef enum { ZP_PEN_PLAIN, ZP_PEN_BOLD, ZP_PEN_FAINT, ZP_PEN_REVERSE } zp_pen;

bool zp_screen_open(ecoprof_error *error);
void zp_screen_close(void);

/* Blanks the frame, and tells its size. */
void zp_screen_begin_frame(int *height, int *width);
/* `text` is printable, and fits. */
void zp_screen_write(int row, int column, zp_pen pen, const char *text);
/* Shows the frame, and waits for a key. */
int zp_screen_await_key(int timeout_ms);

#endif
