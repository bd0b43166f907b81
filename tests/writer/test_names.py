"""Functions get their right names from each compiler and language, at a bounded cost."""

import os
import re

import pytest
from harness import ZPROF, Profile, build, output_of, run, zprof

# case.h's attributes would keep gcc from making clones.
PLAIN = """#include <stdio.h>
#include <stdlib.h>
#define FRAME __attribute__((noinline))
#define CHURN(count) for (long turn = 0; turn < (count); turn++) \
{ void *block = malloc(8); __asm__ volatile("" : "+r"(block)::"memory"); free(block); }
"""


def profile_of(folder, command, source):
    name = "app.cpp" if "++" in command else "app.c"
    (folder / name).write_text(PLAIN + source)
    output_of([*command.split(), name, "-o", "app"], folder)
    output_of([ZPROF, "run", "-q", "./app"], folder)
    return Profile(folder / "app.ecoprof")


def folded(profile, *options):
    lines = profile.view("--folded", "allocs", *options).splitlines()
    return {line.rsplit(" ", 1)[0]: int(line.rsplit(" ", 1)[1]) for line in lines}


def test_constraints(folder):
    source = """#include <concepts>
        template <class T> struct Box {
            friend void exchange(Box &, Box &) requires std::movable<T> { CHURN(7, 8); }
        };
        template <std::integral T> void repeats(T n) requires (sizeof n > 1) {
            auto step = [] { CHURN(1, 8); };
            while (n--) step();
        }
        int main() { Box<int> box; repeats(30), repeats(40L), exchange(box, box); }"""
    app = build(folder, source, "cc", cxx=True, clang="clang-19", flags=["-std=c++20"])
    stacks = folded(app.profile())
    assert stacks["main;repeats<int>;repeats<int>::{lambda#1}::operator()"] == 30
    assert stacks["main;repeats<long>;repeats<long>::{lambda#1}::operator()"] == 40
    assert [count for stack, count in stacks.items() if "exchange" in stack] == [7]


DOUBLING = """template <class A, class B> struct Pair {
        FRAME static void fills() { CHURN(7); }
    };
    template <int N> struct Doubled {
        using Type = Pair<typename Doubled<N - 1>::Type, typename Doubled<N - 1>::Type>;
    };
    template <> struct Doubled<0> { using Type = int; };
    template <class T> FRAME void works() { CHURN(5); T::fills(); }
    int main() { works<Doubled<28>::Type>(); }"""


def test_a_name_of_gigabytes_is_outlined_by_the_pass_and_the_writer(folder):
    (folder / "app.cpp").write_text(PLAIN + DOUBLING)
    measured = ["/usr/bin/time", "-f", "%M", "--append", "-o", "peaks_kb", ZPROF]
    output_of(
        [*measured, "c++", "--profile-only=works", "-O2", "-g0", "app.cpp", "-o", "app"], folder
    )
    output_of([*measured, "run", "./app"], folder)
    assert max(map(int, (folder / "peaks_kb").read_text().split())) < 1_000_000
    profile = Profile(folder / "app.ecoprof")
    assert profile.own("allocs", "main", "works") == 5
    assert profile.own("allocs", "works", "fills") == 7
    assert profile.total("calls", "works") == 1


def test_a_long_name_is_whole_under_full_names(folder):
    kind = "Long" * 12_000
    source = f"""struct {kind} {{}};
        template <class T> FRAME void works(int n) {{ CHURN(n); }}
        int main(int one, char **) {{ works<{kind}>(5 * one); }}"""
    profile = profile_of(folder, "clang++ -O2", source)
    assert folded(profile, "--full-names")[f"main;works<{kind}>(int)"] == 5


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_lambdas_of_gcc_are_numbered_as_in_their_symbols(folder, level):
    source = """#include <functional>
        FRAME void calls(std::function<void()> job) { job(); }
        FRAME void plans() {
            calls([] { CHURN(100); }); calls([] { CHURN(200); });
            calls([] { CHURN(300); });
        }
        int main() { plans(); }"""
    stacks = folded(profile_of(folder, f"g++ {level} -g", source), "--mine")
    leaves = {count: stack.split(";")[-1] for stack, count in stacks.items()}
    for number in (1, 2, 3):
        assert leaves[100 * number] == f"plans::{{lambda#{number}}}::operator()"


