"""Judge links by the links around them."""

from dataclasses import replace

from tieout.linking.meanings import Condition, Grounded, Number, Operator, Period, Phrase, Stored, Table, Term
from tieout.linking.tokens import Token, question_words

_GUESSED_AMOUNTS = frozenset(
    {"concept:revenue", "concept:spending", "concept:costing", "concept:balance", "concept:profit", "concept:margin"}
)
_LOOSE = frozenset(
    {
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
        if link.kind == "arithmetic":
            return link.start in measures
        if link.kind == "compare" and word in ("within", "past", "beyond"):
            return link.end in starts
        if link.kind == "compare" and word in ("under", "over", "above", "below"):
            return (
                not any(
                    isinstance(each, Stored) and each.start == link.end and "value:whole" in each.features
                    for each in links
                )
                or link.end in starts
            )
        return True

    return [link for link in links if not isinstance(link, Operator) or works(link)]


def with_rivalry(links: list[Phrase]) -> list[Phrase]:
    """Mark each link that lies inside a longer exact match, or guesses at words that match something exactly.

    Some lose outright: the "last" of a column called last name, and a guess at "spend" beside a column called that.
    """
    exact = [link for link in links if _is_exact(link)]
    named = [
        link
        for link in links
        if any(name.startswith("name:") for name in link.features)
        and _LOOSE.isdisjoint(link.features)
        and not any(name.startswith("concept:") for name in link.features)
    ]
    plain_operators = {
        (link.start, link.end)
        for link in links
        if link.tag in ("direction", "sort", "compare", "not", "aggregate", "distinct", "most")
    }
    marked = []
    for link in links:
        around = [each for each in exact if each.start <= link.start and link.end <= each.end and each is not link]
        longer = [each for each in around if each.end - each.start > link.end - link.start]
        guessed_amount = not _GUESSED_AMOUNTS.isdisjoint(link.features)
        same_span = [each for each in named if (each.start, each.end) == (link.start, link.end) and each is not link]
        if guessed_amount and any(
            each.tag in ("measure", "total") and "name:worked_out" not in each.features
            for each in (*around, *same_span)
        ):
            continue
        if (
            "name:qualifier_unsaid" in link.features
            and isinstance(link, Term)
            and any(isinstance(each, Table) for each in same_span)
        ):
            continue
        if (
            isinstance(link, Table)
            and sum(each.tag == "measure" and link.start <= each.start and each.end <= link.end for each in exact) > 1
        ):
            continue
        if not _FAR_FETCHED.isdisjoint(link.features) and (link.start, link.end) in plain_operators:
            continue
        whole_amount = any(
            each.tag in ("measure", "total") and "name:reordered" not in each.features for each in longer
        )
        if whole_amount and isinstance(link, Term | Condition):
            continue
        if isinstance(link, Operator) and any(
            isinstance(each, Term) and "name:reordered" not in each.features for each in longer
        ):
            continue
        kind = "" if isinstance(link, Grounded) else "operator_"
        rivalry = (
            {f"rival:{kind}inside": 1.0}
            if longer
            else {f"rival:{kind}exact": 1.0}
            if around and not _is_exact(link)
            else {}
        )
        marked.append(replace(link, features=link.features | rivalry) if rivalry else link)
    return marked


def _is_exact(link: Phrase) -> bool:
    return (
        any(name in link.features for name in _EXACT)
        and not {"name:worked_out", "value:filler", "value:number", "value:everyday_among_many"} & link.features.keys()
    )
