"""How predictions are to be given: how many, from which end, within what bound, or summed up."""

from dataclasses import dataclass
from typing import cast

from tieout.answer import MAX_ROWS
from tieout.answering.from_predictions.aims import Aim, Cue
from tieout.answering.from_predictions.words import Span, Unread, Words, phrases
from tieout.linking.meanings import Number, Operator
from tieout.steps.predict import Bound

_BETWEEN = frozenset({"the", "a", "an", "of", "is", "are", "be", "to", "at", "with", "that"})


@dataclass
class Manner:
    top: int | None = None
    lowest: bool = False
    ranked: bool = False
    """Words of ranking were used, so a set of rows is meant."""
    bound: Bound | None = None
    total: bool = False
    assess: bool = False
    horizon: str | None = None
    """A time to come that was named, which a predictor cannot vary."""


def read_manner(words: Words, cues: list[Cue], aim: Aim) -> Manner:
    """Crosses off the cues, the target, and the words around them."""
    words.take(*(cue.span for cue in cues), *([aim.span] if aim.span else []))
    core = set(words.taken)
    manner = Manner(assess=any(cue.kind == "assess" for cue in cues))
    manner.ranked = any(cue.word.endswith("est") for cue in cues)
    for span in _own(words, "horizon"):
        if span.start - 1 in core and (span.end - span.start > 1 or words.at(span.end) in ("", "?", ".", ",")):
            manner.horizon = None if words.at(span.start) in ("a", "per", "annually") else words.said(span)
            words.take(span)
    manner.bound = _bound(words, core, aim)
    _direction(words, cues, manner)
    if aim.is_number:
        words.take(*(span for span in words.find(phrases("asking", "amount")) if words.skip(span.end, 1, ()) in core))
    for span in _own(words, "summing"):
        counts = words.at(span.start) in ("how", "number", "count")
        if (
            span.start < 3
            or {words.skip(span.end, 1, _BETWEEN), span.start - 1} & core
            or span.end >= len(words.tokens) - 1
        ):
            manner.total = manner.total or not (counts and (manner.bound or aim.is_number))
            words.take(span)
    manner.top = _count(words, manner)
    for span in _own(words, "ranking"):
        if span.start < 3 or words.at(span.start) not in ("flag", "first"):
            manner.ranked = True
            words.take(span)
    words.take(*_own(words, "reasons"), *(_own(words, "assessed") if manner.assess else ()))
    return manner


def _own(words: Words, name: str) -> list[Span]:
    """Where these phrases of asking stand, other than inside a name or value of the data."""
    names = words.exact_names()
    return [span for span in words.find(phrases("asking", name)) if not any(span.overlaps(each) for each in names)]


def _direction(words: Words, cues: list[Cue], manner: Manner) -> None:
    manner.lowest = any(cue.word in phrases("asking", "lowest_cues") for cue in cues)
    for name in ("most", "least"):
        for span in words.find(phrases("asking", name)):
            word, after = words.at(span.start), words.skip(span.end, 1, ())
            follows = words.skip(span.start - 1, -1, {"the"}) in words.taken and words.at(span.end) in (
                "",
                "?",
                ".",
                ",",
                "and",
            )
            if after in words.taken or follows or word in ("top", "bottom"):
                manner.lowest ^= name == "least"
                manner.ranked = manner.ranked or word not in ("high", "low", "very", "highly")
                words.take(span)


def _bound(words: Words, core: set[int], aim: Aim) -> Bound | None:
    """ "A probability above 80%", "over 80% likely", or "will spend more than $500"."""
    for comparison in words.links(Operator):
        if comparison.kind != "compare" or comparison.variant not in (">", ">=", "<", "<="):
            continue
        for number in words.links(Number):
            if words.skip(comparison.end, 1, {"a", "an"}) != number.start:
                continue
            touches = words.skip(comparison.start - 1, -1, _BETWEEN) in core or number.end in core
            value = number.value / 100 if number.unit == "%" else float(number.value)
            if touches and (aim.is_number or (number.unit in ("%", None) and 0 <= value <= 1)):
                words.take(Span(comparison.start, number.end))
                return cast(Bound, (comparison.variant, value))
    return None


def _count(words: Words, manner: Manner) -> int | None:
    """The number in "top 5", "five most likely" or "which 20 orders"."""
    nouns = {link.start for link in words.tables() if link.plural}
    for number in sorted(words.links(Number), key=lambda each: each.start):
        before = words.at(number.start - 1)
        opens = before in ("", "the", "which", "me", "list", "show", "find", "our", "what", "give", "rank", "'s")
        leads = number.end in words.taken or number.end in nouns or words.at(number.end).isalpha()
        is_year = 1900 <= number.value <= 2100
        if number.unit is None and (
            before in ("top", "bottom") or (opens and leads and not is_year and (manner.ranked or number.end in nouns))
        ):
            if not isinstance(number.value, int) or not 1 <= number.value <= MAX_ROWS:
                raise Unread(f"I can list from 1 to {MAX_ROWS:,} predictions, and not {words.said(Span.of(number))}.")
            if any(
                link.start < number.end and link.end > number.end
                for link in words.links(Operator)
                if link.kind in ("most", "degree")
            ):
                return None
            words.take(Span.of(number))
            manner.ranked = True
            return number.value
    return None
