/* Draws with ncurses, and restores the terminal on exit and on any signal that would end zprof. */
#include "live/top/screen.h"

#define NCURSES_NOMACROS
#include <curses.h>
#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "containers/array.h"

#define ESCAPE '\033'
#define ESCAPE_DELAY_MS 50

static volatile sig_atomic_t is_open, is_told_to_quit;

void zp_screen_close(void) {
    if (is_open) endwin();
    is_open = false;
}

static void on_quit_signal(int number) {
    (void)number;
    is_told_to_quit = true;
}

static void on_fatal_signal(int number) {
    zp_screen_close();
    raise(number);
}

static void catch_signals(void) {
    static const int harmless[] = {SIGCHLD, SIGCONT, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGWINCH};
    for (int number = 1; number < NSIG; number++) {
        bool quits = number == SIGINT || number == SIGTERM || number == SIGHUP;
        struct sigaction action;
        bool ends = sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_DFL;
        for (size_t i = 0; i < ZP_COUNT_OF(harmless); i++) ends &= number != harmless[i];
        action = (struct sigaction){.sa_handler = quits ? on_quit_signal : on_fatal_signal,
                                    .sa_flags = quits ? 0 : SA_RESETHAND};
        if (ends) sigaction(number, &action, NULL);
    }
}

void zp_screen_begin_frame(int *height, int *width) {
    erase();
    *height = getmaxy(stdscr);
    *width = getmaxx(stdscr);
}

void zp_screen_write(int row, int column, zp_pen pen, const char *text) {
    static const int attributes[] = {A_NORMAL, A_BOLD, A_DIM, A_REVERSE};
    attrset(attributes[pen]);
    mvaddstr(row, column, text);
    attrset(A_NORMAL);
}

int zp_screen_await_key(int timeout_ms) {
    static const int meanings[][2] = {
        {KEY_UP, ZP_KEY_UP},           {KEY_DOWN, ZP_KEY_DOWN},   {KEY_PPAGE, ZP_KEY_PAGE_UP},
        {KEY_NPAGE, ZP_KEY_PAGE_DOWN}, {KEY_RIGHT, ZP_KEY_OPEN},  {KEY_ENTER, ZP_KEY_OPEN},
        {'\n', ZP_KEY_OPEN},           {KEY_LEFT, ZP_KEY_BACK},   {KEY_BACKSPACE, ZP_KEY_BACK},
        {ESCAPE, ZP_KEY_BACK},         {KEY_RESIZE, ZP_KEY_NONE}, {ERR, ZP_KEY_NONE},
    };
    timeout(is_told_to_quit ? 0 : timeout_ms);
    int key = getch();
    if (is_told_to_quit || !isatty(STDIN_FILENO)) return ZP_KEY_QUIT;
    for (size_t i = 0; i < ZP_COUNT_OF(meanings); i++)
        if (key == meanings[i][0]) return meanings[i][1];
    return key;
}

/* Like every report, the screen is in UTF-8 whatever the locale says. */
static void choose_locale(void) {
    if (!setlocale(LC_CTYPE, "") || strcmp(nl_langinfo(CODESET), "UTF-8") != 0)
        setlocale(LC_CTYPE, "C.UTF-8");
}

bool zp_screen_open(ecoprof_error *error) {
    choose_locale();
    catch_signals();
    atexit(zp_screen_close);
    is_open = newterm(NULL, stdout, stdin) != NULL;
    if (!is_open || !tigetstr("cup")) {
        zp_screen_close();
        return ecoprof_fail(error,
                            "cannot draw on a terminal of type '%s'; set TERM to one such as "
                            "xterm, or use --once",
                            getenv("TERM") ? getenv("TERM") : "");
    }
    cbreak();
    noecho();
    curs_set(0);
    keypad(stdscr, true);
    set_escdelay(ESCAPE_DELAY_MS);
    return true;
}
