/* host ROLE...: a program that knows nothing of zprof, with one thread for each role. The first
 * role is the main thread's. Each checks its own work, and exits with REQUIRE's status if it was
 * disturbed. All end when stdin is closed. */
#include "loopback.h"

#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <link.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>

typedef double lanes __attribute__((vector_size(32)));

static bool goes_on(void) {
    struct pollfd input = {STDIN_FILENO, POLLIN, 0};
    return poll(&input, 1, 0) <= 0;
}

#ifdef __x86_64__
#define WITH_WIDEST_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define WITH_WIDEST_VECTORS __attribute__((noinline))
#endif

/* Vector registers, the rounding mode and errno are all live for long. */
WITH_WIDEST_VECTORS static double add_up(long count) {
    lanes sum = {0, 0, 0, 0}, step = {1, 2, 3, 4};
    TIMES(count) {
        sum += step;
        __asm__ volatile("" ::: "memory");
    }
    return sum[0] + sum[1] + sum[2] + sum[3];
}

FRAME void computes(void) {
    fesetround(FE_UPWARD);
    while (goes_on()) {
        errno = EDOM;
        REQUIRE(add_up(1000000) == 1e7 && errno == EDOM && fegetround() == FE_UPWARD);
    }
}

FRAME void allocates(void) {
    long *blocks[64] = {0};
    for (long turn = 0; turn % 4096 || goes_on(); turn++) {
        long **place = &blocks[turn * 7 % 64];
        REQUIRE(!*place || **place == (long)place);
        if (turn % 3) free(*place), *place = NULL;
        *place = realloc(*place, 8 + (size_t)(turn * 131 % 5000));
        **place = (long)place;
    }
}

FRAME void loads(void) {
    while (goes_on()) {
        void *library = dlopen("libresolv.so.2", RTLD_NOW);
        REQUIRE(library && dlclose(library) == 0);
        usleep(200);
    }
}

static void on_alarm(int number) {
    for (volatile int i = 0; i < 20000 + number; i++) continue;
}

FRAME void handles(void) {
    sigset_t alarms;
    sigemptyset(&alarms), sigaddset(&alarms, SIGALRM);
    pthread_sigmask(SIG_UNBLOCK, &alarms, NULL);
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    allocates();
}

static void await_input(int timeout_ms) {
    struct epoll_event event = {.events = EPOLLIN};
    int set = epoll_create1(0);
    epoll_ctl(set, EPOLL_CTL_ADD, STDIN_FILENO, &event);
    REQUIRE(epoll_wait(set, &event, 1, timeout_ms) == 1);
}

FRAME void polls(void) {
    await_input(-1);
}

FRAME void polls_for_an_hour(void) {
    await_input(3600000);
}

FRAME void reads(void) {
    char byte;
    REQUIRE(read(STDIN_FILENO, &byte, 1) == 0);
}

FRAME void sleeps(void) {
    while (goes_on()) REQUIRE(usleep(30000) == 0);
}

static double now_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

FRAME void times_out(void) {
    double start_s = now_s();
    REQUIRE(poll(NULL, 0, 3000) == 0);
    printf("%f\n", now_s() - start_s);
    fflush(stdout);
    reads();
}

FRAME void *is_brief(void *unused) {
    CHURN(10, 24);
    return unused;
}

FRAME void spawns(void) {
    for (; goes_on(); usleep(1000)) {
        pthread_t thread;
        REQUIRE(pthread_create(&thread, NULL, is_brief, NULL) == 0);
        pthread_join(thread, NULL);
    }
}

static void fork_once(void) {
    int status;
    pid_t child = fork();
    if (child == 0) is_brief(NULL), _exit(0);
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

FRAME void forks(void) {
    for (; goes_on(); usleep(20000)) fork_once();
}

FRAME void forks_nonstop(void) {
    while (goes_on()) fork_once();
}

/* Another process keeps sending it a signal that it ignores. */
FRAME void is_signalled(void) {
    signal(SIGHUP, SIG_IGN);
    pid_t parent = getpid();
    if (fork() == 0) {
        for (; goes_on(); usleep(100)) kill(parent, SIGHUP);
        _exit(0);
    }
    sleeps();
}

static int mirror(struct dl_phdr_info *binary, size_t size_bytes, void *place) {
    if (!strstr(binary->dlpi_name, "libc.so") && !strstr(binary->dlpi_name, "zprof")) return 0;
    char *copy = *(char **)place -= 1 << 20;
    long page = getpagesize();
    if (msync(copy, page, MS_ASYNC) == 0) return 0; /* it is there already */
    int flags = MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP;
    REQUIRE(mremap((void *)binary->dlpi_addr, page, page, flags, copy) == copy);
    REQUIRE(mprotect(copy, page, PROT_READ | PROT_EXEC) == 0);
    return 0;
}

/* Maps the first pages of libc and of the agent once more, as code, above the real ones. */
FRAME void mirrors(void) {
    for (; goes_on(); usleep(1000)) {
        uintptr_t place = ((uintptr_t)&place & -(1L << 20)) - (32 << 20);
        dl_iterate_phdr(mirror, &place);
    }
}

FRAME void keeps_dlerror(void) {
    REQUIRE(!dlopen("absent.so", RTLD_NOW));
    reads();
    const char *message = dlerror();
    REQUIRE(message && strstr(message, "absent.so"));
}

static int count_binary(struct dl_phdr_info *binary, size_t size, void *count) {
    (void)binary, (void)size, ++*(int *)count;
    return 0;
}

static double signalled_s;

/* zprof cannot know a handler that a busy machine has held up for long. */
static void require_no_loading(int number, siginfo_t *info, void *context) {
    int before = 0, after = 0;
    dl_iterate_phdr(count_binary, &before);
    usleep(10000);
    dl_iterate_phdr(count_binary, &after);
    REQUIRE(after == before || now_s() - signalled_s > 0.29), (void)number, (void)info,
        (void)context;
}

/* It is mostly in a handler that has interrupted libc and blocks nothing. */
FRAME void defers_nothing(void) {
    struct sigaction action = {.sa_sigaction = require_no_loading,
                               .sa_flags = SA_SIGINFO | SA_NODEFER};
    sigaction(SIGUSR1, &action, NULL);
    for (int turn = 0; goes_on(); usleep(2000)) {
        signalled_s = now_s();
        pthread_sigqueue(pthread_self(), SIGUSR1, (union sigval){turn++});
    }
}

FRAME void is_strict(void) {
    char byte;
    REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0);
    syscall(SYS_exit, syscall(SYS_read, STDIN_FILENO, &byte, 1));
}

