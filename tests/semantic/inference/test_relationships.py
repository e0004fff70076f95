import pytest

CUSTOMERS = {"id": [1, 2, 3, 4], "name": ["Ada", "Bo", "Cy", "Di"]}
ORDER_IDS = [11, 12, 13, 14, 15]


def links(model):
    return {(each.table, *each.columns, each.to_table, *each.to_columns) for each in model.relationships}


@pytest.mark.parametrize(
    ("column", "values", "key"),
    [
        ("customer_id", [1, 1, 2, 4, None], "id"),
        ("CustomerID", [1, 1, 2, 4, 4], "id"),
        ("cust_id", [1, 1, 2, 4, 4], "id"),
        ("client_id", [1, 1, 2, 4, 4], "id"),
        ("billing_customer_id", [1, 1, 2, 4, 4], "id"),
        pytest.param("customer_id", [1, 2, 3, 4, 99], "id", id="one orphan"),
        ("customer", ["Ada", "Ada", "Bo", "Di", "Di"], "name"),
    ],
)
def test_a_name_confirmed_by_the_values_is_a_relationship(model_of, column, values, key):
    model = model_of(customers=CUSTOMERS, orders={"order_id": ORDER_IDS, column: values})
    assert links(model) == {("orders", column, "customers", key)}
    assert not model.relationships[0].declared


@pytest.mark.parametrize(
    ("column", "values"),
    [
        pytest.param("customer_id", [71, 71, 72, 73, 74], id="the name fits and the values do not"),
        pytest.param("quantity", [1, 1, 2, 3, 4], id="the values fit and the name does not"),
        pytest.param("warehouse_id", [1, 1, 2, 3, 4], id="a key to a table that is not there"),
        pytest.param("customers", [1, 1, 2, 3, 4], id="a count of customers"),
        pytest.param("customer_rating", [1, 1, 2, 3, 4], id="a figure about the customer"),
    ],
)
def test_a_coincidence_is_not(model_of, column, values):
    assert links(model_of(customers=CUSTOMERS, orders={"order_id": ORDER_IDS, column: values})) == set()


def test_two_tables_numbered_alike_are_not_related(model_of):
    assert links(model_of(customers=CUSTOMERS, products=CUSTOMERS | {"name": ["Pen", "Ink", "Cup", "Mat"]})) == set()


def test_a_column_that_repeats_is_never_pointed_to(model_of):
    visits = {"customer_id": [1, 1, 2], "pages": [3, 4, 5]}
    assert links(model_of(visits=visits, calls={"customer_id": [1, 2, 2], "minutes": [3, 4, 5]})) == set()


def test_a_manager_is_another_row_of_the_same_table(model_of):
    model = model_of(employees=CUSTOMERS | {"reports_to": [None, 1, 1, 2]})
    assert links(model) == {("employees", "reports_to", "employees", "id")}
    assert model.field("employees", "reports_to").role == "key"


def test_two_columns_may_point_to_one_table(model_of):
    airports = {"code": ["OSL", "LIS", "FCO"], "name": ["Gardermoen", "Portela", "Fiumicino"]}
    flights = {"id": ORDER_IDS, "origin": ["OSL", "LIS", "FCO", "OSL", "OSL"]}
    model = model_of(airports=airports, flights=flights | {"destination": ["LIS", "FCO", "OSL", "FCO", "LIS"]})
    assert links(model) == {("flights", "origin", "airports", "code"), ("flights", "destination", "airports", "code")}


def test_a_declared_key_needs_no_likeness_of_names(model_of):
    model = model_of("""CREATE TABLE people(id INT PRIMARY KEY, name TEXT);
        CREATE TABLE pets(id INT PRIMARY KEY, x INT REFERENCES people(id));
        INSERT INTO people VALUES (1, 'Ada'), (2, 'Bo'); INSERT INTO pets VALUES (1, 2), (2, 2)""")
    assert links(model) == {("pets", "x", "people", "id")}
    assert model.relationships[0].declared


def test_a_declared_key_may_have_several_columns(model_of):
    model = model_of("""CREATE TABLE seats(hall INT, place INT, PRIMARY KEY (hall, place));
        CREATE TABLE bookings(h INT, p INT, FOREIGN KEY (h, p) REFERENCES seats(hall, place));
        INSERT INTO seats VALUES (1, 1), (1, 2), (2, 1); INSERT INTO bookings VALUES (1, 2), (1, 2), (2, 1)""")
    assert links(model) == {("bookings", "h", "p", "seats", "hall", "place")}


def test_a_declared_key_that_would_multiply_rows_is_left_out(model_of):
    model = model_of("""CREATE TABLE rates(band INT, rate REAL); CREATE TABLE loans(x INT REFERENCES rates(band));
        INSERT INTO rates VALUES (1, 0.5), (1, 0.7); INSERT INTO loans VALUES (1), (1)""")
    assert links(model) == set()


def test_a_line_number_does_not_point_where_the_product_id_does(model_of):
    lines = {"order_id": ORDER_IDS, "item_id": [1, 2, 1, 1, 2], "product_id": [3, 1, 2, 3, 1]}
    model = model_of(products={"product_id": [1, 2, 3], "name": ["Oak", "Elm", "Ash"]}, order_items=lines)
    assert links(model) == {("order_items", "product_id", "products", "product_id")}


def test_a_key_may_be_named_with_a_word_before_it(model_of):
    staff = {"id": ORDER_IDS, "home_site_cd": [7, 9, 7, 12, 9]}
    model = model_of(offices={"site_cd": [7, 9, 12], "name": ["Oak", "Elm", "Ash"]}, staff=staff)
    assert links(model) == {("staff", "home_site_cd", "offices", "site_cd")}
