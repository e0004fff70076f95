"""`tieout mcp`."""

from typing import Annotated

import typer

from tieout.cli.options import Folder, Model, opened


def mcp(
    folder: Folder = None,
    model: Model = None,
    role: Annotated[str | None, typer.Option(metavar="NAME", help="Show only what this role may see.")] = None,
    user: Annotated[str | None, typer.Option(metavar="NAME", help="Whom the threads belong to.")] = None,
) -> None:
    """Serve the workspace to an MCP client, on standard input and output."""
    from tieout.access import OWNER, Principal
    from tieout.mcp_server import serve_stdio

    with opened(folder, model) as workspace:
        serve_stdio(workspace.acting_for(Principal(user or OWNER.name, role, via="mcp")))
