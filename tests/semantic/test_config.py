from dataclasses import replace
from datetime import date

import pytest

from tieout import Workspace
from tieout.errors import ConfigError
from tieout.semantic.config import apply_config, load_config
from tieout.semantic.inference import infer
from tieout.settings import Settings
from tieout.warehouse import Warehouse

FILES = {
    "customers.csv": "customer_id,name,region,No,2024,a.b: #c\n"
    "1,Ada,North,Yes,5,x\n2,Bo,North,No,6,y\n3,Cy,South,No,7,z\n",
    "targets.csv": "target_id,year,target\n1,2023,5\n2,2024,6\n",
    "orders.csv": "order_id,customer_id,region,placed_on,quantity,unit_price\n"
    "1,1,North,2024-01-05,2,$5\n2,1,North,2024-02-20,1,$7\n3,2,South,2024-03-15,4,$1\n4,3,South,2024-03-16,4,$1\n",
}


def write(root, files):
    for name, text in files.items():
        (root / name).write_text(text, encoding="utf-8")


@pytest.fixture(scope="module")
def model_of(tmp_path_factory):
    root = tmp_path_factory.mktemp("configured")
    write(root, FILES)
    warehouse = Warehouse(root, Settings())
    warehouse.refresh()
    inferred = infer(warehouse)

    def configured(text):
        write(root, {"tieout.yaml": text})
        return apply_config(load_config(root), inferred, warehouse)

    yield configured
    warehouse.close()


def test_what_is_said_wins_and_the_rest_stays_inferred(model_of):
    model = model_of("""
version: 1
as_of: 2024-06-30
fiscal_year_start: April
tables:
  orders:
    synonyms: Sale
    time:
    columns:
      quantity: {unit: boxes}
      age: {sql: as_of - placed_on, unit: days}
      old: {sql: age > 120}
      size: {sql: CASE WHEN quantity > 2 THEN 'large' ELSE 'small' END}
metrics:
  boxes_sold: {table: orders, sql: sum(quantity)}
""")
    orders, inferred = model.entities["orders"], model_of("").entities["orders"]
    assert (model.as_of, model.fiscal_year_start) == (date(2024, 6, 30), 4)
    assert (orders.synonyms, orders.time, orders.key) == (("sale",), None, inferred.key)
    assert orders.fields["quantity"] == replace(inferred.fields["quantity"], unit="boxes")
    derived = [(each.kind, each.role, each.values) for each in map(orders.fields.get, ("age", "old", "size"))]
    assert derived == [("integer", "measure", ()), ("boolean", "flag", ()), ("text", "dimension", ("large", "small"))]
    assert model.metrics["boxes_sold"].words == "boxes sold"


def test_yaml_does_not_turn_words_into_booleans_or_numbers(model_of):
    model = model_of("""
tables:
  customers:
    columns:
      No: {yes: No, synonyms: [on, 010, 1.10]}
      2024: {additive: no}
""")
    flag = model.field("customers", "No")
    assert (flag.yes, flag.synonyms) == ("No", ("on", "010", "1.10"))
    assert model.field("customers", "2024").additive is False


def test_a_section_pasted_twice_adds_up(model_of):
    pasted = "".join(f"metrics: {{{name}: {{table: orders, sql: count(*)}}}}\n" for name in "ab")
    assert list(model_of(pasted).metrics) == ["a", "b"]


def test_an_inferred_relationship_can_be_removed(model_of):
    assert [each.columns for each in model_of("").relationships] == [("customer_id",)]
    assert model_of("relationships: [{from: orders.customer_id, to: null}]").relationships == ()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tables:\n  orders:\n    lable: x", 'line 3, tables.orders.lable: unknown key. Did you mean "label"?'),
        ("tables: {order: {}}", 'there is no table "order". Did you mean "orders"?'),
        ("tables: {orders: {columns: {quantty: {unit: x}}}}", 'Did you mean "quantity"?'),
        ("tables: {orders: {columns: {quantity: {role: amount}}}}", "quantity.role: should be 'key'"),
        ("tables: {orders: {columns: {quantity: {sql: '1'}}}}", "already stores"),
        ("tables: {orders: {columns: {double: {sql: quantty * 2}}}}", "columns.double.sql: "),
        ("tables: {orders: {time: region}}", "not dates"),
        ("tables: {orders: {key: region}}", "orders.region repeats"),
        ("relationships:\n- {from: orders.region, to: customers.region}", "repeats (North is on 2 rows)"),
        ("relationships:\n- {form: a.b, to: c.d}", 'line 2, relationships[1].form: unknown key. Did you mean "from"?'),
        ("rules: {big: {table: orders, where: x, source: a.md}}", "source and quote go together"),
        ("metrics: {m: {table: orders}}", "metrics.m.sql: is required"),
        ("as_of: 20240", "year-month-day"),
        ("fiscal_year_start: 13", "fiscal_year_start: should be less than or equal to 12"),
        ("as_of: 2024-01-01\nas_of: 2024-01-02", "line 2, as_of: is given twice"),
        ("version: 2", "reads version 1, not 2"),
        ("tables:\n  orders:\n    words: %", "line 3"),
        ("- a list", "should be `name: value` lines"),
        ("a: &a [*a]", "nests over"),
    ],
)
def test_a_mistake_is_named_with_its_place(model_of, text, message):
    with pytest.raises(ConfigError) as raised:
        model_of(text)
    assert message in str(raised.value)


def test_init_round_trips_and_never_loses_a_file(tmp_path, model_of):
    write(tmp_path, FILES)
    with Workspace.open(tmp_path) as workspace:
        written = workspace.init().read_text("utf-8")
        again = model_of(written)
        relationships = tuple(replace(each, declared=False) for each in again.relationships)
        assert replace(again, relationships=relationships) == model_of("")

        write(tmp_path, {"tieout.yaml": "mine: ["})
        with pytest.raises(ConfigError, match="already exists"):
            workspace.init()
        assert workspace.init(overwrite=True).read_text("utf-8") == written
        assert (tmp_path / "tieout.yaml.bak").read_text() == "mine: ["
