// Each function's name ends with the number of bytes that it must be reported to copy bytewise.
#include "case.h"

#include <algorithm>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

struct Token {
    int kind;
    std::string text, tag;
};

struct Packet {
    char header[256];
    std::string body;
};

// Its move is written by hand, and is not inlined.
struct Buffer {
    char bytes[512];
    size_t used = 100;
    Buffer() {}
    FRAME Buffer(Buffer &&from) noexcept : used(from.used) {
        memcpy(bytes, from.bytes, used);
    }
};

struct Page {
    char bytes[300];
    size_t used = 200;
    Page() {}
    Page(const Page &from) : used(from.used) {
        memcpy(bytes, from.bytes, used);
    }
    ~Page() {
        (void)KEEP(this);
    }
};

// Its move has to copy a member.
struct Book {
    const Page cover;
    std::string title;
};

FRAME void constructs_0(std::string &text) {
    std::string taken = std::move(text);
    (void)KEEP(&taken);
}

FRAME void assigns_0(std::string &to, std::string &from) {
    to = std::move(from);
}

FRAME void swaps_0(std::string &one, std::string &other) {
    std::swap(one, other);
}

FRAME void queues_0(std::deque<Token> &queue, Token &token) {
    queue.push_back(std::move(token));
}

FRAME void wraps_0(Token &token) {
    std::optional<Token> maybe(std::move(token));
    (void)KEEP(std::make_shared<Token>(std::move(*KEEP(&maybe)->operator->())).get());
}

FRAME void moves_large_members_0(Packet &packet, Buffer &buffer) {
    Packet taken = std::move(packet);
    packet = std::move(*KEEP(&taken));
    Buffer other = std::move(buffer);
    (void)KEEP(&other);
}

template <class T> FRAME void grows(std::vector<T> &items) {
    items.reserve(items.capacity() + 1);
    items.resize(items.capacity() + 1);
    while (items.size() < 100) items.emplace_back();
}

FRAME void relocates_0(std::vector<std::string> &texts, std::vector<Token> &tokens,
                       std::vector<int> &numbers, std::vector<std::pair<long, long>> &pairs) {
    grows(texts), grows(tokens), grows(numbers), grows(pairs);
}

FRAME void sorts_and_erases_0(std::vector<std::string> &texts) {
    std::sort(texts.begin(), texts.end());
    texts.erase(texts.begin());
}

FRAME void copies_inside_a_move_200(Book &book) {
    Book taken = std::move(book);
    (void)KEEP(&taken);
}

FRAME void copies_to_grow_600(std::vector<Page> &pages) {
    pages.reserve(10);
}

// It uses the helper that a string's move uses.
FRAME void copies_characters_70(char *to, const char *from, size_t count) {
    std::char_traits<char>::copy(to, from, count);
}

FRAME void copies_numbers_400(std::vector<int> &numbers) {
    std::vector<int> copy = numbers;
    (void)KEEP(copy.data());
}

int main() {
    std::string one = "short", other = "brief", third = "tiny";
    swaps_0(one, other), assigns_0(one, other), constructs_0(third);
    std::deque<Token> queue;
    Token first{1, "short", "brief"}, second = first;
    queues_0(queue, first), wraps_0(second);
    Packet packet{"header", "body"};
    Buffer buffer;
    moves_large_members_0(packet, buffer);

    std::vector<std::string> texts = {"b", "c", "a"};
    std::vector<Token> tokens(3, Token{1, "short", "brief"});
    std::vector<int> numbers(30), hundred(100);
    std::vector<std::pair<long, long>> pairs(30);
    relocates_0(texts, tokens, numbers, pairs), sorts_and_erases_0(texts);

    Book book{{}, "short"};
    std::vector<Page> pages(3);
    volatile size_t count = 70;
    copies_inside_a_move_200(book), copies_to_grow_600(pages), copies_numbers_400(hundred);
    copies_characters_70(packet.header, buffer.bytes, count);
}
