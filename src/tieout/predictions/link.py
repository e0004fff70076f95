"""From a model's margins to what is reported: calibrated probabilities, or a number within its bounds."""

import numpy as np
from pydantic import BaseModel

from tieout.predictions.inputs import Floats

_FITTED_ROWS = 200_000


class Link(BaseModel, frozen=True):
    slope: float = 1.0
    shifts: tuple[float, ...] = ()
    """One for each class. Empty for a number."""
    floor: float | None = None
    """Zero, for a number that is never negative."""

    def __call__(self, margins: Floats) -> Floats:
        """By row: a probability for each class, or the one number."""
        if not self.shifts:
            return margins if self.floor is None else np.maximum(margins, self.floor)
        scores = self.slope * per_class(margins) + self.shifts
        odds: Floats = np.exp(scores - scores.max(axis=1, keepdims=True))
        odds /= odds.sum(axis=1, keepdims=True)
        return odds


def per_class(margins: Floats) -> Floats:
    """Two classes have one margin, which is the second's."""
    return np.concatenate([np.zeros_like(margins), margins], axis=1) if margins.shape[1] == 1 else margins


def fit_link(margins: Floats, values: Floats, classes: int) -> Link:
    """Platt's scaling of held-out margins, for any number of classes. It keeps the order of the rows."""
    if not classes:
        return Link(floor=0.0 if values.min() >= 0 else None)
    from scipy.optimize import minimize

    sample = np.random.default_rng(0).permutation(len(values))[:_FITTED_ROWS]
    scores, labels = per_class(margins[sample]), values[sample].astype(int)
    # Short of 0 and 1, so that classes that happen to separate do not give certainty.
    doubt = (1 / (np.bincount(labels, minlength=classes) + 2))[labels, None]
    wanted = np.where(np.eye(classes, dtype=bool)[labels], 1 - doubt, doubt / (classes - 1))

    def loss(guess: Floats) -> tuple[float, Floats]:
        given = Link(slope=guess[0], shifts=tuple(guess[1:]))(scores)
        errors = (given - wanted) / len(labels)
        cost = -(wanted * np.log(np.maximum(given, 1e-300))).sum() / len(labels)
        return cost, np.array([(errors * scores).sum(), *errors.sum(axis=0)])

    bounds = [(0.01, 20), *[(None, None)] * classes]
    best = minimize(loss, np.array([1.0, *[0.0] * classes]), jac=True, bounds=bounds, tol=1e-9).x
    return Link(slope=float(best[0]), shifts=tuple(best[1:].tolist()))
