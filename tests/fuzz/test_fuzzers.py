"""A short run of each fuzzer, from a fixed seed."""

import pytest
from harness.fuzz import FUZZERS, fuzz
from harness.variant import build_sanitized

RUNS = 5000


@pytest.fixture(scope="module")
def sanitized():
    return build_sanitized()


@pytest.mark.parametrize("name", FUZZERS)
def test_no_input_breaks_it(sanitized, folder, name):
    fuzz(sanitized, name, folder, ["-seed=1", f"-runs={RUNS}"])
