"""What the reports say about copies: the line, the type, and the cost inside them."""

import pytest
from harness import CLANGS, ROOT, Profile, build, near, zprof

COSTLY = """
#include <map>
#include <string>
#include <vector>
struct Slow {
    char *text = nullptr;
    Slow() = default;
    Slow(const Slow &) : text(KEEP(new char[100])) { SPIN_MS(20); }
    ~Slow() { delete[] text; }
};
FRAME void use(Slow) { SPIN_MS(20); CHURN(5, 10); }
template <class T> FRAME void copy(const T &from) { T to = from; KEEP(&to); }
int main() {
    Slow slow;
    TIMES(10) use(slow);
    copy(std::string());
    copy(std::vector<std::string>());
    copy(std::map<std::string, int>());
}
"""

TYPED = """
struct frame { char pixels[256]; };
typedef struct { int id; double samples[40]; struct frame frame; } reading;
FRAME void whole(struct frame *to, struct frame *from) { *to = *from; }
FRAME void member(reading *to, const void *from) { memcpy(&to->frame, from, sizeof to->frame); }
FRAME void some(reading *to, void *from, size_t bytes) { memcpy(to->samples, from, bytes); }
FRAME void encode(char *to, reading *from, size_t count) { memcpy(to, from, count * sizeof *from); }
FRAME void untyped(void *to, void *from, size_t bytes) { memcpy(to, from, bytes); }
int main(void) {
    static reading one, other;
    whole(KEEP(&one.frame), KEEP(&other.frame));
    member(KEEP(&one), KEEP(&other));
    some(KEEP(&one), KEEP(&other), 16);
    encode(KEEP((char *)&one), KEEP(&other), 1);
    untyped(KEEP(&one), KEEP(&other), 8);
}
"""


def section(summary, title):
    return summary.partition(f"\n{title}")[2].partition("\n\n")[0].splitlines()


def test_the_summary_of_documents_points_at_its_three_copies(folder):
    app = build(folder, ROOT / "tests/bench/workloads/documents.cpp", clang="clang-22")
    assert app.run(3, env={"ZPROF_HZ": 0}).returncode == 0
    summary = Profile(folder / "app.ecoprof").view()
    assert len(summary.splitlines()) <= 40
    rows = [" ".join(row.split()) for row in section(summary, "Copies")[2:5]]
    for code, allocs_and_copies in {
        "orders.push_back(order)": "120,000 6,000 ",
        "total_of(order)": "120,000 6,000 ",
        "for (auto line : ...)": "72,000 24,000 ",
    }.items():
        (row,) = [row for row in rows if row.endswith(code)]
        assert row.startswith(allocs_and_copies) and " json documents.cpp:" in row
    assert "total_of(order)  copies json" in "\n".join(section(summary, "Your lines"))


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_only_what_runs_inside_a_copy_is_charged_to_it(folder, level):
    report = build(folder, COSTLY, cxx=True, flags=[level]).profile().report()
    rows = {row["type"]: row for row in report["copy_lines"] if row["kind"] == "constructor"}
    assert set(rows) == {
        "Slow",
        "std::string",
        "std::vector<std::string>",
        "std::map<std::string, int>",
    }
    slow = rows["Slow"]
    assert (slow["function"], slow["line"], slow["copies"], slow["bytes"]) == ("main", 16, 10, 80)
    assert (slow["allocs"], slow["alloc_bytes"]) == (10, 1000)
    assert near(slow["cpu_us"], report["cpu_us"] / 2, 0.3)


@pytest.mark.parametrize("clang", CLANGS)
def test_bytewise_copies_have_types(folder, clang):
    rows = build(folder, TYPED, clang=clang).profile().report()["copy_lines"]
    assert {row["function"]: row["type"] for row in rows} == {
        "whole": "frame",
        "member": "frame",
        "some": "double[]",
        "encode": "reading[]",
        "untyped": None,
    }


def test_shares_of_a_library_site_are_marked_as_estimates(folder):
    source = """
        #include <algorithm>
        #include <vector>
        int main() {
            std::vector<int> from(3), to(3);
            TIMES(50000) {
                std::copy_n(from.begin(), 2, to.begin());
                std::copy_n(from.begin(), 3, to.begin());
            }
        }
    """
    profile = build(folder, source, cxx=True, flags=["-O0"]).profile()
    rows = profile.report()["copy_lines"]
    assert [row["estimated"] for row in rows] == [True, True]
    assert all(near(row["copies"], 50_000) for row in rows)
    assert all("~" in row for row in section(profile.view(), "Copies")[2:])


def test_without_debug_information_it_says_what_is_missing(folder):
    profile = build(folder, TYPED, flags=["-g0"]).profile()
    heading, _, *rows = section(profile.view(), "Copies")
    assert "5 bytewise" in heading and "-g would add their lines and cost" in heading
    assert "in encode" in rows[0]


def test_a_binary_that_was_not_rebuilt_has_no_copies(folder):
    profile = build(folder, TYPED, route="preload").profile()
    assert profile.report()["copies"] is None
    assert "Copies" not in profile.view()
    refused = zprof("view", "--folded", "copies", "app.ecoprof", cwd=folder)
    assert refused.returncode == 1 and "--profile" in refused.stderr


def test_a_program_that_copies_nothing_says_so(folder):
    profile = build(folder, "int main(void) {}").profile()
    assert profile.report()["copies"] == {"bytewise": 0, "constructor": 0, "bytes": 0}
    assert "Copies: none" in profile.view()
