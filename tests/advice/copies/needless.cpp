// Each function that main calls makes needless copies at one place. Its name gives the advice.
#include "shared.h"
#include <deque>
#include <iostream>
#include <set>
#include <sstream>
#include <unordered_map>

FRAME size_t total_length(Names REF names) {
    size_t total = 0;
    for (auto &name : names) total += name.size();
    return total;
}
FRAME void reference_argument(const Names &names) {
    sum += total_length(names);
}

FRAME void reference_parameter_elsewhere(const Names &names) {
    sum += count_by_value(names);
}

FRAME void reference_loop_variable(const Names &names) {
    for (auto REF name : names) sum += name[0] + name.find('y');
}

FRAME void reference_local(const Names &names) {
    string REF first = names.front();
    sum += first.size();
}

FRAME void reference_struct(const Order &order) {
    Order REF same = order;
    sum += same.customer.size() + size_t(same.prices[0]);
}

FRAME void reference_const_member_elsewhere(const Order &order) {
    Order REF same = order;
    sum += size_t(same.total());
}

FRAME void reference_beside_call_elsewhere(const Names &names) {
    for (string REF name : names) sum += length_elsewhere(name);
}

FRAME Names reference_into_result(const Names &names) {
    Names result;
    for (auto REF name : names) result.push_back(name + "!");
    return result;
}

FRAME void reference_map_entry(const std::map<string, Names> &index) {
    std::map<string, size_t> counts;
    for (auto REF entry : index) counts[entry.first] += entry.second.size();
    sum += counts.size();
}

FRAME void reference_binding(const std::map<string, Names> &index) {
    for (auto REF[key, names] : index) sum += key.size() + names.size();
}

FRAME void reference_printed(const Names &names, std::ostream &out) {
    for (auto REF name : names) out << name << ' ' << name.size() << std::endl;
}

FRAME void reference_searched(const Names &names) {
    Names REF all = names;
    sum += std::count_if(all.begin(), all.end(), [](const string &name) { return name[0] == 'x'; });
}

static FRAME void reference_apart_in_every_caller(const Names &from, std::set<string> &to) {
    for (auto REF name : from) to.insert(name);
}

struct Shop {
    std::vector<Order> orders{an_order(), an_order()};
    Names customers;
    double takings = 0;
    FRAME void reference_other_member() {
        for (auto REF order : orders) {
            takings += order.prices[0];
            if (order.prices.empty()) customers.push_back(order.customer);
        }
    }
};

using Orders = std::vector<std::shared_ptr<Order>>;
FRAME size_t customer_length(Orders REF orders) {
    return orders[0]->customer.size();
}
FRAME void reference_shared(const Orders &orders) {
    sum += customer_length(orders);
}

FRAME void move_push_back() {
    Names names;
    string name = long_text();
    names.push_back(MOVE(name));
    sum += names.size();
}

FRAME void move_in_loop() {
    std::deque<Order> orders;
    TIMES(3) {
        Order order = an_order();
        orders.emplace_back(MOVE(order));
    }
    sum += orders.size();
}

FRAME void move_numbers() {
    std::vector<std::vector<double>> rows;
    std::vector<double> row(10, 1.5);
    rows.push_back(MOVE(row));
    sum += size_t(rows[0][0]);
}

FRAME void move_assignment() {
    Order order;
    string name = long_text();
    order.customer = MOVE(name);
    sum += order.customer.size();
}

FRAME void move_into_map() {
    std::unordered_map<string, Names> index;
    Names names = some_names();
    index[long_text()] = MOVE(names);
    sum += index.size();
}

FRAME void move_one_of_two() {
    std::map<string, string> index;
    string key = long_text(), value = long_text();
    index.emplace(key, MOVE(value));
    sum += key.size() + index.size();
}

FRAME void move_argument() {
    Names names = some_names();
    sum += sort_by_value(MOVE(names));
}

FRAME void move_make_shared() {
    Order order = an_order();
    sum += std::make_shared<Order>(MOVE(order))->prices.size();
}

struct Label {
    string text;
    FRAME explicit Label(string given) : text(MOVE(given)) {}
};
FRAME void move_parameter() {
    sum += Label(long_text()).text.size();
}

FRAME void move_before_return(bool is_early) {
    Names names;
    string name = long_text();
    if (is_early) {
        names.push_back(MOVE(name));
        return;
    }
    sum += name.size();
}

FRAME void move_into_declared_container(std::queue<Order> &orders) {
    Order order = an_order();
    orders.push(MOVE(order));
}

FRAME void move_filled_elsewhere() {
    Names first, second, kept;
    read_both(first, second);
    kept = MOVE(first);
    sum += second[0].size() + kept.size();
}

FRAME void likely_reference_alias(const Names &from, Names &to) {
    for (auto REF name : from) to.back() = name;
}

FRAME void likely_reference_in_header() {
    string from = long_text(), to;
    length_before(from, to);
}

template <class List> FRAME void likely_reference_template(const List &list) {
    for (auto REF item : list) sum += item.size();
}

FRAME void likely_reference_lookup(const std::map<string, Names> &index, const string &key) {
    auto REF same = index;
#ifdef MENDED
    sum += same.at(key).size();
#else
    sum += same[key].size();
#endif
}

#ifdef MENDED
FRAME size_t read_only(const Names &names) {
    return names.size();
}
#else
FRAME size_t read_only(Names &names) {
    return names.size();
}
#endif
FRAME void likely_reference_not_const(const Names &names) {
    Names REF same = names;
    sum += read_only(same);
}

struct Job {
    std::shared_ptr<Order> order;
    string name;
};

FRAME void likely_move_shared(const Orders &orders) {
    std::vector<Job> jobs;
    Job job{orders[0], string(40, 'x')};
    jobs.push_back(MOVE(job));
    sum += jobs.size();
}

FRAME Names checked(const string &name) {
    if (name.empty()) throw std::invalid_argument("no name");
    return Names(2);
}

FRAME void reference_beside_thrower(const Names &names) {
    for (auto REF name : names) sum += checked(name).size();
}

FRAME void likely_move_const() {
    Names names;
#ifndef MENDED
    const
#endif
        string name = long_text();
    names.push_back(MOVE(name));
}

int main() {
    Names names = some_names(), others = some_names();
    std::map<string, Names> index{{long_text(), names}};
    std::set<string> set;
    std::ostringstream out;
    Order order = an_order();
    Shop shop;
    reference_argument(names);
    reference_parameter_elsewhere(names);
    reference_loop_variable(names);
    reference_local(names);
    reference_struct(order);
    reference_const_member_elsewhere(order);
    reference_beside_call_elsewhere(names);
    sum += reference_into_result(names).size();
    reference_map_entry(index);
    reference_binding(index);
    reference_printed(names, out);
    reference_searched(names);
    reference_apart_in_every_caller(names, set);
    shop.reference_other_member();
    Orders shared{std::make_shared<Order>()};
    reference_shared(shared);
    reference_beside_thrower(names);
    move_push_back();
    move_in_loop();
    move_numbers();
    move_assignment();
    move_into_map();
    move_one_of_two();
    move_argument();
    move_make_shared();
    move_parameter();
    move_before_return(true);
    move_into_declared_container(backlog());
    move_filled_elsewhere();
    likely_reference_alias(names, others);
    likely_reference_in_header();
    likely_reference_template(names);
    likely_move_const();
    likely_move_shared(shared);
    likely_reference_lookup(index, long_text());
    likely_reference_not_const(names);
    std::cout << sum << ' ' << out.str().size() << '\n';
}
