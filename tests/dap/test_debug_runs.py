"""Whole debug runs through the real lldb-dap. The scenarios are in consumers/debug_run.js."""

import pytest
from harness import ROOT, ZPROF, build, output_of

SOURCE = ROOT / "tests/dap/shop.c"


@pytest.mark.parametrize(
    "scenario, route",
    [
        ("stopped", "plugin"),
        ("stopped", "preload"),
        ("unnoticed", "preload"),
        ("running", "plugin"),
        ("terminal", "preload"),
        ("entry", "plugin"),
        ("attach", "plugin"),
    ],
)
def test_debug_run(folder, scenario, route):
    app = build(folder, SOURCE, route=route, flags=["-O0", "-g", "-pthread"])
    script = ROOT / "tests/consumers/debug_run.js"
    output_of(["node", script, scenario, ZPROF, folder / "app", app.source], cwd=folder)


@pytest.mark.parametrize("flags", [[], ["-fsanitize=address"]])
def test_a_launch_with_its_own_preload_and_sanitizer_options(folder, flags):
    app = build(folder, SOURCE, route="preload", flags=["-O0", "-g", "-pthread", *flags])
    script = ROOT / "tests/consumers/debug_run.js"
    output_of(["node", script, "environment", ZPROF, folder / "app", app.source], cwd=folder)
