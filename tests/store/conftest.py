from contextlib import closing

import pytest

from tieout.settings import Settings
from tieout.store import Store


@pytest.fixture(params=["sqlite", "postgresql"])
def state_url(request):
    return request.getfixturevalue("postgresql_url") if request.param == "postgresql" else None


@pytest.fixture
def store(tmp_path, state_url):
    with closing(Store(tmp_path, Settings(state_url=state_url))) as opened:
        yield opened
