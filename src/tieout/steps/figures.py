"""How a figure is written: a number with its scale, a date, a period or a code."""

import re
from decimal import Decimal, InvalidOperation
from typing import Any

from tieout.semantic.kinds import MONTHS

_MONTHS = ["", *(name[:3] for name in MONTHS)]
_MONTH = "|".join(_MONTHS[1:])
FIGURE = re.compile(
    rf"""(?<!\w)(?:
        (?:(?P<day>\d\d?)\ )?(?P<month>{_MONTH})[a-z]*\ (?P<year>\d{{4}})(?:\ (?P<clock>\d\d:\d\d(?::\d\d)?))?(?!\w)
      | Q(?P<quarter>[1-4])\ (?P<of_year>(?:FY)?\d{{4}})(?!\w)
      | (?P<minus>[-−])?(?:[A-Z]{{0,2}}[$€£¥₹])?(?P<digits>\d{{1,3}}(?:,\d{{3}})+(?:\.\d+)?|\d+(?:\.\d+)?|\.\d+)
        (?P<scale>\ ?%|[kKmMBx×]|bn|\ (?:percent|thousand|[mb]ilh(?:ão|ões)|(?:m|b|tr)illion|mil))?(?!\w|[-:/.]\w)
      | (?:\w+[-:/.])*?\w*\d\w*(?:[-:/.]\w+)*
    )""",
    re.VERBOSE,
)
_SCALES = {"k": 3, "thousand": 3, "m": 6, "million": 6, "b": 9, "bn": 9, "billion": 9, "trillion": 12}
_SCALES |= {"mil": 3, "milhão": 6, "milhões": 6, "bilhão": 9, "bilhões": 9}


def readings_of(claim: re.Match[str]) -> list[tuple[Decimal, Decimal]]:
    """The values that a written number may stand for, each with how far rounding may have moved it."""
    figure = Decimal(("-" if claim["minus"] else "") + claim["digits"].replace(",", ""))
    slack = Decimal("0.500001").scaleb(-len(claim["digits"].partition(".")[2]))
    scale = (claim["scale"] or "").strip().lower()
    powers = (-2, 0) if scale in ("%", "percent") else (_SCALES.get(scale, 0),)
    return [(figure.scaleb(power) if power else figure, slack.scaleb(power)) for power in powers]


def as_number(value: Any) -> Decimal | None:
    if type(value) in (int, float):
        return Decimal(repr(value))
    try:  # Decimals too long for JSON are text.
        return Decimal(value) if type(value) is str and len(value) > 15 and value[-1].isdigit() else None
    except InvalidOperation:
        return None


def as_iso(claim: re.Match[str]) -> str | None:
    if claim["quarter"]:
        return f"{claim['of_year']}-Q{claim['quarter']}"
    if not claim["month"]:
        return None
    day = f"-{int(claim['day']):02}" if claim["day"] else ""
    return f"{claim['year']}-{_MONTHS.index(claim['month']):02}{day}{'T' + claim['clock'] if claim['clock'] else ''}"


def same_figure(claim: re.Match[str], other: re.Match[str]) -> bool:
    if claim["digits"] and other["digits"]:
        return readings_of(claim)[0][0] == readings_of(other)[0][0]
    return (as_iso(claim) or claim[0]).casefold() == (as_iso(other) or other[0]).casefold() or claim[0] == other["year"]
