"""Types under each way of building, and zprof.h without the plugin."""

import pytest
from harness import BUILD, ROOT, build, output_of

RECEIVERS = ROOT / "tests/programs/types/receivers.c"
EXTERN_RECEIVERS = ROOT / "tests/memory/extern_receivers.c"
CLASSES = ROOT / "tests/programs/types/classes.cpp"


def counts(profile):
    return {row["name"]: row["allocs"] for row in profile.report()["types"]}


@pytest.fixture(scope="module")
def optimized(module_folder):
    return counts(build(module_folder, RECEIVERS).profile())


@pytest.mark.parametrize(
    "clang, flags",
    [
        ("clang-14", "-O0"),
        ("clang-22", "-O0"),
        ("clang-19", "-O1 -gdwarf-4 -gsplit-dwarf"),
        ("clang-19", "-O3 -gz -ffunction-sections -Wl,--gc-sections"),
        ("clang-19", "-flto -fuse-ld=lld"),
        ("clang-22", "-flto=thin -fuse-ld=lld"),
        ("clang-14", "-gno-column-info"),
    ],
)
def test_types_do_not_depend_on_the_build(folder, optimized, clang, flags):
    assert counts(build(folder, RECEIVERS, clang=clang, flags=flags.split()).profile()) == optimized


@pytest.mark.parametrize("clang", ["clang-14", "clang-22"])
def test_a_receiver_may_be_defined_in_another_file(folder, clang):
    (folder / "define.c").write_text(f'#define DEFINE\n#include "{EXTERN_RECEIVERS}"\n')
    app = build(folder, EXTERN_RECEIVERS, clang=clang, flags=[folder / "define.c"])
    numbers = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
    others = {"settings": 1, "six*": 1, "[unknown type in main]": 7}
    assert counts(app.profile()) == numbers | others


def test_unoptimized_classes_and_call_probes(folder):
    found = counts(build(folder, CLASSES, flags=["-O0"], options=["--profile-calls"]).profile())
    assert [found[name] for name in ("Shared", "Box<int>", "Cell", "char")] == [4, 5, 2, 7]


def test_a_binary_that_was_not_rebuilt_has_its_containers_types(folder):
    found = counts(build(folder, CLASSES, "preload", clang="gcc").profile())
    assert [found[name] for name in ("Shared", "Cell", "char")] == [4, 1, 7]
    assert found["[unknown type in box<int>]"] == 5


def test_without_debug_information_the_report_says_what_is_missing(folder):
    app = build(folder, "int main(void) { CHURN(3, 8); }", flags=["-g0"])
    profile = app.profile()
    assert counts(profile) == {"[unknown type in main]": 3}
    assert "they need a build with --profile and -g" in profile.view("--allocations")


def test_a_wrapper_in_another_file_takes_the_callers_type(folder):
    (folder / "wrapper.c").write_text(
        "#include <stdlib.h>\n"
        "void *grab(size_t size) { return (char *)malloc(size + 16) + 16; }\n"
        "void *obtain(size_t size) { return grab(size); }\n"
    )
    source = """void *obtain(size_t);
        struct node { struct node *next; };
        __attribute__((noinline)) struct node *make(void) { return obtain(sizeof(struct node)); }
        int main(void) { TIMES(5) (void)KEEP(make()); }"""
    assert counts(build(folder, source, flags=["wrapper.c"]).profile()) == {"node": 5}


@pytest.mark.parametrize(
    "compiler", ["clang -std=c99", "clang++-22 -xc++", "gcc -std=c99", "g++ -xc++ -std=c++11"]
)
def test_arena_calls_leave_nothing_without_the_plugin(folder, compiler):
    calls = 'zprof_arena_alloc(a, a, 8, "t"); zprof_arena_free(a, a); zprof_arena_reset(a);'
    assembly = []
    for body in (calls, ""):
        (folder / "use.c").write_text(
            f"#include <zprof.h>\nvoid use(char *a) {{ *a = 0; {body} }}\n"
        )
        flags = ["-O2", "-Wall", "-Wextra", "-pedantic", "-Werror", f"-I{BUILD}/include"]
        assembly.append(output_of([*compiler.split(), *flags, "-S", "use.c", "-o", "-"], folder))
    assert assembly[0] == assembly[1]
