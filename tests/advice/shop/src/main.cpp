// Calls into prices.cpp, which has the copies.
#include "prices.h"

#include <cstdio>

int order(const std::string &name);

int main() {
    const std::string name(40, 'x');
    int sum = price_of(1, std::string("ab"));
    for (int i = 0; i < ROUNDS; i++) sum += order(name);
    std::printf("%d\n", sum);
}
