"""From `tieout connect` to answers, on a real server."""

import json

import pytest

from tieout.access import Principal
from tieout.cli import main
from tieout.workspace import Workspace

from ..servers import PASSWORD

ODD_PASSWORD = "a'b\\c@d/e#$f g"


@pytest.fixture
def says(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*args, code=0):
        assert main(list(args)) == code, capsys.readouterr()
        return "".join(capsys.readouterr())

    return run


@pytest.fixture(scope="module")
def url(postgresql):
    name = postgresql.new_database()
    postgresql.execute(
        """CREATE TABLE customers (id int PRIMARY KEY, name text, region text);
        CREATE TABLE orders (id int PRIMARY KEY, customer_id int REFERENCES customers, ordered_on date, amount numeric);
        INSERT INTO customers VALUES (1, 'Ada', 'North'), (2, 'Bo', 'South');
        INSERT INTO orders SELECT n, 1 + n % 2, DATE '2022-01-01' + n, 10 + n % 2 FROM generate_series(0, 729) AS n""",
        f"CREATE ROLE reader LOGIN PASSWORD $x${ODD_PASSWORD}$x$; GRANT SELECT ON orders TO reader",
        database=name,
    )
    return postgresql.url(name)


def test_connecting_keeps_the_password_out_of_the_file(says, url, tmp_path):
    (tmp_path / "tieout.yaml").write_text("# Mine.\nfiscal_year_start: 4\n")
    assert "orders (730 rows)" in says("connect", url, "--name", "shop")
    written = (tmp_path / "tieout.yaml").read_text()
    assert written.startswith("# Mine.") and "${TIEOUT_SHOP_PASSWORD}" in written and PASSWORD not in written
    assert (tmp_path / ".env").stat().st_mode & 0o077 == 0
    answer = json.loads(says("ask", "--json", "total amount by region"))
    assert sorted(answer["tables"][0]["rows"]) == [["North", 3650], ["South", 4015]]
    says("init", "--overwrite")
    assert json.loads(says("check", "--json"))["ok"]
    assert "730" in says("sql", "SELECT count(*) FROM orders")


def test_a_login_sees_what_it_was_granted_whatever_its_password(says, url):
    assert "1 table:" in says("connect", url.replace(f"tieout:{PASSWORD}", f"reader:{ODD_PASSWORD}"))
    assert "730" in says("sql", "SELECT count(*) FROM orders")


def test_a_wrong_password_writes_nothing(says, url, tmp_path):
    shown = says("connect", url.replace(PASSWORD, "hunter2"), code=1)
    assert "password authentication failed" in shown and "hunter2" not in shown
    assert not (tmp_path / "tieout.yaml").exists() and not (tmp_path / ".env").exists()


def test_rules_roles_and_analysis_work_on_a_server(url, tmp_path):
    (tmp_path / "tieout.yaml").write_text(f"""
sources: {{shop: "{url}"}}
tables: {{orders: {{columns: {{age: {{sql: as_of - ordered_on}}}}}}}}
rules: {{fresh: {{table: orders, where: age < 10}}}}
roles: {{north: {{tables: [customers, orders], rows: {{customers: region = 'North'}}}}}}
""")
    (tmp_path / "visits.csv").write_text("visit_id,customer_id,minutes\n1,1,5\n2,2,7\n3,2,1\n")
    with Workspace.open(tmp_path) as workspace:
        assert workspace.ask("how many fresh orders").tables[0].rows == [[10]]
        assert workspace.acting_for(Principal("ann", "north")).ask("total amount").tables[0].rows == [[3650]]
        for question in ("forecast total amount for the next 3 months", "why did total amount change in March 2023"):
            answer = workspace.ask(question)
            assert answer.status == "answered", answer.text
        assert "more than one place" in workspace.ask("total minutes by region").text


def test_what_a_sample_missed_is_looked_up_and_new_rows_count(postgresql, tmp_path):
    name = postgresql.new_database()
    postgresql.execute(
        """CREATE TABLE parcels AS SELECT n AS parcel_id, 'TRK-' || n AS tracking_code, DATE '2020-01-01' + n / 999
        AS sent_on, n % 7 AS weight FROM generate_series(1, 99999) AS n; ANALYZE""",
        database=name,
    )
    (tmp_path / "tieout.yaml").write_text(f"sources: {{post: '{postgresql.url(name)}'}}")
    with Workspace.open(tmp_path) as workspace:
        for number in (31_234, 52_345, 73_456):
            assert workspace.ask(f"total weight of trk-{number}").tables[0].rows == [[number % 7]]
        assert "no rows" in workspace.ask("how many parcels in 2022").text
        postgresql.execute("INSERT INTO parcels VALUES (0, 'TRK-0', '2022-05-05', 1)", database=name)
        assert workspace.ask("how many parcels in 2022").tables[0].rows == [[1]]
        postgresql.execute(f"DROP DATABASE {name} WITH (FORCE)")
        answer = workspace.ask("total weight in 2021")
        assert answer.status == "failed" and 'connection to the source "post"' in answer.text


def test_namesakes_in_two_schemas_are_told_apart(postgresql, tmp_path):
    name = postgresql.new_database()
    tables = "CREATE SCHEMA {0}; CREATE TABLE {0}.customers AS SELECT generate_series(1, {1}) AS customer_id"
    postgresql.execute(tables.format("emea", 5), tables.format("apac", 7), database=name)
    (tmp_path / "tieout.yaml").write_text(f"sources: {{crm: '{postgresql.url(name)}'}}")
    with Workspace.open(tmp_path) as workspace:
        asked = workspace.ask("how many customers are there")
        assert asked.status == "clarify" and "(in emea)" in asked.text and "(in apac)" in asked.text
        assert workspace.ask("how many customers in apac").tables[0].rows == [[7]]
