#include "core/signal/ignored.h"

#include "core/process/process.h"
#include "core/signal/signal.h"
#include "libc/private.h"

/* SIGPIPE is left out: it wakes no other thread, and some libraries change it around each write. */
static bool is_followed(int number) {
    return number > 0 && number <= SIGSYS && number != ZP_SIGNAL && number != SIGPIPE &&
           number != SIGKILL && number != SIGSTOP;
}

static bool ignores(int number, sighandler_t handler) {
    return handler == SIG_IGN ||
           (handler == SIG_DFL && (number == SIGCHLD || number == SIGWINCH || number == SIGCONT));
}

void zp_ignored_signals_find(void) {
    uint64_t ignored = 0;
    for (int number = 1; number <= SIGSYS; number++) {
        struct sigaction action;
        if (is_followed(number) && __sigaction(number, NULL, &action) == 0 &&
            ignores(number, action.sa_handler))
            ignored |= ZP_SIGNAL_BIT(number);
    }
    zp_ignored_signals = ignored;
}

bool zp_ignored_signals_note(int number, sighandler_t handler) {
    if (!is_followed(number)) return false;
    uint64_t bit = ZP_SIGNAL_BIT(number), wanted = ignores(number, handler) ? bit : 0;
    if ((zp_ignored_signals & bit) == wanted || zp_process_is_vfork_child()) return false;
    if (wanted)
        zp_ignored_signals |= bit;
    else
        zp_ignored_signals &= ~bit;
    return true;
}
