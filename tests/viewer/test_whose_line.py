"""Which line the first screen names: past wrappers, copied-in libraries and implicit members."""

import re

import pytest
from harness import Profile, build, zprof
from harness.layout import PROGRAMS, ZPROF
from harness.process import output_of, run

WRAPPERS = """
struct list { struct list *next; char *items; };
FRAME void *xmalloc(size_t size) {
    void *block = malloc(size);
    if (!block) abort();
    return block;
}
FRAME void *must_get(size_t size) {
    void *block = xmalloc(size);
    if (block == NULL) abort();
    return block;
}
FRAME void *l_alloc(void *old, size_t size) { return KEEP(realloc(old, size)); }
void *(*volatile hook)(void *, size_t) = l_alloc;
FRAME void *vm_malloc_(size_t size) { return KEEP(hook(NULL, size)); }
FRAME char *xstrdup(const char *text) { return KEEP(strdup(text)); }
FRAME struct list *list_new(void) { return KEEP(xmalloc(sizeof(struct list))); }
FRAME void *handle_open(size_t room) {
    struct list *list = malloc(sizeof *list + room);
    list->items = (char *)(list + 1);
    return list;
}
FRAME void *node_alloc(int key) {
    int *node = malloc(sizeof(int));
    *node = key;
    return node;
}
FRAME void test_malloc(int count) { free(KEEP(malloc(count))); }
FRAME long *take(int count) { return KEEP(malloc(count * 8)); }
int main(int one, char **words) {
    TIMES(11) free(KEEP(xmalloc(20 * one)));
    TIMES(12) free(KEEP(must_get(30 * one)));
    TIMES(13) free(KEEP(vm_malloc_(40 * one)));
    TIMES(14) free(KEEP(xstrdup(words[0])));
    TIMES(15) free(KEEP(list_new()));
    TIMES(16) free(KEEP(handle_open(one)));
    TIMES(17) free(KEEP(node_alloc(one)));
    TIMES(18) test_malloc(one);
    TIMES(19) free(KEEP(take(one)));
}"""


def code_by_allocs(profile, *options):
    return {row["allocs"]: row["code"] for row in profile.report(*options)["your_lines"]}


def allocs_by_file(profile, *options):
    sums = {}
    for row in profile.report(*options)["your_lines"]:
        name = row["file"].rsplit("/", 1)[-1]
        sums[name] = sums.get(name, 0) + row["allocs"]
    return {name: allocs for name, allocs in sums.items() if allocs}


@pytest.fixture(scope="module", params=["plugin", "clang", "gcc"])
def wrapped(request, tmp_path_factory):
    route, compiler = (
        ("plugin", "clang") if request.param == "plugin" else ("preload", request.param)
    )
    return build(tmp_path_factory.mktemp("wrapped"), WRAPPERS, route, clang=compiler).profile()


def test_wrappers_are_seen_through_in_layers_and_behind_a_callback(wrapped):
    code = code_by_allocs(wrapped)
    for allocs, call in {11: "xmalloc(20", 12: "must_get(30", 13: "vm_malloc_(40"}.items():
        assert call in code[allocs]
    assert "xstrdup(words" in code[14]


def test_constructors_keep_their_lines(wrapped):
    code = code_by_allocs(wrapped)
    assert "sizeof(struct list)" in code[15] and "sizeof *list" in code[16]
    assert "sizeof(int)" in code[17] and "malloc(count)" in code[18] and "count * 8" in code[19]


def test_folded_stacks_keep_wrappers_and_the_summary_does_not(wrapped):
    assert "main;must_get;xmalloc 12" in wrapped.view("--folded", "allocs", "--mine")
    assert not re.search(r"xmalloc:\d", wrapped.view("--rows", "20"))


def test_wrapper_names_the_rest(wrapped):
    assert "take(one)" in code_by_allocs(wrapped, "--wrapper", "^take$")[19]
    assert "take(one)" in output_of(
        [ZPROF, "view", "--text", wrapped.path], wrapped.path.parent, {"ZPROF_WRAPPER": "^take$"}
    )
    assert "no function matches --wrapper" in wrapped.view("--wrapper", "absent")
    refused = run([ZPROF, "view", "--wrapper", "(", wrapped.path], wrapped.path.parent)
    assert refused.returncode == 2 and "not a regular expression" in refused.stderr


