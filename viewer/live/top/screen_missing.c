/* Takes the place of screen.c in a build without ncurses. */
#include "live/top/screen.h"

const zp_screen *zp_screen_open(ecoprof_error *error) {
    ecoprof_fail(error, "this zprof was built without ncurses; install it (Debian: libncurses-dev) "
                        "and build again, or use --once");
    return NULL;
}
