"""Which functions get call probes, and what the report says when the choice went wrong."""

import pytest
from harness import ZPROF, Profile, build, output_of

SHAPES = """
#include "lib/vendor.h"
#include <algorithm>
namespace geometry {
template <class T> struct Stack { void push(T) { __asm__ volatile(""); } };
int area(int side) { return side * side; }
int area(int, int) { return 0; }
}
int parse_line(int value) { return std::max(value, vendored()); }
int main() {
    geometry::Stack<int>().push(geometry::area(2) + geometry::area(1, 2) + parse_line(1));
}
"""
AREAS = ["geometry::area"] * 2
PUSH = "geometry::Stack<int>::push"


def counted(profile):
    return sorted(row["name"] for row in profile.report()["functions"] if row["calls"])


def profile_shapes(folder, options, flags=()):
    (folder / "lib").mkdir()
    (folder / "lib/vendor.h").write_text("inline int vendored() { return 1; }\n")
    app = build(folder, SHAPES, "cc", cxx=True, options=options, flags=flags)
    assert app.run().returncode == 0
    return Profile(folder / "app.ecoprof")


@pytest.mark.parametrize(
    "options, expected",
    [
        (["--profile-only", "parse_*", "--profile-only", "Stack::push"], [PUSH, "parse_line"]),
        (["--profile-only", "geometry::*", "--profile-skip", "area(int, int)"], [PUSH, AREAS[0]]),
        (["--profile-skip=lib/*.h", "--profile-skip=push"], [*AREAS, "main", "parse_line"]),
        (["--profile-stdlib", "--profile-only", "std::*"], ["std::max<int>"]),
    ],
)
def test_globs(folder, options, expected):
    profile = profile_shapes(folder, options)
    assert counted(profile) == expected
    assert not profile.warns("matched no")


def test_an_allocator_is_known_without_a_sample_in_it(folder):
    source = "#include <vector>\nint main() { return std::vector<int>(3).at(1); }"
    app = build(folder, source, "cc", cxx=True, options=["--profile-stdlib"])
    assert app.run().returncode == 0
    profile = Profile(folder / "app.ecoprof")

    def freeing(*options):
        rows = profile.report(*options)["functions"]
        return [row["calls"] for row in rows if row["name"].endswith("::deallocate")]

    assert not any(freeing()) and freeing("--all-frames") == [1, 1]


def test_isystem_headers_are_not_the_users(folder):
    profile = profile_shapes(folder, ["--profile-calls"], ["-isystem", "lib"])
    assert counted(profile) == [PUSH, *AREAS, "main", "parse_line"]


def test_without_debug_information_the_library_is_known_by_its_names(folder):
    profile = profile_shapes(folder, ["--profile-calls"], ["-g0"])
    assert counted(profile) == [PUSH, *AREAS, "main", "parse_line", "vendored"]


def profile_two_files(folder, first_options, second_options):
    helper = 'static void helper(void) { __asm__ volatile(""); }\n'
    (folder / "one.c").write_text(helper + "void two(void); int main(void) { helper(); two(); }")
    (folder / "two.c").write_text(helper + "void two(void) { helper(); helper(); }")
    output_of([ZPROF, "cc", *first_options, "-O2", "-c", "one.c"], folder)
    output_of([ZPROF, "cc", *second_options, "-O2", "-c", "two.c"], folder)
    output_of(["clang", "one.o", "two.o", "-Wl,--gc-sections", "-o", "app"], folder)
    output_of(["./app"], folder)
    return Profile(folder / "app.ecoprof")


def test_static_functions_of_one_name_are_two_rows(folder):
    profile = profile_two_files(folder, ["--profile-calls"], ["--profile-calls"])
    rows = [row for row in profile.report()["functions"] if row["name"] == "helper"]
    assert sorted((row["file"][-5:], row["calls"]) for row in rows) == [("one.c", 1), ("two.c", 2)]
    assert not profile.warns("only part of the program")


def test_a_glob_is_reported_only_if_it_matched_in_no_file(folder):
    options = ["--profile-skip", "two", "--profile-skip", "thre*"]
    profile = profile_two_files(folder, options, options)
    assert profile.warns("--profile-skip 'thre*' matched no function")
    assert not profile.warns("'two'")


def test_a_partly_probed_program_is_reported(folder):
    profile = profile_two_files(folder, ["--profile-calls"], ["--profile"])
    assert profile.warns("only part of the program has call probes") and profile.warns("two.c")


def test_a_library_that_takes_the_place_of_a_closed_one_keeps_its_own_names(folder):
    for name in ("alpha", "omega"):
        (folder / f"{name}.c").write_text(f"void {name}(void) {{}}")
        library = ["-shared", "-fPIC", "-Wl,-z,defs", f"{name}.c", "-o", f"{name}.so"]
        output_of([ZPROF, "cc", "--profile-calls", *library], folder)
    source = """#include <dlfcn.h>
    static void visits(const char *file, const char *name) {
        void *library = dlopen(file, RTLD_NOW);
        ((void (*)(void))dlsym(library, name))();
        dlclose(library);
    }
    int main(void) { TIMES(3) visits("./alpha.so", "alpha"), visits("./omega.so", "omega"); }"""
    profile = build(folder, source, options=["--profile-calls"]).profile()
    assert [profile.own("calls", "main", "visits", name) for name in ("alpha", "omega")] == [3, 3]