def test_unknown_types_are_named_after_the_wrappers_caller(folder):
    source = """void *volatile kept;
        FRAME void *xmalloc(size_t size) { return KEEP(malloc(size)); }
        FRAME void fills(int size) { kept = xmalloc(size); }
        int main(int one, char **words) { fills(100 * one); }"""
    profile = build(folder, source, "preload", clang="gcc").profile(env={"ZPROF_HEAP": "1"})
    for view in ("--json", "--heap"):
        assert "[unknown type in fills]" in profile.view(view)
        assert "xmalloc]" not in profile.view(view)


def with_headers(folder, *paths, flags=()):
    """A program whose Nth header allocates 10 * N times."""
    calls = ""
    for number, path in enumerate(paths, 1):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(f"FRAME static void f{number}(int n) {{ CHURN(n, 8); }}\n")
        calls += f"f{number}({10 * number} * one); "
    includes = "".join(f'#include "{folder / path}"\n' for path in paths)
    source = f"{includes}int main(int one, char **words) {{ {calls}return 0; }}"
    return build(folder, source, flags=["-fno-optimize-sibling-calls", *flags])


def test_copied_in_code_is_a_library_unless_the_user_says_otherwise(folder):
    paths = ["third_party/a.h", "b/_deps/b.h", ".conan2/p/c.h", "sdk/d.h", "vendors/e.h"]
    app = with_headers(folder, *paths, flags=["-isystem", "sdk"])
    profile = app.profile()
    assert allocs_by_file(profile) == {"app.c": 100, "e.h": 50}
    assert allocs_by_file(profile, "--library", "vendors") == {"app.c": 150}
    assert allocs_by_file(profile, "--own", "*/sdk/*", "--own", "third_party/") == {
        "app.c": 50,
        "a.h": 10,
        "d.h": 40,
        "e.h": 50,
    }
    assert allocs_by_file(profile, "--library", "*.h", "--own", "b.h") == {"app.c": 130, "b.h": 20}
    assert "main 100" in profile.view("--folded", "allocs", "--mine")
    assert "no source file or binary matches --own" in profile.view("--own", "absent")
    assert "a.h:1" in app.run(env={"ZPROF_OWN": "absent:third_party"}).stderr


@pytest.mark.parametrize("root", ["/home/vendor/project", "/usr/src/debug/project-1.0"])
def test_a_project_that_lies_among_libraries_keeps_its_lines(folder, root):
    app = with_headers(folder, "deps/a.h", "src/b.h", flags=[f"-ffile-prefix-map={folder}={root}"])
    assert allocs_by_file(app.profile()) == {"app.c": 10, "b.h": 20}


def test_functions_without_debug_information_stay_beside_those_with_it(folder):
    (folder / "hot.c").write_text('#include "case.h"\nFRAME void hottest(void) { CHURN(70, 8); }')
    output_of(["gcc", "-O2", "-D_GNU_SOURCE", f"-I{PROGRAMS}", "-c", "hot.c"], folder)
    source = "void hottest(void); int main(void) { hottest(); CHURN(5, 8); }"
    profile = build(folder, source, "preload", flags=["hot.o"]).profile()
    assert "main;hottest 70" in profile.view("--folded", "allocs", "--mine")
    assert re.search(r" 70 .* app +in hottest", profile.view())


TOKENS = """#include <deque>
    #include <string>
    struct Token {
        std::string text;
    };
    struct Written { std::string text; Written(const std::string &from) : text(from) {} };
    struct Defaulted {
        std::string text;
        Defaulted(const Token &token) : text(token.text) {}
        Defaulted(const Defaulted &) = default;
    };
    std::deque<Token> queue;
    int main() {
        Token token{std::string(99, 'x')};
        Defaulted first(token);
        TIMES(50) { Token copy = token; (void)KEEP(&copy); }
        TIMES(60) { Written written(token.text); (void)KEEP(&written); }
        TIMES(70) { Defaulted second = first; (void)KEEP(&second); }
        TIMES(5000) {
            Token next{std::string(40, 'y')};
            queue.push_back(PASS(next)), queue.pop_front();
        }
    }"""


@pytest.mark.parametrize("route, compiler", [("plugin", "clang"), ("preload", "gcc")])
def test_members_that_the_compiler_made_are_charged_to_their_callers(folder, route, compiler):
    profile = build(folder, TOKENS, route, clang=compiler, cxx=True, flags=["-DPASS="]).profile()
    rows = profile.report()["your_lines"]
    source = (folder / "app.cpp").read_text().splitlines()
    lines = {row["allocs"]: source[row["line"] - 1] for row in rows if row["line"]}
    assert "Token copy" in lines[50] and "text(from)" in lines[60] and "second" in lines[70]


