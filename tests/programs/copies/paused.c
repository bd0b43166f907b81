/* A pause stops even a site that has been counting inline.
 * expect: total("copies", "main") == 40_000 + 500
 */
#include "case.h"

#include <zprof.h>

static volatile size_t length = 12;

FRAME void copy(long count) {
    char from[16] = "", to[16];
    TIMES(count) memcpy(KEEP(to), KEEP(from), length);
}

int main(void) {
    copy(40000);
    zprof_pause();
    copy(1000);
    zprof_resume();
    copy(500);
}
