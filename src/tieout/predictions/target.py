"""What is predicted: a number, or one of a column's classes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from tieout.language.vocabulary import name_words, section
from tieout.predictions.inputs import Floats, coded, numbers
from tieout.predictions.results import Label, PredictionError, Task
from tieout.semantic.config.format import offer_nearest
from tieout.semantic.config.predictors import PredictorConfig
from tieout.semantic.model import Entity, Field, SemanticModel
from tieout.semantic.naming import split_name
from tieout.warehouse.arrays import Array

MIN_ROWS = 30
MIN_CLASS_ROWS = 5
MAX_CLASSES = 50
_FEW_CODES = 20


@dataclass(frozen=True)
class Target:
    field: Field
    values: Floats
    """For every row of the table, its number or its position in `classes`; NaN where there is nothing to learn."""
    classes: tuple[Label, ...] = ()
    """Of two, the positive is the second."""
    positive: Label | None = None
    notes: tuple[str, ...] = ()

    @property
    def task(self) -> Task:
        return "classification" if self.classes else "regression"


@cache
def vocabulary(name: str) -> frozenset[str]:
    """One of the lists about columns in predictions.toml."""
    return frozenset(section("predictions", "columns")[name])


def find_target(target: str, model: SemanticModel) -> tuple[Entity, Field]:
    """Case, spaces and underscores do not matter, and the table may be left out when only one has the column."""
    wanted = _loosely(target)
    every = [(entity, field) for entity in model.entities.values() for field in entity.fields.values()]
    found = (
        [(entity, field) for entity, field in every if f"{entity.name}.{field.name}" == target]
        or [(entity, field) for entity, field in every if _loosely(f"{entity.name}.{field.name}") == wanted]
        or [(entity, field) for entity, field in every if _loosely(field.name) == wanted]
    )
    if len(found) == 1:
        return found[0]
    names = [f"{entity.name}.{field.name}" for entity, field in found or every]
    if found:
        raise PredictionError(f'"{target}" could be {" or ".join(names)}. Name one as TABLE.COLUMN.')
    raise PredictionError(
        f'There is no column "{target[:200]}". Name one as TABLE.COLUMN. {offer_nearest(target, names)}'
    )


def read_target(name: str, field: Field, array: Array, settings: PredictorConfig) -> Target:
    if array.kind in ("date", "timestamp"):
        raise PredictionError(f"{name} is a date. Derive a number of days from it in tieout.yaml, and train on that.")
    codes, labels = coded(array)
    if (settings.task or _task(field, array, len(labels))) == "classification":
        target = _classes(name, field, codes, list(labels), settings.positive)
    elif array.kind == "text":
        raise PredictionError(f"{name} holds text, so it cannot be a regression. Remove its `task` in tieout.yaml.")
    else:
        target = Target(field, numbers(array))
    known = target.values[~np.isnan(target.values)]
    if len(known) < MIN_ROWS:
        raise PredictionError(f"{name} has a value in {len(known)} rows, and training needs at least {MIN_ROWS}.")
    if known.min() == known.max():
        raise PredictionError(f"{name} has the same value in every row, so there is nothing to predict.")
    return target


def class_named(said: Label, classes: Sequence[Label]) -> Label:
    def spelling(label: Label) -> str:
        word = str(label).casefold()
        return "yes" if word in name_words("yes") else "no" if word in name_words("no") else _loosely(word)

    exact = [each for each in classes if str(each) == str(said)]
    if found := exact or [each for each in classes if spelling(each) == spelling(said)]:
        return found[0]
    raise PredictionError(f'"{said}" is not a value that is predicted. {offer_nearest(str(said), map(str, classes))}')


def _task(field: Field, array: Array, distinct: int) -> Task:
    if array.kind in ("text", "boolean") or distinct == 2:
        return "classification"
    names_a_class = field.role != "measure" or field.words.split()[-1] in vocabulary("class")
    return "classification" if array.kind == "integer" and distinct <= _FEW_CODES and names_a_class else "regression"


def _classes(name: str, field: Field, codes: np.ndarray, labels: list[Label], positive: str | None) -> Target:
    counts = dict(zip(labels, np.bincount(codes[codes >= 0], minlength=len(labels)).tolist(), strict=True))
    if field.role == "flag":
        counts = {label: count for label, count in counts.items() if str(label).lower() not in name_words("unknown")}
    if len(counts) > MAX_CLASSES:
        raise PredictionError(
            f"{name} has {len(counts):,} different values, and at most {MAX_CLASSES} classes can be predicted. "
            "Choose a number or a column with fewer values."
        )
    classes = sorted((label for label, count in counts.items() if count >= MIN_CLASS_ROWS), key=str)
    if len(classes) < 2:
        raise PredictionError(f"{name} needs at least two values with {MIN_CLASS_ROWS} rows each to learn from.")
    chosen = _positive(field, classes, counts) if positive is None else class_named(positive, classes)
    if len(classes) == 2:
        classes.sort(key=lambda label: label == chosen)
    rare = [str(label) for label in counts if label not in classes]
    notes = (f"Classes with under {MIN_CLASS_ROWS} rows are never predicted: {', '.join(rare)}.",) if rare else ()
    positions = [classes.index(label) if label in classes else np.nan for label in labels]
    return Target(field, np.array([*positions, np.nan])[codes], tuple(classes), chosen, notes)


def _positive(field: Field, classes: list[Label], counts: dict[Label, int]) -> Label | None:
    """Yes; else the one class that is plainly bad news; else the rarer of two."""
    if yes := [each for each in classes if each == field.yes]:
        return yes[0]
    if len(classes) == 2 and (yes := [each for each in classes if str(each).lower() in name_words("yes")]):
        return yes[0]
    adverse = [each for each in classes if is_adverse(str(each))]
    if adverse and len(adverse) < len(classes):
        return min(adverse, key=lambda each: (len(split_name(str(each))), -counts[each]))
    return min(classes, key=counts.__getitem__) if len(classes) == 2 else None


@lru_cache(maxsize=4096)
def is_adverse(name: str) -> bool:
    """
    >>> is_adverse("Charged Off"), is_adverse("is_late"), is_adverse("Not late"), is_adverse("renewed")
    (True, True, False, False)
    """
    spaced = f" {' '.join(split_name(name))} "
    return any(re.search(rf"(?<! no)(?<! not)(?<! non) {bad} ", spaced) for bad in vocabulary("adverse"))


def _loosely(name: str) -> str:
    return "".join(letter for letter in name.casefold() if letter.isalnum() or letter in ".-+<>")
