"""Forecast one series, and measure the method on the series' own past.

The series is divided by its calendar and seasonal pattern, where it shows one. What is left is carried forward by the
mean of three exponential smoothers: level only, damped trend, and full trend. Each is fitted over a grid of parameters
in a single pass, so the whole method can be run again from many past origins in milliseconds.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from tieout.analysis.history import fewest_for_a_pattern

Values = NDArray[np.float64]

CONFIDENCE = 0.8
FIRST_ORIGIN = 3
_FEWEST_ORIGINS, _ORIGINS, _MOST_ORIGINS = 8, 20, 56
_LONGEST_HISTORY = 400
_LEVELS = (0.05, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 1.0)
_GRID = np.array([*product(_LEVELS, (0.0,), (0.0,)), *product(_LEVELS, (0.0, 0.05, 0.2, 0.5), (0.9, 1.0))])
"""How fast the level adapts, how fast the trend follows it, and how much of the trend survives each step."""


@dataclass(frozen=True)
class BackTest:
    origins: int
    """How many past periods a forecast was made from."""
    reach: int
    """How many periods ahead the longest of those forecasts was checked."""
    miss: float
    """The mean absolute error."""
    mean_actual: float | None
    """The mean size of the values forecast. None when the series changes sign, and a percentage would mislead."""
    naive_miss: float
    """The mean absolute error of repeating the last value."""


@dataclass(frozen=True)
class Projection:
    points: list[float]
    margins: list[float]
    """Half the width of each interval."""
    together: float
    """How far the periods' errors go the same way, from 0 to 1."""
    seasonal: bool
    back_test: BackTest

    def margin_of_sum(self, steps: slice) -> float:
        margins = self.margins[steps]
        return float((self.together * sum(margins) ** 2 + (1 - self.together) * sum(m * m for m in margins)) ** 0.5)


