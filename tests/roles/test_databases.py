"""Roles on tables that a server holds."""

import pytest

from tieout import Workspace
from tieout.access import Principal
from tieout.errors import QueryError
from tieout.warehouse import surveying

TABLES = (
    "CREATE TABLE customers (customer_id INT PRIMARY KEY, name VARCHAR(40), quokka VARCHAR(40), salary INT)",
    "CREATE TABLE invoices (invoice_id INT PRIMARY KEY, customer_id INT, amount INT, code VARCHAR(40), day DATE,"
    " paid BOOLEAN, FOREIGN KEY (customer_id) REFERENCES customers (customer_id))",
    "INSERT INTO customers VALUES (1, 'Acme', 'ann', 7777701), (2, 'Zanzibar Ltd', 'bo', 7777702)",
    "INSERT INTO invoices VALUES (1, 2, 7777703, 'Zanzibar', '2019-01-01', true),"
    " (2, 1, 10, '5', '2025-01-01', true), (3, 1, 20, '6', '2025-02-01', false)",
)
CONFIG = """
sources: {{books: {{url: "{}"}}}}
roles:
  rep:
    tables: "*"
    hide: [customers.salary, customers.quokka]
    rows: {{customers: quokka = current_user}}
"""


@pytest.mark.parametrize("kind", ["postgresql", "mariadb"])
def test_a_role_holds_on_a_server(kind, request, tmp_path, leaks, monkeypatch):
    monkeypatch.setattr(surveying, "_FETCHED_CELLS", 5)  # Customers are fetched, and invoices profiled by queries.
    server = request.getfixturevalue(kind)
    database = server.new_database()
    server.execute(*TABLES, database=database)
    (tmp_path / "tieout.yaml").write_text(CONFIG.format(server.url(database)))
    with Workspace.open(tmp_path) as owner:
        ann = owner.acting_for(Principal("ann", "rep"))
        assert ann.ask("total invoice amount for Acme").tables[0].rows == [[30]]
        assert leaks(owner.schema())
        assert not leaks([ann.schema(), ann.sql("FROM customers JOIN invoices USING (customer_id)")])
        for name in ("bo\\' OR 1 = 1 -- ", "BO", "bo "):
            assert owner.acting_for(Principal(name, "rep")).sql("SELECT count(*) FROM invoices").rows == [[0]]
        # PostgreSQL would try this cast on the hidden row first.
        assert ann.sql("SELECT count(*) FROM invoices WHERE CAST(code AS INT) > 5").rows == [[1]]

        server.execute("ALTER TABLE customers DROP COLUMN quokka", database=database)
        with pytest.raises(QueryError) as failure:
            ann.sql("FROM invoices")
        assert not leaks(failure.value)
