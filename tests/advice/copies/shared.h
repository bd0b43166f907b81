// What both programs of copies use. Its functions are in elsewhere.cpp, where a compiler that is
// judging a copy cannot see them.
#include "case.h"
#include <algorithm>
#include <map>
#include <memory>
#include <queue>
#include <string>
#include <vector>

// -DMENDED follows the advice.
#ifdef MENDED
#define REF const &
#define MOVE(variable) std::move(variable)
#else
#define REF
#define MOVE(variable) variable
#endif

using std::string;
using Names = std::vector<string>;

struct Order {
    string customer;
    std::vector<double> prices;
    long id = 0, quantity = 0;
    double total() const;
};

// A const member changes it, through a pointer.
class Tally {
  public:
    Tally();
    Tally(const Tally &other);
    ~Tally();
    void add() const;
    int count() const;

  private:
    int *value;
};

// Its copies are counted.
struct Audited {
    Audited();
    Audited(const Audited &other);
    ~Audited();
    string text;
};

extern Names registry;
extern size_t sum;

string long_text();
Names some_names();
Order an_order();
size_t length_elsewhere(const string &text);
size_t count_by_value(Names REF names);
size_t sort_by_value(Names names);
size_t length_after_reset(string text);
void reset_registry();
void reset_through_helper();
extern "C" void reset_from_c() noexcept;
void remember(const string &text);
size_t remembered_length();
// A file that does not construct a container has only its name in its debug information.
std::queue<Order> &backlog();
void read_both(Names &first, Names &second);

// Each file has its own instance of it, and does not see the other's callers.
static inline FRAME void length_before(const string &from, string &to) {
    string REF before = from;
    to += "!";
    sum += before.size();
}
