"""`tieout train`: train a predictor, and show how good it is."""

from typing import TYPE_CHECKING, Annotated

import typer

from tieout.cli.options import AsJson, Folder, bars, opened
from tieout.cli.terminal import one_line, print_json, say
from tieout.errors import ConfigError

if TYPE_CHECKING:
    from tieout.predictions.results import PredictorReport

_METRICS = {"roc_auc": "ROC-AUC", "pr_auc": "PR-AUC", "brier": "Brier score", "accuracy": "Accuracy"}
_LEARNERS = {"linear": "a regularised linear model", "lightgbm": "LightGBM"}
_IMPORTANT = 10


def train(
    context: typer.Context,
    target: Annotated[
        str | None,
        typer.Argument(metavar="[TABLE.COLUMN]", help="What to predict. [default: the predictors in tieout.yaml]"),
    ] = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Learn to predict a column from the others in its table."""
    with opened(folder or context.obj) as workspace, bars.showing():
        reports = workspace.train_declared() if target is None else [workspace.train(target)]
    if not reports:
        raise ConfigError("Name the column to predict as TABLE.COLUMN, or list it under `predictors:` in tieout.yaml.")
    for at, report in enumerate(reports):
        if at and not as_json:
            say()
        (print_json if as_json else _show)(report)


def _show(report: "PredictorReport") -> None:
    from tieout.answer import Cell, Table
    from tieout.cli.tables import show_table

    def table(columns: list[str], rows: list[list[Cell]], charted: int | None = None) -> None:
        say()
        show_table(Table(columns=columns, rows=rows, sql=""), charted=charted)

    about = f"{len(report.classes)} classes" if len(report.classes) > 2 else f"the chance of {report.positive}"
    say(one_line(f"{report.target}, version {report.version}: {about if report.classes else 'a number'}"), "bold")
    main, rival = _name(next(iter(report.metrics))), next(each for each in _LEARNERS if each != report.learner)
    say(
        f"Chose {_LEARNERS[report.learner]} ({main} {report.compared[report.learner]:.3f}) over {_LEARNERS[rival]} "
        f"({report.compared[rival]:.3f}), and fitted it on {report.rows:,} rows."
    )
    say(one_line(f"Validated by {report.validation}"))
    sides = (report.metrics, report.spread, report.baseline)
    table(
        ["metric", "mean", "spread", "baseline"],
        [[_name(metric), *(round(side[metric], 3) + 0.0 for side in sides)] for metric in report.metrics],
    )
    falls = [(name, round(fall, 3)) for name, fall in report.importance.items() if fall >= 0.0005][:_IMPORTANT]
    if falls and report.beats_baseline:
        table(["input", f"{main} lost if shuffled"], [list(each) for each in falls], charted=1)
    if report.excluded:
        say("\nLeft out:")
    for name, reason in report.excluded.items():
        say(one_line(f"{name} {reason}."), indent=2)
    for note in report.notes:
        say(f"\nNote: {one_line(note)}", "yellow")


def _name(metric: str) -> str:
    return _METRICS.get(metric, metric.upper())
