/* Makes 7 allocations in `make`, and then does as its first argument says. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void *volatile block;

__attribute__((noinline)) static void make(void) {
    for (int i = 0; i < 7; i++) free(block = malloc(40));
}

static void stop_politely(int signal_number) {
    _exit(signal_number);
}

static void wait_for_signal(void) {
    printf("%d\n", getpid());
    fflush(stdout);
    for (;;) pause();
}

static void lose_child(void) {
    if (fork() == 0) {
        make();
        raise(SIGKILL);
    }
    wait(NULL);
}

int main(int argc, char **argv) {
    make();
    const char *action = argc > 1 ? argv[1] : "";
    if (strcmp(action, "echo") == 0) {
        for (int i = 2; i < argc; i++) printf("<%s>", argv[i]);
        for (int letter; (letter = getchar()) != EOF;) putchar(letter);
        return 3;
    }
    if (strcmp(action, "catch") == 0) signal(SIGUSR1, stop_politely);
    if (strcmp(action, "catch") == 0 || strcmp(action, "wait") == 0) wait_for_signal();
    if (strcmp(action, "delete") == 0) return unlink(argv[0]);
    if (strcmp(action, "exec") == 0) return execvp(argv[2], argv + 2);
    if (strcmp(action, "lose-child") == 0) lose_child();
    return 0;
}