CLONES = """volatile int never;
char *cache;
FRAME static void grows(int n, int step) { CHURN(n * step); }
void ensures(int n) {
    if (__builtin_expect(cache != NULL, 1)) return;
    for (int k = 0; k < n; k++) {
        CHURN(1);
        if (never) printf("%d %d", k, n), puts("a"), puts("b"), printf("%d of %d", k, n), puts("c");
    }
}
FRAME void reads(int n) { ensures(n); never = 0; }
FRAME void writes(int n) { ensures(n); never = 0; }
FRAME void recurs(int n) { if (n) recurs(n - 1); else CHURN(3); never = 0; }
int main(int one, char **words) {
    grows(100 * one, 1), grows(50 * one, 1), reads(11 * one), writes(12 * one), recurs(2 * one);
}"""


@pytest.mark.parametrize("debug", ["-g", "-g0"])
def test_a_clone_is_its_function_once(folder, debug):
    stacks = folded(profile_of(folder, f"gcc -O2 {debug}", CLONES))
    assert "ensures.part" in output_of(["nm", "app"], folder)
    assert {stack: count for stack, count in stacks.items() if stack.startswith("main")} == {
        "main;grows": 150,
        "main;reads;ensures": 11,
        "main;writes;ensures": 12,
        "main;recurs;recurs;recurs": 3,
    }


@pytest.mark.parametrize("command", ["g++ -O2 -g", "g++ -O2", "clang++ -O2 -g", "clang++ -O0 -g"])
def test_openmp_regions_bear_their_functions_names(folder, command):
    source = """namespace image {
        FRAME void smooths(int rows) {
            #pragma omp parallel for num_threads(2)
            for (int row = 0; row < rows; row++) CHURN(1);
        }
        FRAME void sharpens() {
            #pragma omp parallel num_threads(2)
            #pragma omp single
            #pragma omp task
            CHURN(77);
        }
        }
        int main(int one, char **) { image::smooths(400 * one), image::sharpens(); }"""
    stacks = folded(profile_of(folder, f"{command} -fopenmp", source))
    for name, count in (("smooths", 400), ("sharpens", 77)):
        region = f"image::{name} [OpenMP region]"
        assert sum(n for stack, n in stacks.items() if stack.split(";")[-1] == region) == count
        assert not any(f"{region};{region}" in stack for stack in stacks)


TWO_ADDS = """struct A { void add(int n) { CHURN(n); } };
    struct B { void add(int n) { CHURN(2 * n); } };
    __attribute__((used)) void (A::*volatile first)(int) = &A::add;
    __attribute__((used)) void (B::*volatile second)(int) = &B::add;
    int main(int one, char **) { A().add(100 * one), B().add(100 * one); }"""


@pytest.mark.parametrize("compiler", ["clang++", f"{ZPROF} c++ --profile"])
def test_line_tables_tell_two_classes_members_apart(folder, compiler):
    """Without the pass, only a copy that is not inlined has the class's name."""
    source = TWO_ADDS if compiler == "clang++" else re.sub(r".*volatile.*", "", TWO_ADDS)
    command = f"{compiler} -O2 -gline-tables-only -flto -fuse-ld=lld"
    stacks = folded(profile_of(folder, command, source))
    assert (stacks["main;A::add"], stacks["main;B::add"]) == (100, 200)


RUST = """trait Score { fn score(&self) -> usize; }
struct Record(String);
impl Score for Record {
    #[inline(never)]
    fn score(&self) -> usize {
        let copy = self.0.clone();
        unsafe { std::ptr::read_volatile(copy.as_ptr()) as usize }
    }
}
fn main() {
    let record = Record("text".into());
    println!("{}", (0..5000).map(|_| record.score()).sum::<usize>());
}"""


