"""Go's runtime stops its busy goroutines with SIGURG, the signal that zprof samples with."""

from harness import output_of, zprof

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
