// Two phases of every kind of work, apart by an idle stretch that holds the time 0.9 s.
#include "case.h"
#include "zprof.h"
#include <string>
#include <sys/mman.h>
#include <thread>

struct Record {
    char bytes[512];
};
static timespec start;
static void *given;

FRAME void sleeps_until(long ms) {
    long ns = start.tv_nsec + ms * 1000000;
    timespec then = {start.tv_sec + ns / 1000000000, ns % 1000000000};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &then, nullptr)) {
    }
}
FRAME void copies(const std::string &text) {
    std::string copy = text;
    KEEP(copy.data());
}
FRAME void serves() {
    ZPROF_SPAN(ZPROF_REQUEST, "GET /item");
    CHURN(10, 64);
}
FRAME void *maps(size_t bytes) {
    return KEEP(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}
INLINE void works(int count) {
    std::string text(100, 'x');
    TIMES(count * 100) copies(text);
    TIMES(count) serves();
    void *grown = nullptr;
    for (int i = 1; i <= count; i++) grown = KEEP(realloc(grown, i * 100));
    SPIN_MS(20);
}
FRAME void hands_over() {
    given = KEEP(malloc(3000000));
}
FRAME void early() {
    works(30), free(KEEP(malloc(9000000))), hands_over();
}
FRAME void late() {
    works(70), free(KEEP(malloc(5000000)));
}

int main() {
    clock_gettime(CLOCK_MONOTONIC, &start);
    early();
    void *pages = maps(1 << 20);
    sleeps_until(1200);
    munmap(pages, 1 << 20);
    std::thread([] { free(given); }).join();
    late();
}
