"""One name typed in several letter cases is one value."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from duckdb import DuckDBPyConnection

from tieout.warehouse.quoting import identifier
from tieout.warehouse.reading.cells import heading_words, names_a_code

MERGED = "Values that differ only in letter case count as one. `letter_case: keep` overrides that."

_EXACT = frozenset({"symbol", "token", "password", "hash", "url", "link", "path", "file", "filename", "allele", "gene"})
_LETTER_PAIRS = ({"y", "n"}, {"m", "f"}, {"t", "f"})
_TOKEN = re.compile(r"[^\s@]*[\d/\\=][^\s@]*")
_SHOWN = 10
_USUAL_WEIGHT = 5
"""The column's usual style is the likeliest to be that of other tables too, but "IBM" must not become "Ibm"."""


def merge_casings(
    db: DuckDBPyConnection, table: str, column: str, values: Sequence[str], distinct: int
) -> list[tuple[str, ...]]:
    """Rewrite each value as it is usually written. Gives the spellings of each, with the one kept first.

    `values` are the commonest, which show for nothing whether the column is worth a search.
    """
    folded = {value.lower() for value in values}
    suspect = len(folded) < len(values) or (distinct > len(values) and _mixes_styles(values))
    if not suspect or names_a_code(column) or not _EXACT.isdisjoint(heading_words(column)[-1:]):
        return []
    cell = identifier(column)
    found = db.execute(
        f"""SELECT list(value), list(n) FROM (SELECT {cell} AS value, count(*) AS n FROM {table} GROUP BY ALL)
        GROUP BY lower(value) HAVING count(*) > 1 ORDER BY sum(n) DESC, lower(value)"""
    ).fetchall()
    varying = {text for spellings, _ in found for text in spellings}
    styles = Counter(_style(value) for value in values if value not in varying)
    usual = max(styles, key=styles.__getitem__, default=None)
    groups = [_ranked(spellings, counts, usual) for spellings, counts in found]
    letters = any(folded <= pair for pair in _LETTER_PAIRS)
    merged = [group for group in groups if letters or _is_one_value(group)]
    # Where case tells some values apart, it tells them all apart.
    if 2 * len(merged) <= len(groups):
        return []
    pairs = [(other, kept) for kept, *others in merged for other in others]
    db.execute(
        f"""UPDATE {table} AS stored SET {cell} = spellings.kept
        FROM (SELECT unnest(?) AS other, unnest(?) AS kept) AS spellings WHERE stored.{cell} = spellings.other""",
        [[other for other, _ in pairs], [kept for _, kept in pairs]],
    )
    return merged


def examples(merged: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    """
    >>> examples([("Acme", "ACME", "acme")])
    ('"ACME", "acme" as "Acme"',)
    """
    quoted = ([f'"{text[:60]}"' for text in group] for group in list(dict.fromkeys(merged))[:_SHOWN])
    return tuple(f"{', '.join(others)} as {kept}" for kept, *others in quoted)


def _ranked(spellings: list[str], counts: list[int], usual: tuple[bool, bool] | None) -> tuple[str, ...]:
    weights = {s: n * (_USUAL_WEIGHT if _style(s) == usual else 1) for s, n in zip(spellings, counts, strict=True)}
    return tuple(sorted(spellings, key=lambda text: (-weights[text], _style(text), text)))


def _style(text: str) -> tuple[bool, bool]:
    return text.islower(), text.isupper()


def _is_one_value(spellings: Sequence[str]) -> bool:
    """
    >>> [_is_one_value(each) for each in (["McKay", "MCKAY"], ["ny", "NY"], ["mW", "MW"], ["aB3x", "Ab3X"])]
    [True, True, False, False]
    """
    text = spellings[0]
    letters, odd = sum(map(str.isalpha, text)), sum(not _is_plain(spelling) for spelling in spellings)
    if _TOKEN.fullmatch(text):
        return False
    if letters <= 2:
        return letters == 2 and not odd and any(map(str.islower, spellings))
    return odd <= 1 or " " in text


def _is_plain(text: str) -> bool:
    return text in (text.lower(), text.upper(), text.title(), text.capitalize())


def _mixes_styles(values: Sequence[str]) -> bool:
    styles = {_style(value) for value in values if " " in value or value.isalpha() or "@" in value}
    return len(styles) > 1
