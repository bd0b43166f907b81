"""Fixtures that every test may use."""

import shutil
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")


@pytest.fixture
def folder(request):
    """An empty folder that any user may write; unlike tmp_path, nobody can reach it too."""
    path = Path(tempfile.mkdtemp(prefix="zprof-test-")).resolve()
    path.chmod(0o777)
    failures = request.session.testsfailed
    yield path
    if request.session.testsfailed == failures:
        shutil.rmtree(path, ignore_errors=True)
    else:
        print(f"the test's files are kept in {path}")
