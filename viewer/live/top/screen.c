/* ncurses is loaded only on demand, since every profiled program waits for zprof to start. */
#include "live/top/screen.h"

#define NCURSES_NOMACROS
#include <curses.h>
#include <dlfcn.h>
#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "containers/array.h"

#define LIBRARY "libncursesw.so.6"
#define ESCAPE '\033'
#define ESCAPE_DELAY_MS 50

#define CALLS(X)                                                                                   \
    X(newterm)                                                                                     \
    X(endwin)                                                                                      \
    X(cbreak)                                                                                      \
    X(noecho)                                                                                      \
    X(curs_set)                                                                                    \
    X(keypad)                                                                                      \
    X(set_escdelay)                                                                                \
    X(erase)                                                                                       \
    X(getmaxy)                                                                                     \
    X(getmaxx)                                                                                     \
    X(attrset)                                                                                     \
    X(mvaddstr)                                                                                    \
    X(timeout)                                                                                     \
    X(getch)                                                                                       \
    X(tigetstr)                                                                                    \
    X(stdscr)

#define POINTER(name) __typeof__(name) *name;
static struct { CALLS(POINTER) } library;

static volatile sig_atomic_t is_open, is_told_to_quit;

static void close_screen(void) {
    if (is_open) library.endwin();
    is_open = false;
}

static void on_quit_signal(int number) {
    (void)number;
    is_told_to_quit = true;
}

static void on_fatal_signal(int number) {
    close_screen();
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

static void begin_frame(int *height, int *width) {
    library.erase();
    *height = library.getmaxy(*library.stdscr);
    *width = library.getmaxx(*library.stdscr);
}

static void write_text(int row, int column, zp_pen pen, const char *text) {
    static const int attributes[] = {A_NORMAL, A_BOLD, A_DIM, A_REVERSE};
    library.attrset(attributes[pen]);
    library.mvaddstr(row, column, text);
    library.attrset(A_NORMAL);
}

static int await_key(int timeout_ms) {
    static const int meanings[][2] = {
        {KEY_UP, ZP_KEY_UP},           {KEY_DOWN, ZP_KEY_DOWN},   {KEY_PPAGE, ZP_KEY_PAGE_UP},
        {KEY_NPAGE, ZP_KEY_PAGE_DOWN}, {KEY_RIGHT, ZP_KEY_OPEN},  {KEY_ENTER, ZP_KEY_OPEN},
        {'\n', ZP_KEY_OPEN},           {KEY_LEFT, ZP_KEY_BACK},   {KEY_BACKSPACE, ZP_KEY_BACK},
        {ESCAPE, ZP_KEY_BACK},         {KEY_RESIZE, ZP_KEY_NONE}, {ERR, ZP_KEY_NONE},
    };
    library.timeout(is_told_to_quit ? 0 : timeout_ms);
    int key = library.getch();
    if (is_told_to_quit || !isatty(STDIN_FILENO)) return ZP_KEY_QUIT;
    for (size_t i = 0; i < ZP_COUNT_OF(meanings); i++)
        if (key == meanings[i][0]) return meanings[i][1];
    return key;
}

static bool load_library(ecoprof_error *error) {
    void *handle = dlopen(LIBRARY, RTLD_NOW);
#define FIND(name) &&(library.name = dlsym(handle, #name))
    return (handle CALLS(FIND)) ||
           ecoprof_fail(error,
                        "cannot load ncurses (%s); install it (Debian: libncursesw6), or "
                        "use --once",
                        dlerror());
}

/* Like every report, the screen is in UTF-8 whatever the locale says. */
static void choose_locale(void) {
    if (!setlocale(LC_CTYPE, "") || strcmp(nl_langinfo(CODESET), "UTF-8") != 0)
        setlocale(LC_CTYPE, "C.UTF-8");
}

const zp_screen *zp_screen_open(ecoprof_error *error) {
    static const zp_screen screen = {begin_frame, write_text, await_key, close_screen};
    if (!load_library(error)) return NULL;
    choose_locale();
    catch_signals();
    atexit(close_screen);
    is_open = library.newterm(NULL, stdout, stdin) != NULL;
    if (!is_open || !library.tigetstr("cup")) {
        close_screen();
        ecoprof_fail(error,
                     "cannot draw on a terminal of type '%s'; set TERM to one such as "
                     "xterm, or use --once",
                     getenv("TERM") ? getenv("TERM") : "");
        return NULL;
    }
    library.cbreak();
    library.noecho();
    library.curs_set(0);
    library.keypad(*library.stdscr, true);
    library.set_escdelay(ESCAPE_DELAY_MS);
    return &screen;
}
