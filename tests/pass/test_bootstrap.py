"""With no link flag, a profiled program brings the agent in, or runs on and says once why not."""

import shutil

import pytest
from harness import BUILD, CLANGS, LOADER, PROCESSOR, Profile, build, output_of, run

PLUGIN = f"-fpass-plugin={BUILD}/lib/zprof.so"
NOT_PROFILED = "is not being profiled"
BRANCH_PROTECTION = {"x86_64": "-fcf-protection", "aarch64": "-mbranch-protection=standard"}

REPORTER = """#include <dlfcn.h>
FRAME void work(void) { CHURN(100, 8); }
int main(int argc, char **argv) {
    work();
    TIMES(argc - 1) puts(argv[i + 1]);
    for (char **entry = environ; *entry; entry++) puts(*entry);
    printf("%d %d\\n", dup(0), dlerror() != NULL);
}"""
LIBRARY = "#include <stdlib.h>\nvoid NAME(void) { void *volatile kept = malloc(8); free(kept); }"


def make_library(folder, name):
    flags = ["-O2", "-g", "-shared", "-fPIC", "-Wl,-z,defs", f"-DNAME={name}", "-xc", "-"]
    output_of(["clang", PLUGIN, *flags, "-o", f"lib{name}.so"], folder, input=LIBRARY)
    return f"./lib{name}.so"


def copy_product(folder, name):
    prefix = folder / name
    shutil.copytree(BUILD / "lib", prefix / "lib", ignore=shutil.ignore_patterns("*.a"))
    (prefix / "bin").symlink_to(BUILD / "bin")
    return prefix


@pytest.mark.parametrize(
    "clang, flags",
    [
        (CLANGS[0], "-fno-pic -no-pie"),
        (CLANGS[0], "-fPIC -ffunction-sections -fdata-sections -Wl,--gc-sections"),
        (CLANGS[1], "-flto -fuse-ld=lld -Wl,--gc-sections"),
        (CLANGS[2], f"-flto=thin -fuse-ld=lld {BRANCH_PROTECTION[PROCESSOR]}"),
    ],
)
def test_any_link(folder, clang, flags):
    app = build(folder, REPORTER, clang=clang, flags=flags.split())
    profile = app.profile("two words", "", env={"LD_PRELOAD": "libm.so.6"})
    assert profile.total("allocs", "main", "work") == 100


def test_main_in_an_unprofiled_library(folder):
    (folder / "main.c").write_text("void work(void); int main(void) { work(); }")
    output_of(["gcc", "-c", "main.c"], folder)
    library = make_library(folder, "lends")
    source = "void lends(void); void work(void) { CHURN(5, 8); lends(); }"
    app = build(folder, source, flags=["main.o", library])
    assert NOT_PROFILED not in app.run_unchanged().stderr
    assert Profile(folder / "app.ecoprof").total("allocs", "main") == 6


def test_libraries_in_a_foreign_host_say_once_what_to_do(folder):
    libraries = [make_library(folder, name) for name in ("one", "two")]
    source = "void one(void), two(void); int main(void) { one(), two(); }"
    app = build(folder, source, "preload", clang="gcc", flags=libraries)
    direct = run(["./app"], folder)
    assert direct.returncode == 0 and direct.stderr.count("`zprof run`") == 1
    assert not list(folder.glob("*.ecoprof*"))
    assert app.run().returncode == 0
    assert Profile(folder / "app.ecoprof").total("allocs", "main") == 2


def test_the_agent_is_found_under_a_space_or_on_the_library_path_or_not_at_all(folder):
    prefix = copy_product(folder, "my tools")
    app = build(folder, REPORTER, prefix=prefix)
    assert app.profile().total("allocs", "work") == 100

    (prefix / "lib/libzprof.so").write_text("not a library")
    assert app.run_unchanged().stderr.count("libzprof.so did not load") == 1

    (prefix / "lib/libzprof.so").unlink()
    (folder / "app.ecoprof").unlink()
    assert app.profile(env={"LD_LIBRARY_PATH": BUILD / "lib"}).total("allocs", "work") == 100


def test_an_interpreter_started_by_its_script(folder):
    build(folder, "int main(int n, char **v) { CHURN(3, 8); TIMES(n) puts(v[i]); }")
    script = folder / "script"
    script.write_text(f"#!{folder}/app -x\n")
    script.chmod(0o755)
    assert output_of(["./script", "last"], folder).split() == [
        f"{folder}/app",
        "-x",
        "./script",
        "last",
    ]
    (profile,) = folder.glob("*.ecoprof")
    assert Profile(profile).own("allocs", "main") == 3


def test_where_it_cannot_or_must_not_start(folder):
    app = build(folder, REPORTER)
    assert app.run_unchanged(env={"ZPROF": "off"}).stderr == ""
    through_loader = app.run_unchanged(via=[LOADER])
    assert through_loader.stderr.count(NOT_PROFILED) == 1
    static = build(folder, REPORTER, flags=["-static"]).run()
    assert static.returncode == 0 and static.stderr.count("zprof cc --profile -static") == 1
    assert not list(folder.glob("*.ecoprof*"))


@pytest.mark.parametrize("flags", ["address", "address -shared-libasan", "undefined"])
def test_with_a_sanitizer(folder, flags):
    runtimes = output_of(["clang", "-print-runtime-dir"]).strip()
    link = [*f"-fsanitize={flags}".split(), f"-Wl,-rpath,{runtimes}"]
    profile = build(folder, "int main(void) { CHURN(9, 8); SPIN_MS(30); }", flags=link).profile()
    assert profile.total("time", "main") > 0
    assert profile.warns("sanitizer") or profile.own("allocs", "main") == 9


def test_under_valgrind_it_runs_on(folder):
    app = build(folder, "int main(void) { CHURN(1, 8); return 7; }", flags=["-gdwarf-4"])
    done = app.run(via=["valgrind", "-q", "--error-exitcode=1"])
    assert done.returncode == 7 and done.stderr.count("under Valgrind") == 1
