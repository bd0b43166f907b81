// Idle but for one spike, whose blocks come from two instances of a template and from one line.
#include "case.h"
#include <chrono>
#include <map>
#include <thread>

template <class Value> FRAME void fills(std::map<long, Value> &table) {
    TIMES(2000) table[i];
}

struct Page {
    char bytes[1000];
};

FRAME void spikes() {
    std::map<long, Page> pages;
    std::map<long, std::pair<Page, Page>> spreads;
    fills(pages), fills(spreads);
    SPIN_MS(40);
    usleep(20000);
}

int main() {
    usleep(200000);
    auto start = std::chrono::steady_clock::now();
    spikes();
    // However long a busy machine made it, it is a small part of the run.
    std::this_thread::sleep_for(3 * (std::chrono::steady_clock::now() - start));
}
