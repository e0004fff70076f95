"""How well, and how fast, changes are explained and series forecast.

    python benchmarks/analysis.py [explain] [forecast] [speed]

`forecast` compares with statsmodels' ETS, on generated series and on the real ones that statsmodels ships.
"""

import statistics
import sys
import time
import warnings

import numpy as np
from measuring import demo

from tieout import Workspace
from tieout.analysis.attribution import Cell, Move, best_split, parts_of
from tieout.analysis.dimensions import Dimension
from tieout.analysis.smoothing import project
from tieout.semantic.query import Column

MEMBERS = (3, 4, 6, 12, 40, 150, 2000)
TRIALS = 200
HORIZON = 3
QUESTIONS = {
    "retail": ("Why did revenue fall in March?", "Why did gross margin rise in March?", "Forecast revenue by region"),
    "receivables": ("Why did collections rise in May?", "Forecast collections for the next 3 months"),
}


def explain():
    """Two months of skewed amounts in seven dimensions. One member of a small dimension loses some of its rows."""
    print("rows a month | lost | named first | another named | none named")
    for rows in (500, 5_000):
        for lost in (0.0, 0.3, 0.6):
            outcomes = [_trial(np.random.default_rng(seed), rows, lost) for seed in range(TRIALS)]
            shares = (f"{outcomes.count(each) / TRIALS:.0%}" for each in ("right", "other", "none"))
            print(rows, f"{lost:.0%}", *shares, sep=" | ")


def _trial(random, rows, lost):
    culprit, months = random.integers(4), []
    for month in range(2):
        count = random.poisson(rows * (1 + month * random.normal(0, 0.03)))
        members = np.array([(size * random.random(count) ** 1.5).astype(int) for size in MEMBERS])
        kept = (members[culprit] != 0) | (random.random(count) >= lost * month)
        months.append((members[:, kept], random.lognormal(4, 1, count)[kept]))
    whole = Move(*(Cell(amounts.sum(), len(amounts)) for _, amounts in months))
    candidates = []
    for at, size in enumerate(MEMBERS):
        sums = [
            (np.bincount(m[at], amounts, size).tolist(), np.bincount(m[at], None, size).tolist())
            for m, amounts in months
        ]
        moves = {(i,): Move(*(Cell(total[i], count[i]) for total, count in sums)) for i in range(size)}
        present = {member: move for member, move in moves.items() if move.rows}
        candidates.append((Dimension(str(at), Column("rows", str(at))), parts_of(present, whole)))
    split = best_split(candidates, whole)
    if not split.leaders:
        return "none"
    return "right" if lost and (split.dimension.words, split.parts[0].member) == (str(culprit), (0,)) else "other"


def forecast():
    """The last periods of each series are held out. Errors are relative to those of repeating the last value."""

    print("series | count | method | relative error | inside the 80% interval | CPU ms")
    for name, cases in (("generated", list(_generated())), ("real", list(_real()))):
        for method in (_ours, _ets):
            ratios, inside, started = [], [], time.process_time()
            for values, season in cases:
                past, actual = values[:-HORIZON], values[-HORIZON:]
                points, low, high = method(past, season)
                ratios.append((np.abs(actual - points).mean() + 1e-9) / (np.abs(actual - past[-1]).mean() + 1e-9))
                inside += list((low <= actual) & (actual <= high))
            spent = 1000 * (time.process_time() - started) / len(cases)
            error = statistics.geometric_mean(ratios)
            print(
                name,
                len(cases),
                method.__name__[1:],
                f"{error:.2f}",
                f"{np.mean(inside):.0%}",
                f"{spent:.0f}",
                sep=" | ",
            )


def _ours(past, season):
    """Its time includes the back-test."""
    found = project(past.tolist(), HORIZON, season)
    points, margins = np.array(found.points), np.array(found.margins)
    return points, points - margins, points + margins


def _ets(past, season):
    """The additive model with the best AICc, with and without a damped trend and a season. No back-test."""
    import pandas as pd
    from statsmodels.tsa.exponential_smoothing.ets import ETSModel

    warnings.simplefilter("ignore")  # statsmodels turns its own on when imported.
    seasons = (None, "add") if len(past) >= 2 * season > 2 else (None,)
    fits = [
        ETSModel(
            pd.Series(past),
            trend=trend,
            damped_trend=bool(trend),
            seasonal=seasonal,
            seasonal_periods=seasonal and season,
        ).fit(disp=False)
        for trend in (None, "add")
        for seasonal in seasons
    ]
    frame = min(fits, key=lambda fit: fit.aicc).get_prediction(len(past), len(past) + HORIZON - 1).summary_frame(0.2)
    return frame["mean"].to_numpy(), frame["pi_lower"].to_numpy(), frame["pi_upper"].to_numpy()


def _generated():
    for seed in range(TRIALS):
        random = np.random.default_rng(seed)
        months = np.arange(random.choice([9, 12, 18, 24, 30, 42, 60]) + HORIZON)
        season = random.normal(0, random.choice([0, 0.05, 0.2]), 12)[months % 12]
        level = np.cumsum(random.normal(random.normal(0.005, 0.01), random.choice([0, 0.01, 0.04]), len(months)))
        yield 1000 * np.exp(level + season + random.normal(0, random.choice([0.02, 0.06, 0.15]), len(months))), 12


def _real():
    from statsmodels import datasets
    from statsmodels.datasets import elec_equip

    macro = datasets.macrodata.load_pandas().data
    series = [(macro[name].to_numpy(), 4) for name in ("realgdp", "realcons", "realinv", "realgovt", "m1", "unemp")]
    series += [
        (datasets.co2.load_pandas().data["co2"].resample("MS").mean().interpolate().to_numpy(), 12),
        (datasets.elnino.load_pandas().data.drop(columns="YEAR").to_numpy().ravel(), 12),
        (elec_equip.load().data.to_numpy().ravel(), 12),
        (datasets.nile.load_pandas().data["volume"].to_numpy(), 1),
    ]
    for values, season in series:
        for at, end in enumerate(np.linspace(64, len(values), 15).astype(int)):
            yield values[end - (20, 30, 42, 60)[at % 4] - HORIZON : end].astype(float), season


def speed():
    print("question | first, ms | median of 5 more, ms")
    for name, questions in QUESTIONS.items():
        with demo(name) as folder, Workspace.open(folder) as workspace:
            workspace.ask("How many customers are there?")
            for question in questions:
                answers = [workspace.ask(question) for _ in range(6)]
                assert answers[0].status == "answered", answers[0].text
                times = [each.elapsed_ms for each in answers]
                print(question, f"{times[0]:.0f}", f"{statistics.median(times[1:]):.0f}", sep=" | ")


if __name__ == "__main__":
    parts = {each.__name__: each for each in (explain, forecast, speed)}
    for part in sys.argv[1:] or parts:
        parts[part]()
