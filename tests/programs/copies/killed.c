/* Copies that were only counted inline are in the recording too.
 * expect: not report()["complete"]
 * expect: total("copy-bytes", "main") == 123_457 * 9
 */
#include "case.h"

static volatile size_t length = 9;

int main(void) {
    char from[16] = "", to[16];
    TIMES(123457) memcpy(KEEP(to), KEEP(from), length);
    raise(SIGKILL);
}
