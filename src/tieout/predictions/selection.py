"""Choose what to learn from, and give a reason for each column that is left out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tieout.language.vocabulary import name_words
from tieout.predictions.association import binned, clustering
from tieout.predictions.inputs import PART_VALUES, Columns, Input, Part, coded, numbers, taken
from tieout.predictions.leaks import Suspects, find_leaks, nearly_leaks
from tieout.predictions.results import PredictionError
from tieout.predictions.target import Target, vocabulary
from tieout.semantic.config.format import offer_nearest
from tieout.semantic.config.predictors import PredictorConfig
from tieout.semantic.model import Entity, Field
from tieout.warehouse.arrays import Array

IN_DOUBT = "could be read in two ways; `tieout check` says how to settle it"
MAX_CATEGORIES = 200
_INSPECTED_ROWS = 50_000
_FEW_CODES, _MANY_CODES = 15, 50
_SEASONS = 450
"""Within fewer days, the month only repeats the date."""
_PARTS: tuple[Part, ...] = ("hour", "weekday", "month")


@dataclass(frozen=True)
class Selection:
    inputs: tuple[Input, ...]
    excluded: dict[str, str]
    notes: tuple[str, ...]


def columns_to_read(entity: Entity, target: Field, settings: PredictorConfig) -> list[str]:
    """A derived column may look at other rows or at today, so it is read only when asked for."""
    for name in (*settings.asked_for, *settings.exclude):
        if name not in entity.fields:
            raise PredictionError(
                f'predictors.{entity.name}.{target.name} in tieout.yaml names "{name}", which {entity.name} does '
                f"not have. {offer_nearest(name, entity.fields)}"
            )
    wanted = {target.name, *entity.key, *settings.asked_for}
    return [name for name, field in entity.fields.items() if field.sql is None or name in wanted]


def select_inputs(entity: Entity, target: Target, columns: Columns, settings: PredictorConfig) -> Selection:
    """`columns` holds the labelled rows."""
    values = target.values[~np.isnan(target.values)]
    names = [name for name in columns if name != target.field.name]
    excluded = {name: reason for name in names if (reason := _unfit(entity, target.field, columns[name], settings))}
    sample = np.random.default_rng(0).permutation(len(values))[:_INSPECTED_ROWS]
    inspected = taken({name: columns[name] for name in names if name not in excluded}, sample)
    suspects = Suspects(entity, target, inspected, values[sample])
    excluded |= {name: why for name, why in find_leaks(suspects).items() if name not in settings.include}
    kept = [name for name in names if name not in excluded]
    if not kept:
        reasons = "".join(f" {name} {reason}." for name, reason in excluded.items())
        raise PredictionError(
            f"No column is left to predict {entity.name}.{target.field.name} from.{reasons} To use one anyway, "
            "list it under `include` for this predictor in tieout.yaml."
        )
    inputs = [_input(entity.fields[name], columns[name]) for name in kept]
    inputs += [each for each in _from_dates(entity, inputs) if _matters(each, suspects)]
    inputs = [_with_range(each, columns) for each in inputs]
    in_order = {name: excluded[name] for name in names if name in excluded}
    return Selection(tuple(inputs), in_order, tuple(_notes(entity, kept, suspects, settings)))


def _unfit(entity: Entity, target: Field, array: Array, settings: PredictorConfig) -> str | None:
    field, known = entity.fields[array.name], array.values[~array.missing]
    if field.name in settings.exclude:
        return "is excluded in tieout.yaml"
    if not len(known) or (len(known) == len(array.values) and known.min() == known.max()):
        return "never varies"
    if field.name in settings.include:
        return None
    if field.sql is not None:
        return "is derived"
    if target.sql and re.search(rf"(?<!\w){re.escape(field.name)}(?!\w)", target.sql, re.IGNORECASE):
        return "leaks the target: it is defined from this column"
    if field.role == "key" and field.kind not in ("date", "timestamp", "decimal"):
        # A few codes that many rows share, like those of five depots, are categories.
        few = not _has_more_than(min(_FEW_CODES, len(known) / _MANY_CODES), known)
        return None if few else "is an identifier"
    if field.kind in ("time", "other"):
        return "is of a type that cannot be learnt from"
    if array.kind == "text":
        counts = np.sort(np.bincount(known))[::-1][:MAX_CATEGORIES]
        if counts[counts >= 3].sum() < 0.3 * len(known):
            return "is an identifier or free text: its values hardly repeat"
    if array.kind == "integer" and _is_a_code(field, known):
        return "is an identifier"
    return None


def _is_a_code(field: Field, known: np.ndarray) -> bool:
    """Row numbers, postcodes and the like."""
    if field.role == "dimension" and field.unit is None and not vocabulary("ordered") & set(field.words.split()):
        return _has_more_than(_MANY_CODES, known)
    return int(known.max()) - int(known.min()) == len(known) - 1 and len(np.unique(known)) == len(known)


def _has_more_than(distinct: float, known: np.ndarray) -> bool:
    """The first rows nearly always tell, and counting a million different values takes most of a second."""
    return any(len(np.unique(some)) > distinct for some in (known[:_INSPECTED_ROWS], known))


def _input(field: Field, array: Array) -> Input:
    plain = Input(
        name=field.name, words=field.words.removeprefix("is "), kind="number", column=field.name, unit=field.unit
    )
    if array.kind in ("date", "timestamp"):
        return plain.model_copy(update={"kind": "date"})
    if array.kind == "boolean" or (array.kind == "integer" and field.role == "flag" and field.yes == 1):
        return plain.model_copy(update={"kind": "flag"})
    words = set(field.words.split())
    is_code = field.role == "key" or (
        field.role == "dimension" and words & (name_words("numbering") | vocabulary("class"))
    )
    if array.kind != "text" and not (array.kind == "integer" and is_code):
        return plain
    codes, labels = coded(array)
    counts = np.bincount(codes[codes >= 0])
    common = [str(labels[at]) for at in np.argsort(-counts, kind="stable")[:MAX_CATEGORIES] if counts[at]]
    return plain.model_copy(update={"kind": "category", "values": tuple(sorted(common)), "unit": None})


def _from_dates(entity: Entity, inputs: list[Input]) -> Iterator[Input]:
    dates = [each for each in inputs if each.kind == "date"]
    main = next((each for each in dates if each.column == entity.time), None)
    stored = {word for each in inputs for word in each.words.split()}
    for date in dates:
        for part in _PARTS:
            if part not in stored:
                values = PART_VALUES.get(part, ())
                yield Input(
                    name=f"{date.name}.{part}",
                    words=part if date is main else f"{part} of {date.words}",
                    kind="category" if values else "number",
                    column=date.column,
                    part=part,
                    values=values,
                )
        if main and date is not main:
            start, end = sorted((date, main), key=lambda each: str(getattr(entity.fields[each.name].profile, "low", 0)))
            yield Input(
                name=f"{end.name}-{start.name}",
                words=f"days from {start.words} to {end.words}",
                kind="number",
                column=end.column,
                since=start.column,
            )


def _matters(derived: Input, suspects: Suspects) -> bool:
    """Most parts of most dates are noise, which a small table cannot afford."""
    if derived.part == "month" and np.nanmax(days := suspects.numeric[derived.column]) - np.nanmin(days) < _SEASONS:
        return False
    return clustering(binned(derived.read(suspects.columns), 24), suspects.outcome) > 0


def _with_range(each: Input, columns: Columns) -> Input:
    if each.kind not in ("number", "date"):
        return each
    values = each.read(columns) if each.part or each.since else numbers(columns[each.column])
    if np.isnan(values).all():
        return each
    return each.model_copy(update={"low": float(np.nanmin(values)), "high": float(np.nanmax(values))})


def _notes(entity: Entity, kept: list[str], suspects: Suspects, settings: PredictorConfig) -> Iterator[str]:
    strong = nearly_leaks(suspects, [name for name in kept if name not in settings.include])
    if 0 < len(strong) <= 2:  # When many columns are that telling, the target is simply easy.
        yield f"Most of the target follows from {' or '.join(strong)} alone. Exclude what is known only afterwards."
    if protected := [name for name in kept if vocabulary("protected") & set(entity.fields[name].words.split())]:
        yield f"It learns from {', '.join(protected)}. Exclude what the law or your policy bars from such decisions."
