import shutil

import pytest
from harness import BUILD, ROOT, output_of


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """zprof, installed to one folder and then moved to another."""
    base = tmp_path_factory.mktemp("install")
    output_of(["cmake", "--install", BUILD, "--prefix", base / "first"], base)
    return (base / "first").rename(base / "moved")


@pytest.fixture
def project(folder):
    """A user's project, with a build file for each tool."""
    return shutil.copytree(ROOT / "tests/install/project", folder / "a project")
