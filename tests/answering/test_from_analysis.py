"""Explanations and forecasts from plain questions, on a small freight ledger whose every figure is known."""

from datetime import date, timedelta

import pytest

from tieout import Workspace
from tieout.answering.from_analysis import narrate
from tieout.answering.from_analysis.figure import FigureReader
from tieout.answering.reply import gate
from tieout.cli.chart import charted_column
from tieout.errors import QueryError
from tieout.parser.outcome import Ambiguous, Understood
from tieout.semantic.query import Aggregate, Column, Query, TimeBucket
from tieout.steps.explain import explain_step
from tieout.steps.forecast import forecast_step

PORTS = ("Hull", "Leith", "Cork", "")
CLIENTS = {1: ("Acme", "Retail"), 2: ("Birch", "Retail"), 3: ("Coda", "Mining"), 4: ("Dune", "Farming")}
POLICY = """# Pricing

## Fuel surcharge

Fees increase when the price of diesel rises, because carriers pass their fuel costs on to us.
"""


def shipments():
    """One a day for each port and client, at a fee of 10. In May 2024 Coda ships nothing from Leith or Hull."""
    for offset in range((date(2024, 8, 10) - date(2023, 1, 1)).days + 1):
        day = date(2023, 1, 1) + timedelta(offset)
        for port in PORTS:
            for client in CLIENTS:
                if not (f"{day:%Y-%m}" == "2024-05" and client == 3 and port in ("Leith", "Hull")):
                    yield f"{day},{client},{port},10,{100 if client == 3 else 20},{'IT' if client == 1 else 'FR'}"


FILES = {
    "shipments.csv": "\n".join(["shipped_on,client_id,port,fee,weight,destination", *shipments()]),
    "clients.csv": "\n".join(["client_id,client_name,sector", *(f"{i},{n},{s}" for i, (n, s) in CLIENTS.items())]),
    "pricing.md": POLICY,
}


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    workspaces = []

    def open_(files):
        root = tmp_path_factory.mktemp("analysis")
        for name, text in files.items():
            (root / name).write_text(text)
        workspaces.append(Workspace.open(root))
        return workspaces[-1]

    yield open_
    for each in workspaces:
        each.close()


@pytest.fixture(scope="module")
def freight(opened):
    return opened(FILES)


def ask(workspace, *questions, status="answered"):
    answer = None
    for question in questions:
        answer = workspace.ask(question, thread=answer and answer.thread_id)
    assert answer.status == status, answer.text
    assert "withheld" not in answer.text
    return answer


def monthly(values, header="month,sales", start=2022):
    rows = (f"{start + at // 12}-{at % 12 + 1:02}-01,{value}" for at, value in enumerate(values) if value is not None)
    return "\n".join([header, *rows])


@pytest.mark.parametrize(
    "questions",
    [
        ["Why did fees fall in May?"],
        ["What drove the 10% drop in fees from April to May 2024?"],
        ["Fees were down so much in May. Why?"],
        ["why were April fees higher than May"],
        ["What happened to fees in May 2024?"],
        ["total fees in May 2024", "why is it so low?"],
        ["fees by month in 2024", "why the dip?"],
        ["Why did fees rise in June?", "and in May?"],
    ],
)
def test_the_cause_is_found_in_a_joined_table(freight, questions):
    answer = ask(freight, *questions)
    table = answer.tables[0]
    assert table.columns[1:3] == ["April 2024", "May 2024"]
    assert table.rows[0][0] in ("Coda", "Mining")
    assert table.rows[0][1:4] == [1200, 620, -580]
    assert sum(row[3] for row in table.rows) == 31 * 140 - 30 * 160
    assert {row[0] for row in answer.tables[1].rows[:2]} == {"Hull", "Leith"}
    assert "(blank)" in {row[0] for row in answer.tables[1].rows}
    assert "did not" not in answer.text
    assert table.columns[charted_column(answer.chart, table)] == "change"


