import duckdb
import pytest

from tieout.warehouse.catalog import Catalog, Profile, StoredColumn, StoredTable, UnreadableFile

DATA = """
SET TimeZone = 'UTC';
CREATE TABLE orders (id INT, customer_id INT, amount DECIMAL(9, 2), status TEXT, placed DATE);
INSERT INTO orders VALUES (1, 1, 10.10, 'open', '2024-01-31'), (2, 1, 20.25, 'paid', '2024-02-29'),
    (3, 2, NULL, 'paid', '2024-03-03'), (4, 2, 45.50, NULL, '2024-12-30');
CREATE TABLE customers (id INT, name TEXT, joined DATE, address STRUCT(city TEXT));
INSERT INTO customers VALUES (1, 'Ada Lovelace', '2023-05-01', {city: 'London'}),
    (2, 'Grace Hopper', '2024-02-01', {city: 'New York'}), (3, NULL, NULL, NULL);
CREATE TABLE "odd names" AS SELECT 1 AS "Unit Price", 2 AS "select", 3 AS "2024", 4 AS "名前";
CREATE SCHEMA retail; CREATE TABLE retail.items AS SELECT 'a' AS sku, 15 AS price;
CREATE SCHEMA wholesale; CREATE TABLE wholesale.items AS SELECT 'a' AS sku, 9 AS price;
CREATE SCHEMA memory.temp; CREATE TABLE memory.temp.items AS SELECT 'b' AS sku;
"""


@pytest.fixture(scope="package")
def database():
    """Holds the catalog's tables, and a table `secrets` that the catalog does not list."""
    with duckdb.connect(config={"enable_external_access": False, "threads": 1}) as connection:
        yield connection.execute(DATA).execute("CREATE TABLE secrets AS SELECT 1 AS id, 'hidden' AS name")


@pytest.fixture(scope="package")
def catalog(database):
    listed = database.execute(
        """SELECT schema_name, table_name, list(column_name ORDER BY column_index) FROM duckdb_columns()
        WHERE NOT internal AND table_name <> 'secrets' GROUP BY ALL ORDER BY ALL"""
    ).fetchall()
    tables = [
        StoredTable(
            (name,) if schema == "main" else (schema, name),
            tuple(StoredColumn(column, "other", Profile(0, 0, False)) for column in columns),
            rows=0,
            files=(),
        )
        for schema, name, columns in listed
    ]
    unreadable = UnreadableFile("Refunds.xlsx", "refunds", "it is protected by a password.")
    return Catalog({table.name: table for table in tables}, (unreadable,), version="1")
