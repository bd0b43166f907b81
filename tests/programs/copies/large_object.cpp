/* A trivial copy of an object with a destructor is one copy, although it is a memcpy too.
 * clangs: 22
 * expect: report()["copies"] == {"bytewise": 0, "constructor": 25, "bytes": 25 * 400}
 */
#include "case.h"

struct Buffer {
    char bytes[400];

    ~Buffer() { KEEP(bytes); }
};

FRAME void assign(Buffer &to, const Buffer &from) { to = from; }

int main() {
    Buffer one{}, other{};
    TIMES(25) assign(*KEEP(&one), *KEEP(&other));
}
