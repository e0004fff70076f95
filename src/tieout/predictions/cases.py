"""Check a described case against a predictor's inputs."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from tieout.answer import Cell
from tieout.language.vocabulary import name_words
from tieout.predictions.inputs import EPOCH, Floats, Input
from tieout.predictions.predictor import Card
from tieout.predictions.results import PredictionError
from tieout.predictions.selection import MAX_CATEGORIES
from tieout.predictions.target import class_named
from tieout.semantic.config.format import offer_nearest
from tieout.semantic.naming import split_name


@dataclass(frozen=True)
class Case:
    row: Floats
    """NaN where an input was not given."""
    stated: dict[Input, Cell]
    """What was given, and what follows from that."""
    warnings: tuple[str, ...]


def read_case(card: Card, given: Mapping[str, Cell], stored: Floats | None = None) -> Case:
    """`stored` is a row whose inputs stand wherever none is given."""
    inputs = card.inputs
    stated = {_input_named(name, card): value for name, value in given.items() if value is not None}
    if not stated:
        raise PredictionError(f"A case needs at least one input. {offer_nearest('', [each.name for each in inputs])}")
    known = {each.name: _encoded(each, value) for each, value in stated.items()}
    # A date with no time of day does not say midnight.
    timeless = {each.name for each, value in stated.items() if ":" not in str(value)}
    rest = {} if stored is None else {each.name: value for each, value in zip(inputs, stored, strict=True)}
    for each in inputs:
        affected = each.name not in known and any(name in known for name in each.columns)
        sources = [known.get(name, rest.get(name)) for name in each.columns]
        if affected and None not in sources and not (each.part == "hour" and each.column in timeless):
            known[each.name] = float(each.derive(*(np.array([value]) for value in sources))[0])
    flat = " It is scored as the nearer end of that range would be." * (card.report.learner == "lightgbm")
    warnings = tuple(
        f"{each.words.capitalize()} is outside the range that was learnt from ({each.show(each.low)} to "
        f"{each.show(each.high)}), so the prediction is less sure.{flat}"
        for each in stated
        if each.low is not None and each.high is not None and not each.low <= known[each.name] <= each.high
    )
    row = np.array([(rest | known).get(each.name, np.nan) for each in inputs])
    return Case(row, {each: each.show(known[each.name]) for each in inputs if each.name in known}, warnings)


def _input_named(name: str, card: Card) -> Input:
    exact = [each for each in card.inputs if each.name == name]
    loose = [each for each in card.inputs if split_name(name) in (split_name(each.name), each.words.split())]
    if found := exact or loose:
        return found[0]
    raise PredictionError(
        f'"{name[:80]}" is not an input of {card.report.target}. '
        + offer_nearest(name, [each.name for each in card.inputs])
    )


def _encoded(each: Input, value: Cell) -> float:
    text = str(value).strip()
    try:
        if each.kind == "category":
            return _position(each, text)
        if each.kind == "flag":
            return float(_truth(text))
        if each.kind == "date":
            return (datetime.fromisoformat(text).replace(tzinfo=None) - EPOCH).total_seconds() / 86_400
        if math.isfinite(float(text)):
            return float(text)
    except ValueError:
        pass
    wanted = {"flag": "true or false", "date": "a date such as 2025-12-31"}.get(each.kind, "a number")
    raise PredictionError(f'{each.name} should be {wanted}, not "{text[:80]}".')


def _truth(text: str) -> bool:
    if text.lower() not in name_words("yes") | name_words("no"):
        raise ValueError(text)
    return text.lower() in name_words("yes")


def _position(each: Input, text: str) -> float:
    try:
        return each.positions[str(class_named(text, each.values))]
    except PredictionError:
        common = "the commonest values" if len(each.values) == MAX_CATEGORIES else "the values"
        raise PredictionError(
            f'"{text[:80]}" is not among {common} of {each.name} that were learnt from. '
            + offer_nearest(text, each.values)
        ) from None
