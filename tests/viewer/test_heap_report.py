"""The heap report's text, its filters, and suppressions."""

import pytest
from harness import PROGRAMS, Profile, build, output_of, zprof

SOURCE = """
struct page { char *text; };
struct page *current;
FRAME char *makes_text(void) { return malloc(1000); }
FRAME void opens_font(void) {
    struct page *page = malloc(sizeof *page);
    KEEP(page)->text = makes_text();
}
FRAME void drops_line(void) { KEEP((char *)malloc(50)); }
int main(void) {
    opens_font(), drops_line();
    current = malloc(sizeof *current);
    current->text = makes_text();
}
"""


@pytest.fixture(scope="module")
def profile(module_folder):
    return build(module_folder, SOURCE).profile(env={"ZPROF_HEAP": 1})


def leaked(profile, *options):
    return profile.report(*options)["allocations"]["leaked_bytes"]


def test_the_text_answers_each_question(profile):
    lines = [" ".join(line.split()) for line in profile.view("--heap").splitlines()]
    for wanted in (
        "2 1.01 kB reachable",
        "2 58 B leaked",
        "1 1.00 kB leaked through another leak",
        "1 8 B - page main:12 > opens_font:7",
        "2 16 B 2.02 kB page",
        "1.01 kB current page*",
        "1.00 kB 1.00 kB current -> page.text -> char",
        "allocated at main:14 > makes_text:5",
    ):
        assert wanted in lines
    assert "Leaked: 1.06 kB in 3 blocks; 1.01 kB reachable" in profile.view()


def test_filters_choose_blocks_by_their_stack(profile):
    heap = profile.report("--heap", "--focus", "drops_line")["heap"]
    assert [row["size"] for row in heap["largest"]] == [50]
    assert heap["reachable"]["blocks"] == 0


@pytest.mark.parametrize(
    "pattern, left",
    [
        ("opens_font", 50),  # what it points to goes with it
        ("makes_text", 58),
        ("leak:^drops_", 1008),
        ("^op*font$", 50),
        ("^page$", 50),
        ("app.c", 0),
        ("^font", 1058),
        ("opens$", 1058),
    ],
)
def test_a_pattern(profile, pattern, left):
    report = profile.report("--suppress", pattern)
    assert report["allocations"]["leaked_bytes"] == left
    assert report["heap"]["suppressed"]["bytes"] == 1058 - left
    assert any("matched no leak" in text for text in report["warnings"]) == (left == 1058)


TYPED = '# known\n\nrace:main\n  Leak : "opens_font"  # since 2.1\n\u00a0drops_line\t'


@pytest.mark.parametrize(
    "encoding, newline",
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-16-be", "\r")],
)
def test_a_file_as_editors_save_it(profile, folder, encoding, newline):
    path = folder / "known.supp"
    path.write_bytes(TYPED.replace("\n", newline).encode(encoding))
    report = profile.report("--suppressions", str(path))
    assert report["heap"]["suppressed"]["bytes"] == 1058
    assert not any("suppression" in text for text in report["warnings"])


@pytest.mark.parametrize(
    "content, cause",
    [
        (b"# mine\n{\n  name\n  Memcheck:Leak\n}\n", "known.supp:2: '{' starts a suppression in"),
        (b"leak:\n", "known.supp:1: 'leak:' has no pattern"),
        (b"\x7fELF\0\0\0\1", "no text file"),
        (None, "No such file"),
    ],
)
def test_a_bad_file_is_refused(profile, folder, content, cause):
    if content:
        (folder / "known.supp").write_bytes(content)
    done = zprof("view", "--suppressions", "known.supp", profile.path, cwd=folder)
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr


def test_the_command_runs_and_reports(profile, folder):
    source = profile.path.with_name("app.c")
    done = zprof("heap", "--suppress", "drops_line", f"-I{PROGRAMS}", source, cwd=folder)
    assert done.returncode == 0 and "50 B  leaked, and suppressed" in done.stderr
    assert leaked(Profile(folder / "app.ecoprof")) == 1058


def test_no_heading_stands_over_nothing(folder):
    source = 'int main(void) { puts("in the buffer of stdout"); KEEP((char *)malloc(9)); }'
    text = build(folder, source).profile(env={"ZPROF_HEAP": 1}).view("--heap")
    assert "9 B  leaked" in text and "4.10 kB  kept by libc" in text
    assert "Holders" not in text and "4.10 kB" not in text.split("Live by type")[1]


def test_roots_without_symbols_are_told_apart(folder):
    source = """struct { void *a; char gap[999]; void *b; } two;
    int main(void) { KEEP(&two)->a = malloc(5000), two.b = malloc(3000); }"""
    program = build(folder, source, "preload")
    symbols = output_of(["nm", "app"], folder).splitlines()
    address = next(int(line.split()[0], 16) for line in symbols if line.endswith(" two"))
    output_of(["strip", "app"], folder)
    roots = program.profile(env={"ZPROF_HEAP": 1}).report()["heap"]["roots"]
    assert [(root["name"], root["retained_bytes"]) for root in roots[:2]] == [
        (f"[data of app at {address:#x}]", 5000),
        (f"[data of app at {address + 1008:#x}]", 3000),
    ]


def test_a_bare_exit_gets_the_summary_and_the_reason(folder):
    source = """#include "bare_call.h"
    int main(void) {
        CHURN(3, 8);
        bare_call(SYS_exit_group, 0, 0, 0, 0);
    }"""
    build(folder, source, "preload")
    done = zprof("run", "--heap", "./app", cwd=folder)
    text = " ".join(done.stderr.split())
    assert done.returncode == 0 and "Allocations: 3 allocs" in text
    assert "bare exit_group" in text and "zprof snapshot PID" in text
    assert "bare exit_group" in zprof("view", "--heap", "app.ecoprof", cwd=folder).stderr
