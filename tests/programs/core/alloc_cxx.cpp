/* Every form of new counts once, and so does what libstdc++ allocates for the caller.
 * routes: plugin cc preload
 * clangs: 19 22
 * cflags: -std=c++17
 * expect: own("allocs", "main", "forms") == 4
 * expect: own("alloc-bytes", "main", "forms") == 4 + 400 + 8 + 256
 * expect: total("allocs", "main", "grows") == 11
 * expect: total("allocs", "main", "strings") == 50
 * expect: total("live-bytes", "main") == 0
 */
#include "case.h"
#include <new>
#include <string>
#include <vector>

struct alignas(256) Wide {
    char bytes[256];
};

FRAME void forms() {
    delete KEEP(new int);
    delete[] KEEP(new int[100]);
    delete KEEP(new (std::nothrow) long);
    delete KEEP(new Wide);
}

FRAME void grows() {
    std::vector<int> numbers;
    TIMES(1000) numbers.push_back(i), (void)KEEP(numbers.data());
}

FRAME void strings() {
    TIMES(50) {
        std::string text(100, 'x');
        (void)KEEP(text.data());
    }
}

int main() { forms(), grows(), strings(); }
