// Each function has one copy that the compiler proves needless. A line that --patch must change has
// its new text after "becomes". A copy that it must leave has the reason after "stays".
#include <cassert>
#include <cstdio>
#include <string>
#include <vector>

#define CASE __attribute__((noinline)) static
using Text = std::string;
using Texts = std::vector<Text>;
struct Pair {
    Text key, value;
};

CASE int loop(const Texts &all) {
    int sum = 0;
    for (auto text : all) sum += text[0]; // becomes: for (const auto &text : all)
    return sum;
}

CASE int binding(const std::vector<Pair> &all) {
    int sum = 0;
    for (auto [key, value] : all) sum += key[0] + value[0]; // becomes: (const auto &[key, value]
    return sum;
}

CASE int local(const Texts &all) {
    Text const first = all[0]; // becomes: Text const &first = all[0];
    return first[0];
}

CASE int parameter(Text);         // becomes: parameter(const Text &);
static int parameter(Text text) { // becomes: parameter(const Text &text)
    return text[0];
}

CASE int moved() {
    Texts kept;
    Text text(40, 'm');
    kept.push_back(text); // becomes: kept.push_back(std::move(text));
    return kept[0][0];
}

struct Member {
    Text kept;
    explicit Member(Text text) : kept(text) {} // becomes: kept(std::move(text))
};

CASE int two_variables(const Text &text) {
    Text copy = text, other; // stays: other variables
    return copy[0] + (int)other.size();
}

CASE int needs_no_const(const Text &text) {
    Text copy = text; // stays: would not compile
    char &first = copy[0];
    return first;
}

inline int kind_of(Text::iterator) {
    return 1;
}
inline int kind_of(Text::const_iterator) {
    return 2;
}
CASE int overloaded(const Text &text) {
    Text copy = text; // stays: another overload
    return kind_of(copy.begin()) + copy[0];
}

CASE int covered(Text text, Text &out) { // becomes: covered(const Text &text
    out[0] = 'c';
    return text[0];
}
CASE int uncovered(Text text, Text &out) {
    out[0]++;
    return text[0];
}
CASE int aliases(Text &out) {
    const Text own(40, 'o');
    int sum = covered(own, out) + covered("temporary", out);
    sum += uncovered(own, out); // stays: does not cover
    return sum + uncovered(out, out);
}

CASE int overtaken(Text text, size_t) {
    return text[0];
}
CASE int outrun(Text text, size_t) {
    return text[0];
}
inline int never_compiled(Text &own) {
    return outrun(own, own.assign(40, 'p').size());
}
CASE int beside(Text text, size_t, int *) { // becomes: beside(const Text &text
    return text[0];
}
inline int never_compiled(const Text &own, int count) {
    return beside(own, own.size() + 1, &count);
}
CASE int forwarded(Text text) {
    return text[0];
}
CASE int other_callers(const Text &text) {
    Text own(40, 'o');
    int sum = overtaken(text, 0); // stays: does not cover
    sum += outrun(text, 0);       // stays: does not cover
    sum += beside(text, 0, nullptr);
    sum += forwarded(text); // stays: moves its argument
    sum += overtaken(own, own.assign(40, 'p').size());
    sum += forwarded(std::forward<Text>(own));
    return sum + (int)own.size();
}

CASE int typed(const Text &text) {
    Text copy = text; // stays: decltype
    return copy[0] + std::is_const_v<std::remove_reference_t<decltype(copy)>>;
}

#define COPY(name, of) Text name = of
CASE int in_macro(const Text &text) {
    COPY(copy, text); // stays: macro
    return copy[0];
}

CASE int asserted() {
    Texts kept;
    Text text(40, 'a');
    kept.push_back(text); // stays: this build leaves out
    assert(!text.empty());
    return kept[0][0];
}

CASE int pointed_to(Text text) {
    return text[0];
}
int (*volatile pointer)(Text) = pointed_to;

struct Base {
    virtual int measure(Text text) const {
        return text[0];
    }
};
struct Derived final : Base {
    __attribute__((noinline)) int measure(Text text) const override {
        return text[1];
    }
};
struct Hiding {
    virtual int count(const Text &) const {
        return 0;
    }
};
struct Hidden : Hiding {
    __attribute__((noinline)) int count(Text text) const {
        return text[0];
    }
};

CASE int calls(const Text &text) {
    int sum = parameter(text);
    sum += pointed_to(text);        // stays: address
    sum += Derived().measure(text); // stays: virtual
    sum += Hidden().count(text);    // stays: override
    return sum;
}

int main() {
    const Texts all(1, Text(40, 'x'));
    const std::vector<Pair> pairs(1, {all[0], all[0]});
    Text out = all[0];
    int sum = 0;
    for (int i = 0; i < 1000; i++) {
        sum += loop(all) + binding(pairs) + local(all) + moved() + Member(Text(40, 'y')).kept[0];
        sum += two_variables(all[0]) + needs_no_const(all[0]) + overloaded(all[0]) + typed(all[0]);
        sum += in_macro(all[0]) + asserted() + calls(all[0]) + aliases(out);
        sum += other_callers(all[0]);
    }
    std::printf("%d\n", sum);
}
