"""Words that may be left out of a question, or swapped, without changing what it asks.

The parser's lists hold what a word may mean in some question. These hold only what it means in all of them, since
nothing weighs the alternatives afterwards. A word that is in no list must be in both questions.
"""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_OPERATORS = {
    "count": """how many, number of, count of, count, total number of, total count of, count the number of,
        count the total number of""",
    "sum": "total, totals, sum, sum of, add up, in total, altogether, how much, grand total",
    "average": "average, avg, mean, on average",
    "high": "top, highest, largest, biggest, greatest, maximum, max, most",
    "low": "bottom, lowest, smallest, minimum, min, least, fewest",
    "newest": "newest, latest, most recent",
    "dearest": "most expensive, priciest, dearest",
    "cheapest": "cheapest, least expensive",
    "commonest": "most common, most frequent, commonest",
    ">": """over, above, more than, greater than, higher than, larger than, bigger than, exceeding, exceed, exceeds,
        exceeded, in excess of, >""",
    "<": "under, below, less than, fewer than, lower than, smaller than, <",
    ">=": "at least, no less than, no fewer than, or more, >=",
    "<=": "at most, no more than, or less, or fewer, <=",
    "before": "before, prior to, earlier than",
    "after": "after, later than",
    "since": "since",
    "until": "until, till, up until",
    "not": "not, no, never, without",
    "except": "except, except for, excluding, other than, apart from",
    "and": "and, but",
    "or": "or",
    "than": "than",
    "versus": "vs, versus, compared to, compared with",
    "each": """by, ranked by, per, each, for each, in each, by each, of each, for every, split by, broken down by,
        grouped by""",
    "distinct": "distinct, different, unique",
    "sort": "sort, sorted",
    "share": "share, percent, percentage, %, proportion, fraction",
    "ratio": "ratio",
    "must": "should, must, ought to",
}
OPERATORS = {" ".join(phrase.split()): key for key, phrases in _OPERATORS.items() for phrase in phrases.split(",")}
RANKS = _words("high low newest dearest cheapest commonest")
BARRIERS = _words("not except and or than versus share ratio")
"""What comes before one of these plays another part than what comes after."""
WHEN = _words("before after since until")

EVERY = {"daily": "day", "weekly": "week", "monthly": "month", "quarterly": "quarter", "yearly": "year"}
BEING = _words("is are was were be been being")
HAVING = _words("has have had having with")
DOING = _words("do does did")
GRAMMAR = (
    BEING
    | DOING
    | HAVING
    | _words(
        """the a an of in on at for from during among across that which who whose what there
        we our their its 's any some please"""
    )
)
LIGHT_VERBS = _words("made placed generated brought located based recorded named called exist exists generate")
"""They join two things and say nothing of their own, unless the data has a column for it."""
LIGHT_BEFORE_GRAMMAR = _words("make makes place bring brings work works working")
"""The same, but before a noun they may be part of its name: a work order."""
SAME = {"sale": "revenue", "purchase": "buy", "client": "customer", "vendor": "supplier", "staff": "employee"}
"""Where the data has a name for neither."""
FLOWS = _words("revenue sale spend spending profit")
"""Amounts that are totals whether or not the question says so."""
SILENT_SIGNS = frozenset("?!.,:;")

OPENING = re.compile(
    r"(?:(?:hi|hey|hello|please|kindly|,|(?:can|could|would) you|(?:can|could|may) (?:i|we) (?:see|get|have)"
    r"|(?:i|we) (?:want|need|would like)(?: to (?:see|know))?|let me (?:see|know)"
    r"|(?:show|tell|give|get|find)(?: me| us)?|(?:return|report)(?= (?:the|all|a) )"
    r"|list|display|calculate|compute|work out|pull up|a list of) )*"
)
"""Ways of starting to ask, as tokens with a space after each."""