static bool blocks_urgent_signal(void) {
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    return sigismember(&mask, SIGURG);
}

FRAME void masks(void) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    for (; goes_on(); usleep(1000)) REQUIRE(add_up(1000000) == 1e7 && blocks_urgent_signal());
}

static void *is_idle(void *unused) {
    for (;;) pause();
    return unused;
}

static void *is_busy(void *unused) {
    puts("crowded"), fflush(stdout);
    computes();
    return unused;
}

/* Its one busy thread is the last of a thousand. */
FRAME void crowds(void) {
    pthread_t thread;
    TIMES(1000) REQUIRE(pthread_create(&thread, NULL, is_idle, NULL) == 0);
    IN_THREAD(is_busy);
}

FRAME void leaks(void) {
    for (; goes_on(); usleep(1000)) {
        KEEP(malloc(1000));
        CHURN(1, 50);
    }
}

FRAME void serves(void) {
    for (; goes_on(); usleep(5000)) {
        ends connection = connect_to_self();
        ASK(connection, GET("/shop"));
        ANSWER(connection, OK);
        close(connection.client), close(connection.server);
    }
}

/* It reaches malloc from a library that is opened only once a file named "open" is there. */
FRAME void opens_late(void) {
    while (access("open", F_OK) != 0) usleep(1000);
    REQUIRE(dlopen("./late.so", RTLD_LAZY));
    puts("opened"), fflush(stdout);
    reads();
}

static void on_user_signal(int number) {
    reads(), (void)number;
}

FRAME void stays_in_handler(void) {
    signal(SIGUSR1, on_user_signal);
    raise(SIGUSR1);
}

FRAME void stays_on_fiber(void) {
    static ucontext_t fiber, caller;
    static char stack[16384];
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    fiber.uc_link = &caller;
    makecontext(&fiber, reads, 0);
    swapcontext(&caller, &fiber);
}

FRAME void writes(void) {
    static char much[1 << 20];
    REQUIRE(write(STDOUT_FILENO, much, sizeof much) == sizeof much);
}

#define ROLE(name)                                                                                 \
    { #name, name }
static const struct role {
    const char *name;
    void (*play)(void);
} roles[] = {ROLE(computes),
             ROLE(allocates),
             ROLE(loads),
             ROLE(handles),
             ROLE(polls),
             ROLE(reads),
             ROLE(sleeps),
             ROLE(times_out),
             ROLE(spawns),
             ROLE(forks),
             ROLE(masks),
             ROLE(leaks),
             ROLE(writes),
             ROLE(opens_late),
             ROLE(stays_on_fiber),
             ROLE(stays_in_handler),
             ROLE(polls_for_an_hour),
             ROLE(forks_nonstop),
             ROLE(is_signalled),
             ROLE(keeps_dlerror),
             ROLE(mirrors),
             ROLE(crowds),
             ROLE(defers_nothing),
             ROLE(is_strict),
             ROLE(serves)};

FRAME void *plays(void *name) {
    const struct role *role = roles;
    while (strcmp(role->name, name) != 0) role++;
    role->play();
    return NULL;
}

int main(int argc, char **argv) {
    pthread_t threads[32];
    sigset_t alarms;
    sigemptyset(&alarms), sigaddset(&alarms, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &alarms, NULL);
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    for (int i = 2; i < argc; i++) pthread_create(&threads[i], NULL, plays, argv[i]);
    printf("%d\n", getpid()), fflush(stdout);
    plays(argv[1]);
    for (int i = 2; i < argc; i++) pthread_join(threads[i], NULL);
}
