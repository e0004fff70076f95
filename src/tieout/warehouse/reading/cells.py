"""Cells as text: tidying them, and the words that stand for no value."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field

from tieout.warehouse.quoting import literal
from tieout.warehouse.reading.sql import literals

NULLS = frozenset({"", "NULL", "null", "\\N", "#N/A"})
"""Missing in any column. "None", "NA" and "?" are not: in a text column they can be real answers."""

_PLACEHOLDERS = re.compile(
    r"n\.?/?a\.?|n\.?/?d\.?|nan|nat|none|\(?(null|blank|empty)\)?|<(na|null)>|nil|unknown|missing|undefined|tb[acd]"
    r"|not (available|applicable)|[-–—?.]+|#[a-z/0_]+[!?]|#n/a|#nv|0000-00-00( 00:00:00)?",
    re.IGNORECASE,
)
# These three patterns mean the same to Python and to DuckDB.
_ODD_SPACES = "[\u00a0\u2007\u2009\u202f\u3000]"
_BLANKS = "[\\x00\\t-\\r\\x1a \u200b\ufeff]+"
_EDGES = f"^{_BLANKS}|{_BLANKS}$"
_RUNS = "([^ \\n]) {2,}"
_FORMULA = '^="([^"]*)"$'  # How exports make a spreadsheet keep leading zeros.
_STEPS = [(re.compile(old), new) for old, new in ((_ODD_SPACES, " "), (_EDGES, ""), (_RUNS, r"\1 "), (_FORMULA, r"\1"))]

_CODE_WORDS = frozenset(
    "id ids key code no nr num number ref reference zip zipcode postcode postal phone telephone tel mobile fax "  # noqa: SIM905
    "sku upc ean isbn iban ssn version #".split()
)


class Stored(str):
    """The text of a number that its file stores as a number, so that its point is a decimal point."""

    __slots__ = ()


@dataclass(frozen=True)
class Format:
    """How a column's cells are written, as SQL over a tidied cell."""

    type: str
    convert: str
    fits: str | None = None
    """True of the cells that `convert` reads without loss; None when it reads any."""
    canonical: bool = False
    """Whether the cells are written as DuckDB prints their values."""
    unit: str | None = None
    doubt: str | None = None
    notes: tuple[str, ...] = ()
    shown: dict[str, str] = field(default_factory=dict)
    """The conventions that the cells prove, such as {"date_order": "day_first"}."""
    wanted: str | None = None
    """The convention that would settle the doubt."""


def tidy(cell: str) -> str:
    """
    >>> tidy(" New\\u00a0 York\\t"), tidy('="007"')
    ('New York', '007')
    """
    if cell.isascii() and cell.isprintable() and "  " not in cell and not cell.lstrip().startswith("="):
        return cell if type(cell) is Stored else cell.strip()
    for pattern, replacement in _STEPS:
        cell = pattern.sub(replacement, cell)
    return unicodedata.normalize("NFC", cell)


def tidy_sql(cell: str) -> str:
    tidied = cell
    for pattern, replacement in _STEPS:
        tidied = f"regexp_replace({tidied}, {literal(pattern.pattern)}, {literal(replacement)}, 'g')"
    return f"CASE WHEN {maybe_untidy_sql(cell)} THEN nfc_normalize({tidied}) ELSE {cell} END"


def maybe_untidy_sql(cell: str) -> str:
    """A third of the cost of one regular expression, and false of most cells."""
    return (
        f"strlen({cell}) <> length({cell}) OR {cell} < '!' OR {cell}[-1] < '!' "
        f"OR contains({cell}, '  ') OR prefix({cell}, '=')"
    )


def among_sql(cell: str, texts: Iterable[str]) -> str:
    """Not IN, which DuckDB turns into a join once there are a few values."""
    return f"list_contains([{literals(sorted(texts))}], {cell})"


def shape_sql(cell: str) -> str:
    """The same for cells that differ only in their digits."""
    return f"translate({cell}[:40], '123456789', '000000000')"


def is_placeholder(cell: str) -> bool:
    """Whether it stands for no value among numbers or dates."""
    return cell in NULLS or bool(_PLACEHOLDERS.fullmatch(cell))


def heading_words(heading: str) -> list[str]:
    """
    >>> heading_words("customerID"), heading_words("Invoice #")
    (['customer', 'id'], ['invoice', '#'])
    """
    return re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).casefold())


def names_a_code(heading: str) -> bool:
    """Whether the heading says that the values identify things rather than measure them."""
    words = heading_words(heading)
    return bool(words) and (words[-1] in _CODE_WORDS or words[0] == "id")
