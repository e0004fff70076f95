import pytest

from ...servers import trino  # noqa: F401


@pytest.fixture(scope="module", params=["postgresql", "mariadb", "trino"])
def engine(request):
    return request.param


@pytest.fixture(scope="module")
def server(request, engine):
    return request.getfixturevalue(engine)
