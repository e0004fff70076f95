import pytest

WHOLE, DECIMAL, FRACTION = [12, 7, 7, 30], [12.5, 7.25, 7.25, 300.1], [0.1, 0.25, 0, 0.1]
DATES = ["2024-01-05", "2024-02-06", "2024-02-06", "2024-03-20"]
ROLES = {
    "sale_id": ([1, 2, 3, 4], "key"),
    "store_id": (WHOLE, "key"),
    "region": (["North", "South", "North", "East"], "dimension"),
    "zip": ([10001, 94107, 10001, 60601], "dimension"),
    "sold_on": (DATES, "time"),
    "year": ([2021, 2022, 2022, 2023], "time"),
    "year_built": ([1921, 1988, 1988, 2003], "time"),
    "fee": ([1990, 2000, 2000, 2010], "measure"),
    "paid": ([5, 9, 14, 2], "measure"),
    "quantity": ([1, 0, 1, 1], "measure"),
    "stars": ([1, 2, 0, 1], "measure"),
    "answer": (["Yes", "No", "Later", "No"], "dimension"),
}
FLAGS = {
    "is_active": ([1, 0, 0, 1], 1),
    "disputed": (["Yes", "No", "No", None], "Yes"),
    "remote": (["N", "Y", "N", "Y"], "Y"),
    "shipped": (["true", "false", "true", "true"], True),
}
UNITS = {
    "amount": (DECIMAL, "money", True),
    "amount_usd": (DECIMAL, "$", True),
    "refund": (["€12.50", "€7.25", "€7.25", "€300.10"], "€", True),
    "unit_price": (DECIMAL, "money", False),
    "discount": (FRACTION, "%", False),
    "days_late": (WHOLE, "days", False),
    "hours_worked": (DECIMAL, "hours", True),
    "units_sold": (WHOLE, None, True),
    "rating": (WHOLE, None, False),
}
WORDS = {
    "InvoiceAmount": "invoice amount",
    "daysLate": "days late",
    "CustomerID": "customer id",
    "ORD_QTY": "order quantity",
    "cust_nm": "customer name",
    "ship_dt": "ship date",
    "unitprice": "unit price",
    "Credit Limit": "credit limit",
    "carpet": "carpet",
}


@pytest.fixture(scope="module")
def model(model_of):
    cases = {"sales": ROLES, "flags": FLAGS, "units": UNITS}
    tables = {table: {name: case[0] for name, case in columns.items()} for table, columns in cases.items()}
    prefixed = dict.fromkeys(["l_quantity", "l_discount", "l_tax", "l_comment"], WHOLE)
    return model_of(**tables, names=dict.fromkeys(WORDS, WHOLE), prefixed=prefixed)


@pytest.mark.parametrize("name", ROLES)
def test_role(model, name):
    assert model.field("sales", name).role == ROLES[name][1]


@pytest.mark.parametrize("name", FLAGS)
def test_a_flag_knows_its_yes(model, name):
    field = model.field("flags", name)
    assert (field.role, field.yes) == ("flag", FLAGS[name][1])


@pytest.mark.parametrize("name", UNITS)
def test_unit_and_whether_a_total_means_anything(model, name):
    field = model.field("units", name)
    assert (field.unit, field.additive) == UNITS[name][1:]


@pytest.mark.parametrize("name", WORDS)
def test_a_name_is_put_into_words(model, name):
    assert model.field("names", name).words == WORDS[name]


def test_a_prefix_on_every_column_is_left_out(model):
    words = [field.words for field in model.entities["prefixed"].fields.values()]
    assert words == ["quantity", "discount", "tax", "comment"]
