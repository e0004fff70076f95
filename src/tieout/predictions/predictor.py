"""A trained predictor: what it learnt from, its models, and how it scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from tieout.predictions.gaps import Background
from tieout.predictions.inputs import Columns, Floats, Hashes, Input, Positions, matrix, row_hashes, taken
from tieout.predictions.link import Link, per_class
from tieout.predictions.models import Model
from tieout.predictions.results import PredictorReport
from tieout.semantic.config.predictors import PredictorConfig
from tieout.warehouse.catalog import Kind

UNSEEN = -1
"""In place of a fold, for a row that was not learnt from. The last model is the one fitted on every row."""
_NEIGHBOURS = 300
_EXPLAINED_NEIGHBOURS = 4
_GIBBS_STEPS = 3


class Card(BaseModel, frozen=True):
    """All of a predictor that is not an array or a model."""

    report: PredictorReport
    table: str
    column: str
    key: tuple[str, ...]
    kinds: dict[str, Kind]
    """Every column that scoring a stored row reads, with its type in training."""
    inputs: tuple[Input, ...]
    link: Link
    settings: PredictorConfig
    data_version: str

    def contents(self, columns: Columns) -> Hashes:
        """Equal for rows whose inputs are."""
        return row_hashes([columns[name] for name in self.report.features])

    def identities(self, columns: Columns) -> Hashes:
        """Equal for the same row at another time. With no key, a row is known by all that was learnt from it."""
        return row_hashes([columns[name] for name in self.key or (*self.report.features, self.column)])


@dataclass(frozen=True)
class Seen:
    """The rows that were learnt from, in order of identity."""

    identities: Hashes
    contents: Hashes
    folds: NDArray[np.int8]
    margins: Floats
    """Out of fold."""


@dataclass(frozen=True)
class Explained:
    typical: float
    effects: Floats
    """By input, in the prediction's unit."""


@dataclass(frozen=True, eq=False)
class Predictor:
    card: Card
    models: Sequence[Model]
    """One for each fold, and then the one fitted on every row."""
    seen: Seen
    background: Floats
    """A sample of the matrix, over which the inputs that a case leaves out are averaged."""
    background_values: Floats

    def score_rows(self, columns: Columns) -> tuple[Floats, NDArray[np.int8]]:
        """Each row's predictions and fold. No row is scored by a model that learnt from it, even after an edit."""
        seen, identities = self.seen, self.card.identities(columns)
        # Looked up in order, they stay in the processor's cache, which is quicker even with the sorting.
        order, at = np.argsort(identities), np.empty(len(identities), np.intp)
        at[order] = np.minimum(np.searchsorted(seen.identities, identities[order]), len(seen.identities) - 1)
        known = seen.identities[at] == identities
        folds, margins = np.where(known, seen.folds[at], UNSEEN).astype(np.int8), seen.margins[at]
        changed = ~known | (seen.contents[at] != self.card.contents(columns))
        for fold in np.unique(folds[changed]):
            rows = np.flatnonzero(changed & (folds == fold))
            margins[rows] = self.models[fold].margins(matrix(self.card.inputs, taken(columns, rows)))
        return self.card.link(margins), folds

    def score_case(self, case: Floats) -> tuple[Floats, Floats]:
        """The predictions for a row with gaps, and the filled-in rows that explain it.

        Trees read a gap that they never met as zero. So the case is scored as each of the rows most like it in
        what is given, with their values in the gaps, and the predictions are averaged.
        """
        given, classes = ~np.isnan(case), len(self.card.report.classes)
        if given.all():
            return self._predict(case[None]), case[None]
        distances = self._distances(case, given)
        nearest = _nearest(distances, np.arange(len(distances)))
        filled = self._background.filled(case, nearest)
        explaining = filled[:_EXPLAINED_NEIGHBOURS]
        if not classes:
            return self._predict(filled), explaining
        # An extreme case has only milder neighbours, whose gaps are too innocent. So the gaps are drawn from each
        # class in proportion to how likely it has become, which is a few steps of Gibbs sampling, done exactly.
        shares = np.bincount(self.background_values[nearest].astype(int), minlength=classes) / len(nearest)
        steps = np.eye(classes)
        for each in np.unique(self.background_values).astype(int):
            own = _nearest(distances, np.flatnonzero(self.background_values == each))[: 2 * _NEIGHBOURS // classes]
            steps[each] = self._predict(self._background.filled(case, own, each))
        return shares @ np.linalg.matrix_power(steps, _GIBBS_STEPS), explaining

    def explain(self, rows: Floats, fold: int, outcome: int, predicted: float) -> Explained:
        """Shapley values of the margin, averaged over the rows and brought to the prediction's scale."""
        link, parts = self.card.link, self.models[fold].contributions(rows).mean(axis=0)
        typical = link(parts[None, :, -1])[0]
        if not link.shifts:
            return Explained(float(typical[0]), parts[0, :-1])
        effects = per_class(parts[:, :-1].T)
        # A class becomes likelier only by gaining on its rivals, whose weights shift on the way from a typical row.
        way = link(parts[:, -1] + np.linspace(0.05, 0.95, 10)[:, None] * parts[:, :-1].sum(axis=1))
        rivals = np.where(np.arange(len(typical)) == outcome, 0, way + 1e-300)
        weights = (rivals / rivals.sum(axis=1, keepdims=True)).mean(axis=0)
        gains = link.slope * (effects[:, outcome] - effects @ weights)
        start, end = np.clip([typical[outcome], predicted], 1e-12, 1 - 1e-12)
        climb = np.log(end / (1 - end)) - np.log(start / (1 - start))
        return Explained(float(start), gains * ((end - start) / climb if abs(climb) > 1e-6 else end * (1 - end)))

    @cached_property
    def _background(self) -> Background:
        numeric = np.flatnonzero([each.kind == "number" for each in self.card.inputs])
        return Background(self.background, numeric, self.background_values)

    def _predict(self, rows: Floats) -> Floats:
        mean: Floats = self.card.link(self.models[UNSEEN].margins(rows)).mean(axis=0)
        return mean

    def _distances(self, case: Floats, given: NDArray[np.bool_]) -> Floats:
        importance = np.array([max(0, self.card.report.importance[each.name]) for each in self.card.inputs])
        weights = np.sqrt(importance + 0.05 * importance.max() + 1e-9)
        distances = np.zeros(len(self.background))
        for at in np.flatnonzero(given).tolist():
            if self.card.inputs[at].kind in ("category", "flag"):
                distances += weights[at] * (self.background[:, at] != case[at])
            else:
                apart = np.abs(self._background.ranked[at] - self._background.rank(at, case[at]))
                distances += weights[at] * np.nan_to_num(apart, nan=1.0)
        return distances


def _nearest(distances: Floats, among: Positions) -> Positions:
    """In the background's own order, which is random."""
    most = min(_NEIGHBOURS, max(20, len(among) // 15), len(among))
    # Rows that match exactly are all equally good evidence, and no row that does not is as good.
    exact: Positions = among[distances[among] == 0]
    if len(exact) >= min(most, 10):
        return exact[: 2 * _NEIGHBOURS]
    return np.sort(among[np.argpartition(distances[among], most - 1)[:most]])


def fingerprint(card: Card, columns: Columns) -> str:
    """Of the labelled rows, in any order."""
    hashes = row_hashes([columns[name] for name in card.kinds])[~columns[card.column].missing]
    return f"{int(hashes.sum()):016x}"
