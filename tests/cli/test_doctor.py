"""zprof doctor, on a healthy machine and with one thing after another taken away."""

import re
import shutil

from harness import AS_NOBODY, ROOT, ZPROF, output_of, public_prefix, run, zprof


def findings(done):
    """The health and the text of each check, by its subject."""
    rows = re.findall(r"^(\w+) +(.{14}) (.*(?:\n .*)?)", done.stdout, re.M)
    return {subject.strip(): (health, text) for health, subject, text in rows}


def test_a_healthy_machine_passes_and_nothing_is_left(folder):
    done = zprof("doctor", cwd=folder, env={"TMPDIR": folder, "ZPROF": "off"})
    assert done.returncode == 0, done.stdout
    health, text = findings(done)["trial run"]
    assert health == "ok" and "77 of its 77" in text
    assert list(folder.iterdir()) == []


def test_what_only_limits_a_profile_gets_a_remedy_and_is_no_failure(folder):
    output_of(["gcc", ROOT / "tests/programs/deny_perf.c", "-o", "deny_perf"], folder)
    folder.chmod(0o555)
    tool = public_prefix() / "bin/zprof"
    done = run([*AS_NOBODY, "./deny_perf", "prlimit", "--sigpending=200", tool, "doctor"], folder)
    folder.chmod(0o777)
    assert done.returncode == 0, done.stdout
    remedies = {"perf events": "paranoid", "this folder": "ZPROF_OUTPUT", "limits": "ulimit -i"}
    for subject, remedy in remedies.items():
        health, text = findings(done)[subject]
        assert health == "limited" and remedy in text


def test_the_wrong_compiler_is_broken(folder):
    done = run([ZPROF, "doctor"], folder, {"ZPROF_CC": "gcc"})
    health, text = findings(done)["compiler"]
    assert (done.returncode, health) == (1, "BROKEN") and "gcc is not clang" in text


def test_a_command_copied_away_from_its_libraries_says_so(folder):
    (folder / "bin").mkdir()
    tool = shutil.copy(ZPROF, folder / "bin")
    assert "keeping lib/ beside bin/" in findings(run([tool, "doctor"], folder))["trial run"][1]
    done = run([tool, "run", "true"], folder)
    assert done.returncode == 1 and "keeping lib/ beside bin/" in done.stderr
