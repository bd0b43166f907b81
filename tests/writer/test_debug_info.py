"""The same names and lines come from every form of debug information, and less gives a warning."""

import re
import shutil
from pathlib import Path

import pytest
from harness import Profile, build, output_of, zprof

SOURCE = Path(__file__).with_name("inlined.cpp")
LINES = SOURCE.read_text().splitlines()
ALLOCATING_LINE = next(n for n, text in enumerate(LINES, 1) if text.endswith("// allocates"))

INLINED = {
    "main;churn": 3,
    "main;shop::visit;shop::visit::{lambda}::operator();shop::Cart::fill<…>;churn": 100,
}
SYMBOLS_ONLY = {"main": 3, "main;shop::visit": 100}


def compile_app(folder, compiler, *flags):
    command = [compiler, "-O2", *flags]
    output_of([*command, "-c", SOURCE, "-o", "first.o"], folder)
    output_of([*command, "-c", SOURCE, "-DSECOND", "-o", "second.o"], folder)
    output_of([*command, "first.o", "second.o", "-o", "app"], folder)


def profile_app(folder):
    done = zprof("run", "--quiet", "./app", cwd=folder)
    assert done.returncode == 0, done.stderr
    return Profile(folder / "app.ecoprof")


def stacks_of(profile):
    """The stacks under main. Compilers number their lambdas differently."""
    stacks = profile.stacks("allocs", "main")
    return {re.sub(r"#\d+", "", ";".join(frames)): count for frames, count in stacks}


def check_complete(folder):
    profile = profile_app(folder)
    assert stacks_of(profile) == INLINED
    assert f"inlined.cpp:{ALLOCATING_LINE}" in profile.view()
    assert "std::malloc(8)" in profile.view()
    assert not profile.warns("debug information") and not profile.warns(".dwo")


@pytest.mark.parametrize(
    "command",
    [
        "clang++ -gdwarf-4 -no-pie",
        "clang++-19 -gdwarf-5 -gz -ffunction-sections -Wl,--gc-sections",
        "clang++ -gdwarf-4 -gsplit-dwarf",
        "clang++-19 -gdwarf-5 -gsplit-dwarf",
        "clang++-19 -g -flto -fuse-ld=lld",
        "clang++-19 -gdwarf-5 -gdwarf64",
        "clang++-19 -gdwarf-5 -gdwarf64 -ffunction-sections",
        "clang++-19 -gdwarf-5 -gdwarf64 -ffunction-sections -gsplit-dwarf",
        "g++ -gdwarf-2",
        "g++ -gdwarf-5",
        "g++ -gdwarf-4 -gz=zlib-gnu",
        "g++ -gdwarf-4 -gsplit-dwarf",
        "g++ -gdwarf-5 -gsplit-dwarf",
    ],
)
def test_forms_of_dwarf(folder, command):
    compile_app(folder, *command.split())
    check_complete(folder)


@pytest.mark.parametrize("version", [4, 5])
def test_package(folder, version):
    compile_app(folder, "clang++-19", f"-gdwarf-{version}", "-gsplit-dwarf")
    output_of(["llvm-dwp-19", "-e", "app", "-o", "app.dwp"], folder)
    for name in ("first.dwo", "second.dwo"):
        (folder / name).unlink()
    check_complete(folder)


def test_split_file_of_another_build_is_refused(folder):
    compile_app(folder, "clang++", "-g", "-gsplit-dwarf")
    shutil.move(folder / "first.dwo", folder / "second.dwo")
    profile = profile_app(folder)
    assert stacks_of(profile) == SYMBOLS_ONLY
    assert profile.warns("lacks a matching .dwo")


def split_off_debug_file(folder, build_id, path):
    compile_app(folder, "clang++", "-g", f"-Wl,--build-id={build_id}")
    (folder / path).parent.mkdir(parents=True, exist_ok=True)
    output_of(["objcopy", "--only-keep-debug", "app", path], folder)
    output_of(["strip", "app"], folder)


def test_build_id_file(folder):
    split_off_debug_file(folder, "0x12345678", ".build-id/12/345678.debug")
    check_complete(folder)


def test_debuglink_is_followed_only_to_the_same_build(folder):
    split_off_debug_file(folder, "none", "app.debug")
    output_of(["objcopy", "--add-gnu-debuglink=app.debug", "app"], folder)
    check_complete(folder)
    with open(folder / "app.debug", "ab") as debug_file:
        debug_file.write(b"another checksum")
    assert profile_app(folder).warns("app is stripped")


def test_zstd_sections(folder):
    compile_app(folder, "g++", "-g")
    output_of(["objcopy", "--compress-debug-sections=zstd", "app"], folder)
    assert "ZSTD" in output_of(["readelf", "-t", "app"], folder)
    check_complete(folder)


@pytest.mark.parametrize("options", [["-M", "../common.debug"], ["--dwarf-5", "-r"]])
def test_shared_file_of_dwz(folder, options):
    compile_app(folder, "g++", "-g", "-Wl,--build-id=0x12345678")
    shutil.copy(folder / "app", folder / "twin")
    output_of(["dwz", "-m", "common.debug", *options, "app", "twin"], folder)
    check_complete(folder)
    shutil.copy(folder / "twin", folder / "common.debug")
    profile = profile_app(folder)
    assert profile.warns("dwz") and profile.total("allocs", "main", "shop::visit") == 100
    assert "DW_FORM" not in profile.view("--json")


@pytest.mark.parametrize("is_damaged", [False, True])
def test_symbols_embedded_in_a_stripped_binary(folder, is_damaged):
    """Distributions embed only the symbols that are not dynamic."""
    compile_app(folder, "g++", "-Wl,--export-dynamic-symbol=main")
    output_of(["objcopy", "--only-keep-debug", "-N", "main", "app", "mini"], folder)
    packed = output_of(["xz", "-c", "mini"], folder, text=False)
    (folder / "mini.xz").write_bytes(packed[:-40] if is_damaged else packed)
    output_of(["objcopy", "-S", "--add-section", ".gnu_debugdata=mini.xz", "app"], folder)
    profile = profile_app(folder)
    assert profile.warns("app is stripped") if is_damaged else stacks_of(profile) == SYMBOLS_ONLY


def test_without_debug_information(folder):
    compile_app(folder, "clang++")
    profile = profile_app(folder)
    assert stacks_of(profile) == SYMBOLS_ONLY
    assert profile.warns("build it with -g")

    symbols = output_of(["nm", "app"], folder)
    main, visit = (
        "app+" + hex(int(re.findall(rf"(\w+) T {name}$", symbols, re.MULTILINE)[0], 16))
        for name in ("main", "_ZN4shop5visitEi")
    )
    output_of(["strip", "app"], folder)
    profile = profile_app(folder)
    assert profile.own("allocs", main, visit) == 100
    assert profile.warns("app is stripped")


def test_unit_with_three_byte_string_indexes_is_never_misread(folder):
    constants = ",".join(f"c{n}" for n in range(66_000))
    source = f"""enum many {{ {constants} }} volatile chosen;
        INLINE void inner(void) {{ CHURN(100, 8); }}
        FRAME void outer(void) {{ inner(); }}
        int main(void) {{ outer(); return chosen; }}"""
    build(folder, source, "preload", clang="clang-19", flags=["-gdwarf-5"])
    profile = profile_app(folder)
    expected = "main;outer" if profile.warns("-gdwarf-4") else "main;outer;inner"
    assert stacks_of(profile) == {expected: 100}
