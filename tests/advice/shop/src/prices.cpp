// Each of these functions only reads its parameter, and is called with a copy.
#include "prices.h"

#ifndef ROUNDS
#error "this file must be parsed with the flags of its build"
#endif

int price_of(int count, std::string name) {
    return count * name[0];
}

int weight_of(std::string name) {
    return name[1];
}

int tax_of(std::string name) {
    return name[2];
}

int bulk_of(std::string name) {
    return name[3];
}

int order(const std::string &name) {
    int sum = price_of(2, name);
    sum += weight_of(name);
    sum += tax_of(name);
    return sum + bulk_of(name);
}
