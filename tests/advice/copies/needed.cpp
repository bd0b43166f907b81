// Each function named needed_* makes copies that neither a reference nor a move could replace.
#include "shared.h"
#include <functional>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string_view>

// The copy is changed.

FRAME void needed_sorted(const Names &names) {
    Names sorted = names;
    std::sort(sorted.begin(), sorted.end());
    sum += sorted[0].size();
}
FRAME void needed_element_assigned(const Names &names) {
    for (auto name : names) name[0] = 'y', sum += length_elsewhere(name);
}
FRAME void needed_through_pointer(const string &text) {
    string copy = text;
    for (char *at = copy.data(); *at; at++) *at = 'y';
    sum += length_elsewhere(copy);
}
FRAME void needed_through_iterator(const Names &names) {
    Names copy = names;
    for (auto &name : copy) name += "!";
    sum += copy.size();
}
FRAME void needed_through_lambda(const string &text) {
    string copy = text;
    auto grow = [&] { copy += "!"; };
    grow();
    sum += copy.size();
}
FRAME void needed_member_changed(const Order &order) {
    Order copy = order;
    copy.prices[0] = 0;
    sum += size_t(copy.total());
}
FRAME void needed_on_rare_path(const string &text) {
    string copy = text;
    if (sum == 1) copy.clear();
    sum += copy.size();
}
FRAME void needed_const_cast(const string &text) {
    string copy = text;
    const string &view = copy;
    const_cast<string &>(view).clear();
}
struct Cached {
    string text = long_text();
    mutable int reads = 0;
    int read() const {
        return ++reads;
    }
};
FRAME void needed_mutable_member(const Cached &cached) {
    Cached copy = cached;
    sum += copy.read();
}
FRAME void needed_const_member_writes(const Tally &tally) {
    Tally copy = tally;
    copy.add();
    sum += copy.count();
}
FRAME void needed_key_added(const std::map<string, int> &counts) {
    auto copy = counts;
    sum += copy["new"];
}
FRAME void needed_value_assigned(const std::map<string, int> &counts) {
    auto copy = counts;
    copy[counts.begin()->first] = 7;
    sum += copy.size();
}
FRAME void needed_changed_elsewhere(const Names &names) {
    sum += sort_by_value(names);
}
FRAME string returned(string text) {
    return text;
}
FRAME void needed_returned(const string &text) {
    sum += returned(text).size();
}
FRAME void needed_c_function(const string &text) {
    string copy = text;
    sum += strlen(strtok(&copy[0], ","));
}
FRAME void needed_address_as_number(const string &text) {
    string copy = text;
    uintptr_t address = uintptr_t(&copy);
    reinterpret_cast<string *>(address)->clear();
}

// The source changes or dies.

