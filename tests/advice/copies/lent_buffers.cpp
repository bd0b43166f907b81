// As needed.cpp, for a source that a stream writes to. One such stream makes every other in its
// file suspect, which would hide what the cases of needed.cpp test.
#include "shared.h"
#include <cstdio>
#include <sstream>

FRAME void needed_stream_buffer() {
    string text = long_text();
    std::ostringstream out;
    out.rdbuf()->pubsetbuf(text.data(), text.size());
    string before = text;
    out << "changed";
    sum += std::count(before.begin(), before.end(), 'c') + text.size();
}
static FRAME void needed_callers_stream_buffer(const string &text, std::ostream &out) {
    string before = text;
    out << 12345;
    sum += std::count(before.begin(), before.end(), '1');
}
static FRAME void print_over(string before, std::ostream &out) {
    out.put('y');
    sum += std::count(before.begin(), before.end(), 'y');
}
FRAME void needed_stream_buffer_as_argument() {
    string text = long_text();
    std::ostringstream out;
    out.rdbuf()->pubsetbuf(text.data(), text.size());
    print_over(text, out);
    sum += text.size();
}
static FRAME void needed_file_buffer(const string &text, FILE *file) {
    string before = text;
    fputs("changed", file);
    sum += std::count(before.begin(), before.end(), 'c');
}

int main() {
    needed_stream_buffer();
    needed_stream_buffer_as_argument();
    string text = long_text(), other = long_text();
    std::ostringstream out;
    out.rdbuf()->pubsetbuf(text.data(), text.size());
    needed_callers_stream_buffer(text, out);
    FILE *file = fopen("/dev/null", "w");
    setvbuf(file, other.data(), _IOFBF, other.size());
    needed_file_buffer(other, file);
    fclose(file);
}
