"""Random queries on random schemas give what a brute-force evaluation in Python gives."""

import json
import random
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise

import duckdb
import pytest

from tieout.semantic import query as q
from tieout.semantic.codec import dump_query, load_query
from tieout.semantic.compiler import compile_query
from tieout.semantic.reading import read_aloud
from tieout.semantic.results import result_columns
from tieout.warehouse.guard import check

from .by_hand import ByHand
from .random_queries import Queries
from .random_worlds import SHAPES, random_world

CASES = [(shape, seed) for shape in SHAPES for seed in range(4)]


def draw(shape, seed):
    rng = random.Random(f"{shape} {seed}")
    world = random_world(rng, shape)
    queries = Queries(rng, world.model)
    return world, [queries.query() for _ in range(25)]


def comparable(rows, query):
    # The nudge keeps a value that ends in exactly 5 from rounding one way here and the other way there.
    rounded = [
        tuple(
            round(float(value) + 1.234e-9, 6) + 0.0 if isinstance(value, int | float | Decimal) else value
            for value in row
        )
        for row in rows
    ]
    return rounded if query.group_by or query.limit or query.distinct else sorted(rounded, key=repr)


@pytest.mark.parametrize(("shape", "seed"), CASES)
def test_results_match(shape, seed):
    """Half of them as the guard regenerates them, which is how they really run."""
    world, queries = draw(shape, seed)
    by_hand = ByHand(world)
    with duckdb.connect(config={"threads": 1}) as connection:
        world.load(connection)
        for query in queries:
            sql = compile_query(query, world.model)
            if seed % 2:
                sql = check(sql, world.catalog()).sql
            result = connection.execute(sql)
            assert [column[0] for column in result.description] == [
                column.heading for column in result_columns(query, world.model)
            ]
            assert comparable(result.fetchall(), query) == comparable(by_hand.run(query), query), sql


def test_the_cases_use_every_kind_of_node():
    used = {type(node) for case in CASES for node in q.walk(draw(*case)[1])}
    assert used == set(q.Node.__args__)


@pytest.mark.parametrize("shape", SHAPES)
def test_queries_survive_being_stored(shape):
    for query in draw(shape, 0)[1]:
        assert repr(load_query(json.loads(json.dumps(dump_query(query))))) == repr(query)


@pytest.mark.parametrize("shape", SHAPES)
def test_queries_with_different_results_read_differently(shape):
    """Each query is set beside copies of itself that have one part swapped for another query's."""
    world, queries = draw(shape, 0)
    by_hand, seen = ByHand(world), {}
    for query, other in pairwise(queries):
        changes = [{}, {"where": other.where}, {"having": None}, {"limit": 2}, {"ties": False}, {"per": ()}]
        changes += [{"distinct": False}, {"order": query.order[:-1], "ties": False}, {"select": query.select[:1]}]
        for variant in (replace(query, **change) for change in changes):
            earlier = seen.setdefault(read_aloud(variant, world.model), variant)
            assert earlier == variant or by_hand.run(earlier) == by_hand.run(variant)
