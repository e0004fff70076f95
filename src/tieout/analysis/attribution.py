"""Split a change among the members of a dimension, and find the split that says most.

A total's parts are its members' own changes. A ratio's parts are each member's change of rate, at its mean weight, plus
its change of weight, valued at how far its rate is from the overall one. Both kinds add up to the change exactly.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

from tieout.analysis.dimensions import Dimension

MAX_LEADERS = 3
STANDS_OUT = 0.2
"""The least score of a split whose leaders are named as the cause."""
_EACH_MORE = 0.85
"""What a score is multiplied by for each leader after the first."""
FEW_MEMBERS = 30
_MANY = 12
"""With this many members, a dimension shows its own noise."""
_NORMAL_50, _NORMAL_85 = 0.6745, 1.4395
"""Percentiles of the size of a standard normal value."""


@dataclass(frozen=True)
class Cell:
    """The measure over some rows in one period."""

    value: float | None = None
    rows: int = 0
    weight: float | None = None
    """A ratio's denominator."""

    @property
    def amount(self) -> float:
        """A total, or a ratio's numerator."""
        return (self.value or 0.0) * (1.0 if self.weight is None else self.weight)


@dataclass(frozen=True)
class Move:
    before: Cell
    after: Cell

    @property
    def change(self) -> float:
        return (self.after.value or 0.0) - (self.before.value or 0.0)

    @property
    def relative(self) -> float | None:
        """None from zero or below it, where a percentage would mislead."""
        before, after = self.before.value or 0.0, self.after.value or 0.0
        return self.change / before if before > 0 <= after else None

    @property
    def rows(self) -> int:
        return self.before.rows + self.after.rows

    @property
    def is_flat(self) -> bool:
        return math.isclose(self.before.value or 0.0, self.after.value or 0.0, rel_tol=1e-11)


@dataclass(frozen=True)
class Part:
    member: tuple[Any, ...]
    """Its name, then its key if it has one."""
    move: Move
    effect: float
    """What it added to the overall change."""
    size: float
    """Its share of the whole, which is its share of any change that hits every member alike."""
    mix: float = 0.0
    """For a ratio, how much of the effect came from a change of weight."""


@dataclass(frozen=True)
class Split:
    dimension: Dimension
    parts: tuple[Part, ...]
    """Leaders first, then the rest by the size of their effect."""
    leaders: int = 0
    """How many members moved the figure by clearly more than their size would suggest."""
    adds_up: bool = True


Members = dict[tuple[Any, ...], Move]


def merged(moves: Sequence[Move]) -> Move:
    """The move of members taken together, for a measure whose parts add up."""

    def cell(cells: list[Cell]) -> Cell:
        amount, rows = math.fsum(each.amount for each in cells), sum(each.rows for each in cells)
        if cells[0].weight is None:
            return Cell(amount, rows)
        weight = math.fsum(each.weight or 0.0 for each in cells)
        return Cell(amount / weight if weight else None, rows, weight)

    return Move(cell([move.before for move in moves]), cell([move.after for move in moves]))


def parts_of(members: Members, whole: Move) -> list[Part] | None:
    """None when the members overlap, leave rows out, or are measured in a way that does not add."""
    for cells, total in (
        ([move.before for move in members.values()], whole.before),
        ([move.after for move in members.values()], whole.after),
    ):
        if not _adds([cell.amount for cell in cells], total.amount):
            return None
        if total.weight is not None and not _adds([cell.weight or 0.0 for cell in cells], total.weight):
            return None
    if whole.before.weight and whole.after.weight:
        return [_ratio_part(member, move, whole) for member, move in members.items()]
    sizes = {member: abs((move.before if whole.before.rows else move.after).amount) for member, move in members.items()}
    gross = sum(sizes.values()) or 1.0
    return [Part(member, move, move.change, sizes[member] / gross) for member, move in members.items()]


def _adds(parts: list[float], total: float) -> bool:
    return abs(math.fsum(parts) - total) <= 1e-9 * max(abs(total), sum(map(abs, parts)))


