"""--patch changes what it should, says why it leaves the rest, and keeps the program's meaning."""

import json
import os
import re
import shutil
import time
from pathlib import Path

import pytest
from harness import CLANGS, ZPROF, Profile, cxx_of, output_of, run, zprof

HERE = Path(__file__).parent
CASES = (HERE / "patched.cpp").read_text()
SHOP_FLAGS = ("-O2", "-g", "-I../include", "-DROUNDS=1000")
TINY = """\
#include <string>
__attribute__((noinline)) static int first(const std::string &text) {
    std::string copy = text;
    return copy[0];
}
int main() {
    const std::string text(40, 0);
    int sum = 0;
    for (int i = 0; i < 100; i++) sum += first(text);
    return sum;
}"""


def marked(word):
    """Each line number whose comment starts with the word, with the rest of the comment."""
    found = (re.search(rf"// {word}: (.*)", line) for line in CASES.splitlines())
    return {number: match[1] for number, match in enumerate(found, 1) if match}


def compile_in(folder, *words, clang="clang"):
    output_of([ZPROF, "c++", "--profile", *words], folder, {"ZPROF_CXX": cxx_of(clang)})


def profile_in(folder, name="app.ecoprof"):
    """Without samples, one of which would reorder pieces of advice that save the same."""
    return output_of(["./app"], folder, {"ZPROF_OUTPUT": name, "ZPROF_HZ": 0})


def patch_in(folder, *options, **settings):
    return zprof("view", "--patch", *options, cwd=folder, **settings)


def apply(folder, diff):
    output_of(["git", "apply"], folder, input=diff, text=isinstance(diff, str))


def added_lines(diff):
    return re.findall(r"^\+(?!\+\+) *(.*)", diff, re.MULTILINE)


def contents_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_each_copy_is_mended_or_left_for_its_reason(folder):
    source = folder / "app.cpp"
    source.write_text(CASES)
    flags = ("-O2", "-g", "-std=c++17", "-DNDEBUG", "-Wall", "-Werror", "-Wno-overloaded-virtual")
    compile_in(folder, *flags, source, "-o", "app")
    printed = profile_in(folder)
    before = contents_of(folder)
    report = Profile(folder / "app.ecoprof").report("--patch")
    assert contents_of(folder) == before

    refusals = {each["line"]: each["not_patched_because"] for each in report["advice"]}
    for line, reason in marked("stays").items():
        assert reason in (refusals.get(line) or ""), CASES.splitlines()[line - 1]
    apply(folder, report["patch"])
    pairs = enumerate(zip(CASES.splitlines(), source.read_text().splitlines()), 1)
    changed = {line: new.split("//")[0] for line, (old, new) in pairs if old != new}
    assert changed.keys() == marked("becomes").keys()
    assert [text for line, text in marked("becomes").items() if text not in changed[line]] == []
    later = Profile(folder / "app.ecoprof").report("--advice")["advice"]
    assert [each["applied"] for each in later] == [each["patched"] for each in report["advice"]]

    compile_in(folder, *flags, source, "-o", "app")
    assert profile_in(folder, "after.ecoprof") == printed
    saved = report["allocations"]["allocs"] - Profile(folder / "after.ecoprof").total("allocs")
    assert saved == sum(each["saves"]["allocs"] for each in report["advice"] if each["patched"])


@pytest.fixture(scope="module")
def shop(module_folder):
    """A project of several files, which is built in a folder of its own, one file at a time."""
    shutil.copytree(HERE / "shop", module_folder, dirs_exist_ok=True)
    build = module_folder / "build"
    build.mkdir()
    compile_in(build, *SHOP_FLAGS, "-c", "../src/prices.cpp")
    compile_in(build, *SHOP_FLAGS, "prices.o", "../src/main.cpp", "-o", "app")
    profile_in(build, "../app.ecoprof")
    return module_folder


def test_a_parameter_changes_in_the_header_unless_a_file_outside_the_program_would_break(shop):
    done = patch_in(shop)
    assert re.findall(r"^\+\+\+ b/(.*)", done.stdout, re.M) == [
        "include/prices.h",
        "src/prices.cpp",
    ]
    assert added_lines(done.stdout) == [
        "int price_of(int count, const std::string /* name */ &);",
        "int price_of(int count, const std::string &name) {",
    ]
    assert "the address of `weight_of` is taken" in done.stderr
    assert "alone.cpp, which is not part of this program, declares `tax_of` too" in done.stderr
    assert "a call in check.cpp moves its argument away" in done.stderr
    assert "follows 1 of 4 pieces of advice, and should save 1,000 allocations" in done.stderr


