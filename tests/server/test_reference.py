from pathlib import Path

from tieout.server import ServerSettings, openapi

DOCS = Path(__file__).parents[2] / "docs"


def test_every_route_is_documented():
    page = (DOCS / "http.md").read_text("utf-8").replace("?", "`")
    routes = [f"`{method.upper()} {path}`" for path, methods in openapi()["paths"].items() for method in methods]
    assert [route for route in routes if route not in page] == []


def test_every_setting_is_documented():
    page = (DOCS / "deployment.md").read_text("utf-8")
    assert [name for name in ServerSettings.model_fields if f"`TIEOUT_{name.upper()}`" not in page] == []
