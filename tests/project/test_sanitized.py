"""The unit tests, the viewer's and the writer's again, under AddressSanitizer and UBSan."""

import pytest
from harness.layout import IS_THOROUGH
from harness.variant import build_sanitized, run_pytest, run_unit_tests


@pytest.fixture(scope="module")
def sanitized():
    return build_sanitized()


@pytest.fixture
def logged(folder):
    """Sends reports to files, so that a test which expects a failure cannot hide one."""
    yield dict.fromkeys(("ASAN_OPTIONS", "UBSAN_OPTIONS"), f"log_path={folder}/report")
    reports = [path.read_text() for path in folder.iterdir()]
    assert not reports, reports[0]


def test_unit_tests(sanitized, logged):
    run_unit_tests(sanitized, logged)


@pytest.mark.parametrize("area", ["viewer", "writer"] if IS_THOROUGH else ["writer"])
def test_area(sanitized, logged, area):
    run_pytest(sanitized, [area], logged)
