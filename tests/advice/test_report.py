"""Advice as text, in the summary, and on the page."""

import re

import pytest
from harness import ROOT, Profile, build, output_of, zprof

PROGRAM = """
#include <string>
#include <thread>
using Text = std::string;
#define READER(name) FRAME static int name(const Text &text)
READER(first) {
    Text most = text; // <b>marked</b>\033[31m
    return most[0];
}
READER(second) {
    Text many = text;
    return many[0];
}
READER(third) {
    Text some = text;
    return some[0];
}
READER(fourth) {
    Text few = text;
    return few[0];
}
READER(fifth) {
    Text rare = text;
    return rare[0];
}
int main() {
    const Text text(40, 'x');
    int sum = 0;
    TIMES(800) sum += first(text);
    TIMES(400) sum += second(text);
    TIMES(200) sum += third(text);
    std::thread([&] { TIMES(100) sum += fourth(text); }).join();
    TIMES(2) sum += fifth(text);
    printf("%d\\n", sum);
}
"""


@pytest.fixture(scope="module")
def built(module_folder):
    return build(module_folder, PROGRAM, cxx=True)


@pytest.fixture(scope="module")
def profile(built):
    """Without samples, time has no part in the ranking."""
    assert built.run(env={"ZPROF_HZ": 0}).returncode == 0
    return Profile(built.folder / "app.ecoprof")


def variables_in(text):
    return re.findall(r"^\d+\. app\.cpp:\d+  `(\w+)`", text, re.MULTILINE)


def test_the_summary_has_the_best_three(profile):
    summary = profile.view()
    assert variables_in(summary) == ["most", "many", "some"]
    assert "`zprof view --advice` shows all 4" in summary
    assert len(summary.splitlines()) <= 40 and max(map(len, summary.splitlines())) <= 100


def test_each_piece_has_its_saving_and_its_source(profile):
    text = profile.view("--advice")
    assert variables_in(text) == ["most", "many", "some", "few"]
    assert re.search(
        r"   Saves 400 allocations\. Proved for any input\.\n"
        r"     10  }\n     11  READER\(second\) {\n   > 12      Text many = text;\n",
        text,
    )
    assert "\033" not in text and "run with --waits" in text


def test_filters_and_rows_narrow_it(profile):
    assert variables_in(profile.view("--advice", "--rows", "1")) == ["most"]
    assert variables_in(profile.view("--advice", "--ignore", "first|third")) == ["many", "few"]
    assert variables_in(profile.view("--advice", "--focus", "fifth")) == ["rare"]
    assert variables_in(profile.view("--advice", "--from", "0s")) == ["most", "many", "some", "few"]
    (piece,) = profile.report("--advice", "--focus", "second", "--from", "0s")["advice"]
    assert piece["patched"] and piece["saves"] == {"allocs": 400, "bytes": 400 * 41, "cpu_us": 0}


def test_without_advice_it_says_what_would_give_some(built, folder):
    assert zprof("run", built.plain, cwd=folder).returncode == 0
    plain = Profile(folder / "plain.ecoprof").given(
        "--focus", "fifth|main", "--ignore", "first|second|third"
    )
    text = plain.view("--advice")
    assert "No advice" in text and "build with `zprof c++ --profile`" in text
    assert plain.view("--patch") == ""


def test_the_page(profile, folder):
    profile.view("--html", "-o", str(folder / "app.html"))
    output_of(["node", ROOT / "tests/consumers/page/advice.js", (folder / "app.html").as_uri()])
