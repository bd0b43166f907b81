// Copies whose verdicts depend on arguments that processors pass differently: classes of one word,
// of two and of none, and results in memory.
#include <map>
#include <string>
#include <string_view>
#include <vector>

using Words = std::vector<std::string>;
struct Tag {};
struct Handle {
    std::string *text;
};
struct Pair {
    std::string *text;
    long number;
};
struct Large {
    std::string *text;
    long numbers[8];
};
struct Note {
    std::string text;
    void rewrite(std::string_view with);
    void rewrite(Tag, std::string_view with);
    size_t find(std::string_view part) const;
    std::string reversed(std::string_view part) const;
};
void change(Words::iterator), change(Handle), change(Pair), change(Large);
size_t measure(std::string_view);
static void clear(Handle handle) {
    handle.text->clear();
}
static Handle handle_of(std::string &text) {
    return {&text};
}

#define CASE(name, type, work)                                                                     \
    size_t name(const type &source) {                                                              \
        type name##_copy = source;                                                                 \
        type &it = name##_copy;                                                                    \
        size_t sum = 0;                                                                            \
        work;                                                                                      \
        return sum + sizeof it;                                                                    \
    }
using Table = std::map<int, int>;

CASE(needed_by_iterator, Words, change(it.begin()))
CASE(needed_by_handle, std::string, change(Handle{&it}))
CASE(needed_by_pair, std::string, change(Pair{&it, 1}))
CASE(needed_by_large, std::string, change(Large{&it, {}}))
CASE(needed_by_seen_handle, std::string, clear(handle_of(it)))
CASE(needed_by_this_with_view, Note, it.rewrite("new"))
CASE(needed_by_this_with_tag, Note, it.rewrite(Tag{}, "new"))
CASE(needed_by_loop, Words, for (auto &word : it) word += "!")
CASE(needed_by_found, Table, it.find(1)->second++)
CASE(needless_with_loop, Words, for (auto &word : it) sum += word.size())
CASE(needless_with_found, Table, sum += it.find(1) != it.end())
CASE(needless_with_handle, std::string, sum += handle_of(it).text->size())
CASE(needless_with_view, std::string, sum += measure(it))
CASE(needless_with_this, Note, sum += it.find("part"))
CASE(needless_with_result, Note, sum += it.reversed("part").size())
