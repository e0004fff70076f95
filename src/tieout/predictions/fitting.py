"""Choose a learner by cross-validation, measure it, and fit it on every row."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np

from tieout.predictions import metrics
from tieout.predictions.association import outcomes
from tieout.predictions.folds import FOLDS, Folds
from tieout.predictions.inputs import Floats
from tieout.predictions.learners import CORES, Examples, Learner, candidates, quietly
from tieout.predictions.link import Link, fit_link
from tieout.predictions.models import Model

T = TypeVar("T")

CHOOSING_ROWS = 30_000
FOLD_ROWS = 160_000
_SHUFFLED_ROWS = 1_500
_NEAR_TIE = 0.001
"""A linear model this close to the trees is preferred, as the easier to trust."""


@dataclass(frozen=True)
class Fitted:
    learner: Learner
    compared: dict[str, float]
    final: Model
    by_fold: list[Model]
    margins: Floats
    """Each row's, from the model that it was held out of."""
    link: Link
    scores: list[dict[str, float]]
    baselines: list[dict[str, float]]
    importance: Floats


def fit(examples: Examples, folds: Folds, advance: Callable[[float], None]) -> Fitted:
    """`advance` is told each share of the work as it is done, and may raise to stop the rest."""
    total, classes = len(examples.values), examples.classes

    def together(jobs: Iterable[Callable[[], T]], share: float) -> list[T]:
        jobs = list(jobs)

        def run(job: Callable[[], T]) -> T:
            advance(0)
            done = job()
            advance(share / len(jobs))
            return done

        # Whole fits side by side hold up on a busy machine, where one fit's threads would wait for each other.
        with quietly(), ThreadPoolExecutor(min(CORES, FOLDS + 1)) as pool:
            return list(pool.map(run, jobs))

    chosen, sample = examples.thinned(np.arange(total), CHOOSING_ROWS)
    within = replace(folds, of_row=folds.of_row[chosen])
    trials = together((partial(_try, each, sample, within) for each in candidates(len(chosen), classes)), 0.4)
    _, learner, tried = max(trials, key=lambda trial: trial[0] + _NEAR_TIE * (trial[1].name == "linear"))
    compared: dict[str, float] = {each.name: score for score, each, _ in sorted(trials, key=lambda trial: trial[0])}
    learner = learner.for_rows(total, len(chosen), classes)
    margins = np.empty((total, classes if classes > 2 else 1))

    def hold_out(fold: int) -> Model:
        learnt, held = folds.split(fold)
        reusable = len(chosen) == total and fold < FOLDS
        model = tried[fold] if reusable else learner.fit(examples.thinned(learnt, FOLD_ROWS)[1])
        margins[held] = model.margins(examples.rows[held])
        return model

    final, *by_fold = together(
        [partial(learner.fit, examples), *(partial(hold_out, at) for at in range(folds.count))], 0.5
    )
    measured = folds.of_row < FOLDS
    link = fit_link(margins[measured], examples.values[measured], classes)
    judged = together((partial(_judge, examples, folds, at, by_fold[at], margins, link) for at in range(FOLDS)), 0.1)
    scores, baselines, falls = map(list, zip(*judged, strict=True))
    return Fitted(learner, compared, final, by_fold, margins, link, scores, baselines, np.mean(falls, axis=0))


def _try(learner: Learner, examples: Examples, folds: Folds) -> tuple[float, Learner, list[Model]]:
    splits, classes = [folds.split(fold) for fold in range(FOLDS)], examples.classes
    learner, models = learner.tried(examples, splits)
    link = Link(shifts=(0.0,) * classes)
    scores = [
        metrics.headline(examples.values[held], link(model.margins(examples.rows[held])), classes)
        for model, (_, held) in zip(models, splits, strict=True)
    ]
    return float(np.mean(scores)), learner, models


def _judge(
    examples: Examples, folds: Folds, fold: int, model: Model, margins: Floats, link: Link
) -> tuple[dict[str, float], dict[str, float], list[float]]:
    """One fold's metrics, its baseline's, and how far the headline falls as each input is shuffled."""
    (learnt, held), classes = folds.split(fold), examples.classes
    naive = np.tile(outcomes(examples.values[learnt], classes).mean(axis=0), (len(held), 1))
    sample, rng = examples.thinned(held, _SHUFFLED_ROWS)[1], np.random.default_rng(fold)
    # Values come from the whole fold, since the sample holds more than its share of a rare class.
    donors = examples.rows[rng.permutation(held)[: len(sample.values)]]

    def headline(shuffled: int | None) -> float:
        rows = np.where(np.arange(donors.shape[1]) == shuffled, donors, sample.rows)
        return metrics.headline(sample.values, link(model.margins(rows)), classes)

    whole = headline(None)
    return (
        metrics.measure(examples.values[held], link(margins[held]), classes),
        metrics.measure(examples.values[held], naive, classes),
        [whole - headline(at) for at in range(len(examples.inputs))],
    )
