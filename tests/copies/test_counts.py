"""Constructor copies are the same however the program is built."""

import re
from pathlib import Path

import pytest
from harness import CLANGS, Profile, build, output_of, plugin_for

CLASSES = Path(__file__).with_name("classes.cpp")
EXPECTED = {
    name: int(count) for name, count in re.findall(r"FRAME void (\w+_(\d+))\(", CLASSES.read_text())
}


@pytest.mark.parametrize(
    "clang, flags, options",
    [
        ("clang", "-O0", ""),
        ("clang", "-O2 -g0", ""),
        ("clang", "-O2 -flto -fuse-ld=lld", ""),
        ("clang-19", "-O1 -gline-tables-only", "--profile-calls"),
        ("clang-19", "-O2 -flto=thin -fuse-ld=lld", ""),
        ("clang-22", "-O3 -std=c++20", ""),
    ],
)
def test_constructor_copies(folder, clang, flags, options):
    app = build(folder, CLASSES, clang=clang, flags=flags.split(), options=options.split())
    assert app.run().stdout == "1 2\n"
    profile = Profile(folder / "app.ecoprof")
    # Only the debug information of its type tells that a memcpy is a constructor copy.
    has_types = "-g0" not in flags and "-gline" not in flags
    expected = EXPECTED | ({} if has_types else {"copies_trivially_9": 0})
    counted = {name: profile.total("constructor-copies", "main", name) for name in EXPECTED}
    assert counted == expected
    assert profile.report()["copies"]["constructor"] == sum(expected.values())


@pytest.mark.parametrize("clang", CLANGS)
def test_a_copy_that_the_optimizer_removes_still_allocates_nothing(folder, clang):
    source = """
        struct Box {
            int *value;
            explicit Box(int number) : value(new int(number)) {}
            Box(const Box &from) : value(new int(*from.value)) {}
            ~Box() { delete value; }
        };
        FRAME int peek(const Box &box) { Box copy = box; return *copy.value; }
        int main() { Box box(3); TIMES(100) REQUIRE(peek(*KEEP(&box)) == 3); }
    """
    profile = build(folder, source, clang=clang, cxx=True).profile()
    assert profile.total("copies", "peek") == 100
    assert profile.total("allocs", "peek") == 0


@pytest.mark.parametrize("clang", CLANGS)
def test_a_short_copy_stays_a_few_moves(folder, clang):
    source = folder / "short.c"
    source.write_text("struct s { char b[96]; }; void f(struct s *a, struct s *b) { *a = *b; }")
    plugin = f"-fpass-plugin={plugin_for(clang)}"
    output_of([clang, "-O2", plugin, "-c", source], folder)
    symbols = output_of(["nm", "short.o"], folder)
    assert " f\n" in symbols and "memcpy" not in symbols and "memmove" not in symbols


def test_a_type_that_the_file_never_destroys(folder):
    other = folder / "other.cpp"
    other.write_text(
        """
        #include <string>
        struct Person { int age; std::string name; };
        void rename(Person &to, const Person &from) { to = from; }
        """
    )
    source = """
        #include <string>
        struct Person { int age; std::string name; };
        void rename(Person &to, const Person &from);
        int main() { Person one{}, other{}; TIMES(4) rename(one, other); }
    """
    for debug in ("-g", "-g0"):
        profile = build(folder, source, cxx=True, flags=[other, debug]).profile()
        rows = [row for row in profile.report()["copy_lines"] if row["kind"] == "constructor"]
        assert [(row["type"], row["copies"], row["bytes"]) for row in rows] == [("Person", 4, 160)]
