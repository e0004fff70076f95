"""Judge links by the links around them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from tieout.linking.meanings import Condition, Grounded, Number, Operator, Period, Phrase, Stored, Table, Term
from tieout.linking.tokens import Token, question_words

_GUESSED_AMOUNTS = frozenset(
    {"concept:revenue", "concept:spending", "concept:costing", "concept:balance", "concept:profit", "concept:margin"}
)
Span = tuple[int, int]
_LOOSE = frozenset(
    {
        "name:worked_out",
        "name:unsaid",
        "name:said_elsewhere",
        "name:qualifier_unsaid",
        "name:synonym",
        "name:broader",
        "name:narrower",
        "name:embedded",
        "name:derived",
        "name:implied",
    }
)
_FAR_FETCHED = frozenset(
    {
        "name:abbreviated",
        "name:synonym",
        "name:broader",
        "name:narrower",
        "name:prefix",
        "value:word_prefix",
        "value:word_derived",
    }
)
_EXACT = ("name:exact", "value:whole")
_MANNERS = ("alphab", "asc", "desc", "from", "accord", "lexico")


def plausible(links: list[Phrase], tokens: list[Token]) -> list[Phrase]:
    """Leave out operators with nothing to work on: "by" is a deadline only before a date."""
    figures = [link for link in links if isinstance(link, Number | Period)]
    starts, ends = {link.start for link in figures}, {link.end for link in figures}
    periods = {link.start for link in figures if isinstance(link, Period)}
    measures = {link.end for link in links if isinstance(link, Term) and link.role in ("measure", "total")}

    values = {link.start for link in links if isinstance(link, Stored) and "value:whole" in link.features}

    def works(link: Operator) -> bool:
        word = tokens[link.start].word if link.end == link.start + 1 else ""
        if link.kind == "when":
            grammar = word in question_words("function") or word in ("starting", "post", "pre")
            return (
                link.end in periods | {each.start for each in figures if getattr(each, "unit", None) == "hour"}
                if grammar
                else link.end < len(tokens) and tokens[link.end].word not in ".?"
            )
        if link.kind == "between" and word == "from":
            return link.end in starts
        if link.kind == "or_so":
            return bool({link.start, link.start - 1, link.start - 2} & ends) and link.end not in starts
        if link.kind == "sort" and word in ("order", "ordered", "rank", "ranking", "ranked"):
            opens = not link.start or tokens[link.start - 1].word in (
                ".",
                "?",
                ",",
                "and",
                "then",
                "please",
                "now",
                "you",
            )
            return opens or any(token.word.startswith(_MANNERS) for token in tokens[link.end : link.end + 2])
        if link.kind == "each" and word == "every":
            return not link.start or tokens[link.start - 1].word not in ("across", "over", "than")
        if link.kind == "growth" and link.end < len(tokens):
            return tokens[link.end].word not in ("due", "short", "into", "within")
        if link.kind == "most" and word == "last" and link.end < len(tokens):
            return tokens[link.end].word not in (
                "before",
                "for",
                "until",
                "on",
                "more",
                "less",
                "longer",
                "over",
                "?",
                "at",
            )
        if link.kind == "arithmetic":
            return link.start in measures
        if link.kind == "compare" and word in ("within", "past", "beyond"):
            return link.end in starts
        if link.kind == "compare" and word in ("under", "over", "above", "below"):
            return link.end not in values or link.end in starts
        return True

    priced = {link.end - 1 for link in figures if isinstance(link, Number) and link.unit == "money"}
    kept = (link for link in links if not isinstance(link, Operator) or works(link))
    amounts = {
        at
        for link in figures
        if isinstance(link, Number) and (link.unit or link.value >= 1000)
        for at in range(link.start, link.end)
        if not tokens[at].word.isdigit()
    }
    return [
        link
        for link in kept
        if not (isinstance(link, Period) and link.end in priced)
        and not (
            ("text:code" in link.features or "concept:amount" in link.features)
            and {link.start, link.end - 1} <= amounts
        )
    ]


def with_rivalry(links: list[Phrase]) -> list[Phrase]:
    """Drop the links that a better one on the same words defeats outright, and mark those that it only weakens."""
    claims: dict[Span, set[str]] = defaultdict(set)
    for link in links:
        claims[link.start, link.end].update(_claims(link))
    around = {
        span: {
            claim
            for other, held in claims.items()
            if other != span and other[0] <= span[0] and span[1] <= other[1]
            for claim in held
        }
        for span in claims
    }
    kept = []
    for link in links:
        here, longer = claims[link.start, link.end], around[link.start, link.end]
        amounts_inside = (
            sum(
                "whole amount" in held for span, held in claims.items() if link.start <= span[0] and span[1] <= link.end
            )
            if isinstance(link, Table)
            else 0
        )
        if amounts_inside > 1 or _is_defeated(link, here, longer):
            continue
        kind = "" if isinstance(link, Grounded) else "operator_"
        rivalry = "inside" if "exact" in longer else "exact" if "exact" in here and not _is_exact(link) else None
        kept.append(replace(link, features=link.features | {f"rival:{kind}{rivalry}": 1.0}) if rivalry else link)
    return kept


def _claims(link: Phrase) -> Iterator[str]:
    """What a link establishes about its words."""
    features, amount = link.features, link.tag in ("measure", "total")
    if _is_exact(link):
        yield "exact"
        if isinstance(link, Table) and "name:reordered" not in features:
            yield "whole table"
        if isinstance(link, Term) and "name:reordered" not in features:
            yield from ("whole column", "whole amount") if amount else ("whole column",)
    if (
        isinstance(link, Table | Term)
        and _LOOSE.isdisjoint(features)
        and not any(name.startswith("concept:") for name in features)
    ):
        yield "named table" if isinstance(link, Table) else "named amount" if amount else "named"
    if amount and "name:embedded" not in features and "name:unsaid" not in features:
        yield "amount"
    if (
        link.tag == "event"
        and features.keys() & {"name:inflected", "name:exact", "name:optional_unsaid"}
        and link.verbal
    ):
        yield "event"
    if isinstance(link, Stored) and "value:whole" in features and "value:few" in features:
        yield "category"
    if link.tag in ("direction", "sort", "compare", "not", "aggregate", "distinct", "most"):
        yield "operator"
    if isinstance(link, Period) and not link.latest:
        yield "period"


def _is_defeated(link: Phrase, here: set[str], longer: set[str]) -> bool:
    if isinstance(link, Operator):
        # The "last" of "last name" and of "last quarter".
        return "whole column" in longer or (link.kind == "most" and "period" in longer)
    return (
        # A guess at "spend" beside a column called that.
        (not _GUESSED_AMOUNTS.isdisjoint(link.features) and "named amount" in here)
        # "Overdue" and "balance" apart, where there is an overdue balance.
        or (isinstance(link, Term | Condition) and "whole amount" in longer)
        or (isinstance(link, Term) and link.whole and "whole table" in longer)
        # "Deals" as the deal type, where there are deals.
        or (isinstance(link, Term) and "name:qualifier_unsaid" in link.features and "named table" in here)
        # "Sales" as the sales reps, and "orders" as the order lines.
        or (isinstance(link, Table) and "name:head_unsaid" in link.features and bool({"amount", "named table"} & here))
        # "Opened" as the status Open, and "paid" as an amount where it is a status.
        or (isinstance(link, Stored) and "value:whole" not in link.features and "event" in here)
        or (link.verbal and not _GUESSED_AMOUNTS.isdisjoint(link.features) and "category" in here)
        # "Descending" as a description.
        or (not _FAR_FETCHED.isdisjoint(link.features) and "operator" in here)
    )


def _is_exact(link: Phrase) -> bool:
    return (
        any(name in link.features for name in _EXACT)
        and not {"name:worked_out", "value:filler", "value:number", "value:everyday_among_many"} & link.features.keys()
    )
