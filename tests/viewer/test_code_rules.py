"""--own, --library and --wrapper mean the same in every command."""

import json
import re

import pytest
from harness import ZPROF, build, output_of, run
from harness.crafted import Crafted, Frame
from harness.served import fetch, served
from live.support import running

CALLER = Frame("main", 5, file="/src/main.c")
# Each rule, the frame that it is about, and the places that are charged without it and with it.
RULES = [
    (["--own", "vendor"], Frame("grow", 9, file="/src/vendor/a.c"), "main.c:5", "a.c:9"),
    (["--library", "made"], Frame("grow", 9, file="/src/made/a.c"), "a.c:9", "main.c:5"),
    (["--wrapper", "grow"], Frame("grow", 9, file="/src/a.c"), "a.c:9", "main.c:5"),
]


def page_data(folder, rule):
    with served("after.ecoprof", *rule, cwd=folder) as url:
        return fetch(url, "/debug/data/summary-0")[1].decode(errors="replace")


def diff(folder, rule):
    command = [ZPROF, "diff", "--json", "--mine", *rule, "before.ecoprof", "after.ecoprof"]
    lines = json.loads(output_of(command, folder))["lines"]
    return " ".join(f"{row['file']}:{row['line']}" for row in lines)


def check(folder, rule):
    done = run([ZPROF, "check", *rule, "after.ecoprof", "--max", "allocs=1"], folder)
    assert done.returncode == 1
    return done.stdout + done.stderr


@pytest.mark.parametrize("show", [page_data, diff, check])
@pytest.mark.parametrize("rule, frame, without, with_rule", RULES)
def test_a_rule_moves_the_line_that_is_blamed(folder, show, rule, frame, without, with_rule):
    for name, allocs in (("before", 10), ("after", 500)):
        crafted = Crafted()
        malloc = Frame("malloc", 0, file="", flags=2)
        crafted.measure("heap", [CALLER, frame, malloc], allocs=allocs, alloc_bytes=8 * allocs)
        crafted.save(folder, f"{name}.ecoprof")
    assert set(re.findall(r"\w+\.c:[59]", show(folder, []))) == {without}
    assert set(re.findall(r"\w+\.c:[59]", show(folder, rule))) == {with_rule}


def test_top(folder):
    (folder / "vendor").mkdir()
    (folder / "vendor/a.h").write_text("FRAME static void grow(void) { (void)KEEP(malloc(40)); }\n")
    source = """#include "vendor/a.h"
        int main(void) { grow(); printf("%d\\n", getpid()); fflush(stdout); getchar(); }"""
    with running(build(folder, source)) as subject:

        def blames_callee(*rules):
            return "grow:1" in subject.output("top", "--once", *rules, subject.pid)

        assert not blames_callee() and blames_callee("--own", "vendor")
        assert not blames_callee("--own", "vendor", "--library", "a.h")
        assert not blames_callee("--own", "vendor", "--wrapper", "grow")
        subject.end()
