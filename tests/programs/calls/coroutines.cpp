/* A coroutine is one call however often it resumes, and its callees stay under it.
 * profile: --profile-calls
 * routes: plugin
 * clangs: 19 22
 * cflags: -std=c++20
 * expect: own("calls", "counts") == 1
 * expect: own("calls", "main", "pulls", "counts", "computes") == 100 == own("calls", "computes")
 * expect: own("calls", "pulls", "counts", "recovers") == 50 and total("calls", "computes", "recovers") == 0
 * expect: stacks("calls", "uses") == [(["main", "uses"], 100)]
 */
#include "case.h"
#include <coroutine>

struct Numbers {
    struct promise_type {
        long value;

        Numbers get_return_object() {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }

        std::suspend_always initial_suspend() { return {}; }

        std::suspend_always final_suspend() noexcept { return {}; }

        std::suspend_always yield_value(long next) {
            value = next;
            return {};
        }

        void return_void() {}

        void unhandled_exception() { abort(); }
    };

    std::coroutine_handle<promise_type> handle;
};

static long computes(long n) {
    if (n % 2) throw 1;
    return n * n;
}

static long recovers() { return -1; }

static Numbers counts() {
    for (long n = 0;; n++) {
        long value;
        try {
            value = computes(n);
        } catch (int) {
            value = recovers();
        }
        co_yield value;
    }
}

static long pulls(Numbers &numbers) {
    numbers.handle.resume();
    return numbers.handle.promise().value;
}

static void uses(long value) { printf("%ld\n", value); }

int main() {
    Numbers numbers = counts();
    TIMES(100) uses(pulls(numbers));
    numbers.handle.destroy();
}
