"""Go's runtime stops its busy goroutines with SIGURG, the signal that zprof samples with."""

from harness import output_of, zprof
from harness.profile import Profile

PROGRAM = """package main

import "C"
import ("fmt"; "runtime")

var count int

func main() {
    for i := 0; i < 2; i++ { go func() { for { count++ } }() }
    for i := 0; i < 10; i++ { runtime.GC() }
    fmt.Println("done")
}
"""


def test_a_cgo_program_collects_among_busy_goroutines(folder):
    (folder / "app.go").write_text(PROGRAM)
    output_of(["go", "build", "-o", "app", "app.go"], folder)
    done = zprof("run", "--hz", 10000, "./app", cwd=folder)
    assert (done.returncode, done.stdout) == (0, "done\n")


STACKS = """package main

// static void spin(void) { for (volatile int i = 0; i < 200000000; i++) continue; }
import "C"
import "crypto/sha512"

//go:noinline
func hashes() { for i := 0; i < 50; i++ { sha512.Sum512(make([]byte, 1 << 20)) } }

func main() { hashes(); C.spin() }
"""


def test_stacks_lead_through_go_code_which_has_no_unwind_tables(folder):
    (folder / "app.go").write_text(STACKS)
    output_of(["go", "build", "-o", "app", "app.go"], folder)
    output_of(["strip", "-o", "stripped", "app"], folder)
    assert zprof("run", "./stripped", cwd=folder).returncode == 0
    assert Profile(folder / "stripped.ecoprof").total("time", "main.main", "main.hashes") > 10_000
    assert zprof("run", "./app", cwd=folder).returncode == 0
    profile = Profile(folder / "app.ecoprof")
    assert not profile.warns("zprof cc")
    for *callers, name in [
        ("main.main", "main.hashes", "crypto/sha512.block"),
        ("main.main", "spin"),
    ]:
        assert profile.total("time", *callers, name) == profile.total("time", name) > 10_000
