"""Where stacks start, whose code is whose, and binaries and sources that change under a run."""

import os

from harness import Profile, build, zprof


def test_cxx_threads_start_at_the_users_function(folder):
    source = """#include <future>
        #include <thread>
        FRAME void first() { CHURN(11, 8); }
        FRAME void second() { CHURN(22, 8); }
        int main() {
            std::thread(first).join();
            std::async(std::launch::async, second).get();
        }"""
    stacks = build(folder, source, cxx=True).profile().stacks("allocs")
    assert (["first"], 11) in stacks and (["second"], 22) in stacks


def test_constructors_and_exit_handlers_are_right_under_program(folder):
    source = """__attribute__((constructor)) FRAME void early(void) { CHURN(11, 8); }
        FRAME void late(void) { CHURN(22, 8); }
        int main(void) { atexit(late); }"""
    stacks = build(folder, source).profile().stacks("allocs")
    assert (["[program]", "early"], 11) in stacks and (["[program]", "late"], 22) in stacks


def test_library_frames_are_not_the_users(folder):
    source = """#include <vector>
        FRAME void grow() { std::vector<int> numbers(100); (void)KEEP(numbers.data()); }
        int main() { grow(); }"""
    profile = build(folder, source, cxx=True).profile()
    assert "main;grow 1" in profile.view("--folded", "allocs", "--mine").splitlines()
    assert "::allocate" not in profile.view("--folded", "allocs")
    assert "::allocate;operator new 1" in profile.view("--folded", "allocs", "--all-frames")


def test_an_executable_that_deletes_itself_keeps_its_names(folder):
    source = """FRAME void work(void) { CHURN(11, 8); }
        int main(void) { unlink("app"); work(); }"""
    for route in ("plugin", "preload"):
        assert build(folder, source, route).run().returncode == 0
        assert Profile(folder / "app.ecoprof").own("allocs", "main", "work") == 11


def test_a_binary_rebuilt_after_a_kill_is_not_believed(folder):
    source = "FRAME void {0}(void) {{ CHURN(11, 8); }} int main(void) {{ {0}(); raise(SIGKILL); }}"
    build(folder, source.format("before")).run()
    build(folder, source.format("impostor"))
    profile = Profile(folder / "app.ecoprof")
    assert profile.warns("app has changed")
    assert "impostor" not in profile.view("--folded", "allocs")


def test_source_is_stored_unless_refused(folder):
    source = "int main(void) {\n/* a secret */\nCHURN(11, 8);\n}\n/* no function's */"
    app = build(folder, source, "preload", clang="gcc")
    assert not app.profile().warns("edited")
    stored = (folder / "app.ecoprof").read_bytes()
    assert b"a secret" in stored and b"no function's" not in stored

    os.utime(app.source, (0, (folder / "app").stat().st_mtime + 60))
    assert app.profile().warns("app.c was edited")

    assert zprof("run", "--no-source", "./app", cwd=folder).returncode == 0
    assert b"a secret" not in (folder / "app.ecoprof").read_bytes()


def test_a_killed_run_remembers_to_store_no_source(folder):
    app = build(folder, "int main(void) { CHURN(11, 8); raise(SIGKILL); /* a secret */ }")
    app.run(env={"ZPROF_NO_SOURCE": "1"})
    assert Profile(folder / "app.ecoprof").own("allocs", "main") == 11
    assert b"a secret" not in (folder / "app.ecoprof").read_bytes()


def test_an_installed_programs_libraries_count_as_its_own(folder):
    assert zprof("run", "clang", "-fsyntax-only", "-xc", "/dev/null", cwd=folder).returncode == 0
    stacks = zprof("view", "--mine", "--folded", "allocs", cwd=folder).stdout.splitlines()
    assert any("clang::CompilerInstance::ExecuteAction" in stack for stack in stacks)
    assert not any(";__" in stack for stack in stacks)
