"""Fill a described case's gaps from rows that are like it, allowing for how their numbers differ from its own."""

from dataclasses import dataclass, field
from functools import cached_property
from statistics import NormalDist

import numpy as np

from tieout.predictions.association import ranks
from tieout.predictions.inputs import Floats, Positions

_SCORES = np.linspace(-4.5, 4.5, 901)
_SHARES = np.array([NormalDist().cdf(each) for each in _SCORES])
_RIDGE = 0.01
_STANDARD_ERRORS = 3


@dataclass(frozen=True, eq=False)
class Background:
    """A sample of the rows that were learnt from."""

    rows: Floats
    numeric: Positions
    """The inputs that are numbers."""
    classes: Floats
    _covariances: dict[int | None, tuple[Floats, Floats]] = field(default_factory=dict)

    @cached_property
    def ranked(self) -> Floats:
        """By input and row, from 0 to 1."""
        return np.array([ranks(each) for each in self.rows.T])

    def rank(self, at: int, value: float) -> float:
        known = self._ordered[at]
        return float(known.searchsorted(value) + known.searchsorted(value, "right")) / max(1, 2 * len(known))

    def filled(self, case: Floats, like: Positions, of_class: int | None = None) -> Floats:
        """The case once for each of those rows, with their values in its gaps.

        An extreme case has only milder rows near it. So each number in a gap is moved as far as the given ones
        differ, by a regression on normal scores, which keeps it among the values that were seen.
        """
        given = ~np.isnan(case)
        rows = np.where(given, case, self.rows[like])
        stated, gaps = self.numeric[given[self.numeric]], self.numeric[~given[self.numeric]]
        if not len(stated) or not len(gaps):
            return rows
        covariance, telling = self._covariance(of_class)
        among = covariance[np.ix_(stated, stated)] + _RIDGE * np.eye(len(stated))
        slopes = np.linalg.solve(among, telling[np.ix_(stated, gaps)])
        own = self._scored(np.array([self.rank(at, case[at]) for at in stated]))
        shifts = np.nan_to_num(own - self._scores[np.ix_(like, stated)]) @ slopes
        for at, shift in zip(gaps, shifts.T, strict=True):
            known, moved = self._ordered[at], (np.abs(shift) > 0.01) & ~np.isnan(rows[:, at])
            shares = np.interp(self._scores[like[moved], at] + shift[moved], _SCORES, _SHARES)
            rows[moved, at] = known[(shares * len(known)).astype(int)]
        return rows

    @cached_property
    def _ordered(self) -> list[Floats]:
        return [np.sort(each[~np.isnan(each)]) for each in self.rows.T]

    @cached_property
    def _scores(self) -> Floats:
        return self._scored(self.ranked.T)

    def _scored(self, shares: Floats) -> Floats:
        """A value beyond all that were seen counts as the last of them."""
        edge = 0.5 / len(self.rows)
        scores: Floats = np.interp(np.clip(shares, edge, 1 - edge), _SHARES, _SCORES)
        return scores

    def _covariance(self, of_class: int | None) -> tuple[Floats, Floats]:
        """Of the normal scores; and the same, but zero where chance could explain it."""
        if of_class not in self._covariances:
            scores = np.nan_to_num(self._scores if of_class is None else self._scores[self.classes == of_class])
            centred = scores - scores.mean(axis=0)
            covariance, spread = centred.T @ centred / len(scores), centred.std(axis=0)
            by_chance = _STANDARD_ERRORS * np.outer(spread, spread) / np.sqrt(len(scores))
            self._covariances[of_class] = covariance, np.where(np.abs(covariance) > by_chance, covariance, 0)
        return self._covariances[of_class]
