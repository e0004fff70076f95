"""Lay predictions out as the tables of an answer."""

from collections.abc import Sequence

from tieout.answer import Cell, Table
from tieout.language.lexicon import look_up
from tieout.predictions.inputs import Input
from tieout.predictions.predictor import Card
from tieout.predictions.results import Contribution, Label, Prediction, Predictions
from tieout.predictions.scoring import REST, rounded
from tieout.semantic.model import Entity, Field
from tieout.semantic.naming import plural
from tieout.steps.cells import mention

CONTRIBUTIONS = ["row", "input", "value", "effect"]
UNCHANGED = "as_stored"
_REASONS = 3
_SLIGHT = 0.05
"""An effect below this share of the row's largest is no reason."""

ByColumn = dict[str, list[Cell]]


def of_rows(card: Card, rows: Sequence[Prediction], named: ByColumn, beside: ByColumn) -> Table:
    columns: list[tuple[str, list[Cell]]] = list(named.items())
    if card.report.classes:
        columns.append(("probability", [each.probability for each in rows]))
    if len(card.report.classes) != 2:
        columns.append((f"predicted_{card.column}", [each.value for each in rows]))
    if any(each.actual is not None for each in rows):
        columns.append((card.column, [each.actual for each in rows]))
    columns += [(name, cells) for name, cells in beside.items() if name not in dict(columns)]
    words = [[stated(input_of(card, one), one.value) for one in reasons(each)] for each in rows]
    return _table([*columns, ("reasons", ["; ".join(each) or None for each in words])])


def of_groups(card: Card, named: ByColumn, counts: list[int], totals: list[float]) -> Table:
    mean, total = _summary_headings(card)
    means: list[Cell] = [rounded(each / count) for each, count in zip(totals, counts, strict=True)]
    return _table([*named.items(), (mean, means), (total, [*map(rounded, totals)]), ("rows_scored", [*counts])])


def of_total(card: Card, result: Predictions, weighed: dict[str, float], sql: str) -> Table:
    mean, total = _summary_headings(card)
    figures = weighed | {total: result.total, mean: result.mean, "rows_scored": result.scored}
    return Table(columns=list(figures), rows=[list(figures.values())], sql=sql)


def with_units(table: Table, card: Card, entity: Entity) -> Table:
    """And with headings in plain words."""
    unit = "%" if card.report.classes else entity.fields[card.column].unit
    known = {name: (each.words, each.unit) for name, each in entity.fields.items()}
    known |= {each.name: (each.words, each.unit) for each in card.inputs}
    known |= {"probability": ("probability", "%"), "effect": ("effect", unit), UNCHANGED: ("as stored", unit)}
    for name, each in entity.fields.items():
        for start in ("expected", "total"):
            known.setdefault(f"{start}_{name}", (f"{start} {each.words}", each.unit))
    for start in ("predicted", "mean_predicted", "total_predicted"):
        words, own_unit = known[card.column]
        known[f"{start}_{card.column}"] = (f"{start.replace('_', ' ')} {words}", own_unit)
    described = [known.get(name, (name.replace("_", " "), None)) for name in table.columns]
    if table.columns == CONTRIBUTIONS:
        described[:3] = [(name, None) for name in CONTRIBUTIONS[:3]]
    return table.model_copy(
        update={"headings": [each[0] for each in described], "units": [each[1] for each in described]}
    )


def of_contributions(card: Card, rows: Sequence[Prediction], names: Sequence[str]) -> Table:
    lines: list[list[Cell]] = [
        [name, REST if one.input == REST else input_of(card, one).words, one.value, one.effect]
        for name, each in zip(names, rows, strict=True)
        for one in each.contributions
    ]
    return Table(columns=CONTRIBUTIONS, rows=lines, sql="")


def reasons(prediction: Prediction) -> list[Contribution]:
    """The few contributions that push it the way that it went."""
    parts = prediction.contributions[:-1]
    way = 1 if sum(each.effect for each in prediction.contributions) >= 0 else -1
    least = _SLIGHT * max((abs(each.effect) for each in parts), default=0)
    return [each for each in parts if way * each.effect > least][:_REASONS]


def input_of(card: Card, contribution: Contribution) -> Input:
    return next(each for each in card.inputs if each.name == contribution.input)


def stated(each: Input, value: Cell) -> str:
    """
    >>> [stated(Input(name="", words=words, kind="flag", column=""), False) for words in ("urgent", "signed form")]
    ['not urgent', 'no signed form']
    """
    if each.kind == "flag" and value is not None:
        words = each.words.removeprefix("has ").removesuffix(" flag")
        return words if value else f"{'not' if _is_adjective(words) else 'no'} {words}"
    return f"{each.words} {'blank' if value is None else mention(str(value))}"


def short_name(field: Field) -> str:
    return field.words.removeprefix("is ").removeprefix("has ").removesuffix(" flag")


def row_names(named: ByColumn, keys: int, count: int) -> tuple[str, ...]:
    """
    >>> row_names({"id": [7], "first": ["Ann"], "last": ["Lee"]}, 1, 1), row_names({}, 0, 2)
    (('Ann Lee (7)',), ('row 1', 'row 2'))
    """

    def name(cells: Sequence[Cell]) -> str:
        words = ["blank" if cell is None else mention(str(cell)) for cell in cells]
        key, label = " / ".join(words[:keys]), " ".join(words[keys:])
        return f"{label} ({key})" if key and label else key or label

    return tuple(map(name, zip(*named.values(), strict=True))) or tuple(f"row {at + 1}" for at in range(count))


def rows_in_words(entity: Entity, conditions: list[str]) -> str:
    return f"{plural(entity.words)} where {' and '.join(conditions)}" if conditions else f"all {plural(entity.words)}"


def predicted_words(field: Field, outcome: Label | None) -> str:
    """What the reported figure is: "probability of churn", "probability that status is Open" or "salary"."""
    if outcome is None:
        return field.words
    if field.yes is not None and outcome == field.yes:
        return f"probability of {'being ' * _is_adjective(short_name(field))}{short_name(field)}"
    said = ("no", "yes")[outcome] if isinstance(outcome, bool) else mention(str(outcome))
    return f"probability that {field.words} is {said}"


def _is_adjective(words: str) -> bool:
    return " " not in words and (look_up(words).participle or look_up(words).parts.startswith("a"))


def _summary_headings(card: Card) -> tuple[str, str]:
    if card.report.classes:
        return "probability", "expected_count"
    return f"mean_predicted_{card.column}", f"total_predicted_{card.column}"


def _table(columns: list[tuple[str, list[Cell]]]) -> Table:
    rows = zip(*(cells for _, cells in columns), strict=True)
    return Table(columns=[name for name, _ in columns], rows=[list(row) for row in rows], sql="")
