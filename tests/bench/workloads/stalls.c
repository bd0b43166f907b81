/* Reads the clock until its input ends, and prints the longest gap between two readings, in
 * seconds. */
#include <poll.h>
#include <stdio.h>
#include <time.h>

static double now_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(void) {
    puts("ready");
    fflush(stdout);
    double longest_s = 0, before_s = now_s();
    while (poll(&(struct pollfd){.events = POLLIN}, 1, 0) == 0) {
        double after_s = now_s();
        if (after_s - before_s > longest_s) longest_s = after_s - before_s;
        before_s = after_s;
    }
    printf("%f\n", longest_s);
}
