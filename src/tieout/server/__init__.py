"""The HTTP interface: the API, the web app and MCP, behind one gate."""

from tieout.server.app import create_app, openapi
from tieout.server.settings import ServerSettings

__all__ = ["ServerSettings", "create_app", "openapi"]
