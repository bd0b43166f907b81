/* The C++ library's waits are seen, also those that go straight to the kernel.
 * routes: plugin preload
 * env: ZPROF_WAITS=1
 * expect: total("wait", "main", "gets", "futex") >= 45_000
 * expect: total("wait", "main", "sleeps") >= 45_000 and total("wait", "main", "times_out") > 0
 */
#include "blocked.h"

#include <condition_variable>
#include <future>
#include <thread>

using namespace std::chrono_literals;

FRAME void gets(std::future<void> future) { stage = 1, future.get(); }

FRAME void sleeps() { std::this_thread::sleep_for(50ms); }

FRAME void times_out() {
    std::mutex mutex;
    std::unique_lock<std::mutex> lock(mutex);
    std::condition_variable().wait_for(lock, 200ms);
}

int main() {
    std::promise<void> promise;
    std::thread setter([&] { let_main_block(1), promise.set_value(); });
    gets(promise.get_future()), setter.join(), sleeps(), times_out();
}
