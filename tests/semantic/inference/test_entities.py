from datetime import date, timedelta

import pytest

from tieout.semantic.inference import infer

IDS, NAMES, MONEY = [1, 2, 3], ["Ada", "Bo", "Cy"], [10.5, 20.25, 7.75]
EARLY, LATE = ["2020-01-05", "2020-02-06", "2020-03-20"], ["2020-01-25", "2020-04-16", None]


@pytest.fixture(scope="module")
def entities(model_of):
    return model_of(
        tbl_customers={"city": ["Oslo", "Oslo", "Rome"], "customer_id": IDS, "customer_name": NAMES},
        employees={"id": IDS, "first_name": NAMES, "last_name": NAMES, "birth_date": EARLY, "hire_date": EARLY},
        invoices={"invoice_no": IDS, "due_date": EARLY, "invoice_date": EARLY, "tax": MONEY, "amount": MONEY},
        orders={"order_id": [7, 7, 7], "item": NAMES, "freight": MONEY},
        tickets={"ticket_id": IDS, "closed_at": LATE, "opened_at": EARLY},
        stays={"stay_id": IDS, "stay_date": EARLY, "check_in_date": EARLY, "check_out_date": LATE},
        companies={"code": ["A", "B", "C"], "name": NAMES},
    ).entities


@pytest.mark.parametrize(
    ("table", "attribute", "expected"),
    [
        ("tbl_customers", "words", "customer"),
        ("companies", "words", "company"),
        ("orders", "words", "order line"),
        ("tbl_customers", "key", ("customer_id",)),
        ("invoices", "key", ("invoice_no",)),
        ("companies", "key", ("code",)),
        ("orders", "key", ()),
        ("tbl_customers", "label", ("customer_name",)),
        ("employees", "label", ("first_name", "last_name")),
        ("tickets", "label", ()),
        ("invoices", "time", "invoice_date"),
        ("employees", "time", "hire_date"),
        ("tickets", "time", "opened_at"),
        ("companies", "time", None),
        ("invoices", "measure", "amount"),
        ("orders", "measure", None),
        ("tickets", "span", ("opened_at", "closed_at")),
        ("stays", "span", ("check_in_date", "check_out_date")),
        ("invoices", "span", None),
    ],
)
def test_what_a_row_is(entities, table, attribute, expected):
    assert getattr(entities[table], attribute) == expected


def test_a_prefix_on_every_table_is_left_out(model_of):
    model = model_of(acme_products={"id": IDS, "name": NAMES}, acme_stores={"id": IDS, "name": NAMES})
    assert {entity.words for entity in model.entities.values()} == {"product", "store"}


def test_a_declared_key_may_have_several_columns(model_of):
    model = model_of("""CREATE TABLE seats(hall INT, seat INT, PRIMARY KEY (hall, seat));
        INSERT INTO seats VALUES (1, 1), (1, 2), (2, 1)""")
    assert model.entities["seats"].key == ("hall", "seat")


def test_an_old_extract_is_as_of_its_last_event_and_not_a_later_deadline(model_of):
    model = model_of(invoices={"invoice_date": EARLY, "due_date": ["2020-06-30"] * 3, "amount": MONEY})
    assert model.as_of == date(2020, 3, 20)


@pytest.mark.parametrize("days_ago", [3, -200])
def test_current_data_is_as_of_today(model_of, days_ago):
    today = date.today()
    model = model_of(orders={"order_id": [1, 2], "order_date": [EARLY[0], today - timedelta(days=days_ago)]})
    assert today <= model.as_of <= date.today()


def test_data_with_no_dates_is_as_of_today(model_of):
    today = date.today()
    assert today <= model_of(people={"id": IDS, "name": NAMES}).as_of <= date.today()


@pytest.mark.parametrize(
    ("table", "columns", "headline"),
    [
        ("orders", {"order_id": IDS, "tip": MONEY}, None),
        ("orders", {"order_id": IDS, "delivery_fee": MONEY}, None),
        ("policies", {"deductible_amt": MONEY, "written_prem": MONEY}, "written_prem"),
        ("payroll", {"Total OT Paid": MONEY, "Total Other Pay": MONEY, "Total Pay": MONEY}, "Total Pay"),
        ("order_lines", {"po_line": [1, 2, 2], "line_value": MONEY}, "line_value"),
        ("cards", {"bill_amt_jul": MONEY, "bill_amt_aug": MONEY}, None),
        ("statement", {"Withdrawal Amt": MONEY, "Deposit Amt": MONEY}, None),
        ("survey", {"WorkLifeBalance": [1, 4, 2], "MonthlyIncome": MONEY}, "MonthlyIncome"),
        ("products", {"name": NAMES, "price": MONEY, "product_cost": MONEY}, None),
        ("cars", {"purchase_cost": MONEY, "selling_price": MONEY, "sale_date": EARLY}, "revenue"),
        ("order_items", {"order_id": [1, 1, 2], "price": MONEY, "freight_value": MONEY}, "revenue"),
    ],
)
def test_the_headline_is_the_amount_that_a_row_is_about(model_of, table, columns, headline):
    assert model_of(**{table: columns}).entities[table].measure == headline


def test_a_sheet_named_for_its_flag_is_of_what_its_key_names(model_of):
    model = model_of(attrition={"EmployeeNumber": IDS, "Attrition": ["Yes", "No", "No"]})
    assert model.entities["attrition"].words == "employee"


@pytest.mark.parametrize(
    ("rows", "slip"), [(30, "2205-03-01"), (30, "2052-03-01 09:30"), (900, "9999-12-31"), (900, "2022-03-01")]
)
def test_one_mistyped_year_does_not_move_the_as_of_date(model_of, rows, slip):
    days = [date(2020, 3, 20) - timedelta(days=2 * (at % 100)) for at in range(rows)]
    model = model_of(
        orders={"order_id": range(rows + 1), "order_date": [slip, *days]}, visits={"visit_date": EARLY[:2]}
    )
    assert model.as_of == date(2020, 3, 20)


def test_bookings_that_run_on_into_the_future_are_as_of_today(model_of):
    today = date.today()
    days = [today + timedelta(days=10 * at) for at in range(-30, 30)]
    assert today <= model_of(bookings={"booking_id": range(60), "booking_date": days}).as_of <= date.today()


def test_the_as_of_date_costs_no_query_the_second_time(model_of, one_warehouse, monkeypatch):
    model_of(orders={"order_date": ["2205-03-01", *EARLY * 5]})
    monkeypatch.delattr(type(one_warehouse), "run")
    assert infer(one_warehouse).as_of == date(2020, 3, 20)