FRAME void needed_source_assigned(string &text) {
    string before = text;
    text += "!";
    sum += before.size();
}
FRAME void needed_source_popped(Names &names) {
    string last = names.back();
    names.pop_back();
    sum += last.size();
    names.push_back(long_text());
}
FRAME void needed_source_grows(Names &names) {
    string first = names[0];
    names.emplace_back(40, 'y');
    sum += first.size();
}
FRAME void needed_entry_erased() {
    std::map<int, string> names;
    names[1] = long_text();
    auto found = names.begin();
    string name = found->second;
    names.erase(found);
    sum += name.size();
}
FRAME void needed_part_of_temporary() {
    string first = some_names().front();
    sum += first.size();
}
FRAME void needed_owner_reset() {
    auto owner = std::make_unique<Order>(an_order());
    string customer = owner->customer;
    owner.reset();
    sum += customer.size();
}
FRAME void needed_shared_owner_reset() {
    auto owner = std::make_shared<Order>(an_order());
    string customer = owner->customer;
    owner = nullptr;
    sum += customer.size();
}
FRAME void needed_owner_moved_away() {
    Names names = some_names();
    string first = names[0];
    { Names taken = std::move(names); }
    sum += first.size();
}
FRAME void needed_swapped(string &one, string &other) {
    string kept = one;
    one = other;
    other = kept;
    sum += kept.size();
}
FRAME void needed_field_changed(Order &order) {
    Order before = order;
    order.prices[0]++;
    sum += size_t(before.prices[0]);
}
FRAME void needed_same_argument_twice(const Names &from, Names &to) {
    string first = from[0];
    to[0] += "!";
    sum += first.size();
}
FRAME void pass_both_on(const Names &from, Names &to) {
    needed_same_argument_twice(from, to);
}
FRAME void erase_all(Names &names, string name) {
    names.erase(std::remove(names.begin(), names.end(), name), names.end());
}
FRAME void needed_argument_is_element() {
    Names names = some_names();
    erase_all(names, names[0]);
}
FRAME size_t first_length(string text, size_t) {
    return text.size();
}
FRAME void needed_next_argument_changes(string &text) {
    sum += first_length(text, (text += "!").size());
}
FRAME void needed_global_reset_elsewhere() {
    string first = registry[0];
    reset_through_helper();
    sum += first.size();
}
FRAME void needed_callee_resets_global() {
    sum += length_after_reset(registry[0]);
}
FRAME void needed_callback(const Names &names, const std::function<void()> &call) {
    Names snapshot = names;
    call();
    sum += snapshot.size();
}
alignas(string) char arena[sizeof(string)];
FRAME void needed_source_in_arena() {
    string *text = new (arena) string(long_text());
    string before = *text;
    text->~string();
    sum += before.size();
}
struct Listener {
    virtual void notify() {
        reset_registry();
    }
};
FRAME void needed_virtual_call(const string &text, Listener &listener) {
    string before = text;
    listener.notify();
    sum += before.size();
}
std::mutex lock;
FRAME void needed_outlives_lock(const Names &names) {
    lock.lock();
    Names snapshot = names;
    lock.unlock();
    sum += snapshot.size();
}
struct Editor {
    Names lines = some_names();
    string *current = &lines[0];
    FRAME void needed_member_points_to_member() {
        string line = *current;
        lines[0] += "!";
        sum += line.size();
    }
    void reload() {
        lines[1] = long_text();
    }
    FRAME void needed_method_changes_member() {
        string line = lines[1];
        reload();
        sum += line.size();
    }
};
struct Restorer {
    string &text;
    ~Restorer() {
        text += "!";
    }
};
FRAME void needed_destructor_changes_source(string &text) {
    string before = text;
    { Restorer restorer{text}; }
    sum += before.size();
}
FRAME void needed_handler_changes_source(string &text) {
    string before = text;
    try {
        throw std::runtime_error("no");
    } catch (const std::exception &) {
        text += "!";
    }
    sum += before.size();
}
FRAME void throw_address(string &text) {
    throw &text;
}

FRAME void needed_address_thrown() {
    string text = long_text(), before = text;
    try {
        throw_address(text);
    } catch (string *thrown) {
        *thrown += "!";
    }
    sum += before.size() + text.size();
}

FRAME void needed_reset_by_c_function() {
    string first = registry[0];
    reset_from_c();
    sum += first.size();
}
struct Header {
    int length;
};
FRAME void set_length(Header *header) {
    header->length++;
}
FRAME void needed_struct_in_bytes() {
    std::vector<unsigned char> packet(40), before = packet;
    set_length(reinterpret_cast<Header *>(packet.data()));
    sum += before[0] + packet[0];
}
FRAME void needed_struct_in_string(string &packet) {
    string before = packet;
    reinterpret_cast<Header *>(&packet[0])->length++;
    sum += before[0];
}

struct Link {
    std::shared_ptr<Link> next;
    string name = long_text();
};
FRAME void needed_keeps_alive(std::shared_ptr<Link> &head) {
    auto kept = head;
    head = std::make_shared<Link>();
    sum += kept->name.size();
}

// The copy can be told from its source.

FRAME void needed_counted_elsewhere(const Audited &audited) {
    Audited copy = audited;
    sum += copy.text.size();
}
struct Noisy {
    string text = long_text();
    ~Noisy() {
        puts("gone");
    }
};
FRAME void needed_destructor_prints(const Noisy &noisy) {
    Noisy copy = noisy;
    sum += copy.text.size();
}
struct Ticket {
    int *returned;
    string text = long_text();
    ~Ticket() {
        ++*returned;
    }
};
FRAME void needed_destructor_counts(const Ticket &ticket) {
    Ticket copy = ticket;
    sum += copy.text.size();
}
struct Shape {
    string name = long_text();
    virtual int corners() const {
        return 0;
    }
};
struct Square : Shape {
    int corners() const override {
        return 4;
    }
};
FRAME void needed_sliced(const Shape &shape) {
    Shape plain = shape;
    sum += plain.corners();
}
FRAME void needed_address_compared(const string &text) {
    string copy = text;
    sum += &copy == &text;
}
// Its title makes a copy allocate, without which there would be no advice anyway.
struct Document {
    std::shared_ptr<Link> body = std::make_shared<Link>();
    string title = long_text();
    FRAME bool is_shared() const {
        return body.use_count() > 1;
    }
};
FRAME void needed_owners_counted(const Document &document) {
    Document copy = document;
    sum += copy.is_shared();
}
FRAME void needed_source_counts_owners(const Document &document) {
    Document copy = document;
    sum += document.body.use_count() + copy.title.size();
}

