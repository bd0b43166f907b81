/* Overloads and template instances are rows of their own, even with their code folded into one; the
 * compiler's variants of a constructor or destructor are not, nor is the standard library.
 * profile: --profile-calls
 * routes: plugin
 * clangs: 22
 * cflags: -ffunction-sections -fuse-ld=lld -Wl,--icf=all
 * expect: sorted(row["calls"] for row in report()["functions"] if row["name"] == "shows") == [2, 3]
 * expect: row("functions", "holds<int>")["calls"] == 5 and row("functions", "holds<char>")["calls"] == 7
 * expect: own("calls", "Shape::Shape") == own("calls", "Shape::~Shape") == 1
 * expect: total("calls", "push_back") == 0
 */
#include "case.h"
#include <vector>

FRAME void shows(int) { __asm__ volatile(""); }

FRAME void shows(unsigned) { __asm__ volatile(""); }

template <class T> FRAME void holds() { __asm__ volatile(""); }

struct Shape {
    std::vector<int> sides;

    Shape() { sides.push_back(1); }

    virtual ~Shape() {}
};

int main() {
    TIMES(2) shows(1);
    TIMES(3) shows(1u);
    TIMES(5) holds<int>();
    TIMES(7) holds<char>();
    delete KEEP(new Shape);
}
