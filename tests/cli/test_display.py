import io
import sys
import time

import pytest

from tieout.answer import Answer, Citation, Table
from tieout.cli import progress
from tieout.cli.answers import show_answer
from tieout.cli.chart import charted_column
from tieout.cli.figures import write_column
from tieout.cli.tables import show_table

HOSTILE = "[red]:smile:[/oops] \x1b]0;title\x07\x9b2J\u202e"


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def terminal(monkeypatch):
    """Swaps a stream for a plain terminal 60 cells wide."""

    def attach(stream="stdout", term="dumb"):
        monkeypatch.setenv("COLUMNS", "60")
        monkeypatch.setenv("LINES", "24")
        monkeypatch.setenv("TERM", term)
        monkeypatch.setattr(sys, stream, Terminal())
        return getattr(sys, stream)

    return attach


def bar_chart(points, **more):
    encoding = {"y": {"field": "a", "type": "nominal"}, "x": {"field": "b", "type": "quantitative", "title": "Profit"}}
    return {"mark": "bar", "encoding": encoding | more, "data": {"values": [{"a": a, "b": b} for a, b in points]}}


@pytest.mark.parametrize(
    ("heading", "values", "written"),
    [
        ("amount", [1234567.5, -2, None], ["1,234,567.50", "-2.00", ""]),
        ("customer_id", [10248], ["10248"]),
        ("Invoice Number", [10248], ["10248"]),
        ("count(customer_id)", [10248], ["10,248"]),
        ("number_of_orders", [10248], ["10,248"]),
        ("fiscal_year", [2024], ["2024"]),
        ("orders_last_year", [2024, 31000], ["2,024", "31,000"]),
        ("latitude", [51.507351], ["51.507351"]),
        ("average", [1000 / 3], ["333.33"]),
        ("share", [1 / 3, 1e-9], ["0.3333", "1e-9"]),
        ("huge", [2**100], [f"{2**100:,}"]),
        ("paid", [True, None], ["true", ""]),
    ],
)
def test_columns_are_written_for_reading(heading, values, written):
    assert write_column(heading, values) == written


def test_numbers_align_right_and_wide_letters_take_two_cells(capsys):
    show_table(Table(columns=["city", "sales"], rows=[["東京", 1500.5], ["Lisbon", 20]], truncated=True, sql=""))
    assert capsys.readouterr().out.splitlines() == [
        "city       sales",
        "──────  ────────",
        "東京    1,500.50",
        "Lisbon     20.00",
        "First 2 rows; the result has more.",
    ]


def test_a_wide_table_continues_below_and_no_figure_is_cut(terminal):
    screen = terminal()
    figures = [123_456_789_000 + n for n in range(8)]
    show_table(Table(columns=["name", *"abcdefgh"], rows=[["long " * 30, *figures]], sql=""))
    assert max(map(len, screen.getvalue().splitlines())) <= 60
    assert all(f"{figure:,}" in screen.getvalue() for figure in figures)


def test_bars_stand_beside_the_charted_column_and_negatives_point_left(capsys):
    table = Table(columns=["region", "sales", "profit"], rows=[["North", 5, 30], ["South", 6, -10]], sql="")
    show_table(table, charted=charted_column(bar_chart([("North", 30), ("South", -10)]), table))
    assert capsys.readouterr().out.splitlines()[2:] == [
        "North       5      30  " + " " * 10 + "█" * 30,
        "South       6     -10  " + "█" * 10,
    ]


def test_a_scatter_plot_is_not_drawn_as_bars():
    table = Table(columns=["a", "b"], rows=[[1, 2], [3, 4]], sql="")
    assert charted_column(bar_chart(table.rows, y={"field": "a", "type": "quantitative"}), table) is None


def test_users_text_is_never_markup_or_an_escape(capsys):
    answer = Answer(
        **dict.fromkeys(["id", "thread_id", "question", "text", "reading"], HOSTILE),
        elapsed_ms=1,
        status="answered",
        route="parser",
        tables=[Table(columns=[HOSTILE], rows=[[HOSTILE]], sql=HOSTILE)],
        citations=[Citation(source=HOSTILE, snippet=HOSTILE)],
        suggestions=[HOSTILE],
    )
    show_answer(answer)
    shown = capsys.readouterr().out
    assert shown.count("[red]:smile:[/oops]") == 8
    assert shown.replace("\n", "").isprintable()


def test_long_work_shows_a_bar_on_a_terminal_only(terminal, monkeypatch, capsys):
    monkeypatch.setattr(progress, "PATIENCE_S", 0)
    watcher = progress.Bars()
    watcher("Reading [b]ig.csv", 1, 4)
    with watcher.showing():
        time.sleep(0.05)
    assert capsys.readouterr() == ("", "")

    screen, deadline = terminal("stderr", term="xterm"), time.monotonic() + 10
    with watcher.showing():
        while "25%" not in screen.getvalue() and time.monotonic() < deadline:
            time.sleep(0.01)
    assert "Reading [b]ig.csv" in screen.getvalue()
