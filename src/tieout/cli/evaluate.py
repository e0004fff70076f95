"""`tieout eval`: score golden questions, and compare runs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tieout.cli.options import AsJson, Folder, Model, bars, opened
from tieout.cli.terminal import one_line, print_aside, print_json, say
from tieout.errors import ConfigError

if TYPE_CHECKING:
    from tieout.evaluation import Comparison, Outcome, Run, Summary

_STYLES = {"right": "green", "wrong": "red", "abstained": "yellow", "failed": "red"}
_REASON_CHARS = 300


def _percent(name: str, help: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(name, metavar="PERCENT", min=0, max=100, help=help)
    return option


def evaluate(
    context: typer.Context,
    cases: Annotated[
        Path, typer.Argument(metavar="CASES", help="A YAML or JSON lines file, a folder of them, or a saved run.")
    ],
    folder: Folder = None,
    model: Model = None,
    as_json: AsJson = False,
    save: Annotated[Path | None, typer.Option("--save", metavar="RUN.json", help="Save this run.")] = None,
    against: Annotated[
        Path | None, typer.Option("--against", metavar="RUN.json", help="Compare; exit 1 if a case got worse.")
    ] = None,
    min_right: Annotated[float | None, _percent("--min-right", "Exit 1 if fewer are right.")] = None,
    max_wrong: Annotated[float | None, _percent("--max-wrong", "Exit 1 if more are wrong or failed.")] = None,
) -> int:
    """Score answers to questions whose right answers are known."""
    from tieout.answering.wording import counted
    from tieout.evaluation import compare, load_run

    earlier = against and load_run(against)
    if save and (save.suffix != ".json" or save.is_dir()):
        raise ConfigError(f"A run is saved in a file whose name ends in .json, which {save} is not.")
    if cases.suffix == ".json" and _is_a_run(cases):
        run = load_run(cases)
        missed = run.shortfalls(min_right, max_wrong)
    else:
        if save and save.exists() and not _is_a_run(save):
            raise ConfigError(f"{save} is not a saved run, and was left alone. Name another file.")
        run, missed = _run(cases, folder or context.obj, model, min_right, max_wrong)
    if not as_json:
        _show_run(run)
    if save:
        run.save(save)
    if earlier:
        run = run.model_copy(update={"comparison": (comparison := compare(earlier, run))})
        missed += [f"{counted(len(comparison.worse), 'case')} got worse."] if comparison.worse else []
        if not as_json:
            _show_comparison(comparison)
    if as_json:
        print_json(run)
    for shortfall in missed:
        print_aside("not met", shortfall)
    return int(bool(missed))


def _is_a_run(path: Path) -> bool:
    return path.is_file() and b'"outcomes"' in path.read_bytes()


def _run(
    cases: Path, folder: Path | None, model: str | None, min_right: float | None, max_wrong: float | None
) -> "tuple[Run, list[str]]":
    """A threshold that is given holds for the whole run, in place of each file's own."""
    from tieout.evaluation import evaluate as ask_all
    from tieout.evaluation import load_suite
    from tieout.evaluation.places import case_files, without
    from tieout.settings import load_settings

    suites = [(file, root, load_suite(file)) for file, root in case_files(cases, folder)]
    runs, missed = [], []
    for file, root, suite in suites:
        with without(file, root) as place, opened(place, model) as workspace, bars.showing():
            runs.append(ask_all(workspace, suite.cases, bars))
        prefix = f"{file.parent.relative_to(cases).as_posix()}: " if len(suites) > 1 else ""
        for outcome in runs[-1].outcomes:
            outcome.id = prefix + outcome.id
        own = (suite.min_right if min_right is None else None, suite.max_wrong if max_wrong is None else None)
        missed += [prefix + each for each in runs[-1].shortfalls(*own)]
    outcomes = [outcome for run in runs for outcome in run.outcomes]
    whole = runs[0].model_copy(update={"outcomes": outcomes, "model": load_settings(model=model).model})
    return whole, missed + whole.shortfalls(min_right, max_wrong)


def _show_run(run: "Run") -> None:
    from tieout.answering.wording import counted

    for outcome in run.outcomes:
        if outcome.verdict != "right":
            _show_outcome(outcome)
    summary = run.summary
    say(
        f"{counted(summary.cases, 'case')}: {summary.right:,} right, {summary.wrong:,} wrong, "
        f"{summary.abstained:,} abstained, {summary.failed:,} failed.",
        "bold",
    )
    routes = ", ".join(f"{route} {count:,}" for route, count in sorted(summary.routes.items())) or "none"
    say(
        f"Right {summary.right_percent:.1f}% of answerable; wrong or failed {summary.wrong_percent:.1f}%. "
        f"Routes: {routes}."
    )
    say(
        f"Median {summary.p50_ms:,.0f} ms, p95 {summary.p95_ms:,.0f} ms. Retries {summary.retries:,}; "
        f"tokens {summary.input_tokens:,} in, {summary.output_tokens:,} out."
    )


def _show_outcome(outcome: "Outcome") -> None:
    from tieout.cli.tables import fit

    name = outcome.id if outcome.question in outcome.id else f"{outcome.id}: {outcome.question}"
    say(one_line(f"{outcome.verdict}: {name}"), _STYLES[outcome.verdict])
    say(fit(one_line(outcome.reason), _REASON_CHARS), indent=2)
    if outcome.verdict == "wrong" and outcome.reading:
        say(fit(one_line(f"Read as: {outcome.reading}"), _REASON_CHARS), "dim", indent=2)
    say()


def _show_comparison(comparison: "Comparison") -> None:
    from tieout.answer import Cell, Table
    from tieout.cli.tables import show_table

    def row(name: str, summary: "Summary") -> list[Cell]:
        verdicts = [summary.right, summary.wrong, summary.abstained, summary.failed]
        tokens = summary.input_tokens + summary.output_tokens
        return [name, *verdicts, round(summary.p50_ms), round(summary.p95_ms), summary.retries, tokens]

    say()
    columns = ["run", "right", "wrong", "abstained", "failed", "median ms", "p95 ms", "retries", "tokens"]
    show_table(Table(columns=columns, rows=[row("before", comparison.before), row("now", comparison.after)], sql=""))
    say()
    for change in (*comparison.worse, *comparison.better):
        style = "red" if change in comparison.worse else "green"
        say(one_line(f"{change.before.verdict}, now {change.after.verdict}: {change.after.id}"), style)
    if not comparison.worse and not comparison.better:
        say("No verdict changed.")
    if comparison.added or comparison.removed:
        say(f"Not compared: {len(comparison.added):,} only in this run, {len(comparison.removed):,} only in that one.")
