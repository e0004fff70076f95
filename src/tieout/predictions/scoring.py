"""Turn a predictor's scores into predictions, each with its reasons."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from tieout.answer import Cell
from tieout.predictions.inputs import Columns, Floats, Input, matrix, taken, value_at
from tieout.predictions.predictor import UNSEEN, Predictor
from tieout.predictions.results import Contribution, Label, Prediction
from tieout.semantic.model import Entity
from tieout.semantic.query import Column, Query

MAX_ROWS = 10_000_000
REST = "everything else"
_CONTRIBUTIONS = 5


def reading_of(entity: Entity, names: Iterable[str]) -> Query:
    return Query(entity.name, tuple(Column(entity.name, name) for name in names))


@dataclass(frozen=True)
class Scorer:
    predictor: Predictor
    outcome: Label | None
    """None for a number; or, with several classes, for whichever is likeliest."""

    def figures(self, scores: Floats) -> Floats:
        """By row, the one figure that is ranked and reported."""
        if self.outcome is None:
            likeliest: Floats = scores.max(axis=1)
            return likeliest
        return scores[:, self.predictor.card.report.classes.index(self.outcome)]

    def stored(self, columns: Columns, row: int, scores: Floats, fold: int, *, explained: bool) -> Prediction:
        card, own = self.predictor.card, taken(columns, np.array([row]))
        rows = matrix(card.inputs, own)
        shown = {each: _shown(each, own, value) for each, value in zip(card.inputs, rows[0], strict=True)}
        return self._prediction(scores, rows, fold, shown if explained else {}).model_copy(
            update={"actual": value_at(own[card.column], 0), "out_of_fold": bool(fold != UNSEEN)}
        )

    def described(self, case: Floats) -> Prediction:
        scores, rows = self.predictor.score_case(case)
        given = zip(self.predictor.card.inputs, case, strict=True)
        return self._prediction(scores, rows, UNSEEN, {each: each.show(at) for each, at in given if not np.isnan(at)})

    def changed(self, row: Floats, fold: int) -> Prediction:
        """By the model that scores the stored row, so that only the change tells the two apart."""
        card = self.predictor.card
        scores = card.link(self.predictor.models[fold].margins(row[None]))[0]
        shown = {each: each.show(value) for each, value in zip(card.inputs, row, strict=True)}
        return self._prediction(scores, row[None], fold, shown)

    def _prediction(self, scores: Floats, rows: Floats, fold: int, shown: dict[Input, Cell]) -> Prediction:
        card = self.predictor.card
        classes, likeliest = card.report.classes, int(scores.argmax())
        outcome = likeliest if self.outcome is None else classes.index(self.outcome)
        figure, typical, contributions = rounded(scores[outcome]), None, []
        if shown:
            explained = self.predictor.explain(rows, fold, outcome, figure)
            effects = {each: rounded(effect) for each, effect in zip(card.inputs, explained.effects, strict=True)}
            largest = sorted((each for each in shown if effects[each]), key=lambda each: -abs(effects[each]))
            contributions = [
                Contribution(input=each.name, value=shown[each], effect=effects[each])
                for each in largest[:_CONTRIBUTIONS]
            ]
            typical = rounded(explained.typical)
            rest = rounded(figure - typical - sum(each.effect for each in contributions))
            contributions.append(Contribution(input=REST, value=None, effect=rest))
        return Prediction(
            value=classes[likeliest] if classes else figure,
            probability=figure if classes else None,
            probabilities={str(label): rounded(chance) for label, chance in zip(classes, scores, strict=False)},
            typical=typical,
            contributions=contributions,
        )


def rounded(value: float) -> float:
    return round(float(value), 6) + 0.0


def _shown(each: Input, row: Columns, value: float) -> Cell:
    """A category is shown as it is stored, even if it was too rare to learn from."""
    if each.kind == "category" and not each.part:
        stored: Cell = value_at(row[each.column], 0)
        return stored
    return each.show(value)
