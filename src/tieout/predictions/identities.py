"""Find the columns that a number is the plain sum, difference, product or quotient of."""

from collections.abc import Mapping

import numpy as np

from tieout.predictions.inputs import Floats

_ROWS = 1_000
_MAX_COLUMNS = 60
_EXACT = 0.004
"""What rounding leaves unexplained, as a share of the target's own typical deviation."""


def terms_of_identity(columns: Mapping[str, Floats], target: Floats) -> list[str]:
    """Empty if there is none. A weighted sum is a model rather than bookkeeping, and does not count.

    >>> price, count, other = np.random.default_rng(0).uniform(1, 9, (3, 50))
    >>> columns = {"price": price, "count": count, "other": other}
    >>> terms_of_identity(columns, (price * count).round(2)), terms_of_identity(columns, 2 * price + 3 * count)
    (['price', 'count'], [])
    """
    names, target = list(columns)[:_MAX_COLUMNS], target[:_ROWS]
    terms = [(name, np.nan_to_num(columns[name][:_ROWS])) for name in names]
    factors = terms + [
        (name, 1 + sign * values / whole)
        for name, values in terms
        for whole in (1, 100)
        if values.min() >= 0 and whole / 100 < values.max() < whole
        for sign in (-1, 1)
    ]
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = [(name, np.log(values)) for name, values in factors if (values > 0).mean() > 0.9]
        return _unit_terms(terms, target) or _unit_terms(logs, np.log(target)) or _product_and_rest(terms, target)


def _product_and_rest(terms: list[tuple[str, Floats]], target: Floats) -> list[str]:
    """Such as price times quantity, plus freight: the product that best explains what a sum leaves over."""
    if not 2 < len(terms) < len(target) / 4:
        return []
    design = np.column_stack([values for _, values in terms])
    design = (design - design.mean(axis=0)) / np.maximum(design.std(axis=0), 1e-12)
    left = target - target.mean() - design @ np.linalg.lstsq(design, target - target.mean())[0]
    one, other = np.unravel_index(np.triu(np.abs(design.T @ (design * left[:, None])), 1).argmax(), (len(terms),) * 2)
    found = _unit_terms([*terms, ("", terms[one][1] * terms[other][1])], target)
    return list(dict.fromkeys([terms[one][0], terms[other][0], *filter(None, found)])) if "" in found else []


def _unit_terms(terms: list[tuple[str, Floats]], target: Floats) -> list[str]:
    if len(terms) < 2:
        return []
    design = np.column_stack([*(values for _, values in terms), np.ones(len(target))])
    usable = np.isfinite(design).all(axis=1) & np.isfinite(target)
    design, target = design[usable], target[usable]
    if len(target) < len(terms) + 20:
        return []
    allowed = _EXACT * np.abs(target - np.median(target)).mean()
    for _ in range(3):  # A few mistyped rows must not hide it.
        errors = _solve(design, target)[1]
        closest = errors <= np.quantile(errors, 0.96)
        design, target = design[closest], target[closest]
    if _solve(design, target)[1].mean() >= allowed or not np.ptp(target):
        return []
    needed = list(range(len(terms)))
    for at in reversed(range(len(terms))):
        without = [each for each in needed if each != at]
        if _solve(design[:, [*without, -1]], target)[1].mean() < allowed:
            needed = without
    weights = _solve(design[:, [*needed, -1]], target)[0][:-1]
    names = list(dict.fromkeys(terms[at][0] for at in needed))
    return names if len(names) > 1 and np.allclose(np.abs(weights), 1, atol=0.03) else []


def _solve(design: Floats, target: Floats) -> tuple[Floats, Floats]:
    """The least-squares weights, and the size of each row's error."""
    scale = np.maximum(np.abs(design).max(axis=0), 1e-12)
    weights = np.linalg.lstsq(design / scale, target)[0] / scale
    return weights, np.abs(target - design @ weights)
