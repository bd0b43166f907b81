/* Children that share the parent's memory until they execute or exit leave its recording alone.
 * routes: plugin cc preload
 * expect: total("allocs", "main", "work") == 4 * 100
 * expect: near(total("time", "main", "spins"), 200_000)
 * expect: children() + children("true") + children("sh") == []
 * expect: report()["complete"]
 */
#include "case.h"
#include <spawn.h>

FRAME void work(void) { CHURN(100, 8); }

FRAME void spins(void) { SPIN_MS(200); }

FRAME void vforks(const char *path) {
    if (vfork() == 0) execl(path, path, NULL), _exit(0);
    REAP();
}

FRAME void spawns(void) {
    pid_t child;
    char *arguments[] = {"true", NULL};
    REQUIRE(posix_spawnp(&child, "true", NULL, NULL, arguments, environ) == 0);
    REAP();
}

int main(void) {
    vforks("/bin/true"), work();
    vforks("./missing"), work();
    spawns(), work();
    REQUIRE(pclose(popen("exit 0", "r")) == 0);
    work(), spins();
}
