/* Every kind of thread is a task of the line that started it.
 * routes: plugin preload
 * expect: report()["subsystems"]["tasks"] == 6
 * expect: total("tasks", "main", "threads") == 2 and total("tasks", "main", "futures") == 3
 * expect: row("spans", "plain")["count"] == 1
 */
#include "case.h"

#include <future>
#include <thread>

FRAME void *plain(void *unused) { return unused; }

FRAME void threads() {
    TIMES(2) std::thread([] {}).join();
}

FRAME void futures() {
    TIMES(3) std::async(std::launch::async, [] {}).get();
    std::async(std::launch::deferred, [] {}).get();
}

int main() { IN_THREAD(plain), threads(), futures(); }
