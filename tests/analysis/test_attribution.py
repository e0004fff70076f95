import math
import random

import pytest

from tieout.analysis.attribution import Cell, Move, best_split, merged, parts_of
from tieout.analysis.dimensions import Dimension
from tieout.semantic.query import Column


def averages(*groups):
    """Each group is (average, count) before and after."""
    return {(at,): Move(*(Cell(value if n else None, n, n) for value, n in group)) for at, group in enumerate(groups)}


@pytest.mark.parametrize("seed", range(20))
def test_the_parts_of_an_average_add_up_even_when_members_come_and_go(seed):
    draw = random.Random(seed)
    groups = [[(draw.uniform(-5, 50), draw.choice([0, 1, 7, 90])) for _ in range(2)] for _ in range(8)]
    members = averages([(3, 4), (5, 6)], *groups)
    whole = merged(list(members.values()))
    assert math.fsum(part.effect for part in parts_of(members, whole)) == pytest.approx(whole.change)


def test_an_average_that_falls_while_every_group_rises_is_put_down_to_mix():
    members = averages([(100, 80), (110, 20)], [(10, 20), (12, 80)])
    whole = merged(list(members.values()))
    parts = parts_of(members, whole)
    assert whole.change == pytest.approx(31.6 - 82)
    assert sum(part.effect - part.mix for part in parts) == pytest.approx(0.5 * 10 + 0.5 * 2)


def test_members_that_overlap_have_no_parts():
    members = {("a",): Move(Cell(3, 3), Cell(2, 2)), ("b",): Move(Cell(3, 3), Cell(2, 2))}
    assert parts_of(members, Move(Cell(5, 6), Cell(4, 4))) is None


def test_a_large_member_that_moves_with_the_rest_is_not_the_cause():
    members = {(at,): Move(Cell(size, size), Cell(0.8 * size, size)) for at, size in enumerate((900, 60, 40))}
    whole = merged(list(members.values()))
    split = best_split([(Dimension("shop", Column("t", "shop")), parts_of(members, whole))], whole)
    assert (split.leaders, split.parts[0].member) == (0, (0,))
