/* Every kind of bytewise copy counts, unless it is short and of a fixed length.
 * clangs: 19 22
 * expect: total("copies", "main", "assigns") == 300
 * expect: total("copy-bytes", "main", "assigns") == 300 * 640
 * expect: total("copy-bytes", "main", "passes") == 200 * 640
 * expect: total("copies", "main", "shifts") == 2_000_000
 * expect: total("copy-bytes", "main", "shifts") == 2_000_000 * 7
 * expect: total("copy-bytes", "main", "at_the_limit") == 10 * 64
 * expect: total("copies", "below_the_limit") == 0
 * expect: total("copies", "main", "nothing") == 5 and total("copy-bytes", "nothing") == 0
 * expect: report()["copies"] == {"bytewise": 2_000_515, "constructor": 0, "bytes": 14_320_640}
 */
#include "case.h"

struct page {
    long words[80];
} here, there;

static volatile size_t seven = 7, zero;

FRAME void takes(struct page page) { KEEP(&page); }

FRAME void assigns(void) {
    TIMES(300) *KEEP(&here) = *KEEP(&there);
}

FRAME void passes(void) {
    TIMES(200) takes(here);
}

FRAME void shifts(void) {
    TIMES(2000000) memmove(KEEP(here.words), KEEP(here.words + 1), seven);
}

FRAME void at_the_limit(void) {
    TIMES(10) memcpy(KEEP(&here), KEEP(&there), 64);
}

FRAME void below_the_limit(void) {
    TIMES(10) memcpy(KEEP(&here), KEEP(&there), 63);
}

FRAME void nothing(void) {
    TIMES(5) memcpy(KEEP(&here), KEEP(&there), zero);
}

int main(void) {
    assigns();
    passes();
    shifts();
    at_the_limit();
    below_the_limit();
    nothing();
}
