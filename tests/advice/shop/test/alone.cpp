// Has a declaration of its own, which would no longer link.
#include <string>

int tax_of(std::string name);

int main() {
    return tax_of("ab");
}
