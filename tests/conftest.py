import os
from functools import cache

import pytest

from .mock_models import mock_models  # noqa: F401
from .servers import mariadb, postgresql, postgresql_url  # noqa: F401


@pytest.fixture(scope="session")
def needs():
    """`needs(found, "what")` skips the test when a server or browser is absent. In CI, it fails."""

    def require(found, what):
        if not found:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed.")
        return found

    return require


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """`demo(name)` is the folder of a demo, generated once. Tests share it, and so leave its files as they are."""
    from tieout.demos import generate

    @cache
    def folder(name):
        generate(name, root := tmp_path_factory.mktemp(name))
        return root

    return folder