def project(
    history: Sequence[float], horizon: int, season: int, calendars: Sequence[Sequence[float]] = ()
) -> Projection:
    """`season` is the number of periods in a cycle. Each of `calendars` gives a length, such as its working days, for
    every past and future period; the one that makes the history smoothest is used, if any does.

    >>> [round(each) for each in project([10, 20, 30, 20] * 3, horizon=3, season=4).points]
    [10, 20, 30]
    """
    skipped = max(0, len(history) - _LONGEST_HISTORY)
    y, lengths = np.array(history[skipped:], float), [np.array(each[skipped:], float) for each in calendars]
    points, seasonal = _forecast(y, horizon, season, lengths)
    tests = min(_ORIGINS + 2 * (horizon - 1), _MOST_ORIGINS)
    # Errors from before the pattern could be seen would overstate those to come.
    patterned = min(fewest_for_a_pattern(season), len(y) - _FEWEST_ORIGINS) if seasonal else 0
    origins = range(max(FIRST_ORIGIN, len(y) // 3, len(y) - tests, patterned), len(y))
    guessed, actual = np.full((2, len(origins), horizon), np.nan)
    for row, origin in enumerate(origins):
        steps = min(horizon, len(y) - origin)
        guessed[row, :steps] = _forecast(y[:origin], steps, season, lengths)[0]
        actual[row, :steps] = y[origin : origin + steps]
    # The errors of a series that stays above zero grow with its level.
    limits = (y.mean() / 4, np.inf) if y.min() > 0 else (1.0, 1.0)
    errors = (actual - guessed) / np.clip(guessed, *limits)
    spread = _spread(errors)
    z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    student = z * (1 + (z * z + 1) / (4 * max(len(origins) / 2, 1)))  # Overlapping tests count for about half.
    miss, size = float(np.nanmean(np.abs(actual - guessed))), float(np.nanmean(np.abs(actual)))
    tested = BackTest(
        len(origins),
        min(horizon, len(origins)),
        miss,
        size if size and y.min() * y.max() >= 0 else None,
        float(np.nanmean(np.abs(actual - y[np.array(origins) - 1, None]))),
    )
    margins = student * spread * np.clip(points, *limits)
    return Projection(points.tolist(), margins.tolist(), _together(errors), seasonal, tested)


def _forecast(y: Values, horizon: int, season: int, calendars: list[Values]) -> tuple[Values, bool]:
    n = len(y)
    if y.min() <= 0:
        pattern = _pattern(y, season, n + horizon)
        points = _smooth(y - pattern[:n], horizon) + pattern[n:]
        return np.maximum(points, 0) if y.min() == 0 else points, bool(pattern.any())
    logs = np.log(y)
    options = [np.zeros(n + horizon), *(np.log(each[: n + horizon]) for each in calendars)]
    calendar = min(options, key=lambda each: float(np.diff(logs - each[:n]).var()) * (1.1 if each.any() else 1))
    pattern = _pattern(logs - calendar[:n], season, n + horizon)
    factors = np.exp(calendar + pattern)
    return np.maximum(_smooth(y / factors[:n], horizon), 0) * factors[n:], bool(pattern.any())


def _pattern(y: Values, season: int, length: int) -> Values:
    """Each period's seasonal offset, shrunk by how much of it chance would explain.

    It is taken from the steps between periods, which no trend disturbs, so a cycle and a half is enough.
    """
    steps = np.diff(y)
    if season < 2 or len(y) < fewest_for_a_pattern(season):
        return np.zeros(length)
    places = np.arange(1, len(y)) % season
    means = np.bincount(places, steps, season) / np.bincount(places, minlength=season)
    between = ((means[places] - steps.mean()) ** 2).sum() / (season - 1)
    within = ((steps - means[places]) ** 2).sum() / (len(steps) - season)
    by_chance = 1 + 1.5 * (2 / (season - 1) + 2 / (len(steps) - season)) ** 0.5
    if between <= by_chance * within + 1e-18 * float(np.abs(y).max()) ** 2:
        return np.zeros(length)
    offsets = np.cumsum(means - means.mean())
    pattern: Values = ((1 - within / between) * (offsets - offsets.mean()))[np.arange(length) % season]
    return pattern


def _smooth(y: Values, horizon: int) -> Values:
    adapts, follows, survives = _GRID.T
    slope, start = np.polyfit(np.arange(len(y)), y, 1)
    trend = np.where(survives > 0, slope, 0.0)
    level = np.where(adapts >= 0.5, y[0], np.where(survives > 0, start, y[:4].mean())) - survives * trend
    squares = np.zeros(len(_GRID))
    for value in y:
        trend = survives * trend
        error = value - level - trend
        squares += error * error
        level = level + trend + adapts * error
        trend = trend + adapts * follows * error
    best = np.array([np.argmin(np.where(survives == kind, squares, np.inf)) for kind in np.unique(survives)])
    paths = level[best, None] + trend[best, None] * np.cumsum(survives[best, None] ** np.arange(1, horizon + 1), axis=1)
    # Equal weights, but for a smoother that fits far worse than the best.
    weights = ((squares[best].min() + 1e-300) / (squares[best] + 1e-300)) ** 2
    points: Values = weights @ paths / weights.sum()
    return points


def _spread(errors: Values) -> Values:
    """The standard error at each step ahead: a variance that grows in a line, fitted to the back-test's errors."""
    steps = np.broadcast_to(np.arange(errors.shape[1]), errors.shape)[~np.isnan(errors)]
    squares = errors[~np.isnan(errors)] ** 2
    first = float(squares[steps == 0].mean())
    growth = float((squares - first) @ steps / (steps @ steps)) if steps.any() else 0.0
    return np.sqrt(first + max(growth, first / 10) * np.arange(errors.shape[1]))


def _together(errors: Values) -> float:
    rows = np.nan_to_num(errors)
    apart = float((rows**2).sum())
    pairs = float(((rows**2).sum(axis=1) * ((~np.isnan(errors)).sum(axis=1) - 1)).sum())
    return float(np.clip(((rows.sum(axis=1) ** 2).sum() - apart) / pairs, 0.2, 1)) if pairs else 1.0
