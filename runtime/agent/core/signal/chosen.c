#include "core/signal/chosen.h"

#include "base/text.h"
#include "core/signal/signal.h"
#include "libc/private.h"

#include <string.h>
#include <strings.h>

int zp_signal_named(const char *name) {
    static const int unfit[] = {SIGKILL, SIGSTOP, SIGSEGV, SIGBUS,   SIGILL,
                                SIGFPE,  SIGTRAP, SIGABRT, ZP_SIGNAL};
    if (strncasecmp(name, "SIG", 3) == 0) name += 3;
    bool is_real_time = strncasecmp(name, "RTMIN", 5) == 0;
    const char *end = is_real_time ? name + 5 + (name[5] == '+') : name;
    uint64_t number = zp_parse_number(&end, 10) + (is_real_time ? (uint64_t)SIGRTMIN : 0);
    if (*end) number = 0;
    for (int known = 1; !number && known <= SIGSYS; known++)
        if (sigabbrev_np(known) && strcasecmp(name, sigabbrev_np(known)) == 0)
            number = (uint64_t)known;
    for (size_t i = 0; i < sizeof unfit / sizeof *unfit; i++)
        if (number == (uint64_t)unfit[i]) return 0;
    return number <= SIGSYS || (number >= (uint64_t)SIGRTMIN && number < NSIG) ? (int)number : 0;
}

bool zp_signal_listen(int number, zp_signal_handler *handler) {
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_RESTART};
    memset(&action.sa_mask, 0xff, sizeof(uint64_t));
    return number && __sigaction(number, &action, NULL) == 0;
}

bool zp_signal_is_heard(int number, zp_signal_handler *handler) {
    struct sigaction action;
    return __sigaction(number, NULL, &action) == 0 && action.sa_sigaction == handler;
}
