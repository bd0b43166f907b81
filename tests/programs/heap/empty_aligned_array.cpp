/* An empty array's count is padded to its class's alignment, and the class may allocate it itself.
 * routes: plugin
 * env: ZPROF_HEAP=1
 * expect: total("live-blocks", "keeps") == 3
 * expect: total("leaked-blocks", "keeps") == 0
 * expect: total("leaked-blocks", "loses") == 1
 */
#include "case.h"

template <int alignment> struct alignas(alignment) Padded {
    ~Padded() { puts("gone"); }
};

struct Own : Padded<8> {
    static void *operator new[](size_t size) { return malloc(size); }

    static void operator delete[](void *block) { free(block); }
};

void *volatile rows[3];
volatile int none;

FRAME void keeps() {
    rows[0] = new Padded<16>[none], rows[1] = new Padded<64>[none], rows[2] = new Own[none];
}

FRAME void loses() { KEEP(new Padded<16>[none]); }

int main() { keeps(), loses(); }
