"""The fitted ranker: linear weights that order readings, and small trees that say how far to trust the best."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any
from zlib import crc32

from tieout.answer import MAX_ROWS
from tieout.linking.meanings import GUESSED, Features
from tieout.parser.compose import Candidate, Composed
from tieout.parser.search import Weights
from tieout.semantic.query import tables_in, walk
from tieout.warehouse.rows import Rows

MAX_CONTENDERS = 4
MIN_SHARE = 0.05
"""Readings less likely than this are not run."""

Tree = float | list[Any]
"""A leaf's value, or [feature, threshold, tree if at most the threshold, tree if above]."""


@dataclass(frozen=True)
class Fingerprint:
    """Enough of a result to tell whether another shows the same thing."""

    rows: int
    columns: frozenset[int]
    has_gaps: bool

    def agrees_with(self, other: "Fingerprint") -> bool:
        return self.rows == other.rows and (self.columns <= other.columns or self.columns >= other.columns)


@dataclass(frozen=True)
class Ranker:
    weights: dict[str, float]
    trees: list[Tree]
    threshold: float
    """The confidence from which a question is answered."""

    def confidence(self, evidence: Features) -> float:
        total, known = 0.0, defaultdict(float, evidence)
        for tree in self.trees:
            while isinstance(tree, list):
                feature, threshold, at_most, above = tree
                tree = at_most if known[feature] <= threshold else above
            total += tree
        return 1 / (1 + math.exp(-total))


@cache
def shipped_ranker() -> Ranker:
    return Ranker(**json.loads((files(__package__) / "data/ranker.json").read_bytes()))


@dataclass(frozen=True)
class Contender:
    """A reading, standing for all those that give its result."""

    candidate: Candidate
    share: float
    evidence: Features


def fingerprint(rows: Rows) -> Fingerprint:
    columns = list(zip(*rows.rows[:MAX_ROWS], strict=True))
    sums = frozenset(crc32(repr(sorted(map(str, column))).encode()) for column in columns)
    return Fingerprint(rows.count, sums, len(rows.rows) > 1 and any(None in column for column in columns[:3]))


def not_run(candidate: Candidate) -> Fingerprint:
    """Stands for a result that agrees with no other."""
    return Fingerprint(-1, frozenset({hash(candidate.query)}), False)


def contenders(
    composed: Composed, words: int, weights: Weights, result_of: Callable[[Candidate], Fingerprint | None]
) -> list[Contender]:
    """The likeliest readings with different results. `result_of` gives None for one that cannot run."""
    candidates = composed.candidates
    shares = _softmax([each.score for each in composed.candidates])
    share_of = {id(each): share for each, share in zip(composed.candidates, shares, strict=True)}
    likely = [each for each in candidates[:MAX_CONTENDERS] if each is candidates[0] or share_of[id(each)] >= MIN_SHARE]
    groups: list[tuple[Fingerprint, list[Candidate]]] = []
    for candidate in likely:
        if (result := result_of(candidate)) is None:
            continue
        same = next((group for other, group in groups if other.agrees_with(result)), None)
        if same is None:
            groups.append((result, [candidate]))
        else:
            same.append(candidate)
    totals = [sum(share_of[id(each)] for each in group) for _, group in groups]
    found = []
    for at, (result, group) in enumerate(groups):
        rival = max((total for other, total in enumerate(totals) if other != at), default=0.0)
        found.append(
            Contender(
                group[0],
                totals[at],
                _evidence(composed, group[0], words, weights)
                | {
                    "share": totals[at],
                    "rival": rival,
                    "has_gaps": result.has_gaps,
                    "ties": result.rows > (group[0].query.limit or result.rows) and not group[0].query.per,
                },
            )
        )
    return sorted(found, key=lambda each: -each.share)


def _softmax(scores: Sequence[float]) -> list[float]:
    powers = [math.exp(score - scores[0]) for score in scores]
    return [power / sum(powers) for power in powers]


def _evidence(composed: Composed, candidate: Candidate, words: int, weights: Weights) -> Features:
    general = {
        name: value
        for name, value in candidate.features.items()
        if "|" not in name and not name.startswith(("lead:", "order:", "operator:"))
    }
    weighed = [weights.get(name, 0.0) * value for name, value in candidate.features.items()]
    things = sum(value for name, value in general.items() if name.startswith("tag:") and name.count(":") == 1)
    return (
        general
        | composed.setting
        | {
            "guesses": sum(general.get(name, 0.0) for name in GUESSED),
            "score": candidate.score,
            "score_per_thing": candidate.score / max(things, 1),
            "things": things,
            "nodes": sum(1 for _ in walk(candidate.query)),
            "tables": len(tables_in(candidate.query)),
            "doubts": -sum(value for value in weighed if value < 0),
            "worst_doubt": -min(weighed, default=0.0),
            "words": words,
            "readings": len(composed.candidates),
            "behind_best": composed.candidates[0].score - candidate.score,
            "behind_first_cut": candidate.cut_behind,
            "cut": candidate.cut,
            "first_cut_unread": float(bool(composed.segmentation.unread)),
            "dead_ends": len(composed.dead_ends),
            "behind_dead_end": max((score for score, _ in composed.dead_ends), default=candidate.score - 9)
            - candidate.score,
        }
    )
