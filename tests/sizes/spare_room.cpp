/* Three kinds of vector hold the heap. Only the first keeps room that it never uses. */
#include "case.h"

#include <vector>

int main() {
    std::vector<std::vector<int>> sparse(500), grown(500), filled_later(100);
    for (auto &row : sparse) {
        row.reserve(1000);
        TIMES(10) row.push_back(i);
#ifdef SHRINK
        row.shrink_to_fit();
#endif
    }
    for (auto &row : grown) TIMES(130) row.push_back(i);
    for (auto &row : filled_later) row.reserve(2000);
    for (auto &row : filled_later) TIMES(2000) row.push_back(i);
    KEEP(&sparse);
    KEEP(&grown);
    KEEP(&filled_later);
}