def test_a_false_premise_is_corrected(freight):
    assert "did not rise: it fell by 460" in ask(freight, "Why did fees go up in May?").text


def test_a_short_month_is_put_down_to_the_calendar(freight):
    text = ask(freight, "Why did fees drop in February 2023?").text
    assert "No one group stands out" in text
    assert "28 days against 31; per day, the figure did not change" in text


def test_an_incomplete_period_is_compared_like_for_like(freight):
    answer = ask(freight, "Why did fees fall in August?")
    assert "did not change: it was 1,600 (1 July 2024 to 10 July 2024)" in answer.text
    assert "The data runs to 10 August 2024" in answer.text


@pytest.mark.parametrize("question", ["Why were fees lower in May than last year?", "why did fees fall in May yoy"])
def test_a_year_earlier_can_be_the_baseline(freight, question):
    assert ask(freight, question).tables[0].columns[1:3] == ["May 2023", "May 2024"]


def test_an_average_is_split_into_rate_and_mix(freight):
    table = ask(freight, "Why did average weight fall in May?").tables[0]
    assert table.columns[3:6] == ["rate effect", "mix effect", "contribution"]
    assert [row[3] for row in table.rows] == [0] * len(table.rows)
    assert sum(row[5] for row in table.rows) == pytest.approx((2 * 100 + 12 * 20) / 14 - 40)


def test_a_grouping_can_be_named(freight):
    for questions in (["Which ports drove the fall in fees in May?"], ["Why did fees fall in May?", "By port"]):
        assert ask(freight, *questions).tables[0].columns[0] == "port"


def test_conditions_are_kept_or_refused(freight):
    assert "from 1,200 in April 2024 to 620" in ask(freight, "Why did fees fall in May for Mining?").text
    assert "destination is IT" in ask(freight, "Why did fees rise in May for IT?").text
    assert "weight is above 50" in ask(freight, "Why did fees for shipments with weight over 50 fall in May?").text
    assert "unicorns" in ask(freight, "Why did fees fall in May for unicorns?", status="declined").text
    assert "unicorns" in ask(freight, "Forecast fees for unicorns", status="declined").text


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ("Why did fees fall in 2019?", "runs from 1 January 2023 to 10 August 2024"),
        ("Why did fees fall in January 2023?", "nothing in December 2022 to compare"),
        ("Why are fees lower in Hull than in Cork?", "between two periods"),
        ("Why did fees and weight fall in May?", "one figure"),
        ("Which shipments drove the fall in May?", "Name the figure"),
        ("Forecast fees for the next 5 years", "19 of history"),
        ("Forecast fees for March 2024", "already covers"),
        ("Forecast fees for next month if diesel doubles", "cannot say what a change would do"),
    ],
)
def test_what_cannot_be_done_is_declined_with_its_cause(freight, question, cause):
    assert cause in ask(freight, question, status="declined").text


@pytest.mark.parametrize("question", ["Why do fees increase?", "Why should fees increase when diesel rises?"])
def test_a_question_of_policy_goes_to_the_documents(freight, question):
    answer = ask(freight, question)
    assert answer.citations
    assert not answer.tables


def test_parts_that_do_not_add_get_no_shares(opened):
    rows = [
        f"2024-0{m}-{d:02},{u},{page}"
        for m in (1, 2)
        for d in range(1, 30 + 2 * (m == 1))
        for page in "ab"
        for u in range(m * 2, 9 - m)
    ]
    workspace = opened({"visits.csv": "\n".join(["visited_on,user_id,page", *rows])})
    answer = ask(workspace, "Why did the number of distinct user ids fall in February?")
    assert "from 6 in January 2024 to 3" in answer.text
    assert "3 appear only in the earlier period and 0 only in the later" in answer.text
    assert "share of change" not in answer.tables[0].columns
    assert answer.chart is None


