"""zprof cc and zprof c++ as a build system's compiler."""

import json
import os
import shlex
import shutil

import pytest
from harness import BUILD, ZPROF, Profile, output_of, run, zprof

SOURCE = """
#include <stdlib.h>
void *volatile block;
__attribute__((noinline)) void make(void) { for (int i = 0; i < 7; i++) block = malloc(40); }
int main(void) { make(); }
"""
CC = f"{ZPROF} cc --profile"


@pytest.fixture(autouse=True)
def app_source(folder):
    (folder / "app.c").write_text(SOURCE)


def cc(folder, line, tool=ZPROF, **options):
    """Runs zprof cc, which must succeed without a word on stderr."""
    done = run([tool, "cc", *shlex.split(line)], folder, **options)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def assert_profiles_itself(folder):
    output_of(["./app"], folder)
    profile = Profile(folder / "app.ecoprof")
    assert profile.total("allocs", "main", "make") == 7
    assert profile.row("functions", "make")["line"] == 4


def litter(folder):
    return [path for path in folder.rglob("*") if ".ecoprof" in path.name]


def copy_product(prefix):
    for part in ("bin", "lib", "include"):
        shutil.copytree(BUILD / part, prefix / part)
    return prefix / "bin/zprof"


@pytest.mark.parametrize("command, clang", [("cc", "clang"), ("c++", "clang++")])
def test_without_a_build_option_the_object_is_clangs_own(folder, command, clang):
    flags = ["-w", "-O2", "-g", "-c", "app.c", "-o"]
    output_of([ZPROF, command, *flags, "ours.o"], folder)
    output_of([clang, *flags, "theirs.o"], folder)
    assert (folder / "ours.o").read_bytes() == (folder / "theirs.o").read_bytes()


def test_compiling_and_linking_apart_adds_lines_and_a_build_id_but_no_library(folder):
    cc(folder, "--profile -Werror -O2 -c app.c")
    cc(folder, "-Werror app.o -o app --profile")
    assert_profiles_itself(folder)
    description = output_of(["readelf", "-dn", "app"], folder)
    assert "Build ID" in description and "libzprof" not in description


@pytest.mark.parametrize(
    "line",
    [
        "-E app.c",
        "-M app.c",
        "-S app.c",
        "-fsyntax-only app.c",
        "-c empty.s",
        "-c empty.S",
        "-c empty.i",
        "empty.h -o empty.pch",
        "-x c -c -",
        "app.c empty.S -o app",
        "-shared -fPIC -Wl,-z,defs app.c -o libapp.so",
        "-r app.c -o partial.o",
        "-static -c app.c",
        "--target=x86_64-linux-gnu -m32 -m64 -c app.c",
        "@compile.rsp",
    ],
)
def test_no_job_warns_of_unused_arguments(folder, line):
    (folder / "empty.s").write_text('.section .note.GNU-stack,"",@progbits\n')
    shutil.copy(folder / "empty.s", folder / "empty.S")
    (folder / "empty.i").write_text("int x;\n")
    (folder / "empty.h").write_text("int x;\n")
    (folder / "compile.rsp").write_text("-c 'app.c'\n")
    cc(folder, f"--profile -Werror {line}", input="int x;")


@pytest.mark.parametrize("question", ["-v", "--version", "-dumpmachine", "-print-search-dirs"])
def test_questions_get_clangs_own_answer(question):
    ours, theirs = zprof("cc", "--profile", question), run(["clang", question])
    assert (ours.returncode, ours.stdout, ours.stderr) == (0, theirs.stdout, theirs.stderr)


def test_the_users_debug_flags_win(folder):
    cc(folder, "--profile -g0 -c app.c -o none.o")
    cc(folder, "--profile -gdwarf-5 -c app.c -o five.o")
    assert ".debug_info" not in output_of(["readelf", "-S", "none.o"], folder)
    assert "DW_UT_compile" in output_of(["readelf", "--debug-dump=info", "five.o"], folder)


def test_a_build_option_may_be_in_a_response_file(folder):
    (folder / "outer.rsp").write_text("-O2 @inner.rsp -o app")
    (folder / "inner.rsp").write_text('--profile "app.c"')
    cc(folder, "@outer.rsp")
    assert_profiles_itself(folder)


@pytest.mark.parametrize("flags", ["-static", "-static-pie -fuse-ld=lld", "-static -x c"])
def test_a_static_program_profiles_itself(folder, flags):
    cc(folder, f"--profile -Werror -O2 {flags} app.c -o app")
    assert_profiles_itself(folder)
    (folder / "app.ecoprof").unlink()
    output_of([ZPROF, "run", "./app"], folder)
    assert Profile(folder / "app.ecoprof").total("allocs", "make") == 7


def test_the_product_works_when_moved_to_an_awkward_path(folder):
    tool = copy_product(folder / "my tools, é")
    (folder / "app.c").write_text(SOURCE + "#include <zprof.h>\n")
    cc(folder, "--profile -O2 app.c -o app", tool)
    assert_profiles_itself(folder)
    listing = ["ls", "/proc/self/fd"]
    assert output_of([tool, "run", *listing], folder) == output_of(listing, folder)
    assert Profile(folder / "ls.ecoprof").total("allocs") > 0


