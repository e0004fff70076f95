import os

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