def test_a_column_of_years_will_do(opened):
    rows = [
        f"{year},{crop},{50 if (year, crop) == (2021, 'rye') else 100}"
        for year in range(2012, 2022)
        for crop in ("oats", "rye", "flax")
    ]
    workspace = opened({"harvests.csv": "\n".join(["year,crop,tonnage", *rows])})
    assert ask(workspace, "Why did tonnage fall in 2021?").tables[0].rows[0] == ["rye", 100, 50, -50, 1]
    assert [row[0] for row in ask(workspace, "Forecast tonnage for the next 2 years").tables[0].rows] == [2022, 2023]
    assert "only years" in ask(workspace, "Why did tonnage fall in March 2021?", status="declined").text


def test_a_forecast_leaves_out_an_incomplete_month_and_can_be_varied(freight):
    question = "Forecast fees for the next 3 months for Acme"
    answer = ask(freight, question)
    assert answer.tables[0].columns == ["month", "forecast", "low", "high"]
    assert [row[:2] for row in answer.tables[0].rows] == [["2024-08", 1240], ["2024-09", 1200], ["2024-10", 1240]]
    assert "August 2024 is incomplete" in answer.text
    assert "back-test" in answer.text
    assert len(ask(freight, question, "and the next 6 months?").tables[0].rows) == 6
    assert ask(freight, question, "by port").tables[0].rows[0][2] == 310
    assert ask(freight, "How many shipments will there be next week?").tables[0].rows[0][:2] == ["2024-08-12", 112]


def test_a_period_under_way_adds_what_has_happened(freight):
    assert "come to 14,640 " in ask(freight, "Forecast fees for Acme for 2024").text


def daily(first, last):
    return [first + timedelta(at) for at in range((last - first).days + 1)]


def test_the_rest_of_a_period_leaves_out_what_has_happened(freight):
    answer = ask(freight, "Forecast fees for Acme for the rest of August")
    assert answer.tables[0].rows[0][:2] == ["2024-08", 21 * 40]
    assert "840 (80% interval 840 to 840) from 11 August 2024 to 31 August 2024" in answer.text
    assert "come to 5,720 " in ask(freight, "Forecast fees for Acme for the rest of the year").text


def test_a_period_under_way_builds_on_its_actual_figure(opened):
    """Half of each month comes on its 25th, and this month began with a windfall."""
    days = daily(date(2023, 1, 1), date(2024, 4, 10))
    rows = [f"{day},{5000 if day == date(2024, 4, 2) else 300 if day.day == 25 else 10}" for day in days]
    answer = ask(opened({"takings.csv": "\n".join(["taken_on,sales", *rows])}), "forecast sales for April 2024")
    assert answer.tables[0].rows[0][1] == pytest.approx(5090 + 490, abs=15)
    assert "includes the actual 5,090 so far" in answer.text


@pytest.mark.parametrize("stray", ["2042-03-01", "2024-06-30", "9999-12-31"])
def test_a_stray_date_does_not_make_the_last_month_look_whole(opened, stray):
    rows = [f"{day},50" for day in [*daily(date(2023, 1, 1), date(2024, 6, 12)), stray]]
    workspace = opened({"takings.csv": "\n".join(["taken_on,sales", *rows])})
    text = ask(workspace, "Why did sales fall in June 2024?").text
    assert "did not change: it was 600" in text and "1 row has a stray taken on" in text
    answer = ask(workspace, "forecast sales")
    assert [row[:2] for row in answer.tables[0].rows] == [["2024-06", 1500], ["2024-07", 1550], ["2024-08", 1550]]
    assert "average error was 0%" in answer.text


@pytest.fixture(scope="module")
def mondays(opened):
    days = daily(date(2024, 1, 1), date(2025, 6, 30))[::7]
    rows = [
        f"{day},{depot},700,{30 if depot == 'Hull' and day > date(2025, 3, 20) else 40}"
        for day in days
        for depot in ("Hull", "Cork")
    ]
    return opened({"weeks.csv": "\n".join(["week_start,depot,sales,headcount", *rows])})


