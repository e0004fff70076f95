"""Fit the weights that order readings: a log-linear model that puts its probability on the right candidates."""

from collections import defaultdict

import numpy as np
from scipy import optimize, sparse

from .examples import Example
from .priors import FIXED, PRIORS

PULL_TO_PRIOR = 12.0
PULL_TO_ZERO = 3.0
"""Only near misses are ever compared, so weights that keep far worse readings away need the firmer hold."""
MIN_WORKSPACES = 3
"""A feature seen in fewer would describe a data set rather than English."""


def importance(example: Example) -> float:
    """Questions as analysts type them count for more than Spider's, and the few in other words for more again.

    One asked with a column removed counts for less, since it repeats another.
    """
    spider = example.workspace.startswith("spider")
    if example.case.get("ablated"):
        return 0.25 if spider else 0.75
    return (1.0 if spider else 1.5) * (2 if example.case.get("reworded") else 1)


def fit_weights(examples: list[Example], start: dict[str, float]) -> dict[str, float]:
    mixed = [
        each
        for each in examples
        if not each.case.get("ablated") and len({right for right, _ in each.results.values()}) == 2
    ]
    seen_in = defaultdict(set)
    for example in mixed:
        for candidate in example.composed.candidates:
            for name in candidate.features:
                seen_in[name].add(example.workspace)
    names = sorted(
        ({name for name, places in seen_in.items() if len(places) >= MIN_WORKSPACES} | PRIORS.keys()) - FIXED.keys()
    )
    index = {name: at for at, name in enumerate(names)}
    rows = [candidate.features for example in mixed for candidate in example.composed.candidates]
    cells = [
        (row, index[name], value)
        for row, features in enumerate(rows)
        for name, value in features.items()
        if name in index
    ]
    at_row, at_column, values = zip(*cells, strict=True)
    matrix = sparse.csr_matrix((values, (at_row, at_column)), shape=(len(rows), len(names)))
    right = np.array([example.results[each.query][0] for example in mixed for each in example.composed.candidates])
    sizes = np.array([len(example.composed.candidates) for example in mixed])
    starts, weight = np.cumsum(sizes) - sizes, np.array([importance(example) for example in mixed])
    prior = np.array([PRIORS.get(name, 0.0) for name in names])

    stiffness = np.array(
        [
            PULL_TO_PRIOR if name in PRIORS or name.startswith(("tag:", "lead:", "order:")) else PULL_TO_ZERO
            for name in names
        ]
    )

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = matrix @ weights
        powers = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)) + 1e-30
        total, of_right = np.add.reduceat(powers, starts), np.add.reduceat(powers * right, starts)
        pull = powers / np.repeat(total, sizes) - powers * right / np.repeat(of_right, sizes)
        drift = weights - prior
        value = weight @ np.log(total / of_right) + (stiffness * drift) @ drift / 2
        return value, matrix.T @ (pull * np.repeat(weight, sizes)) + stiffness * drift

    first = np.array([start.get(name, 0.0) for name in names])
    fitted = optimize.minimize(loss, first, jac=True, method="L-BFGS-B", options={"maxiter": 80}).x
    return FIXED | {
        name: round(float(value), 2) for name, value in zip(names, fitted, strict=True) if abs(value) >= 0.03
    }
