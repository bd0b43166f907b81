/* A service with two faults: a report that briefly takes 40 MB, and a retry queue that grows until
 * the process is killed, as it would be when memory runs out. */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static void *volatile latest;

__attribute__((noinline)) static void serve_for(int tenths) {
    while (tenths--) {
        free(latest = malloc(2000));
        usleep(100000);
    }
}

__attribute__((noinline)) static void write_report(void) {
    void *rows = latest = malloc(40000000);
    usleep(100000);
    free(rows);
}

__attribute__((noinline)) static void queue_retries(void) {
    for (int i = 0; i < 5000; i++) latest = malloc(1000);
}

int main(void) {
    serve_for(5);
    write_report();
    serve_for(15);
    queue_retries();
    raise(SIGKILL);
}
