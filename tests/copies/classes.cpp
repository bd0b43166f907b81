// Each function's name ends with the number of constructor copies that it makes.
#include "case.h"

#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

struct Ticket {
    long number = 0;
    Ticket() = default;
    Ticket(const Ticket &from) : number(from.number + 1) {}
    Ticket(Ticket &&from) noexcept : number(from.number) {}
    Ticket &operator=(const Ticket &from) {
        number = from.number + 1;
        return *this;
    }
    Ticket &operator=(Ticket &&) = default;
    ~Ticket() {
        KEEP(&number);
    }
};

struct Booking {
    Ticket out, back;
    std::vector<Ticket> extras;
};

struct Cursor {
    long at = 0;
    Cursor() = default;
    Cursor(const Cursor &from) : at(from.at + 1) {}
};

struct Guard {
    long id = 0;
    char mark = 0;
    ~Guard() {
        KEEP(&id);
    }
};

struct Fragile {
    Ticket ticket;
    Fragile() = default;
    Fragile(const Fragile &from) : ticket(from.ticket) {
        throw std::runtime_error("refused");
    }
};

struct Careful {
    Ticket ticket;
    Careful() = default;
    Careful(const Careful &from) {
        try_to_copy(from);
    }
    void try_to_copy(const Careful &from) {
        try {
            Fragile one, other = one;
        } catch (const std::runtime_error &) {
            ticket = from.ticket;
        }
    }
};

struct Base {
    Ticket ticket;
};
struct Derived : virtual Base {};

FRAME void takes(Ticket ticket) {}

FRAME void constructs_40000(Ticket &ticket) {
    TIMES(40000) Ticket copy = ticket;
}

FRAME void assigns_20(Ticket &to, Ticket &from) {
    TIMES(20) to = from;
}

FRAME void passes_30(Ticket &ticket) {
    TIMES(30) takes(ticket);
}

FRAME void moves_0(Booking &booking, std::string &text) {
    Booking moved = std::move(booking);
    booking = std::move(moved);
    std::string taken = std::move(text);
    text = std::move(taken);
}

FRAME void nests_7(Booking &booking) {
    TIMES(7) Booking copy = booking;
}

FRAME void has_no_destructor_0(std::pair<int, int> &pair) {
    Cursor one, other = one;
    KEEP(&other);
    const std::pair<int, int> source{1, 2};
    pair = source;
}

FRAME void copies_trivially_9(Guard &to, const Guard &from) {
    TIMES(4) Guard copy = from;
    TIMES(4) to = from;
    delete KEEP(new Guard(from));
}

FRAME void moves_trivially_0(Ticket &ticket) {
    Ticket local;
    local = std::move(ticket);
    ticket = std::move(local);
}

FRAME void library_types_5(std::string &text, std::map<int, std::string> &names) {
    std::string copy = text;
    copy = text;
    auto same_names = names;
    auto shared = std::make_shared<int>(1), again = shared;
    auto closure = [text] { return text.size(); };
    KEEP(&closure);
}

FRAME void appends_50000(std::vector<Ticket> &tickets, const Ticket &ticket) {
    TIMES(50000) tickets.push_back(ticket);
}

FRAME void appends_later_3(std::vector<Ticket> &tickets, const Ticket &ticket) {
    TIMES(3) tickets.push_back(ticket);
}

FRAME void has_virtual_base_1(Derived &derived) {
    Derived copy = derived;
}

FRAME void lets_it_through(Fragile &fragile) {
    Fragile copy = fragile;
}

FRAME void throws_12(Ticket &ticket) {
    Fragile fragile;
    TIMES(3) {
        try {
            lets_it_through(fragile);
        } catch (const std::runtime_error &) {
            takes(ticket);
        }
        try {
            Fragile copy = fragile;
        } catch (const std::runtime_error &) {
            takes(ticket);
        }
    }
}

FRAME void catches_another_type(Fragile &fragile) {
    try {
        Fragile copy = fragile;
    } catch (int) {
    }
}

FRAME void copies_deep_down(Ticket &ticket) {
    char depth[4096];
    KEEP(depth);
    takes(ticket);
}

FRAME void throws_past_handlers_4(Ticket &ticket) {
    Fragile fragile;
    for (auto thrower : {lets_it_through, catches_another_type}) {
        try {
            thrower(fragile);
        } catch (const std::runtime_error &) {
        }
        copies_deep_down(ticket);
    }
}

FRAME void catches_inside_2(Careful &careful) {
    TIMES(2) Careful copy = careful;
}

int main() {
    Booking booking;
    booking.extras.resize(5);
    std::string text(100, 'x');
    std::map<int, std::string> names;
    names[1].append("one");
    std::pair<int, int> pair;
    std::vector<Ticket> tickets;
    Derived derived;
    Careful careful;
    Guard guard, other_guard;

    constructs_40000(booking.out);
    assigns_20(booking.out, booking.back);
    passes_30(booking.out);
    moves_0(booking, text);
    nests_7(booking);
    has_no_destructor_0(pair);
    copies_trivially_9(guard, other_guard);
    moves_trivially_0(booking.out);
    library_types_5(text, names);
    appends_50000(tickets, booking.out);
    appends_later_3(tickets, booking.out);
    has_virtual_base_1(derived);
    throws_12(booking.out);
    throws_past_handlers_4(booking.out);
    catches_inside_2(careful);
    printf("%ld %ld\n", booking.out.number, tickets.back().number);
}
