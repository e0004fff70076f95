from datetime import date
from itertools import pairwise, product
from random import Random

from tieout.semantic.joins import MAX_HOPS, JoinGraph
from tieout.semantic.model import Entity, Field, Relationship, SemanticModel
from tieout.warehouse.catalog import Profile


def graph(*links, unique=()):
    """Each link is written as a relationship is named: table.column>table."""
    parts = [link.replace(">", ".").split(".") for link in links]
    entities = {name: Entity(name, (name,), name, {}, 9) for table, _, to in parts for name in (table, to)}
    for table, column, _ in parts:
        entities[table].fields[column] = Field(column, "integer", "key", column, Profile(0, 9, column in unique))
    relationships = tuple(Relationship(table, (column,), to, ("id",)) for table, column, to in parts)
    return JoinGraph(SemanticModel(entities, date(2024, 1, 1), relationships))


def stops(path):
    return [hop.end for hop in path]


SHOP = graph("lines.order>orders", "lines.product>products", "orders.customer>customers", "trucks.depot>depots")


def test_a_table_reaches_itself_in_no_hops_and_an_unrelated_one_not_at_all():
    assert SHOP.path("orders", "orders") == ()
    assert SHOP.path("orders", "trucks") is None


def test_a_path_says_where_rows_multiply_and_which_columns_meet():
    path = SHOP.path("customers", "products")
    assert [(hop.end, hop.to_many, hop.pairs) for hop in path] == [
        ("orders", True, (("id", "customer"),)),
        ("lines", True, (("id", "order"),)),
        ("products", False, (("product", "id"),)),
    ]


def test_rows_do_not_multiply_along_a_pointer_that_never_repeats():
    [hop] = graph("passports.holder>people", unique={"holder"}).path("people", "passports")
    assert not hop.to_many


def test_a_linking_table_is_preferred_to_a_shared_parent():
    joins = graph("buyers.city>cities", "shops.city>cities", "visits.buyer>buyers", "visits.shop>shops")
    assert stops(joins.path("buyers", "shops")) == ["visits", "shops"]


def test_via_chooses_between_two_pointers_to_one_table():
    joins = graph("tickets.flight>flights", "flights.origin>airports", "flights.destination>airports")
    for column in ("origin", "destination"):
        assert joins.path("tickets", "airports", via=f"flights.{column}>airports")[-1].pairs == ((column, "id"),)


def test_a_relationship_that_is_off_the_way_gives_no_path():
    assert SHOP.path("lines", "products", via="orders.customer>customers") is None


def test_through_chooses_between_two_linking_tables():
    joins = graph("loans.reader>readers", "loans.book>books", "reviews.reader>readers", "reviews.book>books")
    for table in ("loans", "reviews"):
        assert stops(joins.path("readers", "books", through=[table])) == [table, "books"]


def test_a_pointer_to_the_same_table_is_taken_only_when_asked_for_and_last():
    joins = graph("tickets.owner>staff", "staff.manager>staff")
    assert stops(joins.path("tickets", "staff")) == ["staff"]
    path = joins.path("tickets", "staff", via="staff.manager>staff")
    assert [hop.pairs for hop in path] == [(("owner", "id"),), (("manager", "id"),)]


def test_a_path_has_a_greatest_length():
    joins = graph(*(f"t{n}.next>t{n + 1}" for n in range(MAX_HOPS + 1)))
    assert len(joins.path("t0", f"t{MAX_HOPS}")) == MAX_HOPS
    assert joins.path("t0", f"t{MAX_HOPS + 1}") is None


def test_in_any_schema_connected_tables_have_an_unbroken_path_with_no_loop():
    random = Random(1)
    for _ in range(200):
        pairs = [random.choices("abcdef", k=2) for _ in range(random.randint(1, 8))]
        joins = graph(*(f"{table}.c{n}>{to}" for n, (table, to) in enumerate(pairs)))
        island = {name: {name} for pair in pairs for name in pair}
        for table, to in pairs:
            joined = island[table] | island[to]
            island |= dict.fromkeys(joined, joined)
        for start, end in product(island, repeat=2):
            path = joins.path(start, end)
            assert (path is not None) == (end in island[start]), (pairs, start, end)
            if path:
                assert (path[0].start, path[-1].end) == (start, end)
                assert all(before.end == after.start for before, after in pairwise(path))
                assert len({start, *stops(path)}) == len(path) + 1
