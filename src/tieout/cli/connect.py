"""`tieout connect`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from tieout.cli.options import Folder, bars
from tieout.cli.terminal import say
from tieout.errors import ConfigError

_NAMED = 12


def connect(
    context: typer.Context,
    url: Annotated[str, typer.Argument(metavar="URL", help="postgresql://, mysql:// or trino://USER@HOST/DATABASE")],
    folder: Folder = None,
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="[default: the database's]")] = None,
    include: Annotated[list[str] | None, typer.Option(metavar="PATTERN", help="Only these tables: sales.*")] = None,
    exclude: Annotated[list[str] | None, typer.Option(metavar="PATTERN", help="Not these tables: *_old")] = None,
) -> None:
    """Add a PostgreSQL, MySQL or Trino database, to be queried where it is."""
    from tieout.answering.wording import counted
    from tieout.semantic.config import connecting
    from tieout.warehouse import SourceOptions

    root = Path(folder or context.obj or ".").expanduser().resolve()
    if not root.is_dir():
        raise ConfigError(f"The workspace folder {folder or context.obj} does not exist.")
    if connecting.lacks_password(url) and sys.stdin.isatty():
        password = typer.prompt("Password (Enter for none)", "", hide_input=True, show_default=False)
        url = connecting.with_password(url, password) if password else url
    options = SourceOptions(url=url, include=tuple(include or ()), exclude=tuple(exclude or ()))
    with bars.showing():
        found = connecting.connect(root, options, name, bars)
    say(f'Connected "{found.name}" in tieout.yaml, with {counted(len(found.tables), "table")}:')
    for table in found.tables[:_NAMED]:
        size = (
            f"{'about ' * table.sampled}{counted(table.rows, 'row')}"
            if table.rows or not table.sampled
            else "not sampled"
        )
        say(f"{table.name} ({size})", indent=2)
    if len(found.tables) > _NAMED:
        say(f"and {len(found.tables) - _NAMED:,} more, which tieout check lists", indent=2)
    if found.variables:
        say(f"The password is in .env, as {', '.join(found.variables)}. Keep that file out of version control.")