def test_weekly_rows_come_four_or_five_to_a_month(mondays):
    assert "4 weeks against 5; per week, the figure did not" in ask(mondays, "Why did sales fall in April?").text
    answer = ask(mondays, "forecast sales")
    assert [row[1] for row in answer.tables[0].rows] == [5600, 5600, 7000]
    assert "incomplete" not in answer.text


def test_a_level_is_not_added_up_over_time(mondays):
    for question in ("Why did headcount fall in March?", "Why did headcount fall in Q1?", "Why did headcount fall?"):
        assert ask(mondays, question).tables[0].rows[0][:4] == ["Hull", 40, 30, -10]
    answer = ask(mondays, "forecast headcount")
    assert [row[1] for row in answer.tables[0].rows] == pytest.approx([70] * 3, abs=2)
    assert "come to" not in answer.text


def test_daily_balances_are_read_on_each_periods_last_day(opened):
    days = daily(date(2024, 1, 1), date(2024, 12, 15))
    rows = [f"{day},{account},{at}" for at, day in enumerate(days, 1) for account in "XY"]
    workspace = opened({"accounts.csv": "\n".join(["day,account,balance", *rows])})
    assert "from 120 on 29 February 2024 to 182 on" in ask(workspace, "Why did the balance rise in March?").text
    assert ask(workspace, "Forecast the balance for the next 2 weeks").tables[0].rows[0][:2] == ["2024-12-16", 714]


def test_currencies_are_not_added_and_missing_days_are_named(opened):
    days = [day for day in daily(date(2024, 1, 1), date(2024, 8, 31)) if day.month != 4 or not 10 <= day.day <= 24]
    rows = [f"{day},{money},{branch}" for day in days for money in ("USD,1", "JPY,150") for branch in ("Hull", "Cork")]
    workspace = opened({"payments.csv": "\n".join(["paid_on,currency,amount,branch", *rows])})
    for questions in (["Why did the amount fall in April?"], ["Forecast the amount", "by branch"]):
        assert "several currencies" in ask(workspace, *questions, status="declined").text
    text = ask(workspace, "Why did the amount in USD fall in April?").text
    assert "from 62 in March 2024 to 30" in text and "no such rows at all from 10 April 2024 to 24 April 2024" in text


def test_the_rate_of_a_flag_is_a_figure_and_an_unknown_word_is_named(opened):
    days = daily(date(2024, 1, 1), date(2024, 4, 30))
    rows = [f"{day},{at < day.month},5" for day in days for at in range(10)]
    workspace = opened({"parcels.csv": "\n".join(["sent_on,returned,fee", *rows])})
    assert "from 30% in March 2024 to 40%" in ask(workspace, "Why did the return rate rise in April?").text
    assert '"unicorns"' in ask(workspace, "Why did unicorns fall in April?", status="declined").text


def test_a_missing_month_is_filled_in_and_named(opened):
    answer = ask(opened({"takings.csv": monthly([100, 110, 120, None, 140, 150, 160, 170])}), "forecast sales")
    assert [row[1] for row in answer.tables[0].rows] == [180, 190, 200]
    assert "no value for April 2022" in answer.text


def test_too_little_history_is_declined(opened):
    assert (
        "needs 6 complete months"
        in ask(opened({"takings.csv": monthly([5, 6, 7, 8])}), "forecast sales", status="declined").text
    )


def test_a_stored_forecast_is_read_and_not_worked_out(opened):
    workspace = opened({"plan.csv": monthly([f"{10 * at},7" for at in range(1, 13)], "month,sales,forecast")})
    for question in ("What is the total forecast for Q3?", "total forecast for Q3 2022"):
        assert ask(workspace, question).tables[0].rows == [[21]]
    assert ask(workspace, "Forecast sales for the next 2 months").tables[0].rows[0][:2] == ["2023-01", 130]


class Direct:
    def __init__(self, workspace):
        snapshot = workspace._knowledge.current()
        self.model, self.warehouse = snapshot.model, snapshot.warehouse

    def fetch_sql(self, sql, max_rows=1000):
        return self.warehouse.run(sql, max_rows=max_rows)