def test_no_file_of_a_library_or_outside_the_working_folder_is_touched(shop):
    for done, reason in (
        (patch_in(shop, "--rows", 1, "--focus", "order", "--library", "include"), "a library's"),
        (patch_in(shop / "build", "../app.ecoprof"), "prices.cpp is outside the working folder"),
    ):
        assert (done.returncode, done.stdout) == (0, "")
        assert reason in done.stderr and "nothing that can safely be patched" in done.stderr


def test_a_header_without_a_checksum_must_be_older_than_the_program(shop):
    header = shop / "include/prices.h"
    status = header.stat()
    os.utime(header, (time.time() + 1,) * 2)
    done = patch_in(shop)
    os.utime(header, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert (done.returncode, done.stdout) == (1, "")
    assert "prices.h has changed since the build" in done.stderr


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """Its file has a space in its name, DOS's line endings, and none after its last line."""
    folder = tmp_path_factory.mktemp("tiny")
    shortened = TINY.replace(";\n    int sum", "; int sum").replace(";\n    ", "; ")
    (folder / "my app.cpp").write_bytes(shortened.replace("\n", "\r\n").encode())
    compile_in(folder, "-O2", "-g", "my app.cpp", "-o", "app")
    profile_in(folder)
    return folder


@pytest.fixture
def tiny_source(tiny):
    source = tiny / "my app.cpp"
    original = source.read_bytes()
    yield source
    source.write_bytes(original)


def test_the_diff_applies_in_a_subfolder_of_a_repository_and_only_once(tiny, tiny_source):
    expected = tiny_source.read_bytes().replace(b"std::string copy", b"const std::string &copy")
    assert patch_in(tiny, "-o", "fix.patch").returncode == 0
    assert patch_in(tiny, "-o", "fix.patch").returncode == 0
    repository = {"GIT_DIR": tiny.parent / "tiny.git", "GIT_WORK_TREE": tiny.parent}
    output_of(["git", "init", "-q"], tiny, repository)
    output_of(["git", "apply", "fix.patch"], tiny, repository)
    assert tiny_source.read_bytes() == expected

    again = patch_in(tiny)
    assert (again.returncode, again.stdout) == (1, "")
    assert "has changed since the build, and has it already" in again.stderr


def test_a_file_that_has_changed_is_refused(tiny, tiny_source):
    status = tiny_source.stat()
    tiny_source.write_bytes(tiny_source.read_bytes().replace(b"copy[0]", b"++copy[0]"))
    os.utime(tiny_source, ns=(status.st_atime_ns, status.st_mtime_ns))
    done = patch_in(tiny)
    assert (done.returncode, done.stdout) == (1, "")
    assert "my app.cpp has changed since the build" in done.stderr
    (advice,) = Profile(tiny / "app.ecoprof").report("--advice")["advice"]
    assert advice["proven"] and not advice["patched"]


def test_without_libclang_the_rest_works(tiny):
    env = {"ZPROF_LIBCLANG": tiny / "missing.so"}
    done = patch_in(tiny, env=env)
    assert (done.returncode, done.stdout) == (1, "") and "install libclang" in done.stderr
    report = json.loads(output_of([ZPROF, "view", "--advice", "--json"], tiny, env))
    (advice,) = report["advice"]
    assert not advice["patched"] and "install libclang" in advice["not_patched_because"]
    assert "libclang" not in output_of(["ldd", ZPROF])


def test_a_build_that_hides_its_paths_needs_compile_commands(folder):
    (folder / "app.cpp").write_text(TINY)
    flags = ["-O2", "-g", f"-ffile-prefix-map={folder}=.", "app.cpp", "-o", "app"]
    compile_in(folder, *flags)
    assert bytes(folder) not in (folder / "app").read_bytes()
    profile_in(folder)
    assert "compile_commands.json" in patch_in(folder).stderr
    entry = {"directory": str(folder), "file": "app.cpp", "arguments": ["clang++", *flags]}
    (folder / "compile_commands.json").write_text(json.dumps([entry]))
    assert added_lines(patch_in(folder).stdout) == ["const std::string &copy = text;"]


def test_the_newest_compiler_has_its_own_libclang(folder):
    (folder / "app.cpp").write_text(TINY.replace("int sum = 0", "auto sum = auto(0)"))
    compile_in(folder, "-O2", "-g", "-std=c++2b", "app.cpp", "-o", "app", clang=CLANGS[-1])
    profile_in(folder)
    assert added_lines(patch_in(folder).stdout) == ["const std::string &copy = text;"]


def test_no_source_keeps_the_flags_out_too(tiny, folder):
    run([tiny / "app"], folder, {"ZPROF_NO_SOURCE": 1})
    assert b"compile_commands" in (tiny / "app.ecoprof").read_bytes()
    assert b"compile_commands" not in (folder / "app.ecoprof").read_bytes()