def _ratio_part(member: tuple[Any, ...], move: Move, whole: Move) -> Part:
    was = (move.before.weight or 0.0) / (whole.before.weight or 1.0)
    now = (move.after.weight or 0.0) / (whole.after.weight or 1.0)
    rates = [cell.value for cell in (move.before, move.after) if cell.value is not None] or [0.0]
    overall = (whole.before.value or 0.0) + whole.change / 2
    mix = (now - was) * ((rates[0] + rates[-1]) / 2 - overall)
    size = (was + now) / 2
    return Part(member, move, size * (rates[-1] - rates[0]) + mix, size, mix)


def best_split(candidates: Sequence[tuple[Dimension, list[Part]]], whole: Move) -> Split:
    """The split whose few leaders best account for the change. If none has any, a familiar one of few members."""
    noises = {dimension: _noise(parts) for dimension, parts in candidates if len(parts) > 2}
    scored = []
    for dimension, parts in candidates:
        # A few members cannot show both what is usual and what is not, so the other dimensions do.
        usual = median([noise for other, noise in noises.items() if other != dimension] or [0.0])
        noise = max(usual, noises[dimension]) if len(parts) >= _MANY else usual
        least = usual * math.sqrt(
            whole.rows
        )  # One large row is not a cause, unless it moves the whole beyond its noise.
        # What the luckiest of so many members would show by chance, so that no dimension wins by having thousands.
        luck = noise * math.sqrt(2 * math.log(4 * len(parts) * len(candidates)))
        scored.append((*_leaders(parts, whole, luck, least), dimension, parts))
    score, leaders, dimension, parts = max(scored, key=lambda each: round(each[0], 6))
    if score < STANDS_OUT:
        leaders = []
        dimension, parts = max(
            candidates,
            key=lambda each: (
                -max(len(each[1]), FEW_MEMBERS),
                each[0].is_familiar,
                round(_leaders(each[1], whole)[0], 6),
            ),
        )
    rest = sorted((part for part in parts if all(part is not each for each in leaders)), key=lambda p: -abs(p.effect))
    return Split(dimension, (*leaders, *rest), len(leaders))


def unsplit(dimension: Dimension, members: Members) -> Split:
    """Each member's own change, for a measure whose parts do not add. Members with more rows come earlier."""
    rows = sum(move.rows for move in members.values()) or 1
    both = {member: move for member, move in members.items() if None not in (move.before.value, move.after.value)}
    parts = [Part(member, move, move.change, move.rows / rows) for member, move in both.items()]
    return Split(dimension, tuple(sorted(parts, key=lambda part: -abs(part.effect) * part.size**0.5)), adds_up=False)


def _noise(parts: list[Part]) -> float:
    """How far members stray from the usual growth, for each root of a row. With many, their tail is heeded too."""
    growth = median([part.effect / part.size for part in parts if part.size] or [0.0])
    strays = sorted(abs(part.effect - growth * part.size) / math.sqrt(part.move.rows or 1) for part in parts)
    tail = strays[int(0.85 * len(strays))] / _NORMAL_85 if len(strays) >= _MANY else 0.0
    return max(median(strays) / _NORMAL_50, tail)


def _leaders(parts: list[Part], whole: Move, luck: float = 0.0, least: float = 0.0) -> tuple[float, list[Part]]:
    """The best few members, scored by their share of the change less what their size would give them.

    That excess must be more than `least`, and more than `luck` for each root of a row. A share above 1 is marked
    down, since other members then cancel it.
    """
    if whole.is_flat:
        return 0.0, []
    shared, sign = whole.change - sum(part.mix for part in parts), math.copysign(1, whole.change)
    ranked = []
    for part in parts:
        excess = sign * (part.effect - part.size * shared)
        chance = luck * math.sqrt(part.move.rows * max(0.0, 1 - part.size))
        if sign * part.effect > 0 and excess > max(chance, least):
            ranked.append(((excess - chance / 2) / abs(whole.change), part))
    ranked.sort(key=lambda each: -each[0])
    best: tuple[float, list[Part]] = (0.0, [])
    for count in range(1, min(len(ranked), MAX_LEADERS) + 1):
        leaders = [part for _, part in ranked[:count]]
        lift = min(sum(lift for lift, _ in ranked[:count]), 1 - sum(part.size for part in leaders) / 2)
        share = sum(part.effect for part in leaders) / whole.change
        score = lift / max(1.0, share) ** 0.75 * _EACH_MORE ** (count - 1)
        best = max(best, (score, leaders), key=lambda each: each[0])
    return best
