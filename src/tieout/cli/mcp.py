"""`tieout mcp`."""

from dataclasses import replace

import typer

from tieout.cli.options import Folder, Model, Role, User, opened


def mcp(
    context: typer.Context, folder: Folder = None, model: Model = None, role: Role = None, user: User = None
) -> None:
    """Serve the workspace to an MCP client, on standard input and output."""
    from tieout.mcp_server import serve_stdio

    with opened(folder or context.obj, model, role, user) as workspace:
        serve_stdio(workspace.acting_for(replace(workspace.principal, via="mcp")))