// The source is used again, or would not move.

FRAME void needed_read_again(Names &out) {
    string name = long_text();
    out.push_back(name);
    sum += name.size();
}
FRAME void needed_next_turn(Names &out) {
    string name = long_text();
    TIMES(2) out.push_back(name);
}
FRAME void needed_by_pointer(Names &out) {
    string name = long_text();
    const char *text = name.c_str();
    out.push_back(name);
    sum += text[0];
}
FRAME void needed_by_number(Names &out) {
    string name = long_text();
    uintptr_t before = uintptr_t(name.data()) - 1;
    out.push_back(name);
    sum += *reinterpret_cast<const char *>(before + 1);
}
FRAME void needed_by_view(Names &out) {
    string name = long_text();
    std::string_view view = name;
    out.push_back(name);
    sum += view[0];
}
FRAME void needed_by_iterator(std::vector<Names> &out) {
    Names names = some_names();
    auto first = names.begin();
    out.push_back(names);
    out.clear();
    sum += first->size();
}
FRAME void needed_by_lambda(Names &out) {
    string name = long_text();
    auto length = [&] { return name.size(); };
    out.push_back(name);
    sum += length();
}
FRAME void needed_by_destructor(Names &out) {
    string name = long_text();
    Restorer restorer{name};
    out.push_back(name);
}
FRAME void needed_by_handler(Names &out) {
    string name = long_text();
    try {
        out.push_back(name);
    } catch (...) {
        sum += name.size();
    }
}
const string *watched;
FRAME size_t watched_length() {
    return watched->size();
}
FRAME void needed_by_global(Names &out) {
    string name = long_text();
    watched = &name;
    out.push_back(name);
    sum += watched_length();
}
FRAME void needed_kept_elsewhere(Names &out) {
    string name = long_text();
    remember(name);
    out.push_back(name);
    sum += remembered_length();
}
FRAME void needed_element_filled_elsewhere(std::vector<Names> &out) {
    Names first, second;
    read_both(first, second);
    const string &name = first[0];
    out.push_back(first);
    out.clear();
    sum += name.size();
}
FRAME void needed_twice_in_call() {
    string name = long_text();
    std::map<string, string> names;
    names.emplace(name, name);
}
FRAME size_t sized(size_t size, string text) {
    return size + (text += "!").size();
}
FRAME void needed_in_any_order() {
    string name = long_text();
    sum += sized(name.size(), name);
}
FRAME void needed_alias_in_any_order() {
    string name = long_text();
    const string &alias = name;
    sum += sized(alias.size(), name);
}
FRAME void needed_element_taken_over(Names &pending) {
    Names names;
    names.swap(pending);
    const string &first = names[0];
    sum += sort_by_value(names);
    sum += first.size();
}
struct SLOT { // in a symbol, OT is also how T&& starts
    string text = long_text();
};
FRAME void needed_filled_with() {
    SLOT slot, slots[2] = {{""}, {""}};
    std::fill_n(slots, 2, slot);
    sum += slots[1].text.size();
}
FRAME void needed_const_key(std::vector<std::pair<const string, int>> &out) {
    std::pair<const string, int> entry(long_text(), 1);
    out.push_back(entry);
}
FRAME void needed_many_times() {
    string name = long_text();
    Names names;
    names.insert(names.end(), 3, name);
    sum += names.size();
}
struct Legacy {
    string text = long_text();
    ~Legacy() {}
};
FRAME void needed_no_move_constructor(std::vector<Legacy> &out) {
    Legacy legacy;
    out.push_back(legacy);
}
FRAME void needed_no_move_inside() {
    std::optional<Legacy> legacy(std::in_place);
    sum += std::make_shared<std::optional<Legacy>>(legacy)->has_value();
}
struct Fixed {
    const string text = long_text();
};
FRAME void needed_const_member() {
    Fixed fixed;
    sum += std::make_shared<Fixed>(fixed)->text.size();
}
struct Holder {
    string text;
    explicit Holder(const string &given) : text(given) {}
};
FRAME void needed_taken_by_reference(std::vector<Holder> &out) {
    string name = long_text();
    out.emplace_back(name);
}
FRAME void needed_callers_object(Names &out, string &text) {
    out.push_back(text);
}
FRAME void needed_static(Names &out) {
    static string name = long_text();
    out.push_back(name);
}

// A pointer to a string's characters follows them into another string.

