"""Fixtures for attaching to a running program."""

import pytest
from attach.hosts import HERE
from harness import build


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    flags = ["-lm", "-fno-omit-frame-pointer"]
    return build(
        tmp_path_factory.mktemp("host"), HERE / "host.c", "preload", clang="gcc", flags=flags
    )
