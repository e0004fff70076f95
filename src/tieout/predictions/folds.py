"""Split rows for cross-validation the way that the predictor will meet new ones."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tieout.language.lexicon import names_a_party
from tieout.language.vocabulary import name_words
from tieout.predictions.association import binned, clustering, outcomes
from tieout.predictions.inputs import Columns, Floats, Hashes, Positions, coded, numbers
from tieout.predictions.results import PredictionError
from tieout.semantic.config.predictors import PredictorConfig
from tieout.semantic.model import Entity

FOLDS = 5
_DRIFT = 0.05
_CLUSTERED = 0.1
_MIN_GROUPS = 20
_MIN_ROWS_IN_TIME = 300


@dataclass(frozen=True)
class Folds:
    of_row: NDArray[np.int8]
    """The fold that holds each row out. In time order the earliest rows are a sixth, which gives no metric."""
    words: str
    in_time: bool = False

    @property
    def count(self) -> int:
        return FOLDS + self.in_time

    def split(self, fold: int) -> tuple[Positions, Positions]:
        """The rows to learn from, and the rows held out."""
        held = self.of_row == fold
        learnt = (self.of_row < fold) | (self.of_row == FOLDS) if self.in_time and fold < FOLDS else ~held
        return np.flatnonzero(learnt), np.flatnonzero(held)

    def fit(self, values: Floats, classes: int) -> bool:
        """Whether every fold has something to learn and something to measure."""
        sides = [self.split(fold) for fold in range(FOLDS)]
        return all(
            len(np.unique(values[learnt])) >= max(2, classes) and len(np.unique(values[held])) > 1
            for learnt, held in sides
        )


def make_folds(
    entity: Entity, columns: Columns, values: Floats, classes: int, contents: Hashes, settings: PredictorConfig
) -> Folds:
    """`contents` is equal for rows whose inputs and target are."""
    if name := settings.group_by or settings.order_by:
        array = columns[name]
        asked = (
            _grouped(f"the rows of each {name}", coded(array)[0] + 1, values)
            if settings.group_by
            else _in_time(name, numbers(array))
        )
        if asked.fit(values, classes) and (settings.group_by or array.kind != "text"):
            return asked
        raise PredictionError(
            f"{name} cannot make {FOLDS} folds that each hold every outcome. "
            "Change this predictor's group_by or order_by in tieout.yaml."
        )
    outcome = outcomes(values, classes)
    called_for: list[tuple[float, Folds]] = []
    for name, array in columns.items():
        if entity.fields[name].role == "key" and (name,) != entity.key:
            groups = coded(array)[0] + 1
            if groups.max() >= _MIN_GROUPS and (share := clustering(groups, outcome)) >= _CLUSTERED:
                called_for.append((share, _grouped(f"the rows of each {name}", groups, values)))
    # The date on which a customer joined is something about them. Only events are predicted in order.
    are_events = entity.words in name_words("selling") or not (entity.label or names_a_party(entity.words))
    when = columns.get(entity.time or "")
    if are_events and len(values) >= _MIN_ROWS_IN_TIME and when and when.kind in ("date", "timestamp"):
        days = numbers(when)
        if (share := clustering(binned(days, 12), outcome)) >= _DRIFT:
            called_for.append((share, _in_time(when.name, days)))
    twins = np.unique(contents, return_inverse=True)[1]
    if 0.1 < (twins.max() + 1) / len(values) < 0.9 and _has_a_fine_input(columns, twins.max() + 1):
        called_for.append((0.0, _grouped("identical rows", twins, values)))
    called_for.sort(key=lambda each: -each[0])
    return next((folds for _, folds in called_for if folds.fit(values, classes)), None) or _shuffled(values, classes)


def _has_a_fine_input(columns: Columns, distinct_rows: int) -> bool:
    """Then identical rows are copies of one another, and no coincidence."""
    return any(each.kind == "decimal" and len(np.unique(each.values)) > distinct_rows / 2 for each in columns.values())


def _shuffled(values: Floats, classes: int) -> Folds:
    from sklearn.model_selection import KFold, StratifiedKFold

    of_row = np.zeros(len(values), np.int8)
    splitter = (StratifiedKFold if classes else KFold)(FOLDS, shuffle=True, random_state=0)
    for fold, (_, held) in enumerate(splitter.split(values, values)):
        of_row[held] = fold
    return Folds(of_row, f"{FOLDS} {'stratified' if classes else 'shuffled'} folds")


def _grouped(together: str, groups: Positions, values: Floats) -> Folds:
    """Groups are dealt out in order of their mean outcome, so that the folds are alike."""
    means = np.bincount(groups, values) / np.maximum(np.bincount(groups), 1)
    rng = np.random.default_rng(0)
    order = np.lexsort((rng.random(len(means)), means))
    dealt = rng.permuted(np.tile(np.arange(FOLDS, dtype=np.int8), (len(means) // FOLDS + 1, 1)), axis=1).ravel()
    return Folds(dealt[np.argsort(order)][groups], f"{FOLDS} folds that keep together {together}")


def _in_time(name: str, days: Floats) -> Folds:
    with warnings.catch_warnings(action="ignore"):
        edges = np.nanquantile(days, np.arange(1, FOLDS + 1) / (FOLDS + 1))
    block = np.where(np.isnan(days), 0, np.searchsorted(edges, days, side="right"))
    words = f"{FOLDS} folds in order of {name}, each predicted from the rows before it"
    return Folds(((block - 1) % (FOLDS + 1)).astype(np.int8), words, in_time=True)
