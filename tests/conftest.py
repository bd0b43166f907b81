"""Fixtures that every test may use."""

import shutil
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")


def temporary_folder(request):
    """Removes the folder afterwards, unless a test failed while it was in use."""
    path = Path(tempfile.mkdtemp(prefix="zprof-test-")).resolve()
    path.chmod(0o777)
    failures = request.session.testsfailed
    yield path
    if request.session.testsfailed == failures:
        shutil.rmtree(path, ignore_errors=True)
    else:
        print(f"the test's files are kept in {path}")


@pytest.fixture
def folder(request):
    """An empty folder that any user may write, and that, unlike tmp_path, any user can reach."""
    yield from temporary_folder(request)


@pytest.fixture(scope="module")
def module_folder(request):
    """The same for what the tests of one file share."""
    yield from temporary_folder(request)


@pytest.fixture
def app(built, folder):
    """A copy, alone in the test's folder, of the program that the nearest `built` fixture made."""
    return built.copy_to(folder)
