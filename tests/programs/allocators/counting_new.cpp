/* An operator new that counts its calls gets as many as in a plain build.
 * expect: total("allocs", "main", "work") >= 100
 */
#include "case.h"
#include <vector>
static long call_count;

void *operator new(size_t size_bytes) {
    call_count++;
    return malloc(size_bytes);
}

void operator delete(void *block) noexcept { free(block); }

void operator delete(void *block, size_t) noexcept { free(block); }

FRAME void work() {
    TIMES(100) {
        std::vector<int> original(10), copy = original;
        (void)KEEP(copy.data());
    }
}

int main() {
    work();
    printf("%ld\n", call_count);
}