def test_a_diff_does_not_credit_a_copy_to_the_move_constructor(folder):
    for name, how in (("before", ""), ("after", "std::move")):
        build(folder, TOKENS, cxx=True, flags=["-O0", f"-DPASS={how}"]).profile().path.rename(
            folder / f"{name}.ecoprof"
        )
    changes = output_of(
        [ZPROF, "diff", "--full-names", "--folded", "allocs", "before.ecoprof", "after.ecoprof"],
        folder,
    )
    lost = [line.rsplit(" ", 2) for line in changes.splitlines() if line.endswith(" 0")]
    assert sum(int(before) for path, before, _ in lost if "Token(Token const&)" in path) == 5000
    assert not any("Token(Token&&)" in path for path, _, _ in lost)


def test_a_row_names_the_library_function_that_has_most_of_it(folder):
    source = """#include <algorithm>
        static int numbers[200000];
        FRAME void work() {
            TIMES(8) {
                for (int &number : numbers) number = (&number - numbers) * 7919 % 100003;
                std::stable_sort(numbers, numbers + 200000);
            }
        }
        int main() { work(); return 0; }"""
    profile = build(folder, source, cxx=True).profile()
    assert re.search(r"work +app.cpp:\d+ +stable_sort\n", profile.view())
    assert "main > work > stable_sort\n" in profile.view()
    assert profile.report()["your_lines"][0]["mostly_in"] == "stable_sort"


def test_long_paths_keep_the_part_that_differs_and_are_listed_once(folder):
    steps = [f"a_step_that_all_paths_share_{number}" for number in range(9)]
    source = f"FRAME void {steps[0]}(int n) {{ CHURN(n, 8); }}\n"
    for callee, caller in zip(steps, steps[1:]):
        source += f"FRAME void {caller}(int n) {{ {callee}(n); }}\n"
    for name in ("north", "south", "west"):
        source += f"FRAME void {name}(int n) {{ {steps[-1]}(n); }}\n"
    source += "int main(void) { north(30); south(20); west(10); }"
    summary = build(folder, source, flags=["-fno-optimize-sibling-calls"]).profile().view()
    for name in ("north", "south", "west"):
        assert len(re.findall(rf"{name}:\d+ > … > .*{steps[0]}", summary)) == 1, summary
    assert max(map(len, summary.splitlines())) <= 100


def test_callers_of_a_recursive_function_start_with_those_outside_it(folder):
    branches = "".join(f"if (depth % 6 == {number}) walk(depth - 1);\n" for number in range(6))
    source = f"""FRAME void walk(int depth) {{ if (!depth) {{ CHURN(9, 8); return; }}\n{branches} }}
        FRAME void first(void) {{ walk(12); }}
        FRAME void second(void) {{ walk(13); }}
        int main(void) {{ first(); second(); }}"""
    profile = build(folder, source, flags=["-O0"]).profile()
    callers = re.findall(r"← +(\w+) +app", profile.view("--callers", "walk", "--rows", "4"))
    assert sorted(callers[:2]) == ["first", "second"] and callers[2] == "itself"


@pytest.mark.parametrize("locale", ["C", "C.UTF-8", "de_DE.UTF-8"])
def test_a_dot_in_a_filter_is_one_letter(folder, locale):
    build(folder, "FRAME void größe(void) { CHURN(9, 8); } int main(void) { größe(); }").profile()
    command = [ZPROF, "view", "--folded", "allocs", "--focus", "gr.ße", "app.ecoprof"]
    assert "größe 9" in output_of(command, folder, {"LC_ALL": locale})


def test_python_is_not_told_to_use_zprof_cc(folder):
    outcome = zprof(
        "run", "-o", "python.ecoprof", "/usr/bin/python3", "-S", "-c", "pass", cwd=folder
    )
    assert "Allocations" in outcome.stderr
    assert not Profile(folder / "python.ecoprof").warns("zprof cc")
    assert not Profile(folder / "python.ecoprof").warns("with -g")


def test_a_diff_says_once_what_both_runs_warn_of(folder):
    source = "int main(void) { if (!fork()) { CHURN(5, 8); exit(0); } wait(NULL); }"
    app = build(folder, source)
    app.run(), app.run()
    children = [child.path for child in Profile(folder / "app.ecoprof").children()]
    assert output_of([ZPROF, "diff", *children], folder).count("forked child") == 1
