"""Judge links by their rivals for the same words."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from tieout.linking.meanings import GUESSED, Condition, Grounded, Operator, Period, Phrase, Stored, Table, Term
from tieout.semantic.query import All, Compare, Missing

_GUESSED_AMOUNTS = frozenset(
    {"concept:revenue", "concept:spending", "concept:costing", "concept:balance", "concept:profit", "concept:margin"}
    | {"concept:collected", "concept:earning"}
)
_WHOLE_PHRASES = frozenset(
    {"concept:margin", "concept:variance", "concept:on_time", "concept:over_budget", "concept:under_budget"}
)
_ENDS = frozenset({"concept:joined", "concept:lapsed"})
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
        "name:guessed",
        "name:derived",
        "name:implied",
        "name:akin",
    }
)
_FAR_FETCHED = frozenset(
    {
        "name:abbreviated",
        "name:synonym",
        "name:broader",
        "name:narrower",
        "name:prefix",
        "name:alias",
        "name:akin",
        "value:word_alias",
        "value:word_akin",
        "value:word_prefix",
        "value:word_derived",
    }
)
_REWORDED = GUESSED | {"name:alias", "name:implied", "name:thesaurus", "name:derived", "value:word_alias"}
_NAMED = frozenset({"exact", "head", "named", "named table", "named amount"})
_RENAMED = frozenset({"name:alias", "name:implied", "name:thesaurus"})
_OWN_AMOUNTS = frozenset({"whole amount", "own amount", "whole table"})
_EXACT = ("name:exact", "value:whole")


def is_unsettled(link: Phrase) -> bool:
    """Whether it is "unpaid" as a debt's balance or status tells it."""
    return "concept:still_open" in link.features and isinstance(getattr(link, "filter", None), Compare | All)


def is_reworded(link: Phrase) -> bool:
    return not _REWORDED.isdisjoint(link.features)


def lacks_a_date(link: Phrase) -> bool:
    return "concept:opposite" in link.features and isinstance(getattr(link, "filter", None), Missing)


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
        if not rivalry and "head" in here and is_reworded(link):
            rivalry = "head"
        kept.append(replace(link, features=link.features | {f"rival:{kind}{rivalry}": 1.0}) if rivalry else link)
    return kept


def _claims(link: Phrase) -> Iterator[str]:
    """What a link establishes about its words."""
    features, amount = link.features, link.tag in ("measure", "total")
    if _is_exact(link):
        yield "exact"
        if "name:defined" in features and amount:
            yield "metric"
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
    if isinstance(link, Table) and features.keys().isdisjoint({*_REWORDED, *_LOOSE, "concept:rows", "concept:people"}):
        yield "own table"
    in_part = isinstance(link, Term) and features.keys() & {"name:unsaid", "name:optional_unsaid"}
    if in_part and features.keys().isdisjoint({*_REWORDED, "name:head_unsaid", "name:only_table"}):
        # The word is the last of the name, which says what kind of thing that is.
        yield from ("head", f"head {link.tag}")
    if amount and features.keys().isdisjoint({"name:embedded", "name:guessed", "name:unsaid"}):
        yield "amount"
        if "name:whole" in features and "name:derived" not in features and "name:akin" not in features:
            yield "own amount"
    if (
        link.tag == "event"
        and features.keys() & {"name:inflected", "name:exact", "name:optional_unsaid"}
        and link.verbal
    ):
        yield "event"
    if isinstance(link, Stored) and "value:part" not in features:
        yield "value"
    if isinstance(link, Stored) and "value:whole" in features and "value:few" in features:
        yield "category"
    if link.tag in ("direction", "sort", "compare", "not", "aggregate", "distinct", "most", "every"):
        yield "operator"
    if is_unsettled(link) or ("concept:late" in features and isinstance(getattr(link, "filter", None), All)):
        yield "unsettled"
    if isinstance(link, Grounded) and not _WHOLE_PHRASES.isdisjoint(features) and link.end > link.start + 1:
        yield "phrase"
    if isinstance(link, Operator) and link.variant == "people":
        yield "headcount"
    if isinstance(link, Period) and not link.latest:
        yield "period"


