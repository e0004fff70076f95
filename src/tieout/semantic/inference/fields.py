"""The role and unit of a stored column, from its name and profile."""

from dataclasses import replace
from datetime import date

from tieout.language.vocabulary import name_words, section
from tieout.semantic.model import Field, Role
from tieout.warehouse.catalog import Scalar, StoredColumn, StoredTable

YEARS = range(1700, 2101)
_NEVER = 2099


def infer_field(column: StoredColumn, words: str, table: StoredTable) -> Field:
    terms = words.split()
    yes = _yes_value(column, terms)
    role = "flag" if yes is not None else _role(column, terms, table)
    unit = _unit(column, terms) if role == "measure" else None
    averaged = unit in ("%", "days", "months", "years") or bool(
        name_words("not_additive").intersection(terms[:-1] if terms[-1] == "unit" else terms)
    )
    averaged = averaged and not (terms[-1].isdigit() and "apr" in terms)  # April, and no rate.
    totalled = terms[0] in ("total", "amount", "balance") or (
        terms[-1] in ("amount", "quantity", "count", "fee", "fees") and "per" not in terms
    )
    totalled = totalled or (unit == "days" and not name_words("days_spent").isdisjoint(terms) and "per" not in terms)
    additive = role == "measure" and unit != "%" and (totalled or not averaged)
    field = Field(column.name, column.kind, role, words, column.profile, unit, additive, yes=yes)
    return replace(field, description=column.comment, values=column.order, added=column.added)


def is_money(field: Field) -> bool:
    unit = field.unit
    return unit == "money" or any(unit in (code, names[0]) for code, names in section("names", "currencies").items())


def open_end(field: Field | None) -> date | None:
    """The start of the far-off year that a date column holds for rows with no end, if it does."""
    high = field.profile.high if field and field.profile else None
    return date(high.year, 1, 1) if isinstance(high, date) and high.year >= _NEVER else None


def _yes_value(column: StoredColumn, terms: list[str]) -> Scalar | None:
    if column.kind == "boolean":
        return True
    if column.kind not in ("text", "integer") or not 1 <= column.profile.distinct <= 3 or column.added:
        return None
    if (
        terms[-1] in name_words("identifier") | name_words("quantity") | name_words("numbering")
        or terms[0] == "number"
        or "percent" in terms
    ):
        return None
    values = {str(value).casefold(): value for value in column.profile.common}
    yes, no = values.keys() & name_words("yes"), values.keys() & name_words("no")
    # "No internet service" is one more way of not having something.
    others = {value for value in values.keys() - yes - no if not ("no" in no and value.startswith("no "))}
    if len(yes) != 1 or others - name_words("unknown"):
        return None
    return values[yes.pop()] if no or column.kind == "text" else None


def _role(column: StoredColumn, terms: list[str], table: StoredTable) -> Role:
    if column.kind in ("date", "timestamp"):
        return "time"
    profile, last = column.profile, next((term for term in reversed(terms) if not term.isdigit()), terms[-1])
    if column.kind == "integer" and _holds_years(column, terms):
        return "time"
    declared = (column.name,) == table.primary_key or any(column.name in key.columns for key in table.foreign_keys)
    if declared or last in name_words("identifier") or terms[0] == "id":
        return "key"
    numbered = last in name_words("numbering") and column.kind != "decimal"
    if numbered and (profile.unique or profile.distinct > 50):
        return "key"
    if (
        column.kind not in ("integer", "decimal")
        or numbered
        or (last in name_words("not_quantity") and "per" not in terms)
    ):
        return "dimension"
    if column.kind == "integer" and len(last) <= 4 and last.endswith("id") and profile.unique and last != "paid":
        return "key"
    return "measure"


def _holds_years(column: StoredColumn, terms: list[str]) -> bool:
    in_range = column.profile.low in YEARS and column.profile.high in YEARS
    dated = terms[-1].endswith(("ed", "date", "season", "built", "since")) or "date" in terms
    return (in_range and dated) or ("year" in terms and column.profile.high in YEARS)


def _unit(column: StoredColumn, terms: list[str]) -> str | None:
    if column.unit:
        return column.unit
    for code, names in section("names", "currencies").items():
        if code.lower() in terms or (code in ("USD", "EUR") and set(names) & set(terms)):
            return None if "rate" in terms else names[0] if len(names[0]) <= 2 else code
    for unit, names in section("names", "units").items():
        if set(names) & set(terms) and "per" not in terms:
            return unit
    low, high = column.profile.low, column.profile.high
    fraction = isinstance(low, int | float) and isinstance(high, int | float) and low >= -1 and 0 < high <= 1
    if (
        fraction
        and column.kind == "decimal"
        and {"discount", "percent", "percentage", "rate", "margin", "share", "tax"} & set(terms)
    ):
        return "%"
    if {"percent", "percentage", "rate", "ratio", "score", "number", *name_words("quantity")} & set(terms) - {"unit"}:
        return None
    money = name_words("money").intersection(terms)
    large = "value" in money and isinstance(high, int) and high >= 1_000
    vague = money <= {"total", "value", "credit"} and ((column.kind == "integer" and not large) or "%" in terms)
    # A "work-life balance" of 1 to 4 is a score.
    scale = terms[-1] == "balance" and isinstance(low, int) and isinstance(high, int) and 0 <= low < high <= 10
    return "money" if money and not (vague or scale) else None
