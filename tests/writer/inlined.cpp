// Two units, the second with -DSECOND, whose stacks and lines the tests know.
#include <cstdlib>

#define INLINE inline __attribute__((always_inline))
#define FRAME __attribute__((noinline))

static INLINE void churn(int count) {
    while (count--) {
        void *block = std::malloc(8); // allocates
        __asm__ volatile("" : "+r"(block) : : "memory");
        std::free(block);
    }
}

#ifdef SECOND
namespace shop {
struct Cart {
    template <typename T> static INLINE void fill(T count) {
        churn(count);
    }
};

FRAME void visit(int count) {
    auto twice = [&](int factor) __attribute__((always_inline)) {
        Cart::fill(count * factor);
    };
    twice(2);
    __asm__ volatile("");
}
} // namespace shop
#else
namespace shop {
void visit(int count);
}

int main(int argc, char **) {
    churn(argc * 3);
    shop::visit(argc * 50);
    __asm__ volatile("");
}
#endif
