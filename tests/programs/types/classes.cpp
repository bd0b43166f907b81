/* In C++ a block has the type that new, a smart pointer's maker or a container names.
 * clangs: 19 22
 * expect: row("types", "shapes::Circle")["allocs"] == 3 and row("types", "Shared")["allocs"] == 4
 * expect: row("types", "Box<int>")["allocs"] == 5 and row("types", "Box<double>")["allocs"] == 6
 * expect: row("types", "Cell")["bytes"] == 100 * 8 + 50 * 8
 * expect: row("types", "std::string")["allocs"] == 1 and row("types", "char")["allocs"] == 7
 * expect: row("types", "std::_Rb_tree_node<std::pair<const int, std::string> >")["allocs"] == 8
 * expect: row("types", "Pooled")["allocs"] == 9
 * expect: [(each["function"], each["allocs"]) for each in
 *     report("--allocations")["types_by_function"] if each["name"] == "Shared"] == [
 *     ("share", 3), ("main", 1)]
 * expect: "shapes::Circle" in view("--allocations") and "Types by function" in view("--allocations")
 */
#include "case.h"

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace shapes {
struct Shape {
    virtual ~Shape() = default;
};

struct Circle : Shape {
    double radius = 1;
};
} // namespace shapes

struct Shared {
    long id;
};

struct Cell {
    long value;
};

template <typename T> struct Box { T value; };

struct Pooled {
    static void *operator new(size_t size) { return malloc(size); }

    static void operator delete(void *block) { free(block); }
};

template <typename T> FRAME void box(long count) {
    TIMES(count) delete KEEP(std::make_unique<Box<T>>().release());
}

std::shared_ptr<Shared> shared;

FRAME void share() {
    TIMES(3) shared = std::make_shared<Shared>();
}

int main() {
    TIMES(3) {
        shapes::Shape *shape = new shapes::Circle;
        delete KEEP(shape);
    }
    share();
    shared = std::make_shared<Shared>();
    box<int>(5);
    box<double>(6);
    std::vector<Cell> cells(100);
    (void)KEEP(cells.data());
    delete[] KEEP(new Cell[50]);
    std::vector<std::string> texts(7);
    for (std::string &text : texts) text.assign(100, 'x');
    (void)KEEP(texts.data());
    std::map<int, std::string> names;
    TIMES(8) names[i];
    (void)KEEP(&names);
    TIMES(9) delete KEEP(new Pooled);
}
