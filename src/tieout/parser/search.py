"""Best-first search over the choices that composing a question makes.

Composition is ordinary code that calls `choose` wherever a question can be read in more than one way. The
search runs it again and again, steering one more choice each time, the most promising first.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count
from typing import TypeVar

from tieout.linking.meanings import Features

T = TypeVar("T")
Weights = Mapping[str, float]
DEAD_END_COST = 1.2


class Unfit(Exception):
    """These choices lead to no query. The message, if there is one, is for the user."""


def score(features: Features, weights: Weights) -> float:
    total = 0.0
    for name, value in features.items():
        if name in weights:
            total += weights[name] * value
    return total


class Trail:
    """One run: the choices it is steered through, then the best-scoring option at each later one."""

    def __init__(self, weights: Weights, steered: tuple[int, ...] = ()) -> None:
        self.weights = weights
        self.features: Features = defaultdict(float)
        self.steered = steered
        self.taken: list[int] = []
        self.scores: list[list[float]] = []

    def note(self, feature: str, value: float = 1.0) -> None:
        self.features[feature] += value

    def pick(self, options: Sequence[tuple[T, Features]]) -> T:
        if not options:
            raise Unfit
        at = 0
        if len(options) > 1:
            scores = [score(features, self.weights) for _, features in options]
            depth = len(self.taken)
            at = self.steered[depth] if depth < len(self.steered) else scores.index(max(scores))
            self.taken.append(at)
            self.scores.append(scores)
        for name, value in options[at][1].items():
            self.features[name] += value
        return options[at][0]

    def choose(self, name: str, options: Mapping[str, T], *cues: str) -> T:
        """Options come in order of preference; what the cues say about each is learnt."""
        return self.pick(
            [
                (
                    value,
                    {
                        "preference": float(rank),
                        f"{name}={label}": 1.0,
                        **{f"{name}={label}|{cue}": 1.0 for cue in cues},
                    },
                )
                for rank, (label, value) in enumerate(options.items())
            ]
        )

    def which(self, name: str, labels: Sequence[str], *cues: str) -> str:
        return self.choose(name, {label: label for label in labels if label}, *cues)


def explore(
    run: Callable[[Trail], T], weights: Weights, *, runs: int, margin: float
) -> Iterator[tuple[T | Unfit, Trail, float]]:
    """Each run's result, trail and score, until the rest promise `margin` less than the best so far."""
    order = count()
    frontier: list[tuple[float, int, tuple[int, ...]]] = [(0.0, next(order), ())]
    best = float("-inf")
    for _ in range(runs):
        if not frontier or -frontier[0][0] < best - margin:
            return
        trail = Trail(weights, heapq.heappop(frontier)[2])
        result: T | Unfit
        try:
            result = run(trail)
        except Unfit as dead_end:
            result = dead_end
        total = score(trail.features, weights)
        yield result, trail, total
        if isinstance(result, Unfit):
            total -= DEAD_END_COST
        else:
            best = max(best, total)
        for depth in range(len(trail.steered), len(trail.taken)):
            scores, taken = trail.scores[depth], trail.taken[depth]
            for other, other_score in enumerate(scores):
                if other != taken:
                    promise = total + other_score - scores[taken]
                    heapq.heappush(frontier, (-promise, next(order), (*trail.taken[:depth], other)))
