"""What the plugin does to a compile: valid code, once, or one clear error."""

import re
import shutil
from pathlib import Path

import pytest
from harness import BUILD, CLANGS, PROGRAMS, ROOT, build, cxx_of, output_of, plugin_for, run

WORKLOADS = ROOT / "tests/bench/workloads"
PLUGIN = f"-fpass-plugin={BUILD}/lib/zprof.so"
X86_64 = "--target=x86_64-linux-gnu"  # for the tests that read assembly

LOOPS = """
void *malloc(unsigned long), use(void *);
void loops(int count) { while (count--) use(malloc(8)); }
void straight(void) { use(malloc(8)); }
"""


def compile_text(folder, text, *flags, clang="clang", plugin=PLUGIN, options=""):
    command = [clang, plugin, "-O2", "-S", "-xc", "-", "-o", "-", *flags]
    return run(command, folder, {"ZPROF_FLAGS": options}, input=text)


def verify(folder, clang, source, *flags):
    compiler = cxx_of(clang) if source.suffix == ".cpp" else clang
    command = [compiler, PLUGIN, "-g", "-w", "-c", "-emit-llvm", source, *flags, "-o", "out.bc"]
    output_of(command, folder, {"ZPROF_FLAGS": "--profile-stdlib"})
    opt = output_of([clang, "-print-prog-name=opt"]).strip()
    verified = run([opt, "-passes=verify", "-disable-output", "out.bc"], folder)
    assert (verified.returncode, verified.stderr) == (0, "")
    assert b"__zprof_call_enter" in (folder / "out.bc").read_bytes()


@pytest.mark.parametrize("clang", CLANGS)
def test_the_verifier_accepts_the_small_workloads(folder, clang):
    verify(folder, clang, WORKLOADS / "fib.c", "-O2")
    verify(folder, clang, WORKLOADS / "churn.c", "-O2")
    for level in ("-O0", "-O2"):
        verify(
            folder, clang, PROGRAMS / "calls/coroutines.cpp", level, "-std=c++20", f"-I{PROGRAMS}"
        )


def test_the_verifier_accepts_the_large_workloads(folder):
    duktape = Path("/usr/share/duktape")
    verify(folder, CLANGS[0], duktape / "duktape.c", "-O0")
    verify(folder, CLANGS[-1], WORKLOADS / "documents.cpp", "-O0")


@pytest.mark.parametrize("clang", CLANGS[1:])
def test_a_plugin_for_another_clang_says_so(folder, clang):
    other = plugin_for(CLANGS[1] if clang == CLANGS[2] else CLANGS[2])
    done = compile_text(folder, LOOPS, clang=clang, plugin=f"-fpass-plugin={other}")
    assert done.returncode == 1
    assert f"but the compiler is clang {clang[-2:]}" in done.stderr


def test_a_missing_plugin_names_the_package(folder):
    shutil.copy(BUILD / "lib/zprof.so", folder)
    done = compile_text(folder, LOOPS, clang="clang-19", plugin="-fpass-plugin=./zprof.so")
    assert done.returncode == 1 and "install llvm-19-dev" in done.stderr


@pytest.mark.parametrize(
    "target, tool",
    [
        ("wasm32", "DevTools"),
        ("x86_64-pc-windows-msvc", "Visual Studio"),
        ("arm64-apple-ios", "Instruments"),
        ("riscv64-linux-gnu", "perf"),
        ("aarch64_be-linux-gnu", "perf"),
        ("aarch64-linux-gnu_ilp32", "perf"),
        ("aarch64-linux-android", "simpleperf"),
        ("i686-linux-gnu", "perf"),
    ],
)
def test_foreign_targets_are_refused(folder, target, tool):
    done = compile_text(folder, "int f(void) { return 0; }", f"--target={target}")
    assert done.returncode == 1 and done.stderr.count("cannot profile for") == 1
    assert tool in done.stderr


@pytest.mark.parametrize(
    "options, message",
    [
        ("--profile --profile-cals", "unknown option '--profile-cals'"),
        ("--profile-calls=yes", "unknown option '--profile-calls=yes'"),
        ("--profile-only", "--profile-only needs a GLOB"),
        ("--profile-skip 'open", "a quote is not closed"),
    ],
)
def test_bad_options_are_compile_errors(folder, options, message):
    done = compile_text(folder, LOOPS, options=options)
    assert done.returncode == 1 and done.stderr.count(message) == 1


def test_a_second_pass_adds_nothing(folder):
    once = compile_text(folder, LOOPS, "-emit-llvm", X86_64, options="--profile-calls").stdout
    command = ["clang", PLUGIN, X86_64, "-O2", "-S", "-emit-llvm", "-xir", "-", "-o", "-"]
    twice = output_of(command, folder, {"ZPROF_FLAGS": "--profile-calls"}, input=once)
    # One for each function, and one in the stub of light calls.
    assert once.count("callq __zprof_call_enter") == twice.count("callq __zprof_call_enter") == 3


def marked_functions(assembly):
    functions = re.findall(r"^(\w+):(.*?)\.cfi_endproc", assembly, re.MULTILINE | re.DOTALL)
    mark = re.compile(rf"movq\s+\${0x7A6D726B}, -\d+\(%rbp\)")
    return [name for name, body in functions if mark.search(body.partition("call")[0])]


@pytest.mark.parametrize("clang", CLANGS)
def test_only_a_function_that_loops_over_a_call_has_a_frame_mark(folder, clang):
    assert marked_functions(compile_text(folder, LOOPS, X86_64, clang=clang).stdout) == ["loops"]


@pytest.mark.parametrize("clang", CLANGS)
@pytest.mark.parametrize("lto", ["-flto", "-flto=thin"])
def test_a_function_that_the_linker_may_inline_has_no_frame_mark(folder, clang, lto):
    (folder / "loops.c").write_text(LOOPS)
    output_of([clang, PLUGIN, "-O2", lto, "-c", "loops.c"], folder)
    assembly = output_of([clang, "-O2", "-S", "-xir", "loops.o", "-o", "-"], folder)
    assert "loops:" in assembly and marked_functions(assembly) == []


def test_allocations_keep_their_own_function_and_line(folder):
    source = """
    __attribute__((noinline)) void *makes(int big) {
        if (big) return malloc(1000);
        return malloc(10);
    }
    int main(void) { TIMES(3) free(makes(*KEEP(&i) == 0)); }"""
    profile = build(folder, source).profile()
    assert profile.own("alloc-bytes", "main", "makes") == 1020
    assert "makes:4" in profile.view("--allocations") and "makes:5" in profile.view("--allocations")
