"""The source that is shown is the file that was compiled, wherever the build said that it was."""

import shutil

import pytest
from harness import PROGRAMS, ZPROF, Profile, output_of, zprof

SOURCE = """#include "case.h"
FRAME void fills(void) { CHURN(100, 8); }
int main(void) { fills(); }
"""
# The checksum is in DWARF 5, or from the pass, or nowhere.
CHECKED = ["clang-19 -gdwarf-5", f"{ZPROF} cc --profile -gdwarf-4"]
COMPILERS = [*CHECKED, "gcc -g"]


def compile_in(folder, compiler, source, *flags):
    common = ["-O2", "-D_GNU_SOURCE", f"-I{PROGRAMS}", "-o", "app"]
    output_of([*compiler.split(), *common, *flags, source], folder)


def write(path, text=SOURCE):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def hot_line(folder, *options):
    report = Profile(folder / "app.ecoprof").report(*options)
    line = next(line for line in report["your_lines"] if line["allocs"] == 100)
    return line["file"], line["code"] or "", "".join(report["warnings"])


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("mapped", [".", "/nowhere/app-1.0"])
def test_a_mapped_build_keeps_its_path_and_text(folder, compiler, mapped):
    write(folder / "src/app.c")
    (folder / "build").mkdir()
    flag = f"-ffile-prefix-map={folder}={mapped}"
    compile_in(folder / "build", compiler, folder / "src/app.c", flag)
    output_of([ZPROF, "run", "build/app"], folder)
    file, code, warnings = hot_line(folder)
    assert file == str(folder / "src/app.c") and "CHURN" in code and "source" not in warnings


@pytest.mark.parametrize("compiler", COMPILERS)
def test_another_projects_file_is_never_shown(folder, compiler):
    ours, theirs = folder / "one/ours", folder / "two/theirs"
    lookalike = SOURCE if compiler in CHECKED else SOURCE.replace("fills", "other")
    write(theirs / "app.c", lookalike.replace("CHURN", "WRONG"))
    write(ours / "app.c")
    compile_in(ours, compiler, "app.c", f"-fdebug-prefix-map={ours}=.")
    shutil.move(ours / "app", theirs)
    output_of([ZPROF, "run", "./app"], theirs)
    for options in ([], [f"--source-map=.={theirs}"]):
        _, code, warnings = hot_line(theirs, *options)
        assert not code and "the source of app.c was not found" in warnings

    maps = [f"--source-map=.={ours}", "--source-map=/other=/else"]
    file, code, warnings = hot_line(theirs, *maps)
    assert file == str(ours / "app.c") and "CHURN" in code and "source" not in warnings
    output_of([ZPROF, "run", *maps, "./app"], theirs)
    assert "CHURN" in hot_line(theirs)[1]


def test_the_variable_reaches_a_programs_own_exit(folder):
    write(folder / "old/app.c")
    compile_in(folder, CHECKED[1], "old/app.c")
    shutil.move(folder / "old", folder / "new")
    output_of(["./app"], folder, {"ZPROF_SOURCE_MAP": f"{folder}/old={folder}/new"})
    assert "CHURN" in hot_line(folder)[1]


@pytest.mark.parametrize("compiler", CHECKED)
def test_an_edited_file_is_left_out(folder, compiler):
    write(folder / "app.c")
    compile_in(folder, compiler, "app.c")
    write(folder / "app.c", "\n" + SOURCE)
    output_of([ZPROF, "run", "./app"], folder)
    _, code, warnings = hot_line(folder)
    assert not code and "app.c was edited" in warnings
    assert (
        zprof("merge", "app.ecoprof", "app.ecoprof", "-o", "sum.ecoprof", cwd=folder).returncode
        == 0
    )


def test_a_map_needs_two_folders(folder):
    done = zprof("view", "--source-map", "src", cwd=folder)
    assert done.returncode == 2 and "two folders" in done.stderr
