"""Whatever makes the numbers less trustworthy is in the summary and in `warnings`."""

from harness import build

GROWS = r"""
FRAME void grows(int levels) {
    CHURN(1, 8);
    if (levels > 1) grows(levels - 1), grows(levels - 1);
}
"""


def check_warning(profile, text):
    assert profile.warns(text), profile.report()["warnings"]
    assert text in " ".join(profile.view().split())


def test_an_ordinary_run_has_no_warning(folder):
    profile = build(folder, "int main(void) { CHURN(10, 8); SPIN_MS(1200); }").profile()
    assert [text for text in profile.report()["warnings"] if "perf" not in text] == []


def test_few_samples(folder):
    check_warning(build(folder, "int main(void) { SPIN_MS(15); }").profile(), "samples")


def test_too_many_stacks(folder):
    profile = build(folder, GROWS + "int main(void) { grows(21); }").profile()
    check_warning(profile, "totals are exact")


def test_a_stack_that_is_too_deep(folder):
    source = """FRAME void dives(int levels) { if (levels) dives(levels - 1); else CHURN(1, 8); }
                int main(void) { dives(100000); }"""
    profile = build(folder, source).profile()
    assert profile.total("allocs", "main", "dives") == 1
    check_warning(profile, "deep")


def test_frees_that_it_cannot_see(folder):
    source = """void __libc_free(void *);
                int main(void) { TIMES(100) __libc_free(KEEP((char *)malloc(64))); }"""
    profile = build(folder, source).profile()
    assert profile.total("live-bytes", "main") <= 64
    check_warning(profile, "freed by a call that zprof cannot see")


def test_threads_without_a_timer(folder):
    app = build(folder, "int main(void) { CHURN(10, 8); SPIN_MS(50); }")
    profile = app.profile(via=["prlimit", "--sigpending=0"])
    assert profile.total("allocs", "main") == 10
    check_warning(profile, "ulimit -i")
