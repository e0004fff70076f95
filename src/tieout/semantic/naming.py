"""Turn the names of tables and columns into the words a person would say."""

import re
from functools import lru_cache

_PIECES = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![^\W\dA-Z_])|[A-Z]?[^\W\dA-Z_]+|\d+|[%#]")
_SIGNS = {"%": "percent", "#": "number"}
_IRREGULAR = {"person": "people", "child": "children", "man": "men", "woman": "women", "foot": "feet"}
_SINGULAR_OF = {many: one for one, many in _IRREGULAR.items()}
_UNCOUNTED = frozenset({"staff", "data", "series", "species", "news", "information", "equipment", "aircraft", "cogs"})
_ENDS_IN_E = ("movies", "cookies", "calories", "houses", "causes", "uses", "caches", "niches", "tranches", "ties")


def split_name(name: str) -> list[str]:
    """The lower-case words in a name.

    >>> split_name("customerID"), split_name("Q3_netUSDAmount"), split_name("Margin %")
    (['customer', 'id'], ['q', '3', 'net', 'usd', 'amount'], ['margin', 'percent'])
    """
    return [_SIGNS.get(piece, piece.lower()) for piece in _PIECES.findall(name)]


@lru_cache(maxsize=10_000)
def singular(words: str) -> str:
    """
    >>> [singular(words) for words in ("order details", "categories", "status", "addresses", "people")]
    ['order detail', 'category', 'status', 'address', 'person']
    """
    before, space, last = words.rpartition(" ")
    if last in _SINGULAR_OF:
        last = _SINGULAR_OF[last]
    elif last in _UNCOUNTED or len(last) < 3 or not last.endswith("s") or last.endswith(("ss", "us", "is")):
        pass
    elif last in _ENDS_IN_E or last.endswith("houses"):
        last = last[:-1]
    elif last.endswith("ies"):
        last = last[:-3] + "y"
    elif last.endswith(("sses", "xes", "ches", "shes", "uses")):
        last = last[:-2]
    else:
        last = last[:-1]
    return before + space + last


def plural(words: str) -> str:
    """
    >>> [plural(words) for words in ("invoice line", "category", "status", "person", "sales")]
    ['invoice lines', 'categories', 'statuses', 'people', 'sales']
    """
    before, space, last = words.rpartition(" ")
    if last in _IRREGULAR:
        last = _IRREGULAR[last]
    elif last in _UNCOUNTED or singular(last) != last:
        pass
    elif re.search(r"[^aeiou]y$", last):
        last = last[:-1] + "ies"
    else:
        last += "es" if last.endswith(("s", "x", "ch", "sh")) else "s"
    return before + space + last