def _is_defeated(link: Phrase, here: set[str], longer: set[str]) -> bool:
    if isinstance(link, Operator):
        # The "last" of "last name" and of "last quarter".
        return "whole column" in longer or "phrase" in longer or (link.kind == "most" and "period" in longer)
    return (
        # A guess at "spend" beside a column called that.
        (not _GUESSED_AMOUNTS.isdisjoint(link.features) and "named amount" in here)
        or ("metric" in here and any(name.startswith("concept:") for name in link.features))
        # "Unpaid" as having no paid date, or "overdue" as a balance, where a balance and a due date tell more.
        or ((lacks_a_date(link) or (link.tag in ("measure", "event") and is_reworded(link))) and "unsettled" in here)
        # "Churned" as the end date, where a column or a value is called that.
        or (not _ENDS.isdisjoint(link.features) and bool({"named", "event", "category", "head"} & here))
        # A stored percentage, which cannot be worked out for a group, where its parts are stored too.
        or ("phrase" in here and isinstance(link, Term) and link.field is not None and "variance" in link.field.words)
        # The "budget" of "budget left".
        or ("phrase" in longer and isinstance(link, Term | Table) and "whole column" not in longer)
        # "Overdue" and "balance" apart, where there is an overdue balance.
        or (isinstance(link, Term | Condition) and "whole amount" in longer)
        or (isinstance(link, Term) and link.whole and "whole table" in longer)
        # "Revenue" as the revenue target, where there is revenue.
        or ("name:plan_unsaid" in link.features and "amount" in here)
        # "Items" as any table's rows, where there are items.
        or ("concept:rows" in link.features and "named table" in here)
        # "Deals" as the deal type, where there are deals.
        or (isinstance(link, Term) and "name:qualifier_unsaid" in link.features and "named table" in here)
        # "Sales" as the sales reps, and "orders" as the order lines.
        or (isinstance(link, Table) and "name:head_unsaid" in link.features and bool({"amount", "named table"} & here))
        or (isinstance(link, Table) and "name:qualifier_unsaid" in link.features and "whole table" in here)
        # A word of one name as part of another.
        or ("value:part" in link.features and "value" in longer)
        # "Opened" as the status Open, and "paid" as an amount where it is a status.
        or (isinstance(link, Stored) and "value:whole" not in link.features and "event" in here)
        or (link.verbal and not _GUESSED_AMOUNTS.isdisjoint(link.features) and "category" in here)
        # "State" as the status, where there is a property state.
        or (link.tag == "attribute" and is_reworded(link) and "head attribute" in here)
        # "Amount of payments" as the amount paid, where payments have an amount.
        or (link.tag == "measure" and "name:derived" in link.features and bool(_OWN_AMOUNTS & here))
        # "Invoices" as the amount billed, where there are invoices.
        or (link.tag == "measure" and link.plural and bool(_RENAMED & link.features.keys()) and "whole table" in here)
        # "Ordered" as the invoices, where there are orders.
        or (isinstance(link, Table) and is_reworded(link) and "own table" in here)
        or (isinstance(link, Table) and is_reworded(link) and "headcount" in here)
        # "Loans" as the status Mortgage, where there are loans.
        or (bool(link.features.keys() & {"value:word_alias", "value:word_akin"}) and bool(_NAMED & here))
        # "Descending" as a description.
        or (not _FAR_FETCHED.isdisjoint(link.features) and "operator" in here)
    )


def _is_exact(link: Phrase) -> bool:
    return (
        any(name in link.features for name in _EXACT)
        and not {"name:worked_out", "value:filler", "value:number", "value:everyday_among_many"} & link.features.keys()
    )