def test_the_compiler_is_chosen_by_variable_even_behind_a_script(folder):
    wrapper = folder / "wrapper"
    wrapper.write_text('#!/bin/sh\nexec clang-19 "$@"\n')
    wrapper.chmod(0o755)
    for compiler in ("clang-19", wrapper):
        done = zprof("cc", "--profile", "-###", "app.c", cwd=folder, env={"ZPROF_CC": compiler})
        assert "clang version 19" in done.stderr and "lib/zprof-19.so" in done.stderr
    done = zprof("c++", "--profile", "-###", "app.c", cwd=folder, env={"ZPROF_CC": "clang-19"})
    assert "clang version 19" in done.stderr and "-lstdc++" in done.stderr


@pytest.mark.parametrize(
    "flags, compiler, advice",
    [
        ("--target=wasm32-wasi", "clang", "developer tools"),
        ("-target x86_64-pc-windows-msvc", "clang", "Windows Performance Analyzer"),
        ("--target=arm64-apple-ios", "clang", "Instruments"),
        ("--target=x86_64-linux-android", "clang", "simpleperf"),
        ("--target=riscv64-linux-gnu", "clang", "perf and heaptrack"),
        ("--target=aarch64_be-linux-gnu", "clang", "perf and heaptrack"),
        ("--target=x86_64-linux-gnu -m32", "clang", "32-bit"),
        ("", "gcc", "gcc is not clang"),
        ("", "no-such-compiler", "install clang"),
        ("", "./future", "no plugin for clang 99"),
    ],
)
def test_what_cannot_be_profiled_is_refused(folder, flags, compiler, advice):
    (folder / "future").write_text("#!/bin/sh\necho clang version 99.0.0\n")
    (folder / "future").chmod(0o755)
    words = ["cc", "--profile", *flags.split(), "-c", "app.c"]
    done = zprof(*words, cwd=folder, env={"ZPROF_CC": compiler})
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and advice in done.stderr
    assert not (folder / "app.o").exists()


def test_configure_finds_what_it_finds_with_clang_and_leaves_no_litter(folder):
    (folder / "configure.ac").write_text(
        "AC_INIT([app], [1])\nAC_PROG_CC\n"
        "AC_CHECK_FUNCS([mallocx])\n"
        "AC_RUN_IFELSE([AC_LANG_PROGRAM([], [])], [AC_DEFINE([RUNS])])\n"
        "AC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n"
    )
    (folder / "Makefile.in").write_text("# @DEFS@\nCC = @CC@\nCFLAGS = @CFLAGS@\napp: app.c\n")
    output_of(["autoconf"], folder)
    done = run(["./configure", f"CC={CC}"], folder)
    assert (done.returncode, done.stderr, litter(folder)) == (0, "", [])
    assert "[profile]" not in (folder / "config.log").read_text()
    makefile = (folder / "Makefile").read_text()
    assert "-DRUNS" in makefile and "MALLOCX" not in makefile
    output_of(["make"], folder)
    assert_profiles_itself(folder)


def test_cmakes_checks_pass_quietly(folder):
    (folder / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.22)\nproject(app C)\n"
        "try_run(status built ${CMAKE_BINARY_DIR} ${CMAKE_SOURCE_DIR}/app.c\n"
        "        RUN_OUTPUT_VARIABLE said)\n"
        'message(STATUS "trial: ${built} ${status} <${said}>")\nadd_executable(app app.c)\n'
    )
    done = run(["cmake", "-B", "out"], folder, {"CC": CC})
    assert (done.returncode, done.stderr, litter(folder)) == (0, "", [])
    assert "identification is Clang" in done.stdout and "trial: TRUE 0 <>" in done.stdout
    output_of(["cmake", "--build", "out"], folder)
    assert_profiles_itself(folder / "out")


class Cache:
    def __init__(self, folder, **env):
        self.folder, self.env = folder, {"CCACHE_DIR": folder / "cache", **env}

    def hits(self, *compiler, **env):
        """Compiles app.c, and tells whether the object came from the cache."""
        output_of(["ccache", "--zero-stats"], env=self.env)
        output_of([*compiler, "-c", "app.c"], self.folder, self.env | env)
        lines = output_of(["ccache", "--print-stats"], env=self.env).splitlines()
        counts = {name: json.loads(count) for name, count in map(str.split, lines)}
        hits = counts["direct_cache_hit"] + counts["preprocessed_cache_hit"]
        assert hits + counts["cache_miss"] == 1
        return hits == 1


def test_ccache_in_front_tells_profiled_from_plain(folder):
    cache = Cache(folder)
    assert not cache.hits("ccache", ZPROF, "cc")
    assert not cache.hits("ccache", ZPROF, "cc", "--profile")
    assert cache.hits("ccache", ZPROF, "cc", "--profile")
    cc(folder, "--profile app.o -o app")
    assert_profiles_itself(folder)


def test_ccache_as_clang_notices_new_flags_and_a_new_plugin(folder):
    (folder / "links").mkdir()
    (folder / "links/clang").symlink_to(shutil.which("ccache"))
    cache = Cache(folder, PATH=f"{folder}/links:{os.environ['PATH']}")
    compiler = [copy_product(folder / "prefix"), "cc", "--profile"]
    assert not cache.hits(*compiler)
    assert cache.hits(*compiler)
    assert not cache.hits(*compiler, ZPROF_FLAGS="--profile")
    for plugin in (folder / "prefix/lib").glob("zprof-*.so"):
        plugin.write_bytes(plugin.read_bytes() + b"\0")
    assert not cache.hits(*compiler)
    cc(folder, "--profile app.o -o app")
    assert_profiles_itself(folder)
