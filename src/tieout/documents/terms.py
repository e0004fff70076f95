"""The words of a question that are worth looking up."""

import re

STOP_WORDS = frozenset(
    """
    a about after all also am an and any anyone anything are aren as at be been before being but by can could couldn d
    did didn do does doesn doing don for from get gets getting got had hadn has hasn have haven having he her here him
    his how i if in into is isn it its just ll m many may me might much must my need of on or our ours re s shall she
    should shouldn so some someone something t than that the their them then there these they this those to up us ve
    was wasn we were weren what when where whether which while who whom whose why will with won would wouldn you your
    """.split()  # noqa: SIM905
)
FRAMING_NOUNS = frozenset(
    """
    amount approach business case circumstance clause company condition criterion deadline definition detail difference
    doc document documentation example explanation file firm guidance guide guideline handbook information kind list
    manual maximum meaning method minimum number option organisation organization overview page people person policy
    procedure process purpose question reason requirement rule section sort step summary text thing threshold time type
    way
    """.split()  # noqa: SIM905
)
"""Say what sort of answer is wanted, or where from, and so need not be in the document that gives it."""
MAX_TERMS = 40
WORD = re.compile(r"\w+(?:[-.,/]\w*\d\w*)+|\w*\d\w*(?:-\w+)+|[^\W_]+")


def search_terms(question: str) -> list[str]:
    """Content words. A code or a figure stays whole, and comes with the other ways people write it.

    >>> search_terms("Who signs a W9 for $50k, or form 64-8?")
    ['signs', 'w9', 'w 9', '50k', '50 k', '50,000', '50000', 'form', '64-8']
    """
    words = (word for word in WORD.findall(question.lower()) if word not in STOP_WORDS)
    terms = (term for word in words for term in (word, *_as_code(word), *_as_figure(word)))
    return list(dict.fromkeys(terms))[:MAX_TERMS]


def _as_code(word: str) -> list[str]:
    parts = re.findall(r"\d+|[^\W\d_]+", word)
    mixed = any(map(str.isdigit, parts)) and any(map(str.isalpha, parts))
    return ["".join(parts), " ".join(parts)] if mixed and "." not in word else []


def _as_figure(word: str) -> list[str]:
    if not (figure := re.fullmatch(r"(\d{1,15}(?:\.\d+)?)([km]?)", word.replace(",", ""))):
        return []
    value = round(float(figure[1]) * {"": 1, "k": 1_000, "m": 1_000_000}[figure[2]], 6)
    if value < 1_000 or not value.is_integer():
        return []
    return [f"{value:,.0f}", f"{value:.0f}", *([] if value % 1_000 else [f"{value / 1_000:.0f}k"])]
