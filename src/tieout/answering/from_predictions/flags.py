"""Read what a described case says of yes-or-no columns: "urgent", "no signature", "the code did not match"."""

from dataclasses import dataclass
from itertools import pairwise

from tieout.answering.from_predictions.words import Span, Unread, Words, is_whole_name, phrases
from tieout.linking.meanings import Condition, Term
from tieout.semantic.model import Entity, Field
from tieout.semantic.query import Column, Not

_ANSWERS = frozenset({"yes", "true", "false", "y", "n", "0", "1", ":", "="})
"""These follow a flag's name, and so are never about the next one."""


@dataclass
class _Statement:
    span: Span
    flag: Field
    truth: bool | None
    """None when the flag is only named."""
    is_whole: bool


def read_flags(words: Words, entity: Entity) -> list[tuple[Field, bool, Span]]:
    statements = sorted(_statements(words, entity), key=lambda each: each.span)
    for earlier, later in pairwise(statements):
        joint = words.at(earlier.span.end) if later.span.start == earlier.span.end + 1 else None
        if joint in ("or", "nor") and earlier.truth is False and later.truth is None:
            later.truth, later.span = False, Span(earlier.span.end, later.span.end)
        elif joint and earlier.truth is None and not earlier.is_whole:
            # In "code and address mismatch", what is said of the second is said of both.
            earlier.truth, earlier.is_whole = later.truth, later.is_whole
    for each in statements:
        if each.truth is None and not each.is_whole:
            raise Unread(f'I could not tell whether "{words.said(each.span)}" means {each.flag.words} is yes or no.')
    return [(each.flag, each.truth is not False, each.span) for each in statements]


def _statements(words: Words, entity: Entity) -> list[_Statement]:
    named = [link for link in words.links(Term) if link.role == "flag" and not _is_better_read(link, words)]
    opposites = [link for link in words.links(Condition) if "concept:opposite" in link.features]
    found = []
    links: list[Term | Condition] = [*named, *opposites]
    for link in sorted(links, key=lambda each: (each.start - each.end, not is_whole_name(each))):
        column = link.expression if isinstance(link, Term) else link.about if isinstance(link.filter, Not) else None
        if not isinstance(column, Column) or column.table != entity.name or not words.is_free(Span.of(link)):
            continue
        flag = entity.fields[column.name]
        span, truth = _polarity(words, Span.of(link), flag)
        is_whole = is_whole_name(link) or link.end - link.start > 1
        if truth is not None or is_whole or words.at(span.end) in ("and", "or", ","):
            found.append(_Statement(span, flag, truth if isinstance(link, Term) else truth is False, is_whole))
            words.take(span)
    return found


def _is_better_read(link: Term, words: Words) -> bool:
    """Part of a flag's name may be the whole of another column's, or a stored value."""
    others = [
        *(each for each in words.links(Term) if each.role != "flag" and "name:exact" in each.features),
        *words.whole_values(),
    ]
    return "name:exact" not in link.features and any(Span.of(each).holds(Span.of(link)) for each in others)


def _polarity(words: Words, span: Span, flag: Field) -> tuple[Span, bool | None]:
    """The whole statement about a flag, and whether it affirms or denies it."""
    denial, assent, joining = (phrases("cases", name) for name in ("denial", "assent", "joining"))
    own = set(flag.words.split())
    within = denial | assent | joining | own
    start, end = span
    while words.at(start - 1) in within - _ANSWERS and start - 1 not in words.taken:
        start -= 1
    while words.at(end) in within | _ANSWERS and end not in words.taken:
        end += 1
    while end > span.end and (words.at(end - 1) in joining or _begins_the_next(words, end - 1)):
        end -= 1
    said = [words.at(at) for at in range(start, end) if words.at(at) not in own]
    denials = sum(word in denial or word == "0" for word in said)
    return Span(start, end), (denials % 2 == 0 if denials or (assent | {"1"}) & {*said} else None)


def _begins_the_next(words: Words, at: int) -> bool:
    """As the "no" of "urgent no signature" does. In "urgent: no", it does not."""
    answers = words.at(at - 1) in (":", "=")
    more = words.at(at + 1).isalpha() and words.at(at + 1) not in phrases("cases", "idle")
    return more and not answers and words.at(at) in phrases("cases", "denial") and "match" not in words.at(at)
