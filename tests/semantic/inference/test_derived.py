import pytest

from tieout.semantic import query as q
from tieout.semantic.compiler import compile_query

LINES = {"line_id": [1, 2, 3], "quantity": [2, 1, 4], "unit_price": [10.5, 200.0, 25.0]}
GROSS = 21 + 200 + 100


@pytest.fixture
def total(one_warehouse):
    def of(model, name):
        query = q.Query("sales", (q.Aggregate("sum", "sales", q.Column("sales", name)),))
        return float(one_warehouse.run(compile_query(query, model)).rows[0][0])

    return of


def test_revenue_is_quantity_times_price(model_of, total):
    model = model_of(sales=LINES)
    assert total(model, "revenue") == GROSS
    assert model.entities["sales"].measure == "revenue"
    assert model.field("sales", "revenue").description == "quantity × unit price"


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("discount", [0, 0.1, 0.25]),
        ("discount", [None, 0.1, 0.25]),
        ("discount", ["0%", "10%", "25%"]),
        ("discount_pct", [0, 10, 25]),
        ("discount_rate", [0, 0.1, 0.25]),
        ("discount_amount", [None, 20.0, 25.0]),
        ("discount", ["$0.00", "$20.00", "$25.00"]),
    ],
)
def test_each_kind_of_discount_comes_off(model_of, total, column, values):
    model = model_of(sales=LINES | {column: values})
    assert total(model, "revenue") == pytest.approx(GROSS - 45)
    assert total(model, "gross_revenue") == GROSS
    assert "less discount" in model.field("sales", "revenue").description


def test_the_price_may_be_the_products(model_of, total):
    products = {"product_id": [1, 2], "name": ["Pen", "Ink"], "price": [1.5, 4.0]}
    model = model_of(products=products, sales={"product_id": [1, 2, 2], "quantity": [2, 1, 4]})
    assert total(model, "revenue") == 3 + 4 + 16


def test_the_price_charged_is_preferred_to_the_list_price_and_the_cost(model_of, total):
    model = model_of(sales={"list_price": [99.5] * 3, "cost_price": [1.5] * 3} | LINES)
    assert total(model, "revenue") == GROSS


def test_a_stored_total_is_not_worked_out_again(model_of):
    sales = model_of(sales=LINES | {"line_total": [20.5, 190.0, 99.0]}).entities["sales"]
    assert "revenue" not in sales.fields
    assert sales.measure == "line_total"


def test_stock_is_not_revenue(model_of):
    model = model_of(products={"id": [1, 2], "units_in_stock": [5, 9], "unit_price": [1.5, 4.0]})
    assert "revenue" not in model.entities["products"].fields


def test_an_address_gives_a_city_and_a_state(model_of):
    addresses = ["1 Elm St, Boston, MA 02215", "22 Oak Ave, San Diego, CA 92101", "3 Ash Rd, Boston, MA 02110-1234"]
    model = model_of(sales={"id": [1, 2, 3], "address": addresses})
    assert model.field("sales", "city").values == ("Boston", "San Diego")
    assert model.field("sales", "state").values == ("CA", "MA")
