"""One line turns profiling on in a user's build, against a tree that was installed and moved."""

import pytest
from harness import ROOT, Profile, output_of, run
from harness.layout import IS_THOROUGH

CLANG = {"CC": "clang", "CXX": "clang++"}


def forgotten_bytes(path):
    return Profile(path).total("live-bytes", "main", "forgets")


def cmake(project, *settings):
    output_of(["cmake", "-B", "build", "-G", "Ninja", *settings], project, CLANG)
    return output_of(["cmake", "--build", "build"], project)


def check_off_leaves_no_trace(project):
    assert (project / "build/app").read_bytes() == (project / "build/untouched").read_bytes()
    assert not (project / "build/profile").exists()
    assert not (project / "build/zprof").exists()


@pytest.mark.parametrize("clang", ["clang", "clang-19", "clang-22"])
def test_zprof_cc_picks_the_plugin(project, prefix, clang):
    command = [prefix / "bin/zprof", "cc", "--profile", "app.c", "-o", "app"]
    output_of(command, project, {"ZPROF_CC": clang})
    assert "[profile]" in run(["./app"], project).stderr
    assert forgotten_bytes(project / "app.ecoprof") == 700


def test_find_package(project, prefix):
    cmake(project, f"-DCMAKE_PREFIX_PATH={prefix}", "-DZPROF_PROFILE=OFF")
    check_off_leaves_no_trace(project)

    output = project / "build/profile/app.ecoprof"
    cmake(project, "-DZPROF_PROFILE=ON")
    output_of([project / "build/app"], project.parent)
    assert forgotten_bytes(output) == 700
    assert Profile(output).row("functions", "forgets")["calls"] is None

    cmake(project, "-DAPP_OPTIONS=--profile-calls;--profile-skip;ma*")
    output_of(["build/app"], project, {"ZPROF_OUTPUT": "chosen.ecoprof"})
    assert Profile(project / "chosen.ecoprof").stacks("calls") == [(["forgets"], 1)]


def test_another_compiler_is_refused(project, prefix):
    done = run(["cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}"], project, {"CC": "gcc"})
    assert done.returncode == 1 and "zprof_profile needs clang" in done.stderr


@pytest.mark.skipif(not IS_THOROUGH, reason="it builds zprof again; see ./dev test thorough")
def test_fetch_content_with_only_the_required_packages(project):
    commit = output_of(["git", "rev-parse", "HEAD"], ROOT).strip()
    cmake(project, f"-DZPROF_URL=file://{ROOT}", f"-DZPROF_COMMIT={commit}", "-DZPROF_PROFILE=OFF")
    check_off_leaves_no_trace(project)

    optional = ("ZPROF_SERVER", "ZPROF_SCREEN", "ZPROF_EDITOR", "ZPROF_PATCH")
    least = ";".join([*(f"-D{part}=OFF" for part in optional), "-DCMAKE_BUILD_TYPE=None"])
    log = cmake(project, "-DZPROF_PROFILE=ON", f"-DZPROF_CMAKE_ARGS={least}")
    for library in ("libmicrohttpd", "ncurses", "libedit", "libclang"):
        assert any("Leaving out" in line and library in line for line in log.splitlines()), log
    assert "[profile]" in run(["build/app"], project).stderr
    assert forgotten_bytes(project / "build/profile/app.ecoprof") == 700
    refused = run(["build/zprof/bin/zprof", "ui", "build/profile/app.ecoprof"], project)
    assert refused.returncode == 1 and "libmicrohttpd" in refused.stderr


@pytest.mark.parametrize(
    "commands",
    [["make CC=clang"], ["meson setup out", "ninja -C out", "mv out/app ."]],
    ids=["make", "meson"],
)
def test_pkg_config(project, prefix, commands):
    for command in [*commands, "./app"]:
        output_of(command.split(), project, {**CLANG, "PKG_CONFIG_PATH": prefix / "lib/pkgconfig"})
    assert forgotten_bytes(project / "app.ecoprof") == 700


def test_a_program_reads_a_profile_with_the_installed_library(project, prefix):
    output_of([prefix / "bin/zprof", "run", "app.c"], project)
    (project / "read.c").write_text(
        """#include <ecoprof.h>
        #include <stdio.h>
        int main(void) {
            ecoprof_error error;
            ecoprof *profile = ecoprof_read("app.ecoprof", &error);
            puts(ecoprof_text(profile, profile->run.program));
        }"""
    )
    script = "gcc read.c $(pkg-config --cflags --libs ecoprof) -o read && ./read"
    env = {"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"}
    assert output_of(["sh", "-c", script], project, env) == "app\n"
