"""`tieout memory`: see, verify, reject and forget remembered plans."""

from typing import Annotated

import typer

from tieout.cli.options import AsJson, Folder, bars, opened, remember_folder
from tieout.cli.terminal import one_line, print_json, say
from tieout.errors import TieoutError

memory = typer.Typer(help="Work with remembered plans: list, verify, reject, forget.", rich_markup_mode=None)
AnswerId = Annotated[str, typer.Argument(metavar="ANSWER_ID", help="From `tieout ask --json` or `tieout memory list`.")]
_STYLES = {"kept": "dim", "verified": "green", "rejected": "red"}


memory.callback()(remember_folder)


@memory.command("list")
def list_plans(context: typer.Context, folder: Folder = None, as_json: AsJson = False) -> None:
    """Show each remembered question and its plan; with --json, one a line."""
    with opened(folder or context.obj) as workspace, bars.showing():
        remembered = workspace.remembered()
    for each in remembered:
        if as_json:
            print_json(each)
            continue
        say(one_line(each.question), "bold")
        say(
            one_line(f"{each.state}, {each.by}, {each.changed_at:%Y-%m-%d}, {each.answer_id}"),
            _STYLES[each.state],
            indent=2,
        )
        say(one_line(f"Not used, because {each.stale}." if each.stale else each.reading), indent=2)
    if not remembered and not as_json:
        say("Nothing is remembered yet.")


@memory.command()
def verify(context: typer.Context, answer_id: AnswerId, folder: Folder = None) -> int:
    """Answer that question the same way from now on."""
    with opened(folder or context.obj) as workspace, bars.showing():
        verdict = workspace.verify(answer_id)
    say(one_line(verdict.message))
    return int(not verdict.remembered)


@memory.command()
def reject(context: typer.Context, answer_id: AnswerId, folder: Folder = None) -> int:
    """Do not answer that question that way again."""
    with opened(folder or context.obj) as workspace, bars.showing():
        verdict = workspace.reject(answer_id)
    say(one_line(verdict.message))
    return int(not verdict.remembered)


@memory.command()
def forget(context: typer.Context, answer_id: AnswerId, folder: Folder = None) -> None:
    """Drop a plan, with any verdict on it."""
    with opened(folder or context.obj) as workspace, bars.showing():
        if not workspace.forget(answer_id):
            raise TieoutError(
                f'No plan is remembered for "{answer_id[:80]}". `tieout memory list` shows those that are.'
            )
    say("Forgotten.")
