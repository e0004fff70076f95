"""The periods in the names of a stack's files or sheets, as columns or as the days that they cover."""

import re
from calendar import monthrange
from collections.abc import Sequence
from contextlib import suppress
from datetime import date

from tieout.warehouse.loads import Constant

_MONTHS = {
    "January": "jan(uary|uar|vier)?|enero",
    "February": "feb(ruary|ruar|rero)?|février",
    "March": "mar(ch|s|zo)?|märz",
    "April": "apr(il)?|abril|avril",
    "May": "may|mai|mayo",
    "June": "jun[ei]?|junio|juin",
    "July": "jul[yi]?|julio|juillet",
    "August": "aug(ust)?|agosto|août",
    "September": "sep(t|tember)?|septiembre|septembre",
    "October": "o[ck]t(ober)?|octubre|octobre",
    "November": "nov(ember)?|noviembre|novembre",
    "December": "de[cz](ember)?|diciembre|décembre",
}
MONTH = re.compile("|".join(_MONTHS.values()))
_YEAR = re.compile(r"(19|20)\d\d")
_DAY = re.compile(r"(?<!\d)((?:19|20)\d\d)_?(\d\d)_?(\d\d)(?!\d)")


def words_of(name: str) -> list[str]:
    return re.findall(r"\d+|[^\d_]+", name)


def periods_of(names: Sequence[str]) -> dict[str, list[Constant]]:
    """By column, the period of each of these tables; none unless every name has one of its own.

    >>> [[(column, each[1].text) for column, each in periods_of(names).items()] for names in (
    ...     ["cost_jan", "cost_feb"], ["cost_2024_01", "cost_2024_02"], ["q1_2024", "q2_2024"], ["store_1", "store_2"])]
    [[('month', 'February')], [('month', '2024-02-01')], [('year', '2024'), ('quarter', 'Q2')], []]
    """
    found = [period_named(name) for name in names]
    if any(each.keys() != found[0].keys() for each in found) or len({tuple(each.values()) for each in found}) < 2:
        return {}
    return {column: [each[column] for each in found] for column in found[0]}


def days_named(name: str) -> tuple[date, date] | None:
    """The first and last day of the month in a table's name, or the day in it twice.

    >>> [(days := days_named(name)) and str(days[1]) for name in ("ar_20240315", "stock_feb_2024", "ar_2024_13_01")]
    ['2024-03-15', '2024-02-29', None]
    """
    if found := _DAY.search(name):
        with suppress(ValueError):
            return (day := date(*map(int, found.groups()))), day
    month = period_named(name).get("month")
    if not (month and month.text and month.type == "DATE"):
        return None
    first = date.fromisoformat(month.text)
    return first, first.replace(day=monthrange(first.year, first.month)[1])


def period_named(name: str) -> dict[str, Constant]:
    words = words_of(re.sub(r"(?<!\d)((?:19|20)\d\d)(0[1-9]|1[0-2])(?!\d)", r"\1_\2", name))
    years = [word for word in words if _YEAR.fullmatch(word)]
    numbers = [(words[at - 1] if at else "", w) for at, w in enumerate(words) if w.isdigit() and w not in years]
    months = [at for word in words for at, each in enumerate(_MONTHS.values(), 1) if re.fullmatch(each, word)]
    year = {"year": Constant(years[0], "BIGINT")} if years else {}
    if len(years) > 1 or len(months) + len(numbers) > 1:
        return {}
    for before, number in numbers:
        if before == "q" and number in ("1", "2", "3", "4"):
            return year | {"quarter": Constant(f"Q{number}", "VARCHAR")}
        if not (years and before in (*years, "") and len(number) == 2 and 1 <= int(number) <= 12):
            return {}
        months = [int(number)]
    if months and years:
        return {"month": Constant(f"{years[0]}-{months[0]:02}-01", "DATE")}
    return {"month": Constant(list(_MONTHS)[months[0] - 1], "VARCHAR")} if months else year
