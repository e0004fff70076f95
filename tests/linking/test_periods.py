import calendar
from datetime import date, timedelta
from random import Random

import pytest

from tieout.linking.periods import Clock, period_links, read_period
from tieout.linking.tokens import tokenize

CLOCK = Clock(date(2024, 6, 15))
DAY = timedelta(days=1)
NTH = ["first", "second", "third", "fourth"]


def spans(text, clock=CLOCK):
    words = " ".join(token.word for token in tokenize(text))
    return [(period.first, period.after) for period in read_period(words, clock)]


def days(seed, count=150):
    random = Random(seed)
    edges = [date(2024, 2, 29), date(2023, 2, 28), date(2023, 12, 31), date(2024, 1, 1), date(2024, 3, 31)]
    return edges + [date(2002, 1, 1) + DAY * random.randrange(12_000) for _ in range(count)]


def months(year, month, count):
    """The span of `count` months. `month` may lie outside 1 to 12."""
    return tuple(date(year + (at - 1) // 12, (at - 1) % 12 + 1, 1) for at in (month, month + count))


def walk_back(day, starting_months):
    while day.day != 1 or day.month not in starting_months:
        day -= DAY
    return day


def day_spellings(day):
    nth = f"{day.day}{'th' if 10 < day.day < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(day.day % 10, 'th')}"
    patterns = ["%Y-%m-%d", "%Y/%m/%d", "%d %B %Y", "%d-%b-%Y", "%B %d, %Y", "%b. %d %Y", f"{day.day} %b %Y"]
    return [day.strftime(each) for each in [*patterns, f"%B {nth}, %Y", f"the {nth} of %B %Y"]]


def test_every_spelling_of_a_day():
    for day in days(1):
        for text in day_spellings(day):
            assert spans(text) == spans(text.upper()) == [(day, day + DAY)], text


def test_every_spelling_of_a_month():
    for day in days(2):
        for pattern in ["%B %Y", "%b %Y", "%b-%Y", "%B, %Y", "%B of %Y", "%Y-%m", "%m/%Y", "%Y %B"]:
            assert spans(day.strftime(pattern)) == [months(day.year, day.month, 1)], day.strftime(pattern)


@pytest.mark.parametrize(("letter", "word", "length"), [("Q", "quarter", 3), ("H", "half", 6)])
def test_every_spelling_of_a_quarter_or_half(letter, word, length):
    for year in range(1995, 2035):
        for n in range(1, 12 // length + 1):
            short = f"{letter}{n}"
            texts = [f"{short} {year}", f"{short} of {year}", f"{short}-{year}", f"{year} {short}", f"{year}-{short}"]
            texts += [f"the {NTH[n - 1]} {word} of {year}", *[f"last {word} of {year}"] * (n * length == 12)]
            for text in texts:
                assert spans(text) == [months(year, 1 + length * (n - 1), length)], text


def test_every_spelling_of_a_year():
    for year in range(1900, 2100, 7):
        for text in [f"{year}", f"the year {year}", f"calendar year {year}"]:
            assert spans(text) == [months(year, 1, 12)], text
    assert spans("the 1990s") == [months(1990, 1, 120)]


@pytest.mark.parametrize("start", range(1, 13))
def test_a_fiscal_year_is_named_for_the_year_it_ends_in(start):
    clock = Clock(CLOCK.today, start)
    for year in range(2005, 2035, 3):
        begins = year if start == 1 else year - 1
        for text in [f"FY{year}", f"FY {year}", f"fy{year % 100:02}", f"fiscal {year}", f"financial year {year}"]:
            assert spans(text, clock) == [months(begins, start, 12)], text
        for n in range(4):
            for text in [f"Q{n + 1} FY{year}", f"FY{year % 100:02} Q{n + 1}"]:
                assert spans(text, clock) == [months(begins, start + 3 * n, 3)], text


def test_a_range_of_days_includes_both_ends():
    random = Random(3)
    for first in days(3, 400):
        last = first + DAY * random.randrange(800)
        shape = random.choice(["between {} and {}", "from {} to {}", "{} through {}", "{} - {}", "{} – {}"])
        text = shape.format(random.choice(day_spellings(first)), random.choice(day_spellings(last)))
        assert spans(text) == [(first, last + DAY)], text


def test_a_year_said_once_serves_both_ends_of_a_range():
    random = Random(4)
    for day in days(4):
        first, after = months(day.year, day.month, random.randint(2, 12))
        last = after - DAY
        for text in [f"from {first:%B} to {last:%B %Y}", f"between {first:%b %Y} and {last:%b}"]:
            assert spans(text) == [(first, after)], text


@pytest.mark.parametrize(
    ("text", "first", "after"),
    [
        ("2021-2023", "2021-01-01", "2024-01-01"),
        ("Q2 to Q3 2023", "2023-04-01", "2023-10-01"),
        ("3 to 9 March 2023", "2023-03-03", "2023-03-10"),
        ("March 3-9, 2023", "2023-03-03", "2023-03-10"),
        ("March last year", "2023-03-01", "2023-04-01"),
        ("from 1/2/2024 to 25/2/2024", "2024-02-01", "2024-02-26"),
        ("from 1/2/2024 to 2/25/2024", "2024-01-02", "2024-02-26"),
    ],
)
def test_shorthand(text, first, after):
    assert spans(text) == [(date.fromisoformat(first), date.fromisoformat(after))]


def test_a_date_in_figures_has_two_readings_only_when_both_are_dates():
    assert {first for first, _ in spans("1/2/2024")} == {date(2024, 1, 2), date(2024, 2, 1)}
    for day in days(5):
        readings = {day, date(day.year, day.day, day.month)} if day.day <= 12 else {day}
        for text in [f"{day.day}/{day.month}/{day.year}", f"{day:%m/%d/%Y}", f"{day:%d-%m-%Y}"]:
            assert sorted(spans(text)) == [(each, each + DAY) for each in sorted(readings)], text


def test_periods_counted_from_the_as_of_date():
    random = Random(6)
    for today in days(6):
        start, n = random.randint(1, 12), random.randint(2, 90)
        monday = date.fromisocalendar(*today.isocalendar()[:2], 1)
        expected = {
            "today": (today, today + DAY),
            "yesterday": (today - DAY, today),
            "this week": (monday, monday + 7 * DAY),
            "last week": (monday - 7 * DAY, monday),
            f"the last {n} days": (today - (n - 1) * DAY, today + DAY),
            "past two weeks": (today - 13 * DAY, today + DAY),
            f"next {n} days": (today + DAY, today + (n + 1) * DAY),
        }
        units = [("month", 1, 1), ("quarter", 1, 3), ("year", 1, 12)]
        for unit, opening, length in [*units, ("fiscal quarter", start, 3), ("fiscal year", start, 12)]:
            first = walk_back(today, {(opening - 1 + step) % 12 + 1 for step in range(0, 12, length)})
            for word, steps in [("this", 0), ("last", -1), ("previous", -1), ("next", 1)]:
                expected[f"{word} {unit}"] = months(first.year, first.month + steps * length, length)
            expected[f"{unit} to date"] = expected[f"{unit}-to-date"] = (first, today + DAY)
        expected |= {f"{unit[0]}td": expected[f"{unit} to date"] for unit, _, _ in units}
        del expected["last quarter"]  # See the next test.
        for text, span in expected.items():
            assert spans(text, Clock(today, start)) == [span], (text, today, start)


def test_last_quarter_is_the_previous_quarter():
    assert spans("last quarter") == spans("previous quarter")


def test_the_last_few_months_end_today():
    random = Random(7)
    for today in days(7):
        n, tomorrow = random.randint(2, 36), today + DAY
        month, _ = months(tomorrow.year, tomorrow.month - n, 1)
        first = month.replace(day=min(tomorrow.day, calendar.monthrange(month.year, month.month)[1]))
        assert spans(f"last {n} months", Clock(today)) == [(first, tomorrow)], (n, today)


@pytest.mark.parametrize(
    "text", ["30 February 2024", "29 Feb 2023", "2024-13-01", "13/13/2024", "Q5 2024", "H3 2024", "2024 to 2021", "500"]
)
def test_what_is_no_period(text):
    assert spans(text) == []


def test_a_period_is_found_inside_a_question():
    tokens = tokenize("sales between 3 March 2023 and 2023-04-09 by region")
    found = {(link.start, link.end): (link.first, link.after) for link in period_links(tokens, CLOCK)}
    assert found[1, len(tokens) - 2] == (date(2023, 3, 3), date(2023, 4, 10))


def test_no_text_breaks_the_grammar_or_gives_an_empty_span():
    words = """0 1 2 12 29 31 99 1600 2024 2199 99999999999 ² ٣ feb may dec q1 q4 h2 fy fy24 fiscal last next past this
        the of to and from between - / . , ' : day days week month months quarter year years half ytd date today two"""
    random, periods = Random(8), 0
    for _ in range(10_000):
        text = " ".join(random.choices(words.split(), k=random.randint(0, 6)))
        for period in read_period(text, Clock(CLOCK.today, random.randint(1, 12))):
            periods += 1
            assert period.first < period.after, text
    assert periods > 100
