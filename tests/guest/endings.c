/* endings NAME: makes 1000 allocations in `work`, then ends in the way that NAME says. */
#include "case.h"
#include <limits.h>

FRAME static void work(void) { CHURN(1000, 32); }

FRAME static void afterwards(void) { CHURN(500, 32); }

FRAME static void overflows(long level) {
    char room[256];
    if (level < LONG_MAX) overflows(level + 1);
    (void)KEEP(room);
}

static void *exits(void *unused) { exit(unused ? 1 : 6); }

static void *outlives(void *main_thread) {
    pthread_join((pthread_t)main_thread, NULL);
    afterwards();
    return NULL;
}

static void exit_with(int number) { exit(number); }

static void outlive_main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, outlives, (void *)pthread_self());
    pthread_exit(NULL);
}

static void wait_for_signal(void) {
    puts("ready"), fflush(stdout);
    for (;;) pause();
}

#define ENDING(name) if (strcmp(argv[1], name) == 0)

int main(int argc, char **argv) {
    if (argc < 2) return afterwards(), 0;
    work();
    printf("still in the buffer\n");
    ENDING("exit") exit(3);
    ENDING("_exit") _exit(4);
    ENDING("_Exit") _Exit(4);
    ENDING("quick_exit") at_quick_exit(afterwards), quick_exit(5);
    ENDING("exit_in_thread") IN_THREAD(exits);
    ENDING("exit_in_handler") signal(SIGUSR1, exit_with), raise(SIGUSR1);
    ENDING("last_thread") outlive_main();
    ENDING("exec") execlp("sh", "sh", "-c", "echo next; exit 7", NULL);
    ENDING("exec_self") execl(argv[0], argv[0], NULL);
    ENDING("exec_alias") execl("/proc/self/exe", argv[0], NULL);
    ENDING("exec_failing") REQUIRE(execl("./missing", "", NULL) && errno == ENOENT), afterwards();
    ENDING("abort") abort();
    ENDING("crash") * KEEP((volatile int *)NULL) = 1;
    ENDING("stack_overflow") overflows(0);
    ENDING("sigterm") raise(SIGTERM);
    ENDING("sigkill") raise(SIGKILL);
    ENDING("waits") wait_for_signal();
    return 0;
}
