"""What the label of a row that is not data says."""

import re

TOTAL_WORDS = (
    "total|totals|totale|totaal|subtotal|sum|summe|gesamt|gesamtsumme|итого|всего|合计|合計|总计|小计|小計|합계"
    "|zwischensumme|sous-total|subtotaal|subtotale"
)
_CARRIED = r"(balance |totals? )?((carried|brought) (forward|over|down)|[bc]/f(wd)?)\W*|(closing|ending) balance\W*"

HINT = re.compile("total|totaal|sum|gesamt|итого|всего|计|計|합계|^all |^overall|forward|[bc]/f|ing balance|page ")
"""A quick search of a row in lower case, which finds every row that has one of these labels."""
TOTAL = re.compile(rf"\W*(grand|sub|overall)?[- ]?({TOTAL_WORDS})( general| général)?\W*", re.IGNORECASE)
PART_TOTAL = re.compile(
    rf"(grand |sub-?)?({TOTAL_WORDS})\b.*|.* (sub-?)?({TOTAL_WORDS}):?|all .+|overall|{_CARRIED}", re.IGNORECASE
)
TITLED_TOTAL = re.compile(rf"({TOTAL_WORDS}): \w", re.IGNORECASE)
"""No company is called "Total: Search"."""
CARRIED = re.compile(_CARRIED, re.IGNORECASE)
ROLLUP = re.compile(rf"{TOTAL.pattern}|\(?all\)?|(all|both) \w+|combined|overall", re.IGNORECASE)
PERIOD_TOTAL = re.compile(
    r"(q[1-4]|h[12]|quarter \d|ytd|year to date|full year|year|annual|fy)\W*(\d\d|\d{4})?", re.IGNORECASE
)
PROFIT = re.compile(
    r"((gross|net|operating|trading|pre-?tax|contribution) ([\w/()]+ )?\(?"
    r"(profit|loss|income|earnings|margin|result|surplus|deficit)|(adjusted )?ebi?t(da|a)?\b|profit\W*(loss\W*)?$"
    r"|surplus\b|(profit|income|earnings|loss|result)\S* (\(loss\) )?(before|after|for the|from operations))",
    re.IGNORECASE,
)
STATISTIC = re.compile(r"(average|avg|mean|median|count|min|max|minimum|maximum)\W*", re.IGNORECASE)
REMARK = re.compile(
    r"[*#`]|(notes?|sources?) ?:|(generated|exported|printed) |page \d|\(?\d+ rows?\b|\W*continued\b", re.IGNORECASE
)
PAGE = re.compile(r"page:? \d+( ?(of|/) ?\d+)?", re.IGNORECASE)

_NAMED = re.compile(
    rf"(?:sub-?)?(?:{TOTAL_WORDS})\b(?: for | of |[-–: ]+)(.+?):?|(.+?)[-–: ]+(?:sub-?)?(?:{TOTAL_WORDS}):?",
    re.IGNORECASE,
)


def is_total(label: str) -> bool:
    """Whether a total could be called this. So could a company."""
    return bool(TOTAL.fullmatch(label) or PART_TOTAL.fullmatch(label))


def totalled(label: str) -> str:
    """What it is the total of, if it says.

    >>> [totalled(label) for label in ("Total for Acme", "East Subtotal", "Total: Rent", "Grand Total", "Rent")]
    ['Acme', 'East', 'Rent', '', '']
    """
    found = None if TOTAL.fullmatch(label) else _NAMED.fullmatch(label)
    return found[1] or found[2] if found else ""
