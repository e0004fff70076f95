"""`tieout serve`."""

import logging
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tieout.cli.options import Folder, Model, bars, opened
from tieout.cli.terminal import print_aside
from tieout.errors import TieoutError

if TYPE_CHECKING:
    from tieout.workspace import Workspace

Host = Annotated[
    str, typer.Option("--host", metavar="H", help="The address to listen on. Beyond loopback, needs keys.")
]
Port = Annotated[int, typer.Option("--port", metavar="P", min=0, max=65535, help="0 takes any free port.")]


def serve(
    context: typer.Context, folder: Folder = None, host: Host = "127.0.0.1", port: Port = 8000, model: Model = None
) -> None:
    """Serve the web app, the HTTP API and MCP."""
    run_server(folder or context.obj, host, port, model)


def run_server(
    folder: Path | None, host: str, port: int, model: str | None = None, *, public: bool = False, browse: bool = False
) -> None:
    from tieout.server import create_app
    from tieout.server.listening import address_of, bind, listen
    from tieout.server.settings import load_server_settings

    settings = load_server_settings()
    with opened(folder, model) as workspace:
        app = create_app(workspace, settings, host=host, public=public)
        with bind(host, port) as listener:
            _warm_up(workspace)
            _log_to_stderr()
            listen(app, listener, partial(_announce, workspace.root, address_of(listener), browse))


def _warm_up(workspace: "Workspace") -> None:
    """Build what a first question would wait for. A wrong tieout.yaml can be mended while the server runs."""
    try:
        with bars.showing():
            workspace.suggestions()
    except TieoutError as error:
        print_aside("warning", str(error))


def _announce(root: Path, address: str, browse: bool) -> None:
    print(f"Serving {root} at {address} (Ctrl-C stops it)", flush=True)
    if browse and sys.stdout.isatty():
        _open_browser(address)


def _log_to_stderr() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s", level=logging.WARNING, force=True)


def _open_browser(address: str) -> None:
    import os
    import webbrowser

    # With no display, `webbrowser` would start a text browser in this terminal.
    if sys.platform in ("darwin", "win32") or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & os.environ.keys():
        with suppress(webbrowser.Error):
            webbrowser.open(address)
