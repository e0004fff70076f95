"""Find the way from one table to another along the model's relationships."""

import heapq
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from itertools import count

from tieout.semantic.model import Relationship, SemanticModel

MAX_HOPS = 5


@dataclass(frozen=True)
class Hop:
    relationship: Relationship
    forward: bool
    """From the table that points to the one pointed to."""
    to_many: bool
    """One row may lead to several."""

    @property
    def start(self) -> str:
        return self.relationship.table if self.forward else self.relationship.to_table

    @property
    def end(self) -> str:
        return self.relationship.to_table if self.forward else self.relationship.table

    @property
    def pairs(self) -> tuple[tuple[str, str], ...]:
        """The columns that must be equal, as (start's, end's)."""
        near, far = self.relationship.columns, self.relationship.to_columns
        return tuple(zip(near, far, strict=True) if self.forward else zip(far, near, strict=True))


Path = tuple[Hop, ...]


class JoinGraph:
    def __init__(self, model: SemanticModel) -> None:
        self._hops: dict[str, list[Hop]] = defaultdict(list)
        self._found: dict[tuple[str, str | None, frozenset[str]], dict[str, Path]] = {}
        self.relationships = {relationship.name: relationship for relationship in model.relationships}
        for relationship in model.relationships:
            profile = model.field(relationship.table, relationship.columns[0]).profile
            one_to_one = profile is not None and profile.unique
            self._hops[relationship.table].append(Hop(relationship, forward=True, to_many=False))
            self._hops[relationship.to_table].append(Hop(relationship, forward=False, to_many=not one_to_one))

    def hops(self, table: str) -> list[Hop]:
        return self._hops.get(table, [])

    def path(self, start: str, end: str, via: str | None = None, through: Collection[str] = ()) -> Path | None:
        """The most natural path, empty from a table to itself, or None when there is none.

        With `via`, the path takes that relationship. A table's relationship to itself is taken last and forward.
        """
        if via is None:
            return self._paths(start, None, through).get(end)
        relationship = self.relationships[via]
        if relationship.table == relationship.to_table:
            before = self.path(start, end, None, through)
            return None if before is None else (*before, Hop(relationship, forward=True, to_many=False))
        return self._paths(start, via, through).get(end)

    def _paths(self, start: str, via: str | None, through: Collection[str]) -> dict[str, Path]:
        key = (start, via, frozenset(through))
        if key not in self._found:
            self._found[key] = self._search(*key)
        return self._found[key]

    def _search(self, start: str, via: str | None, through: frozenset[str]) -> dict[str, Path]:
        best: dict[str, Path] = {}
        settled: set[tuple[str, bool, bool]] = set()
        order = count()
        queue: list[tuple[float, int, str, bool, Path]] = [(0.0, next(order), start, via is None, ())]
        while queue:
            cost, _, table, taken, path = heapq.heappop(queue)
            state = (table, taken, bool(path) and path[-1].forward)
            if state in settled:
                continue
            settled.add(state)
            if taken:
                best.setdefault(table, path)
            visited = {start, *(hop.end for hop in path)}
            for hop in self.hops(table) if len(path) < MAX_HOPS else ():
                if hop.end not in visited:
                    step = _cost(path, hop, through)
                    now_taken = taken or hop.relationship.name == via
                    heapq.heappush(queue, (cost + step, next(order), hop.end, now_taken, (*path, hop)))
        return best


def _cost(path: Path, hop: Hop, through: frozenset[str]) -> float:
    cost = 1.0 if hop.forward else 1.2
    if hop.to_many and path and path[-1].forward:
        # Up to a shared parent and down again relates rows that merely have something in common.
        cost += 1.5
    if hop.end in through or hop.relationship.name in through:
        cost *= 0.3
    return cost
