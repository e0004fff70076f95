"""A column of stages or outcomes, of which some are won, some lost and the rest still open."""

from dataclasses import dataclass
from functools import lru_cache

from tieout.semantic import query as q
from tieout.semantic.model import Entity
from tieout.semantic.naming import split_name
from tieout.warehouse.catalog import Scalar

_MOST_STAGES = 12


@dataclass(frozen=True)
class Outcomes:
    column: q.Column
    won: q.Filter
    decided: q.Filter
    all_decided: bool


def outcomes_of(entity: Entity) -> Outcomes | None:
    for field in entity.fields.values():
        few = field.role == "dimension" and field.profile and field.profile.distinct <= _MOST_STAGES
        values = field.profile.common if few and field.profile else ()
        won, lost = _won_and_lost(values)
        if won and lost:
            column = q.Column(entity.name, field.name)
            wins = q.Compare("=", column, q.Value(won[0])) if len(won) == 1 else q.OneOf(column, won)
            return Outcomes(column, wins, q.OneOf(column, won + lost), len(won + lost) == len(values))
    return None


@lru_cache(maxsize=4096)
def _won_and_lost(values: tuple[Scalar, ...]) -> list[tuple[Scalar, ...]]:
    return [tuple(each for each in values if word in split_name(str(each))) for word in ("won", "lost")]
