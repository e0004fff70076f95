"""How much of a target one column accounts for by itself, measured by counting rather than by fitting."""

import numpy as np

from tieout.predictions.inputs import Floats, Positions

_ROWS_PER_BIN = 8
_MAX_BINS = 200
_MANY_VALUES = 20


def outcomes(values: Floats, classes: int) -> Floats:
    """One column for a number, or one of zeros and ones for each class."""
    return np.eye(classes)[values.astype(int)] if classes else values[:, None]


def binned(values: Floats, most: int = _MAX_BINS) -> Positions:
    """Bins of about equal size, numbered from 1. A very common value has its own, and 0 is for the missing."""
    known = values[~np.isnan(values)]
    if not len(known):
        return np.zeros(len(values), np.intp)
    edges, bins = np.unique(known), min(most, max(2, len(known) // _ROWS_PER_BIN))
    if len(edges) > bins:
        edges, repeats = np.unique(np.quantile(known, np.linspace(0, 1, bins + 1), method="lower"), return_counts=True)
        edges = np.union1d(edges, np.nextafter(edges[repeats > 1], np.inf))
    return np.where(np.isnan(values), 0, np.searchsorted(edges, values, side="right"))


def skill(groups: Positions, outcome: Floats) -> float:
    """The share of variance gone when each row is predicted by the other rows of its group.

    >>> skill(np.array([0, 0, 1, 1]), np.array([[5.0], [5.0], [9.0], [9.0]]))
    1.0
    """
    centred = outcome - outcome.mean(axis=0)
    others = (np.bincount(groups)[groups] - 1)[:, None]
    sums = np.column_stack([np.bincount(groups, each)[groups] for each in centred.T])
    errors, total = centred - (sums - centred) / np.maximum(others, 1), float((centred**2).sum())
    return 1 - float((errors**2).sum()) / total if total else 0.0


def skill_of_number(values: Floats, outcome: Floats) -> float:
    """The share of variance that any function of the values could explain, from how far neighbours differ.

    The rows must be in random order, since that is how equal values are paired.

    >>> x = np.random.default_rng(0).normal(size=500)
    >>> round(skill_of_number(x, np.maximum(x, 0)[:, None]), 1)
    1.0
    """
    order = np.argsort(values, kind="stable")
    if len(order) < 2 or not (variance := float(outcome.var(axis=0).sum())):
        return 0.0
    kept = 1 - (np.diff(outcome[order], axis=0) ** 2).sum(axis=1) / 2 / variance
    across = kept[np.diff(values[order]) > 0]
    # An income that repeats on each of a customer's rows tells which customer it is, and nothing about the next.
    only_identifies = len(across) >= _MANY_VALUES and across.mean() < 0.5
    return float(min(kept.mean(), across.mean()) if only_identifies else kept.mean())


def ranks(values: Floats) -> Floats:
    """From 0 to 1. Equal values share one, and the missing stay missing."""
    ordered = np.sort(values[~np.isnan(values)])
    middle = np.searchsorted(ordered, values) + np.searchsorted(ordered, values, side="right")
    return np.where(np.isnan(values), np.nan, middle / max(1, 2 * len(ordered)))


def clustering(groups: Positions, outcome: Floats) -> float:
    """The share of variance that lies between groups, beyond what chance puts there; 0 if chance could explain it."""
    from scipy.special import fdtrc

    counts, centred = np.bincount(groups), outcome - outcome.mean(axis=0)
    rows, kinds, total = len(groups), int((counts > 0).sum()), float((centred**2).sum())
    if not 1 < kinds < rows or not total:
        return 0.0
    between = sum(float((np.bincount(groups, each) ** 2 / np.maximum(counts, 1)).sum()) for each in centred.T)
    within = max(total - between, 1e-12 * total) / (rows - kinds)
    chance = fdtrc(kinds - 1, rows - kinds, between / (kinds - 1) / within)
    return 1 - within / (total / (rows - 1)) if chance < 0.002 else 0.0
