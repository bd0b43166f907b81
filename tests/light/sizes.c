/* Blocks far below, near and far above the default distance between samples. The argument
 * multiplies the work of `grows`. */
#include "case.h"
FRAME void small(void) {
    CHURN(200000, 48);
}
FRAME void middling(void) {
    CHURN(30, 400000);
}
FRAME void huge(void) {
    CHURN(3, 40000000);
}
FRAME void keeps(void) {
    TIMES(2000) KEEP((char *)malloc(5000));
}
FRAME void grows(long times) {
    CHURN(times * 10000, 4000);
}
FRAME void rare(void) {
    CHURN(1, 1);
}

/* These two take turns in a cycle of 512 KiB, which a fixed distance would always hit alike. */
FRAME void tick(void) {
    CHURN(1, 131072);
}
FRAME void tock(void) {
    CHURN(1, 393216);
}

int main(int count, char **words) {
    small(), middling(), huge(), keeps(), rare();
    TIMES(40) tick(), tock();
    grows(count > 1 ? strtol(words[1], NULL, 10) : 1);
}
