"""Builds a test file's SOURCE once for each route."""

import pytest
from harness import ROUTES, build, public_prefix


@pytest.fixture(scope="module", params=ROUTES)
def built(request, module_folder):
    """The file's program, by each route in turn. Any user can run it."""
    source = request.module.SOURCE
    return build(module_folder, source, request.param, prefix=public_prefix())
