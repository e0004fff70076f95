"""`tieout ossie`: exchange the semantic model with other tools."""

from pathlib import Path
from typing import Annotated

import typer

from tieout.cli.options import Folder, bars, opened
from tieout.cli.terminal import print_aside, say

ossie = typer.Typer(help="Import or export the semantic model as Apache Ossie.", rich_markup_mode=None)


@ossie.command("export")
def export(context: typer.Context, folder: Folder = None) -> None:
    """Print the semantic model as an Ossie document."""
    with opened(folder or context.obj) as workspace, bars.showing():
        document = workspace.export_ossie()
    print(document, end="")


@ossie.command("import")
def import_(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="An Ossie document, as YAML or JSON.")],
    folder: Folder = None,
) -> int:
    """Add an Ossie document's definitions to tieout.yaml."""
    from tieout.answering.wording import counted, listed

    with opened(folder or context.obj) as workspace, bars.showing():
        imported = workspace.import_ossie(file)
    for reason in imported.left_out:
        print_aside("left out", reason)
    added = [counted(number, noun) for noun, number in imported.added.items()]
    say(f"Imported {listed(added)} into tieout.yaml." if added else "Nothing was imported.")
    return int(bool(imported.left_out) and not added)
