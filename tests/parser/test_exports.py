"""Exports whose rows must not all be added together."""

import pytest

from tieout import Workspace

HEADINGS = "invoice,customer,due_date,balance\n"
MONTH_ENDS = {
    "aging_2024-01-31.csv": f"{HEADINGS}A1,Ibis,2024-01-10,100\nA2,Kite,2024-02-20,20\nA3,Ibis,2024-01-10,3\n",
    "aging_2024-02-29.csv": f"{HEADINGS}A1,Ibis,2024-01-10,60\nA2,Kite,2024-03-15,500\nA5,Ibis,2024-03-15,7\n",
}
DOCUMENTS = {
    "invoices.csv": "doc_no,type,amount\nD1,Invoice,1000\nD2,Credit Note,200\nD3,Invoice,500\nD4,Payment,700\n"
}
STATEMENT = {
    "statement.csv": "seq,date,account,money_out,money_in,balance\n1,2024-01-05,Main,,100,100\n"
    "2,2024-01-05,Spare,,7,7\n3,2024-02-02,Main,30,,70\n4,2024-02-02,Main,,5,75\n"
}
BALANCES = {
    "invoices.csv": "invoice_no,due_date,amount,balance\nI1,2024-01-05,100,0\nI2,2024-01-09,20,5\nI3,2024-02-01,3,0\n"
}
MARKED_PAID = {
    "invoices.csv": "invoice_id,due_date,amount,status\nI1,2024-01-05,100,Paid\nI2,2024-01-09,20,Open\n"
    "I3,2024-02-01,3,Open\n",
    "payments.csv": "payment_id,invoice_id,payment_date,amount\nP1,I1,2024-01-04,98\nP2,I2,2024-02-03,5\n",
}
CARDS = {"cards.csv": "card_no,type,fee\nC1,Card,5\nC2,Virtual Card,2\nC3,Card,5\nC4,Fob,1\n"}
STAFF = {
    "employees.csv": "employee_id,hire_date,termination_date\nE1,2021-01-04,\n"
    "E2,2021-05-03,2023-06-30\nE3,2022-02-01,\n"
}
LEAVERS = {
    "employees.csv": "employee_id,hire_date,termination_date,status\nE1,2023-01-04,2023-09-01,Terminated\n"
    "E2,2023-05-03,2024-06-30,Terminated\nE3,2024-07-01,,Active\n"
}
VENDORS = {"vendors.csv": "vendor_id,name,payment_terms_days\n1,Ibis,30\n2,Kite,60\n30,Lark,30\n"}
CURRENCIES = {"invoices.csv": "invoice_no,amount,currency\nI1,1000,USD\nI2,90000,JPY\nI3,20,USD\n"}


def ask(folder, files, question):
    for name, text in files.items():
        (folder / name).write_text(text)
    with Workspace.open(folder) as workspace:
        return workspace.ask(question)


@pytest.mark.parametrize(
    ("files", "question", "figure"),
    [
        (MONTH_ENDS, "Total balance", 567),
        (MONTH_ENDS, "Total balance in January 2024", 123),
        (MONTH_ENDS, "How much is overdue?", 60),
        (STATEMENT, "Total balance", 82),
        (STATEMENT, "Total balance at the end of January 2024", 107),
        (DOCUMENTS, "How many invoices are there?", 2),
        (DOCUMENTS, "Total invoiced", 1500),
        (DOCUMENTS, "How many rows are in the invoices table?", 4),
        (CARDS, "How many cards are there?", 4),
        (BALANCES, "Total amount of invoices with a balance of 0", 103),
        (BALANCES, "Total amount of invoices with no balance", 103),
        (MARKED_PAID, "How much is outstanding?", 18),
        (STAFF, "How many employees do we have?", 2),
        (STAFF, "How many employees have we hired?", 3),
        (LEAVERS, "How many employees were hired and terminated in 2023?", 1),
        (VENDORS, "How many vendors are on net 30?", 2),
    ],
)
def test_only_the_rows_that_are_meant_count(tmp_path, files, question, figure):
    answer = ask(tmp_path, files, question)
    assert [table.rows for table in answer.tables] == [[[figure]]], answer.text


def test_amounts_in_different_currencies_are_not_ranked(tmp_path):
    answer = ask(tmp_path, CURRENCIES, "Which invoice has the highest amount?")
    assert answer.status == "declined"
    assert "several currencies" in answer.text


def test_the_top_reason_is_the_commonest(tmp_path):
    rows = "refund_id,reason,amount\nR1,Damaged,5\nR2,Damaged,7\nR3,Late,900\nR4,Damaged,1\n"
    assert ask(tmp_path, {"refunds.csv": rows}, "What is the top reason?").tables[0].rows == [["Damaged", 3]]


def test_the_top_rep_is_ranked_by_what_was_won(tmp_path):
    deals = "D1,R1,Closed Won,10\nD2,R1,Closed Lost,900\nD3,R2,Closed Won,50\nD4,R1,Proposal,70\n"
    files = {
        "reps.csv": "rep_id,rep_name\nR1,Ana Diaz\nR2,Bo Lund\n",
        "deals.csv": "created_date,close_date,deal_id,rep_id,stage,amount\n"
        + "".join(f"2024-01-02,2024-03-01,{deal}\n" for deal in deals.splitlines()),
    }
    assert "where stage is Closed Won; top 1 by total amount" in ask(tmp_path, files, "Who is our top rep?").text


def test_customers_manage_no_store(tmp_path):
    files = {
        "stores.csv": "store_id,store_name\nS1,Denver\nS2,Reno\n",
        "customers.csv": "customer_id,name,store_id\nC1,Ana Diaz,S1\nC2,Bo Lund,S1\nC3,Cy Park,S2\n",
    }
    assert ask(tmp_path, files, "Who manages the Denver store?").status != "answered"


def test_a_date_called_month_is_one_way_to_split_by_month(tmp_path):
    rows = "".join(f"2024-0{n}-01,{team},{n}0,{n}1\n" for n in (1, 2, 3) for team in ("Ops", "Legal"))
    answer = ask(tmp_path, {"plan.csv": f"month,team,budget,actual\n{rows}"}, "Budget and actual by month")
    assert answer.tables[0].rows[0] == ["2024-01", 20, 22]
    assert answer.reading == "Total budget and total actual by month."
