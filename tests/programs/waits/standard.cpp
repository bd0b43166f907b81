/* The C++ library's waits are seen, also those that go straight to the kernel.
 * routes: plugin preload
 * env: ZPROF_WAITS=1
 * expect: 45_000 <= total("wait", "main", "gets", "futex") <= 1.01 * measured("gets")
 * expect: 45_000 <= total("wait", "main", "sleeps") <= 1.01 * measured("sleeps")
 * expect: 0 < total("wait", "main", "times_out") <= 1.01 * measured("times_out")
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
    MEASURE(gets, gets(promise.get_future()));
    setter.join();
    MEASURE(sleeps, sleeps());
    MEASURE(times_out, times_out());
}
