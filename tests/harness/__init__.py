"""What the tests share: build a program, run it under zprof, and question its profile.

    def test_counts(folder):
        app = build(folder, "int main(void) { CHURN(10, 8); }", route="cc")
        assert app.profile().total("allocs", "main") == 10
"""

from .layout import (
    BUILD,
    CLANGS,
    LOADER,
    PROCESSOR,
    PROGRAMS,
    ROOT,
    ZPROF,
    plugin_for,
    public_prefix,
)
from .process import AS_NOBODY, output_of, run, start, zprof
from .profile import Profile, near
from .program import ROUTES, Program, build, cxx_of

__all__ = [
    "AS_NOBODY",
    "BUILD",
    "CLANGS",
    "LOADER",
    "PROCESSOR",
    "PROGRAMS",
    "ROOT",
    "ROUTES",
    "ZPROF",
    "Profile",
    "Program",
    "build",
    "cxx_of",
    "near",
    "output_of",
    "plugin_for",
    "public_prefix",
    "run",
    "start",
    "zprof",
]
