"""A program that was built without zprof, for the commands that run one."""

import shutil
from pathlib import Path

import pytest
from harness import output_of


@pytest.fixture(scope="session")
def known_source():
    return Path(__file__).with_name("known.c")


@pytest.fixture(scope="session")
def known_binary(tmp_path_factory, known_source):
    path = tmp_path_factory.mktemp("known") / "app"
    output_of(["gcc", "-O2", "-g", known_source, "-o", path])
    return path


@pytest.fixture
def app(folder, known_binary):
    """known.c, as ./app in the test's folder."""
    return Path(shutil.copy(known_binary, folder))
