/* Each wait goes to its path and its kind. A call that does not block is none, however long it
 * takes, and no wait is longer than the program saw it to be.
 * routes: plugin cc preload
 * user: nobody
 * env: ZPROF_WAITS=1
 * expect: 45_000 <= total("wait", "main", "sleeps", "usleep") <= 1.01 * measured("sleeps")
 * expect: 45_000 <= total("wait", "main", "contends", "pthread_mutex_lock") <= 1.01 * measured("contends")
 * expect: 45_000 <= total("wait", "main", "reads", "read") <= 1.01 * measured("reads")
 * expect: 45_000 <= total("wait", "main", "reads_line", "fgets") <= 1.01 * measured("reads_line")
 * expect: 45_000 <= total("wait", "main", "is_signalled", "pthread_cond_wait") <= 1.01 * measured("is_signalled")
 * expect: 45_000 <= total("wait", "main", "runs_command", "system") <= 1.01 * measured("runs_command")
 * expect: total("wait", "main", "never_blocks") < 20_000
 * expect: total("wait", "main") <= report()["wall_us"]
 * expect: {p["stack"][1]["function"]: [kind for kind in ("lock", "io", "idle") if p[kind + "_us"]]
 *     for p in report()["waits"]["paths"] if p["stack"][1]["function"] in ("sleeps", "contends", "reads")}
 *     == {"sleeps": ["idle"], "contends": ["lock"], "reads": ["io"]}
 * expect: [t["lock_us"] >= 45_000 for t in report()["waits"]["threads"] if t["name"] == "app"] == [True]
 * expect: "on locks" in view() and "contends" in view("--waits") and "Time" not in view("--waits")
 */
#include "blocked.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int pipes[2];

FRAME void *releases(void *unused) {
    pthread_setname_np(pthread_self(), "releaser");
    pthread_mutex_lock(&lock);
    stage = 1;
    let_main_block(2), pthread_mutex_unlock(&lock);
    let_main_block(3), REQUIRE(write(pipes[1], "a", 1) == 1);
    let_main_block(4), REQUIRE(write(pipes[1], "b\n", 2) == 2);
    let_main_block(5), pthread_cond_signal(&changed);
    return unused;
}

FRAME void sleeps(void) { usleep(50000); }

FRAME void contends(void) { stage = 2, pthread_mutex_lock(&lock); }

FRAME void reads(void) {
    char byte;
    stage = 3, REQUIRE(read(pipes[0], &byte, 1) == 1);
}

FRAME void reads_line(FILE *stream) {
    char line[8];
    stage = 4, REQUIRE(fgets(line, sizeof line, stream));
}

FRAME void is_signalled(void) { stage = 5, pthread_cond_wait(&changed, &lock); }

FRAME void runs_command(void) { REQUIRE(system("sleep 0.1") == 0); }

FRAME void never_blocks(void) {
    static char bytes[1 << 20];
    int zeros = open("/dev/zero", O_RDONLY);
    FOR_CPU_MS(100) {
        REQUIRE(read(zeros, bytes, sizeof bytes) > 0);
        pthread_mutex_unlock(&lock), pthread_mutex_lock(&lock);
    }
}

int main(void) {
    pthread_t releaser;
    REQUIRE(pipe(pipes) == 0 && pthread_create(&releaser, NULL, releases, NULL) == 0);
    FILE *stream = fdopen(pipes[0], "r");
    while (stage != 1) sched_yield();
    MEASURE(sleeps, sleeps());
    MEASURE(contends, contends());
    MEASURE(reads, reads());
    MEASURE(reads_line, reads_line(stream));
    MEASURE(is_signalled, is_signalled());
    pthread_join(releaser, NULL);
    MEASURE(runs_command, runs_command());
    never_blocks();
}
