/* Streams that are flushed at exit keep their order.
 * expect: report()["complete"]
 */
#include "case.h"

int main(void) {
    puts("first");
    fputs("second\n", fdopen(dup(STDOUT_FILENO), "w"));
}
