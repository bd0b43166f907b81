// Not part of the profiled program, but a patch must not break it.
#include "prices.h"

int (*const weigh)(std::string) = weight_of;

int main() {
    std::string name = "abcd";
    int bulk = bulk_of(std::move(name));
    return price_of(0, "a") + weigh("a") + bulk - 'd';
}
