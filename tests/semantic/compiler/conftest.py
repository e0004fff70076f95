"""A small shop whose answers can be worked out by eye."""

from datetime import date

import duckdb
import pytest

from tieout.semantic.compiler import compile_query
from tieout.semantic.model import Entity, Field, MetricDefinition, Relationship, Rule, SemanticModel
from tieout.warehouse.catalog import Profile

ROWS = """
CREATE TABLE customers(id INT, name TEXT, country TEXT, zip TEXT);
INSERT INTO customers VALUES (1, 'Ada', 'France', '75'), (2, 'Bo', 'Spain', '8'), (3, 'Cy', 'France', NULL);
CREATE TABLE invoices(id INT, customer_id INT, amount DOUBLE, disputed TEXT, issued DATE, year INT);
INSERT INTO invoices VALUES
    (1, 1, 100, 'Yes', '2024-07-05', 2024), (2, 1, 50, 'No', '2024-08-05', 2024),
    (3, 2, 30, 'No', '2023-08-20', 2023), (4, 9, 7, 'No', '2024-09-30', 2024);
CREATE TABLE payments(id INT, invoice_id INT, amount DOUBLE, method TEXT);
INSERT INTO payments VALUES (1, 1, 60, 'card'), (2, 1, 10, 'card'), (3, 2, 50, 'cash');
CREATE TABLE staff(id INT, name TEXT, manager_id INT);
INSERT INTO staff VALUES (1, 'Di', NULL), (2, 'Ed', 1), (3, 'Flo', 1);
"""


def entity(name, words, *fields, **more):
    fields = (Field("id", "integer", "key", f"{words} id"), *fields)
    return Entity(name, (name,), words, {each.name: each for each in fields}, rows=3, key=("id",), **more)


@pytest.fixture
def model():
    entities = [
        entity(
            "customers",
            "customer",
            Field("name", "text", "dimension", "name"),
            Field("country", "text", "dimension", "country"),
            Field("zip", "text", "dimension", "zip"),
            label=("name",),
        ),
        entity(
            "invoices",
            "invoice",
            Field("customer_id", "integer", "key", "customer id"),
            Field("amount", "decimal", "measure", "invoice amount", Profile(0, 4, True), unit="$"),
            Field("disputed", "text", "flag", "disputed", yes="Yes"),
            Field("issued", "date", "time", "invoice date"),
            Field("year", "integer", "time", "year"),
            Field("age", "integer", "measure", "age", None, "days", False, (), "days since issue", "as_of - issued"),
        ),
        entity(
            "payments",
            "payment",
            Field("invoice_id", "integer", "key", "invoice id"),
            Field("amount", "decimal", "measure", "payment amount", unit="$"),
            Field("method", "text", "dimension", "method"),
        ),
        entity(
            "staff",
            "employee",
            Field("name", "text", "dimension", "name"),
            Field("manager_id", "integer", "key", "manager id"),
            label=("name",),
        ),
    ]
    recent = "sum(amount) FILTER (WHERE issued > as_of - 90) / sum(amount)"
    return SemanticModel(
        {each.name: each for each in entities},
        as_of=date(2024, 10, 31),
        relationships=(
            Relationship("invoices", ("customer_id",), "customers", ("id",)),
            Relationship("payments", ("invoice_id",), "invoices", ("id",)),
            Relationship("staff", ("manager_id",), "staff", ("id",)),
        ),
        metrics={"recent": MetricDefinition("recent", "invoices", recent, "recent share", "%")},
        rules={"old": Rule("old", "invoices", "age > 100", "old", description="issued over 100 days ago")},
    )


@pytest.fixture(scope="session")
def shop():
    with duckdb.connect() as connection:
        yield connection.execute(ROWS)


@pytest.fixture
def run(shop, model):
    return lambda query: shop.execute(compile_query(query, model)).fetchall()
