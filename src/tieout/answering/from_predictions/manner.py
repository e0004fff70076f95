"""How predictions are to be given: how many, from which end, within what bound, or summed up."""

from dataclasses import dataclass
from typing import cast

from tieout.answer import MAX_ROWS
from tieout.answering.from_predictions.cues import Cue
from tieout.answering.from_predictions.mentions import Aim, amounts_asked
from tieout.answering.from_predictions.words import Span, Unread, Words, phrases
from tieout.linking.meanings import Number, Operator, Period
from tieout.steps.predict import Bound

_BETWEEN = frozenset({"the", "a", "an", "of", "is", "are", "be", "to", "at", "with", "that"})
_OPENING_WORDS = 4


@dataclass
class Manner:
    top: int | None = None
    lowest: bool = False
    ranked: bool = False
    """Words of ranking were used, so a set of rows is meant."""
    bound: Bound | None = None
    total: bool = False
    how_much: bool = False
    weight: str | None = None
    """The column of amounts, when how much is asked of an outcome."""
    assess: bool = False
    horizon: str | None = None
    """A time to come that was named, which a predictor cannot vary."""


def read_manner(words: Words, cues: list[Cue], aim: Aim) -> Manner:
    """Crosses off the cues, the target, and the words around them."""
    words.take(*(cue.span for cue in cues), *filter(None, [aim.span]))
    core = set(words.taken)
    manner = Manner(
        lowest=any(cue.word in phrases("asking", "lowest_cues") for cue in cues),
        ranked=any(cue.word.endswith("est") or "most" in cue.word for cue in cues),
        how_much=aim.is_number and bool(words.find({"how much"})),
        assess=any(cue.kind == "assess" for cue in cues),
    )
    for cue in (each for each in cues if each.kind == "chance" and words.at(each.span.start - 1) == "not"):
        manner.lowest = not manner.lowest
        words.take(Span(cue.span.start - 1, cue.span.start))
    words.take(*words.said_as("reasons"), *(words.said_as("assessed") if manner.assess else ()))
    _read_horizon(words, core, manner)
    _read_bound(words, core, aim, manner)
    _read_weight(words, core, aim, manner)
    _read_direction(words, core, manner)
    _read_total(words, core, aim, manner)
    for span in words.said_as("ranking"):
        if span.start < _OPENING_WORDS or span.end - span.start > 1 or words.at(span.start).endswith("ed"):
            manner.ranked = True
            words.take(span)
    _read_count(words, manner)
    return manner


def _read_horizon(words: Words, core: set[int], manner: Manner) -> None:
    coming = [
        Span(words.skip(link.start - 1, -1, {"in", "within", "over", "during", "the"}) + 1, link.end)
        for link in words.links(Period)
        if {"next", "coming"} & {*map(words.at, range(link.start, link.end))}
    ]
    for span in filter(words.is_free, (*coming, *words.said_as("horizon"))):
        if span.start - 1 in core and (span.end - span.start > 1 or not words.at(span.end).isalnum()):
            is_a_rate = words.at(span.start) in ("a", "per", "annually")
            manner.horizon = None if is_a_rate else words.said(span)
            words.take(span)


def _read_bound(words: Words, core: set[int], aim: Aim, manner: Manner) -> None:
    """As in "a probability above 80%", "over 80% likely" or "will spend more than $500"."""
    comparisons = [each for each in words.links(Operator) if each.variant in (">", ">=", "<", "<=")]
    for comparison in (each for each in comparisons if each.kind == "compare"):
        for number in (each for each in words.links(Number) if each.start == words.skip(comparison.end, 1, {"a"})):
            touches = words.skip(comparison.start - 1, -1, _BETWEEN) in core
            touches |= number.end in core and not aim.is_number  # In "will those over 60 spend", 60 is an age.
            value = number.value / 100 if number.unit == "%" else float(number.value)
            if touches and (aim.is_number or (number.unit in ("%", None) and 0 <= value <= 1)):
                words.take(Span(comparison.start, number.end))
                manner.bound = cast(Bound, (comparison.variant, value))
                return


def _read_weight(words: Words, core: set[int], aim: Aim, manner: Manner) -> None:
    """As in "how much will be returned?" and "the amount at risk"."""
    for span in amounts_asked(words, aim) if not manner.bound else ():
        if (end := words.skip(span.end, 1, phrases("asking", "glue"))) in core or span.end in core:
            words.take(Span(span.start, end))
            core.update(span.positions)
            manner.weight, manner.total = aim.entity.measure, True
            return


def _read_direction(words: Words, core: set[int], manner: Manner) -> None:
    for name in ("most", "least"):
        for span in words.said_as(name):
            word, leads = words.at(span.start), words.skip(span.end, 1, ()) in core
            trails = words.skip(span.start - 1, -1, {"the"}) in core and not words.at(span.end).isalnum()
            if leads or trails or word in ("top", "bottom"):
                manner.lowest ^= name == "least"
                manner.ranked = manner.ranked or word not in ("high", "low", "very", "highly")
                words.take(span)


def _read_total(words: Words, core: set[int], aim: Aim, manner: Manner) -> None:
    if aim.is_number:
        words.take(*(span for span in words.said_as("amount") if words.skip(span.end, 1, ()) in core))
        words.take(*words.find({"how much"}))
    for span in words.said_as("summing"):
        at_an_end = span.start < _OPENING_WORDS or not words.at(span.end).isalnum()
        if at_an_end or {words.skip(span.end, 1, _BETWEEN), span.start - 1} & core:
            counts = words.at(span.start) in ("how", "number", "count")
            manner.total = manner.total or not (counts and (manner.bound or aim.is_number))
            words.take(span)


def _read_count(words: Words, manner: Manner) -> None:
    """The number in "top 5", "five most likely" or "which 20 orders", but not in "the 10 largest orders"."""
    nouns = {link.start for link in words.nouns() if link.plural}
    for number in sorted(words.links(Number), key=lambda each: each.start):
        before, after = words.at(number.start - 1), words.at(number.end)
        opens = before in phrases("asking", "before_a_count") or number.start - 1 in words.taken or not before
        leads = number.end in nouns or (manner.ranked and (number.end in words.taken or after.isalpha()))
        counts = before in ("top", "bottom") or (opens and leads and not 1900 <= number.value <= 2100)
        ranks_otherwise = number.end not in words.taken and (after.endswith("est") or after in ("most", "least"))
        if number.unit is None and counts and not ranks_otherwise:
            if not isinstance(number.value, int) or not 1 <= number.value <= MAX_ROWS:
                raise Unread(f"I can list from 1 to {MAX_ROWS:,} predictions, and not {words.said(Span.of(number))}.")
            words.take(Span.of(number))
            manner.top, manner.ranked = number.value, True
            return
