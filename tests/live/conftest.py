"""Fixtures for looking into a running program."""

import pytest
from harness import build
from live.support import HERE, running, terminal_in


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    return build(tmp_path_factory.mktemp("subject"), HERE / "subject.c", "cc")


@pytest.fixture
def subject(app):
    with running(app) as started:
        yield started


@pytest.fixture
def terminal(folder):
    with terminal_in(folder) as opened:
        yield opened
