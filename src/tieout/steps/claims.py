"""The further checks that a model's sentence needs, since it can misplace a true figure or make one up in words."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from itertools import permutations

from tieout.answer import Figure
from tieout.semantic.kinds import MONTHS
from tieout.semantic.reading.constants import day
from tieout.steps.tieout_check import Derived, DoesNotTieOut, Grounds, quotes_in, tie_out, tied_figures

_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: at for at, word in enumerate(f"{_UNITS} seventeen eighteen nineteen".split())}
_WORDS |= {word: 20 + 10 * at for at, word in enumerate(_TENS.split())}
_WORD = "|".join(_WORDS)
_SPELLED = re.compile(rf"\b(?:({_WORD})(?:[ -]({_WORD}))?|an?)\b( (?:hundred|thousand|million|billion|percent))?", re.I)
_SOURCE = re.compile(
    r"\b\w+://[^\s\"”)]*[\w/]|\bwww\.[^\s\"”)]*\w|[\w.+-]+@[\w.-]*\w|\b[\w-]+\.(?:pdf|md|docx?|html?|txt)\b", re.I
)
_ISO = re.compile(r"\b(\d{4})-(\d\d)(?:-(\d\d))?")
_OPERANDS = 4


def check_claims(sentence: str, figures: Sequence[Figure], grounds: Grounds) -> tuple[list[int], list[int]]:
    """The tables and the citations that a sentence draws on, by position. Raises DoesNotTieOut."""
    spelled = [figure for number in _spelled_numbers(sentence) for figure in tie_out(number, grounds)]
    named = _named_rows(sentence, grounds)
    for figure in figures:
        rivals = {row for table, row in named if table == figure.table}
        if figure.origin == "cell" and rivals and figure.row not in rivals and _has_name(grounds, figure):
            raise DoesNotTieOut(figure.text, "gives one row's figure for another row")
    evidence = [grounds.question, *grounds.rows_by_text, *(f"{e.source} {e.snippet}" for e in grounds.citations)]
    for source in _SOURCE.findall(sentence):
        if not any(source.lower() in text.lower() for text in evidence):
            raise DoesNotTieOut(source, "names a document or address that is not in the evidence")
    tables = [each.table for each in (*figures, *spelled) if each.table is not None] or [t for t, _ in named[:1]]
    citations = [each.citation for each in (*figures, *spelled) if each.citation is not None]
    for words in (*quotes_in(sentence), *_SOURCE.findall(sentence)):
        holding = (at for at, each in enumerate(grounds.citations) if _within(words, f"{each.source} {each.snippet}"))
        citations += [at for at in [next(holding, None)] if at is not None]
    return list(dict.fromkeys(tables)), list(dict.fromkeys(citations))


def worked_out(sentence: str, grounds: Grounds) -> list[Derived]:
    """Sums, differences, ratios and changes of cells that the sentence itself states."""
    cells = [each for each in tied_figures(sentence, grounds) if each.origin == "cell"][:_OPERANDS]
    values = [(each, grounds.tables[each.table or 0].rows[each.row or 0][each.column or 0]) for each in cells]
    numbers = [(each, value) for each, value in values if isinstance(value, int | float) and value]
    found: list[Derived] = []
    for (first, a), (second, b) in permutations(numbers, 2):
        ways = {"plus": a + b, "minus": a - b, "divided by": a / b, "as a change from": (a - b) / abs(b)}
        found += [(f"{first.text} {way} {second.text}", value, first.table or 0) for way, value in ways.items()]
    return found


def spelled_dates(values: Iterable[object]) -> list[str]:
    """The dates in some values, in each way that a sentence may name them or their period."""
    texts = map(str, values)
    return list(dict.fromkeys(each for text in texts for found in _ISO.finditer(text) for each in _spellings(found)))


def _spellings(found: re.Match[str]) -> Iterator[str]:
    with suppress(ValueError, OverflowError):
        first = date(int(found[1]), int(found[2]), int(found[3] or 1))
        for each in (first, first - timedelta(1)):  # A period often ends before a date.
            quarter = f"Q{(each.month + 2) // 3}"
            yield f"{day(each)}, {MONTHS[each.month - 1]} {each.year}, {quarter} {each.year}, {quarter}, {each}"


def _spelled_numbers(sentence: str) -> Iterator[str]:
    """
    >>> list(_spelled_numbers("One of forty-two took a million, and two took three hundred."))
    ['42', '1 million', '300']
    """
    for found in _SPELLED.finditer(sentence):
        value, scale = sum(_WORDS[word.lower()] for word in found.groups()[:2] if word) or 1, (found[3] or "").lower()
        if value > 2 or scale:
            yield f"{100 * value}" if scale == " hundred" else f"{value}{scale}"


def _named_rows(sentence: str, grounds: Grounds) -> list[tuple[int, int]]:
    texts = (text for text in grounds.rows_by_text if text in sentence and len(text) > 2)
    whole = (text for text in texts if re.search(rf"(?<!\w){re.escape(text)}(?!\w)", sentence))
    return sorted(place for text in whole for place in grounds.rows_by_text[text])


def _has_name(grounds: Grounds, figure: Figure) -> bool:
    row = grounds.tables[figure.table or 0].rows[figure.row or 0]
    is_amount = not isinstance(row[figure.column or 0], str)
    return is_amount and any(isinstance(cell, str) and not _ISO.match(cell) for cell in row)


def _within(words: str, text: str) -> bool:
    return " ".join(words.casefold().split()) in " ".join(text.casefold().replace("*", "").split())
