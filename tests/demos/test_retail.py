"""The planted dip, against SQL that reads only the files."""

import duckdb
import pytest

from tieout import Workspace


@pytest.fixture(scope="module")
def workspace(demo):
    with Workspace.open(demo("retail")) as opened:
        yield opened


def revenue(workspace, month, where="true"):
    items, orders, products = (f"'{workspace.root}/data/{n}.parquet'" for n in ("order_items", "orders", "products"))
    sql = f"""SELECT sum(revenue) FROM {items} JOIN {orders} USING (order_id) JOIN {products} USING (product_id)
        WHERE strftime(order_date, '%Y-%m') = '{month}' AND {where}"""
    return float(duckdb.sql(sql).fetchall()[0][0])


def test_the_planted_dip_is_recovered(workspace):
    answer = workspace.ask("Why did revenue fall in March?")
    by_category, by_channel = answer.tables
    fall = revenue(workspace, "2026-03") - revenue(workspace, "2026-02")
    lost = [
        revenue(workspace, each, "category = 'Electronics' AND channel = 'Online'") for each in ("2026-02", "2026-03")
    ]
    assert (by_category.columns[0], by_category.rows[0][0]) == ("category", "Electronics")
    assert by_channel.rows[0][:3] == ["Online", *lost]
    assert sum(row[3] for row in by_category.rows) == pytest.approx(fall, abs=0.001)
    assert f"fell by ${-fall:,.2f}" in answer.text
    assert "withheld" not in answer.text
    steps = answer.chart["data"]["values"]
    assert steps[-1]["end"] == pytest.approx(revenue(workspace, "2026-03"))


def test_the_dip_raises_the_margin_through_the_mix(workspace):
    name, _, _, rate, mix, *_ = workspace.ask("Why did gross margin rise in March?").tables[0].rows[0]
    assert name == "Electronics"
    assert mix > 10 * abs(rate)


def test_every_suggestion_is_answered(workspace):
    first = workspace.ask("Why did revenue fall in March?")
    assert first.suggestions
    for question in first.suggestions:
        assert workspace.ask(question, thread=first.thread_id).status == "answered"


def test_the_forecast_has_the_season(workspace):
    answer = workspace.ask("Forecast revenue for the rest of the year")
    forecast = {month: value for month, value, *_ in answer.tables[0].rows}
    assert list(forecast) == [f"2026-{month:02}" for month in range(7, 13)]
    assert forecast["2026-12"] == pytest.approx(1.12 * revenue(workspace, "2025-12"), rel=0.15)
    assert forecast["2026-12"] > 1.4 * forecast["2026-09"]


def test_it_passes_its_own_check(workspace):
    assert workspace.check().ok
