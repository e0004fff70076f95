"""What the commands share: their options, and opening the workspace."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tieout.access import OWNER, Principal
from tieout.cli.progress import Bars

if TYPE_CHECKING:
    from tieout.workspace import Workspace

Folder = Annotated[
    Path | None, typer.Option("--workspace", "-w", metavar="DIR", help="The folder of data and documents. [default: .]")
]
Model = Annotated[str | None, typer.Option("--model", metavar="M", help="Overrides TIEOUT_MODEL.")]
Thread = Annotated[str | None, typer.Option("--thread", metavar="ID", help="Follow on from an answer's thread_id.")]
Role = Annotated[str | None, typer.Option("--role", metavar="NAME", help="See only what this role may see.")]
User = Annotated[str | None, typer.Option("--user", metavar="NAME", help="Whose threads to use. [default: owner]")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]

bars = Bars()


def remember_folder(context: typer.Context, folder: Folder = None) -> None:
    context.obj = folder or context.obj


@contextmanager
def opened(
    folder: Path | None, model: str | None = None, role: str | None = None, user: str | None = None
) -> Iterator["Workspace"]:
    from tieout.workspace import Workspace

    with bars.showing():
        workspace = Workspace.open(folder or ".", model=model, progress=bars)
    with workspace:
        yield workspace.acting_for(Principal(user or OWNER.name, role))
