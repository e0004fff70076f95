"""The ways of fitting a model that cross-validation chooses between."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import Lasso, LogisticRegression, Ridge

from tieout.predictions.folds import FOLDS
from tieout.predictions.inputs import Floats, Input, Positions
from tieout.predictions.models import Design, Linear, Model, Trees
from tieout.predictions.openmp import needing_openmp

with needing_openmp():
    import lightgbm

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_SMALL = 10_000
_TREE_BUDGET = 200_000_000
"""Rows times trees in the last fit, which bounds its time: a million rows get 200 trees."""

Split = tuple[Positions, Positions]


@dataclass(frozen=True)
class Examples:
    inputs: Sequence[Input]
    rows: Floats
    values: Floats
    classes: int
    weights: Floats
    """How many rows of the table each stands for, relative to the others."""

    @property
    def uneven_weights(self) -> Floats | None:
        """None when they are all alike. Given any weights, a fitter may copy all the rows to scale them."""
        return self.weights if np.ptp(self.weights) else None

    def take(self, positions: Positions) -> "Examples":
        return replace(self, rows=self.rows[positions], values=self.values[positions], weights=self.weights[positions])

    def thinned(self, positions: Positions, most: int) -> tuple[Positions, "Examples"]:
        """A sample of about `most` of these rows. Rare classes are kept whole, and weights undo that."""
        if len(positions) <= most:
            return positions, self.take(positions)
        strata = self.values[positions].astype(int) if self.classes else np.zeros(len(positions), int)
        counts = np.maximum(np.bincount(strata), 1)
        chances = np.clip(most / 4 / len(counts) / counts, most / len(positions), 1)[strata]
        kept = np.random.default_rng(0).random(len(positions)) < chances
        weights = 1 / chances[kept]
        return positions[kept], replace(self.take(positions[kept]), weights=weights / weights.mean())


@dataclass(frozen=True)
class Regularised:
    name: ClassVar[Literal["linear"]] = "linear"
    strength: float
    sparse: bool = False
    """Whether the penalty drives useless terms to zero (L1) or only shrinks them (L2)."""

    def tried(self, examples: Examples, splits: Sequence[Split]) -> tuple["Learner", list[Model]]:
        return self, [self.fit(examples.take(learnt)) for learnt, _ in splits]

    def for_rows(self, rows: int, tried_on: int, classes: int) -> "Learner":
        return self

    def fit(self, examples: Examples) -> Model:
        rows, values = examples.rows, examples.values
        design = Design.of(examples.inputs, rows[:: len(rows) // 50_000 + 1])
        positions, terms = design.terms(rows)
        starts = np.arange(0, terms.size + 1, rows.shape[1], dtype=np.int32)
        sparse = csr_matrix((terms.ravel(), positions.ravel(), starts), shape=(len(rows), design.starts[-1]))
        means = (examples.weights @ sparse) / examples.weights.sum()
        if examples.classes and self.sparse:
            fitter = LogisticRegression(
                C=1 / self.strength, l1_ratio=1, solver="liblinear", intercept_scaling=10, random_state=0
            )
        elif examples.classes:
            fitter = LogisticRegression(C=1 / self.strength, max_iter=200)
        elif self.sparse:
            fitter = Lasso(self.strength * values.std() / len(rows), max_iter=300)
        else:
            fitter = Ridge(self.strength, tol=1e-6, copy_X=False)
        fitter.fit(sparse, values, sample_weight=examples.uneven_weights)
        weights = np.atleast_2d(fitter.coef_).T
        typical = np.add.reduceat(weights * means[:, None], design.starts[:-1])
        return Linear(design, weights, np.atleast_1d(fitter.intercept_), typical)


@dataclass(frozen=True)
class Boosted:
    name: ClassVar[Literal["lightgbm"]] = "lightgbm"
    leaves: int
    rate: float
    rounds: int
    """The most to try; once tried, the number that did best."""
    leaf_rows: int = 20
    grouping: bool = True
    """Whether a split may send several categories each way, which overfits a small table."""

    def tried(self, examples: Examples, splits: Sequence[Split]) -> tuple["Learner", list[Model]]:
        """All folds stop at one round, since stopping each at its own best would flatter it."""
        stop = lightgbm.early_stopping(int(2 / self.rate), verbose=False)
        found: Any = lightgbm.cv(
            self._options(examples),
            self._dataset(examples),
            self.rounds,
            folds=splits,
            callbacks=[stop],
            return_cvbooster=True,
        )["cvbooster"]
        rounds = found.best_iteration if found.best_iteration > 0 else self.rounds
        return replace(self, rounds=rounds), [Trees(each.model_to_string(rounds)) for each in found.boosters]

    def for_rows(self, rows: int, tried_on: int, classes: int) -> "Learner":
        """More rows bear more rounds than the sample did."""
        wanted = self.rounds * min(2.0, (rows / tried_on) ** 0.25)
        rounds = max(1, min(round(wanted), max(30, _TREE_BUDGET // rows // (classes if classes > 2 else 1))))
        return replace(self, rounds=rounds, rate=min(0.3, self.rate * max(1, wanted / rounds)))

    def fit(self, examples: Examples) -> Model:
        return Trees(lightgbm.train(self._options(examples), self._dataset(examples), self.rounds).model_to_string())

    def _dataset(self, examples: Examples) -> lightgbm.Dataset:
        categories = [at for at, each in enumerate(examples.inputs) if each.kind == "category"]
        return lightgbm.Dataset(
            examples.rows, examples.values, weight=examples.uneven_weights, categorical_feature=categories
        )

    def _options(self, examples: Examples) -> dict[str, Any]:
        several = examples.classes > 2
        return {
            "objective": "multiclass" if several else "binary" if examples.classes else "regression",
            "num_class": examples.classes if several else 1,
            "num_leaves": self.leaves,
            "learning_rate": self.rate,
            "min_data_in_leaf": min(self.leaf_rows, max(2, len(examples.values) // 20)),
            "lambda_l2": 5.0 if examples.classes else 1.0,
            "feature_fraction": 0.8,
            "max_cat_to_onehot": 4 if self.grouping else 1_000,
            "min_data_per_group": 20,
            "bin_construct_sample_cnt": 50_000,
            "num_threads": max(1, CORES // (FOLDS + 1)),
            "force_col_wise": True,
            "deterministic": True,
            "seed": 0,
            "verbosity": -1,
        }


Learner = Regularised | Boosted


def candidates(rows: int, classes: int) -> list[Learner]:
    """A small table affords a wider search, and gains more from one."""
    if rows * (classes if classes > 2 else 1) > _SMALL:
        rounds = 300 if classes <= 2 else max(30, 600 // classes)
        return [Boosted(31, 0.12, rounds), Boosted(8, 0.15, rounds), Regularised(1)]
    sparse = [Regularised(strength, sparse=True) for strength in (2, 8)] if classes <= 2 else []
    trees = [
        Boosted(4, 0.1, 500, 10, grouping=False),
        Boosted(16, 0.06, 400, 10, grouping=False),
        Boosted(8, 0.06, 400),
    ]
    return [*trees, Regularised(0.3), Regularised(20), *sparse]


def quietly() -> "warnings.catch_warnings[None]":
    """A fit that has not converged is judged like any other, by how it predicts."""
    return warnings.catch_warnings(action="ignore")