@pytest.mark.parametrize("flag", ["-g", "-Cdebuginfo=0", "-Csymbol-mangling-version=v0"])
def test_rust(folder, flag):
    (folder / "app.rs").write_text(RUST)
    output_of(["/usr/bin/rustc", "-O", flag, "app.rs"], folder)
    output_of([ZPROF, "run", "-q", "./app"], folder)
    profile = Profile(folder / "app.ecoprof")
    assert profile.total("allocs", "app::main", "app::Record::score") == 5000
    assert [n for stack, n in folded(profile, "--mine").items() if stack.endswith("score")] == [
        5000
    ]
    assert all(frames[0] == "app::main" for frames, _ in profile.stacks("allocs", "score"))
    assert not profile.warns("source") and not profile.warns("zprof cc")
    assert not any(re.search(r";<?(core|alloc|std)::", path) for path in folded(profile, "--mine"))
    assert all(row["file"].endswith("app.rs") for row in profile.report()["your_lines"])
    assert not re.search(r"_ZN|_R[A-Z]|\$LT|::h[0-9a-f]{16}", "".join(folded(profile)))
    assert "<app::Record as app::Score>::score" in "".join(folded(profile, "--full-names"))


def test_functions_of_node(folder):
    script = """function spins(n) { let sum = 0; while (n--) sum = (sum * 31 + n) | 0; return sum; }
        const before = process.cpuUsage();
        while (process.cpuUsage(before).user < 600000) spins(1e6);
        console.log(process.pid);"""
    (folder / "app.js").write_text(script)
    done = zprof("run", "-o", "app.ecoprof", "node", "--perf-basic-prof", "app.js", cwd=folder)
    os.unlink(f"/tmp/perf-{int(done.stdout)}.map")
    stacks = Profile(folder / "app.ecoprof").stacks("time")
    assert sum(us for frames, us in stacks if re.search(r"spins .*app.js:1", frames[-1])) > 200_000


JIT = """#include <sys/mman.h>
int main(int count, char **words) {
    static const char counts_down[] = "\\x55\\x48\\x89\\xe5\\x48\\xff\\xcf\\x75\\xfb\\x5d\\xc3";
    char path[40], *code = mmap(0, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(code, counts_down, sizeof counts_down);
    sprintf(path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, "w");
    fprintf(map, "%lx 9 replaced\\nnot a line\\n%p b newest name\\n", (long)code + 2, code);
    fclose(map);
    char command[100];
    sprintf(command, "%s %s", words[1], path);
    REQUIRE(system(command) == 0 && puts(path));
    FOR_CPU_MS(50) ((void (*)(long))code)(1000000);
}"""


def test_a_jit_map_is_believed_only_if_the_process_could_have_written_it(folder):
    app = build(folder, JIT)
    changes = {"true": None, "touch -d yesterday": "is older", "ln -sf /dev/null": "not a plain"}
    if os.geteuid() == 0:
        changes["chown 65534"] = "belongs to another user"
    for change, refusal in changes.items():
        os.unlink(run([*app.command, change], folder).stdout.strip())
        profile = Profile(folder / "app.ecoprof")
        assert (profile.total("time", "newest name") > 0) == (not refusal)
        assert profile.total("time", "replaced") == 0
        assert profile.warns(refusal) if refusal else not profile.warns("/tmp/perf-")


def test_code_without_unwind_tables_is_a_range_and_not_the_function_before_it(folder):
    (folder / "bare.c").write_text("#include <stdlib.h>\nvoid bare(void) { free(malloc(8)); }")
    output_of("gcc -c -fno-builtin -fno-asynchronous-unwind-tables bare.c".split(), folder)
    (folder / "last.c").write_text("void last(void) {}")
    source = "void bare(void); int main(void) { CHURN(5); bare(); }"
    (folder / "app.c").write_text(PLAIN + source)
    output_of("gcc app.c bare.o last.c -o app".split(), folder)
    symbols = [line.split() for line in output_of(["nm", "app"], folder).splitlines()]
    at = {row[2]: row[0].lstrip("0") for row in symbols if len(row) == 3}
    output_of(["strip", "app"], folder)
    output_of([ZPROF, "run", "-q", "./app"], folder)
    leaves = {path.split(";")[-1]: n for path, n in folded(Profile(folder / "app.ecoprof")).items()}
    assert leaves == {f"app+0x{at['main']}": 5, f"app+0x{at['bare']}..{at['last']}": 1}