FRAME void needed_pointer_across_move() {
    string first = long_text();
    char *kept = first.data();
    string second = std::move(first);
    string before = second;
    *kept = 'y';
    sum += before[0] + second.size();
}
FRAME void needed_pointer_across_assignment() {
    string first = long_text(), second;
    auto kept = first.begin();
    second = std::move(first);
    string before = second;
    *kept = 'y';
    sum += before[0] + second.size();
}
FRAME void needed_pointer_across_swap() {
    string first = long_text(), second = long_text();
    char &kept = second[0];
    std::swap(second, first);
    string before = first;
    kept = 'y';
    sum += before[0] + first.size();
}
FRAME void needed_pointer_into_container() {
    string first = long_text();
    char *kept = first.data();
    Names names;
    names.push_back(std::move(first));
    string before = names[0];
    *kept = 'y';
    sum += before[0] + names.size();
}
static FRAME void write_after_copy(string before, char *kept) {
    *kept = 'y';
    sum += before[0];
}
FRAME void needed_pointer_across_move_as_argument() {
    string first = long_text();
    char *kept = first.data();
    string second = std::move(first);
    write_after_copy(second, kept);
    sum += second.size();
}
FRAME void needed_view_across_move() {
    string first = long_text();
    std::string_view kept = first;
    string second = std::move(first);
    string taken = second;
    taken[0] = 'y';
    sum += kept[0] + taken[0];
}

int main() {
    Names names = some_names(), out;
    string text = long_text(), other = long_text();
    Order order = an_order();
    std::map<string, int> counts;
    counts[text] = 1;
    std::vector<Names> lists;
    std::vector<Legacy> legacies;
    std::vector<Holder> holders;
    auto link = std::make_shared<Link>();
    Listener listener;
    Editor editor;
    reset_registry();
    needed_sorted(names);
    needed_element_assigned(names);
    needed_through_pointer(text);
    needed_through_iterator(names);
    needed_through_lambda(text);
    needed_member_changed(order);
    needed_on_rare_path(text);
    needed_const_cast(text);
    needed_mutable_member(Cached());
    needed_const_member_writes(Tally());
    needed_key_added(counts);
    needed_value_assigned(counts);
    needed_changed_elsewhere(names);
    needed_returned(text);
    needed_c_function(text);
    needed_address_as_number(text);
    needed_source_assigned(text);
    needed_source_popped(names);
    needed_source_grows(names);
    needed_entry_erased();
    needed_part_of_temporary();
    needed_owner_reset();
    needed_shared_owner_reset();
    needed_owner_moved_away();
    needed_swapped(text, other);
    needed_field_changed(order);
    pass_both_on(names, names);
    needed_argument_is_element();
    needed_next_argument_changes(text);
    needed_global_reset_elsewhere();
    needed_callee_resets_global();
    needed_callback(names, [&] { names.emplace_back(); });
    needed_virtual_call(registry[0], listener);
    needed_outlives_lock(names);
    editor.needed_member_points_to_member();
    editor.needed_method_changes_member();
    needed_destructor_changes_source(text);
    needed_handler_changes_source(text);
    needed_keeps_alive(link);
    needed_counted_elsewhere(Audited());
    needed_destructor_prints(Noisy());
    needed_sliced(Square());
    needed_address_compared(text);
    needed_owners_counted(Document());
    needed_read_again(out);
    needed_next_turn(out);
    needed_by_pointer(out);
    needed_by_view(out);
    needed_by_iterator(lists);
    needed_by_lambda(out);
    needed_by_destructor(out);
    needed_by_handler(out);
    needed_by_global(out);
    needed_element_filled_elsewhere(lists);
    needed_kept_elsewhere(out);
    needed_twice_in_call();
    needed_many_times();
    needed_address_thrown();
    needed_in_any_order();
    needed_source_in_arena();
    int returned = 0;
    needed_destructor_counts({&returned});
    needed_no_move_constructor(legacies);
    needed_const_member();
    needed_taken_by_reference(holders);
    needed_callers_object(out, text);
    needed_static(out);
    needed_reset_by_c_function();
    needed_struct_in_bytes();
    needed_struct_in_string(text);
    needed_source_counts_owners(Document());
    needed_alias_in_any_order();
    needed_element_taken_over(names);
    needed_filled_with();
    needed_no_move_inside();
    needed_by_number(out);
    std::vector<std::pair<const string, int>> entries;
    needed_const_key(entries);
    needed_pointer_across_move();
    needed_pointer_across_assignment();
    needed_pointer_across_swap();
    needed_pointer_into_container();
    needed_pointer_across_move_as_argument();
    needed_view_across_move();
}
