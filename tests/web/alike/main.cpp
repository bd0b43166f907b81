/* Names that look alike: two instances of a template, two overloads, and two files' helpers. */
#include <string>
#include <vector>

#include "case.h"

void use_db(), use_net();

template <typename Number> FRAME void tmpl(int count) {
    CHURN(count, 100 * sizeof(Number));
    SPIN_MS(count / 10);
}

FRAME void add(int ms) {
    SPIN_MS(ms);
}

FRAME void add(double ms) {
    SPIN_MS(2 * ms);
}

FRAME static size_t longest(std::vector<std::string> words) {
    return words.front().size();
}

int main() {
    use_db();
    use_net();
    tmpl<int>(200);
    tmpl<double>(500);
    add(25);
    add(22.0);
    const std::vector<std::string> words(4, std::string(100, 'x'));
    size_t sum = 0;
    for (int i = 0; i < 150; i++) sum += i > 0 ? longest(words) : 0;
    for (int i = 0; i < 90; free(KEEP(malloc(4000))), i++) free(KEEP(malloc(9000)));
    return sum == 0;
}