@pytest.mark.parametrize(
    "measure", ["sum(fee)", "avg(weight)", "100 * sum(fee) / nullif(sum(weight), 0)", "median(weight)"]
)
def test_steps_are_built_from_plain_arguments(freight, measure):
    data, where = Direct(freight), "port = 'Hull' AND fee > 5"
    explained = explain_step(data.model, "shipments", measure, "2024-05-01", "2024-05-31", where=where).perform(data)
    forecast = forecast_step(data.model, "shipments", measure, horizon=2, where=where, by="clients.sector").perform(
        data
    )
    may = f"SELECT {measure} FROM shipments WHERE {where} AND shipped_on BETWEEN '2024-05-01' AND '2024-05-31'"
    assert explained.whole.after.value == pytest.approx(float(data.fetch_sql(may).rows[0][0]))
    assert explained.split.adds_up == (measure != "median(weight)")
    assert len(forecast.tables[0].rows) == 6
    for reply in map(narrate, (explained, forecast)):
        assert len(gate(reply, "")) == len(reply.sentences)
        assert "withheld" not in gate(reply, "")[-1].text


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ({"table": "shipment"}, 'Did you mean "shipments"'),
        ({"measure": "fee"}, "such as sum"),
        ({"measure": "sum(fees)"}, 'Did you mean "fee"'),
        ({"measure": "sum("}, "not valid SQL"),
        ({"measure": "max(port)"}, "not a number"),
        ({"where": "sum(fee) > 1"}, "aggregates"),
        ({"time": "port"}, "shipments.shipped_on"),
        ({"by": "prot"}, "shipments.port"),
        ({"start": "May"}, "year-month-day"),
        ({"end": "2024-01-01"}, "Swap"),
        ({"baseline_start": "2024-01-01"}, "both"),
        ({"start": "0001-01-01", "end": "9999-12-30"}, "shorter"),
    ],
)
def test_a_bad_argument_names_the_remedy(freight, arguments, remedy):
    data, good = (
        Direct(freight),
        {"table": "shipments", "measure": "sum(fee)", "start": "2024-05-01", "end": "2024-05-31"},
    )
    with pytest.raises(QueryError, match=remedy):
        explain_step(data.model, **good | arguments).perform(data)


def test_the_reply_to_a_clarifying_question_gets_the_explanation(freight, monkeypatch):
    readings = [
        Understood(
            Query("shipments", (month, Aggregate("sum", "shipments", Column("shipments", name))), None, (month,)), 0.5
        )
        for month in [TimeBucket("month", Column("shipments", "shipped_on"))]
        for name in ("fee", "weight")
    ]
    monkeypatch.setattr(FigureReader, "afresh", lambda self, words: Ambiguous(tuple(readings)))
    ask(freight, "Why did shipments fall in May?", status="clarify")
    assert ask(freight, "Why did shipments fall in May?", "2").text.startswith("Total weight fell by 5,560")


@pytest.mark.parametrize(("months", "said"), [(18, "too few to show a"), (22, "which show no clear")])
def test_a_history_is_too_short_for_a_pattern_only_below_a_cycle_and_a_half(opened, months, said):
    rows = "".join(f"{2022 + n // 12}-{n % 12 + 1:02}-01,{100 + n}\n" for n in range(months))
    text = opened({"takings.csv": "month,amount\n" + rows}).ask("Forecast the total amount for the next 2 months").text
    assert f"{months} months of history, {said} yearly pattern" in text


def test_a_count_of_events_with_an_outcome_next_month_is_forecast(opened):
    days = [date(2023, 1, 1) + timedelta(n) for n in range(365)]
    rows = "".join(f"{n},{day},{int(day.day <= 5)}\n" for n, day in enumerate(days))
    payments = opened({"payments.csv": "payment_id,payment_date,is_fraud\n" + rows})
    assert payments.ask("how many payments will be fraud next month").tables[0].rows[0][:2] == ["2024-01", 5]
