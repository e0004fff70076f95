"""The commands and their options. Each imports what it needs when it runs, so that --help is quick."""

import json
import sys
from typing import Annotated

import typer

from tieout.cli import connect, demo, evaluate, keys, mcp, memory, ossie, serve, train
from tieout.cli.options import AsJson, Folder, Model, Role, Thread, User, bars, opened, remember_folder
from tieout.cli.terminal import print_aside, print_json, say
from tieout.errors import ConfigError

app = typer.Typer(
    help="Ask your business data and your policy documents in plain language.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
rules = typer.Typer(help="Work with rules: sentences of policy made executable.", rich_markup_mode=None)
app.add_typer(rules, name="rules")


app.callback()(remember_folder)
rules.callback()(remember_folder)


@app.command()
def ask(
    context: typer.Context,
    question: Annotated[list[str], typer.Argument(metavar="QUESTION", help="In plain language.")],
    folder: Folder = None,
    as_json: AsJson = False,
    stream: Annotated[bool, typer.Option("--stream", help="Show each step; with --json, one event a line.")] = False,
    model: Model = None,
    thread: Thread = None,
    role: Role = None,
    user: User = None,
) -> int:
    """Answer one question."""
    words = " ".join(question)
    with opened(folder or context.obj, model, role, user) as workspace:
        if stream:
            from tieout.cli.answers import print_events, show_events

            answer = (print_events if as_json else show_events)(workspace.stream(words, thread=thread))
        else:
            with bars.showing():
                answer = workspace.ask(words, thread=thread)
            if as_json:
                print_json(answer)
            else:
                from tieout.cli.answers import show_answer

                show_answer(answer)
    if answer.status == "clarify" and not as_json:
        say(f"\nReply by asking again with --thread {answer.thread_id}", "dim")
    return int(answer.status == "failed")


@app.command()
def chat(
    context: typer.Context,
    folder: Folder = None,
    model: Model = None,
    thread: Thread = None,
    role: Role = None,
    user: User = None,
) -> None:
    """Ask questions and follow-ups, one after another."""
    from tieout.cli.chat import converse

    with opened(folder or context.obj, model, role, user) as workspace:
        converse(workspace, bars, thread)


# A query may start with a -- comment.
@app.command(context_settings={"ignore_unknown_options": True})
def sql(
    context: typer.Context,
    query: Annotated[str, typer.Argument(metavar="QUERY", help="In DuckDB's dialect, or - to read it from stdin.")],
    folder: Folder = None,
    as_json: AsJson = False,
    role: Role = None,
    user: User = None,
) -> None:
    """Run one read-only SQL query."""
    if query == "-":
        query = sys.stdin.read()
    with opened(folder or context.obj, role=role, user=user) as workspace, bars.showing():
        table = workspace.sql(query)
    if as_json:
        print_json(table)
    else:
        from tieout.cli.tables import show_table

        show_table(table)
        for label, messages in (("note", table.notes), ("warning", table.warnings)):
            for message in messages:
                print_aside(label, message)


app.command()(demo.demo)
app.command()(serve.serve)
app.command()(mcp.mcp)


@app.command()
def init(
    context: typer.Context,
    folder: Folder = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace tieout.yaml, keeping a copy.")] = False,
) -> None:
    """Write what was inferred about the data as tieout.yaml."""
    with opened(folder or context.obj) as workspace, bars.showing():
        try:
            path = workspace.init(overwrite=overwrite)
        except ConfigError as error:
            raise ConfigError(str(error).replace("Ask to overwrite it", "Use --overwrite")) from None
    say(f"Wrote {path}. Edit it, then run tieout check.")


@app.command()
def check(context: typer.Context, folder: Folder = None, as_json: AsJson = False) -> int:
    """Report how each file was read, and validate tieout.yaml."""
    from tieout.cli.reports import show_report

    with opened(folder or context.obj) as workspace, bars.showing():
        report = workspace.check()
    (print_json if as_json else show_report)(report)
    return int(not report.ok)


@rules.command()
def suggest(context: typer.Context, folder: Folder = None) -> None:
    """Draft rules from the documents, to paste into tieout.yaml."""
    from tieout.cli.reports import show_drafts

    with opened(folder or context.obj) as workspace, bars.showing():
        drafts = workspace.suggest_rules()
    show_drafts(drafts)


@app.command()
def models(model: Model = None, as_json: AsJson = False) -> int:
    """Show which language model would be used, how, and why."""
    from tieout.agent.models import Models
    from tieout.cli.reports import show_models
    from tieout.settings import load_settings

    found = Models(load_settings(model=model)).status()
    if as_json:
        print(json.dumps([each.model_dump() for each in found]))
    else:
        show_models(found)
    return int(bool(found) and not any(each.ready for each in found))


app.command()(connect.connect)
app.add_typer(ossie.ossie, name="ossie")
app.command()(train.train)
app.command("eval")(evaluate.evaluate)
app.add_typer(memory.memory, name="memory")
app.add_typer(keys.app, name="keys")
app.command()(keys.audit)
