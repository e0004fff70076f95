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
_WORD = re.compile(r"[^\W\d_]+")
_JOINED_NAME = re.compile(r"([A-Z][a-z]+){2,}")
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
    # Where case tells some values apart, it may tell them all apart.
    if not groups or not (letters or all(map(_is_one_value, groups))):
        return []
    pairs = [(other, kept) for kept, *others in groups for other in others]
    db.execute(
        f"""UPDATE {table} AS stored SET {cell} = spellings.kept
        FROM (SELECT unnest(?) AS other, unnest(?) AS kept) AS spellings WHERE stored.{cell} = spellings.other""",
        [[other for other, _ in pairs], [kept for _, kept in pairs]],
    )
    return groups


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
    if _TOKEN.fullmatch(spellings[0]):
        return False
    differing = [set(words) for words in zip(*map(_WORD.findall, spellings), strict=False) if len(set(words)) > 1]
    if not all(_is_plain(word) for words in differing for word in words):
        return False
    letters = sum(len(min(words)) for words in differing)
    return letters > 2 or (letters == 2 and any(word.islower() for words in differing for word in words))


def _is_plain(word: str) -> bool:
    return word in (word.lower(), word.upper(), word.capitalize()) or bool(_JOINED_NAME.fullmatch(word))


def _mixes_styles(values: Sequence[str]) -> bool:
    styles = {_style(value) for value in values if " " in value or value.isalpha() or "@" in value}
    return len(styles) > 1
