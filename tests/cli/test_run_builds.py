"""zprof run on what it must build first: source files and CMake projects."""

import shutil

from harness import Profile, zprof


def test_sources_are_built_elsewhere_and_run(folder, known_source):
    shutil.copy(known_source, folder / "my app.c")
    (folder / "scratch").mkdir()
    words = ["run", "my app.c", "--rows", "3", "--", "echo", "--rows"]
    done = zprof(*words, cwd=folder, env={"TMPDIR": folder / "scratch"}, input="!")
    assert (done.returncode, done.stdout) == (3, "<--rows>!"), done.stderr
    assert Profile(folder / "my app.ecoprof").total("allocs", "main", "make") == 7
    assert {path.name for path in folder.rglob("*")} == {"my app.c", "my app.ecoprof", "scratch"}


def test_c_and_cxx_mix_and_compiler_flags_apply(folder):
    (folder / "headers").mkdir()
    (folder / "headers/part.h").write_text("double part(double);\n")
    (folder / "part.c").write_text(
        "#include <math.h>\n#ifndef __OPTIMIZE__\n#error\n#endif\n"
        "double part(double class) { return cbrt(class); }\n"
    )
    (folder / "app.cpp").write_text(
        'extern "C" {\n#include <part.h>\n}\nconsteval int cube() { return CUBE; }\n'
        "int main() { return part(cube()) + 0.5; }\n"
    )
    words = ["run", "-q", "app.cpp", "part.c", "-I", "headers", "-DCUBE=125", "-std=c++20", "-lm"]
    done = zprof(*words, cwd=folder)
    assert (done.returncode, done.stderr) == (5, "")
    assert Profile(folder / "app.ecoprof").report()["program"] == "app"


def test_a_source_that_does_not_compile_leaves_the_earlier_profile(folder):
    (folder / "app.c").write_text("int main(void) { return missing; }\n")
    (folder / "app.ecoprof").write_text("earlier")
    done = zprof("run", "app.c", cwd=folder, env={"TMPDIR": folder})
    assert (done.returncode, done.stdout) == (1, "")
    assert "app.c:1:25: error" in done.stderr and "zprof: app.c did not build" in done.stderr
    assert (folder / "app.ecoprof").read_text() == "earlier"
    assert {path.name for path in folder.iterdir()} == {"app.c", "app.ecoprof"}


def test_a_missing_source_is_named(folder):
    done = zprof("run", "absent.c", cwd=folder)
    assert done.returncode == 1 and "cannot read absent.c: No such file" in done.stderr


def write_project(folder, known_source, body):
    folder.mkdir()
    shutil.copy(known_source, folder)
    opening = "cmake_minimum_required(VERSION 3.22)\nproject(sample C)\n"
    (folder / "CMakeLists.txt").write_text(opening + body)


def test_a_cmake_project_is_built_once_in_its_own_folder(folder, known_source):
    project = folder / "my project"
    write_project(
        project,
        known_source,
        'set(CMAKE_C_FLAGS "")\nadd_executable(first known.c)\nadd_library(lib known.c)\n'
        "set_target_properties(first PROPERTIES OUTPUT_NAME renamed RUNTIME_OUTPUT_DIRECTORY b)\n"
        "if(MORE)\nadd_executable(broken known.c)\ntarget_link_libraries(broken absent)\nendif()\n",
    )
    done = zprof("run", project, "--", "echo", "a", cwd=folder)
    assert (done.returncode, done.stdout) == (3, "<a>"), done.stderr
    profile = Profile(project / "build-zprof/profile/first.ecoprof")
    assert profile.total("allocs", "main", "make") == 7

    program = project / "build-zprof/b/renamed"
    built_ns = program.stat().st_mtime_ns
    several = zprof("run", project, "-DMORE=ON", cwd=folder)
    assert several.returncode == 1 and "one of: broken first\n" in several.stderr
    assert "no executable 'lib'" in zprof("run", project, "--target=lib", cwd=folder).stderr
    assert zprof("run", project, "--target", "first", cwd=folder).returncode == 0
    assert program.stat().st_mtime_ns == built_ns

    broken = zprof("run", project, "--target", "broken", cwd=folder)
    assert broken.returncode == 1
    assert "-labsent" in broken.stderr and "could not build broken" in broken.stderr
    assert list(folder.iterdir()) == [project]


def test_the_users_own_build_folder_is_left_alone(folder, known_source):
    write_project(folder / "project", known_source, "add_executable(app known.c)\n")
    (folder / "build").mkdir()
    (folder / "build/CMakeCache.txt").touch()
    done = zprof("run", "project", "--build-dir", "build", cwd=folder)
    assert done.returncode == 1 and "not zprof's own build folder" in done.stderr
    assert [path.name for path in (folder / "build").iterdir()] == ["CMakeCache.txt"]
