/* The advice names the holder of a std::mutex, past the program's own guard, in a static program.
 * routes: cc
 * cflags: -static
 * env: ZPROF_WAITS=1
 * expect: total("caused-wait", "main", "refills") >= 45_000
 * expect: [(a["function"], "`store::cache.mutex`" in a["text"], a["saves"]["wait_us"] >= 45_000)
 *     for a in report("--advice")["advice"] if a["kind"] == "lock"] == [("refills", True, True)]
 * expect: "store::cache.mutex" in view("--waits")
 */
#include "blocked.h"

#include <mutex>
#include <thread>

namespace store {
struct Cache {
    long size;
    std::mutex mutex;
} cache;
} // namespace store

struct ScopedLock {
    ScopedLock() { store::cache.mutex.lock(); }

    FRAME ~ScopedLock() { store::cache.mutex.unlock(); }
};

static volatile int reader_tid;

FRAME void reads() {
    reader_tid = gettid(), stage = 1;
    std::lock_guard<std::mutex> guard(store::cache.mutex);
}

FRAME void refills(std::thread &reader) {
    ScopedLock guard;
    reader = std::thread(reads);
    while (!stage) sched_yield();
    let_block(reader_tid, 1);
}

int main() {
    std::thread reader;
    refills(reader);
    reader.join();
}
