"""One program with known sizes, and its profiles in light mode."""

import functools

import pytest
from harness import build
from harness.layout import ROOT
from harness.profile import Profile


@pytest.fixture(scope="session")
def sizes(tmp_path_factory):
    return build(tmp_path_factory.mktemp("sizes"), ROOT / "tests/light/sizes.c", "cc")


@pytest.fixture(scope="session")
def profile_of(sizes):
    """The profile of a run with that seed, or of an exact run for the seed None."""

    @functools.cache
    def profile(seed, times=1, has_time=True):
        path = sizes.folder / f"{seed}-{times}-{has_time}.ecoprof"
        env = {"ZPROF": "light", "ZPROF_SEED": seed} if seed else {}
        env |= {} if has_time else {"ZPROF_HZ": 0}
        done = sizes.run(times, env={**env, "ZPROF_OUTPUT": path, "ZPROF_QUIET": 1})
        assert done.returncode == 0, done.stderr
        return Profile(path)

    return profile
