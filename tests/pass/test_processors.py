"""Every plugin compiles for both processors. What needs the agent for aarch64 is in tests/arm64."""

import re
import struct
from pathlib import Path

import pytest
from harness import CLANGS, PROGRAMS, ROOT, build, cxx_of, output_of, plugin_for, run

PROCESSORS = ("x86_64", "aarch64")
QEMU = ("qemu-aarch64", "-cpu", "max,pauth-impdef=on", "-L", "/usr/aarch64-linux-gnu")
PASSING = Path(__file__).with_name("passing.cpp")


def compile_for(processor, folder, clang, source, *flags):
    compiler = cxx_of(clang) if str(source).endswith(".cpp") else clang
    flags = (f"--target={processor}-linux-gnu", f"-fpass-plugin={plugin_for(clang)}", *flags)
    output_of([compiler, source, *flags], folder, {"ZPROF_FLAGS": "--profile-calls"})


@pytest.mark.parametrize("clang", CLANGS)
def test_a_protected_program_keeps_its_protection_and_runs_without_the_agent(folder, clang):
    """Debian's start files have no landing pads, so only a library can have them enforced."""
    source = PROGRAMS / "copies/registers.c"
    flags = ["-O2", "-mbranch-protection=standard", "-D_GNU_SOURCE", f"-I{PROGRAMS}"]
    flags += ["-Dmain=work", "-fPIC", "-shared", "-nostartfiles", "-o", "libwork.so"]
    compile_for("aarch64", folder, clang, source, *flags)
    assert "BTI" in output_of(["readelf", "-n", "libwork.so"], folder)
    (folder / "app.c").write_text("int work(void); int main(void) { work(); }")
    output_of(["aarch64-linux-gnu-gcc", "app.c", "./libwork.so", "-o", "app"], folder)
    done = run([*QEMU, "./app"], folder)
    assert done.returncode == 0
    assert done.stdout == build(folder, source, "preload").run_plain().stdout
    assert "only a library of it was built with zprof" in done.stderr


@pytest.mark.parametrize("processor", PROCESSORS)
def test_the_bootstraps_system_calls_have_the_kernels_numbers(folder, processor):
    header = ROOT / "pass" / processor / "bootstrap/system_call_numbers.h"
    names = re.findall(r"ZP_(SYS_\w+)", header.read_text())
    checks = "".join(f'_Static_assert(ZP_{name} == {name}, "{name}");\n' for name in names)
    (folder / "check.c").write_text(f'#include "{header}"\n#include <sys/syscall.h>\n{checks}')
    assert "SYS_execve" in names
    output_of(["clang", f"--target={processor}-linux-gnu", "-fsyntax-only", "check.c"], folder)


def test_a_bootstrap_that_would_need_a_linker_is_refused(folder):
    (folder / "start.s").write_text(".text\nbl memcpy\n")
    script = ROOT / "pass/bootstrap/assemble.sh"
    done = run(["sh", script, "start.s", "image", "objcopy", "clang", "--target=aarch64"], folder)
    assert done.returncode == 1 and "call no library" in done.stderr


def test_a_vector_intrinsic_is_not_counted_as_a_function(folder):
    (folder / "app.c").write_text(
        "#include <arm_neon.h>\n"
        "static inline __attribute__((always_inline)) float32x4_t vec_twice_f32(float32x4_t a) {\n"
        "    return vaddq_f32(a, vmulq_n_f32(a, 1));\n"
        "}\n"
        "float32x4_t outer(float32x4_t a) { return vec_twice_f32(a); }\n"
    )
    compile_for("aarch64", folder, "clang", "app.c", "-O2", "-c")
    names = re.findall(rb"v\w+_f32", (folder / "app.o").read_bytes())
    assert set(names) == {b"vec_twice_f32"}


def needless_variables(folder, processor):
    """The doubts about each variable that could be a reference (abi/copy_proofs.h)."""
    compile_for(processor, folder, "clang", PASSING, "-std=c++17", "-g", "-c", "-o", "app.o")
    section = "--dump-section=.debug_zprof_proofs=proofs"
    output_of(["objcopy", "-I", "elf64-little", section, "app.o", "/dev/null"], folder)
    entry, left, found = struct.Struct("<22xH2xBx"), (folder / "proofs").read_bytes(), {}
    while left:
        doubts, kind = entry.unpack_from(left)
        name, _, left = left[entry.size :].split(b"\0", 2)
        if kind == 0:
            found[name.decode().removesuffix("_copy")] = doubts
    return found


def test_copies_get_the_same_verdicts_however_arguments_are_passed(folder):
    on_x86_64, on_aarch64 = (needless_variables(folder, processor) for processor in PROCESSORS)
    assert set(on_aarch64) == set(re.findall(r"needless_\w+", PASSING.read_text()))
    assert on_aarch64 == on_x86_64
