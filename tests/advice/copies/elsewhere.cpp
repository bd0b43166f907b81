#include "shared.h"

Names registry;
size_t sum;
static const string *remembered;

string long_text() {
    return string(40, 'x');
}
Names some_names() {
    return Names(3, long_text());
}
Order an_order() {
    return {long_text(), {1, 2, 3}};
}

double Order::total() const {
    double total = 0;
    for (double price : prices) total += price;
    return total;
}

Tally::Tally() : value(new int(0)) {}
Tally::Tally(const Tally &other) : value(new int(*other.value)) {}
Tally::~Tally() {
    delete value;
}
void Tally::add() const {
    ++*value;
}
int Tally::count() const {
    return *value;
}

Audited::Audited() : text(long_text()) {}
Audited::Audited(const Audited &other) : text(other.text) {
    sum++;
}
Audited::~Audited() {}

size_t length_elsewhere(const string &text) {
    return text.size();
}
size_t count_by_value(Names REF names) {
    return names.size();
}
size_t sort_by_value(Names names) {
    std::sort(names.begin(), names.end());
    return names.size();
}
size_t length_after_reset(string text) {
    reset_registry();
    return text.size();
}
void reset_registry() {
    registry = some_names();
}
void reset_through_helper() {
    reset_registry();
}
void reset_from_c() noexcept {
    reset_registry();
}
void remember(const string &text) {
    remembered = &text;
}
size_t remembered_length() {
    return remembered->size();
}

std::queue<Order> &backlog() {
    static std::queue<Order> orders;
    return orders;
}
void read_both(Names &first, Names &second) {
    first.push_back(long_text());
    second.push_back(long_text());
}
