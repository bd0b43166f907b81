/* Each function is one case. A comment that starts with "fix:" has the next line as the advice
 * would have it, with N for its `elements`. A function without one must get no advice. */
#include "case.h"

#include <algorithm>
#include <string>
#include <unordered_map>
#include <vector>

volatile int ten = 10, hundred = 100;
static unsigned dice(unsigned sides) {
    static unsigned long state = 1;
    return (state = state * 6364136223846793005 + 1442695040888963407) / (1ul << 33) % sides;
}

FRAME void one_size() {
    // fix: std::vector<int> ids; ids.reserve(N);
    std::vector<int> ids;
    TIMES(hundred) ids.push_back(i);
    KEEP(ids.data());
}

FRAME void many_sizes() {
    // fix: std::vector<double> values; values.reserve(N);
    std::vector<double> values;
    for (int left = 1 + dice(200); left--;) values.emplace_back(left);
    KEEP(values.data());
}

FRAME void two_lines() {
    // fix: std::vector<long> pairs; pairs.reserve(N);
    std::vector<long> pairs;
    for (int i = 0; i < ten; i++) {
        pairs.push_back(i);
        pairs.push_back(-i);
    }
    KEEP(pairs.data());
}

FRAME void by_algorithm() {
    static const int source[40] = {};
    // fix: std::vector<int> copied; copied.reserve(N);
    std::vector<int> copied;
    std::copy(source, source + 4 * ten, std::back_inserter(copied));
    KEEP(copied.data());
}

FRAME void text() {
    // fix: std::string page; page.reserve(N);
    std::string page;
    for (int i = 0; i < hundred; i++) page += "<li>item</li>";
    KEEP(page.data());
}

FRAME void table() {
    // fix: std::unordered_map<int, int> seen; seen.reserve(N);
    std::unordered_map<int, int> seen;
    TIMES(6 * ten) seen[i] = 1;
    KEEP(&seen);
}

/* Without a move constructor, growing copies each element, and with it a string. */
struct Label {
    std::string words = std::string(40, 'x');
    ~Label() {}
};

FRAME void copied_elements() {
    // fix: std::vector<Label> labels; labels.reserve(N);
    std::vector<Label> labels;
    TIMES(ten) labels.emplace_back();
    KEEP(labels.data());
}

FRAME void row_in_loop(long turns) {
    // fix: std::vector<int> row; while (turns--) {
    while (turns--) {
        // fix: row.assign(hundred, 0);
        std::vector<int> row(hundred);
        KEEP(row.data());
    }
}

FRAME void scratch_in_call() {
    // fix: static std::vector<char> scratch; scratch.assign(40 * hundred, 0);
    std::vector<char> scratch(40 * hundred);
    KEEP(scratch.data());
}

FRAME void already_reserved() {
    std::vector<std::string> names;
    names.reserve(4);
    TIMES(4) names.emplace_back(20 << i, 'x');
    KEEP(names.data());
}

/* Its sizes fill one class after another, but each string grows once. */
FRAME void grows_once() {
    static const char letters[4096] = {};
    std::string *kept = KEEP(new std::string);
    unsigned least = 32 << dice(6);
    kept->append(letters, least + dice(least));
    static std::string *ring[8];
    std::swap(kept, ring[dice(8)]);
    delete kept;
}

FRAME void handed_on(long turns) {
    std::vector<int> last;
    for (long turn = 0; turn < turns; turn++) {
        std::vector<int> next(hundred);
        KEEP(next.data());
        last = std::move(next);
    }
}

FRAME void recursive(int depth) {
    std::vector<char> own(40 * hundred);
    for (int i = 0; i < 2 && depth; i++) recursive(depth - 1);
    KEEP(own.data());
}

int main() {
    TIMES(300) one_size();
    TIMES(300) many_sizes();
    TIMES(400) two_lines();
    TIMES(300) by_algorithm();
    TIMES(300) text();
    TIMES(400) table();
    TIMES(100) copied_elements();
    row_in_loop(2000);
    TIMES(2000) scratch_in_call();
    TIMES(1000) already_reserved();
    TIMES(2000) grows_once();
    handed_on(2000);
    recursive(10);
}
