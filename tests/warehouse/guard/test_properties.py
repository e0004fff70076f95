"""Random SQL, with DuckDB itself as the judge of what it means and what it reads."""

import random
import re
from contextlib import suppress
from pathlib import Path

import duckdb
import pytest

from tieout.errors import QueryError
from tieout.warehouse.guard import check

SEEDS = range(4)
ATOMS = ["id", "customer_id", "amount", "2", "0", "1.5", "NULL", "true", "'1'"]
FORMS = [
    *(f"$ {operator} $" for operator in ["+", "-", "*", "/", "//", "%", "^", "||", "&", "|", "<<", "=", "<>", "<"]),
    *[
        "$ AND $",
        "$ OR $",
        "NOT $",
        "- $",
        "($)",
        "($)::INT",
        "id::TEXT",
        "$ IS NULL",
        "$ IS NOT NULL",
        "$ IS NOT TRUE",
    ],
    *["$ IN ($, $)", "$ NOT IN ($, $)", "$ BETWEEN $ AND $", "$ NOT BETWEEN $ AND $", "$ IS DISTINCT FROM $"],
    *["$ LIKE '1%'", "$ NOT LIKE '1%'", "coalesce($, $)", "CASE WHEN $ THEN $ ELSE $ END", "(SELECT $)"],
]
QUERIES = [
    "SELECT id FROM @",
    "SELECT id FROM @",
    "SELECT id FROM ($)",
    "WITH @ AS ($) SELECT id FROM ($)",
    "WITH @ AS ($), @ AS ($) SELECT id FROM @",
    "WITH RECURSIVE @ AS (($) UNION ($)) SELECT id FROM @",
    "WITH RECURSIVE @ AS ($), @ AS ($) SELECT id FROM @",
    "($) UNION ($)",
    "SELECT a.id FROM @ a JOIN ($) b ON true",
    "SELECT (SELECT max(id) FROM ($)) AS id FROM @",
]


def expression(rng, depth):
    form = rng.choice(FORMS if depth and rng.random() < 0.8 else ATOMS)
    return re.sub(r"\$", lambda _: expression(rng, depth - 1), form)


def query(rng, depth):
    form = re.sub("@", lambda _: rng.choice(["orders", "secrets", "SECRETS", "customers"]), rng.choice(QUERIES))
    return re.sub(r"\$", lambda _: query(rng, depth - 1) if depth else "SELECT 1 AS id", form)


def rows(database, sql):
    with suppress(duckdb.Error):
        return repr(database.execute(sql).fetchall())


@pytest.mark.parametrize("seed", SEEDS)
def test_regenerating_keeps_the_value_of_an_expression(seed, catalog, database):
    rng, compared = random.Random(seed), 0
    for _ in range(250):
        sql = f"SELECT {expression(rng, 3)} FROM orders ORDER BY id"
        if expected := rows(database, sql):
            assert rows(database, check(sql, catalog).sql) == expected, sql
            compared += 1
    assert compared > 50


@pytest.mark.parametrize("seed", SEEDS)
def test_a_query_passes_just_when_it_reads_only_listed_tables(seed, catalog):
    rng, verdicts = random.Random(seed), set()
    with duckdb.connect() as listed:
        listed.execute("CREATE TABLE orders (id INT); CREATE TABLE customers (id INT)")
        for _ in range(150):
            sql = query(rng, 2)
            runs = rows(listed, sql) is not None
            try:
                checked = check(sql, catalog)
            except QueryError:
                # DuckDB does not look inside a CTE that nothing uses; the guard does.
                assert "secrets" in sql.lower(), sql
                verdicts.add("refused")
                continue
            verdicts.add("passed")
            if not runs:
                with pytest.raises(duckdb.Error, match="Duplicate CTE name"):
                    listed.execute(checked.sql)
    assert verdicts == {"passed", "refused"}


@pytest.mark.parametrize("seed", SEEDS)
def test_damaged_sql_is_refused_or_passes_but_never_crashes_or_leaks(seed, catalog, database):
    rng, refused = random.Random(seed), 0
    lines = [
        line for file in sorted(Path(__file__).parent.glob("*.sql")) for line in file.read_text("utf-8").splitlines()
    ]
    statements = [re.findall(r"\w+|'[^']*'|\S", line.partition("--")[0]) for line in lines if line[:2] != "--"]
    for _ in range(500):
        words = list(rng.choice(statements) or ["SELECT"])
        donor = rng.choice(statements) or ["secrets"]
        at, start = rng.randrange(len(words)), rng.randrange(len(donor))
        words[at : at + rng.randrange(3)] = donor[start : start + rng.randrange(4)]
        try:
            checked = check(" ".join(words), catalog)
        except QueryError:
            refused += 1
            continue
        with suppress(duckdb.Error):
            assert "hidden" not in str(database.execute(checked.sql).fetchmany(10)), checked.sql
    assert 0 < refused < 500
