"""Judge links by the links around them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from tieout.language.lexicon import look_up, names_a_party
from tieout.linking.meanings import GUESSED, Condition, Grounded, Number, Operator, Period, Phrase, Stored, Table, Term
from tieout.linking.tokens import Token, question_words
from tieout.semantic.model import Field
from tieout.semantic.naming import singular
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
_BEFORE_AN_ORDER = (".", "?", ",", "and", "then", "please", "now", "you")
_AFTER_LASTING = ("before", "for", "until", "on", "more", "less", "longer", "over", "?", "at")
_RATERS = ("we", "they", "people", "who", "and", "to")
_PASSIVE = ("is", "are", "was", "were", "been", "get", "got")
_MANNERS = ("alphab", "asc", "desc", "from", "accord", "lexico")


def plausible(links: list[Phrase], tokens: list[Token]) -> list[Phrase]:
    """Leave out operators with nothing to work on, and other readings of what is plainly an amount."""
    numbers = [link for link in links if isinstance(link, Number)]
    priced = {number.end - 1 for number in numbers if number.unit == "money"}
    amounts = {
        at
        for number in numbers
        if number.unit or number.value >= 1000
        for at in range(number.start, number.end)
        if not tokens[at].word.isdigit()
    }

    def fits(link: Phrase) -> bool:
        if isinstance(link, Operator) and not (_has_operand(link, links, tokens) and _reads_as_operator(link, tokens)):
            return False
        if isinstance(link, Period) and link.end in priced:
            return False
        if isinstance(link, Term) and link.field and _is_unlike(link, link.field, tokens[link.end - 1].word):
            return False
        if isinstance(link, Period) and link.relative and _steps_back(link, links):
            return False
        if link.start == 0 and _only_word(link, tokens) in ("take", "pay", "bill", "sell", "collect") and link.verbal:
            return not any(name.startswith("concept:") for name in link.features)
        if "concept:begun" in link.features:
            return any(each.tag in ("period", "when") and 0 <= each.start - link.end <= 1 for each in links)
        if link.features.keys() & {"concept:still_open", "concept:now_closed"}:
            rivals = (each for each in links if not (_is_unsettled(link) and _lacks_a_date(each)))
            return not any(_is_a_flag(each) and link.start < each.end <= link.end for each in rivals)
        if isinstance(link, Term) and _only_word(link, tokens) in ("rate", "rates") and not _holds_a_rate(link):
            # People rate a product, but a "refund rate" is no rating.
            return link.start > 0 and (tokens[link.start - 1].word in _RATERS or tokens[link.start - 1].word[-1] == "s")
        if link.tag == "time" and _only_word(link, tokens) == "day" and "name:exact" not in link.features:
            return tokens[link.start - 1].word not in ("one", "1", "a", "single", "same")
        if link.features.keys() & {"concept:over_budget", "concept:under_budget"}:
            return all(number.end != link.start for number in numbers)
        if isinstance(link, Table) and any(e.tag in ("every", "grain") and _coincide(e, link) for e in links):
            # A sheet may be called Monthly.
            return "name:exact" in link.features and not _only_word(link, tokens).endswith("ly")
        if isinstance(link, Stored) and "value:whole" not in link.features and _is_a_split(link, links, tokens):
            return False
        if "concept:total" in link.features:
            return _is_a_total(link, links, tokens)
        if (
            isinstance(link, Term)
            and _only_word(link, tokens) in ("first", "last")
            and "name:exact" not in link.features
        ):
            # It is a name only in "first and last name".
            return any(token.word in ("and", ",", "/", "or") for token in tokens[max(link.start - 1, 0) : link.end + 1])
        loose = "text:code" in link.features or "concept:amount" in link.features
        return not (loose and {link.start, link.end - 1} <= amounts)

    return list(filter(fits, links))


def _is_unlike(link: Term, field: Field, word: str) -> bool:
    """Whether a loose match takes one kind of thing for another."""
    words, guessed = set(field.words.split()), not GUESSED.isdisjoint(link.features)
    if word in ("sales", "revenue", "takings", "turnover") and not field.additive and link.role == "measure":
        return guessed or "price" in words
    if {"sell", "buy"} & set(look_up(word).bases) and {"hand", "stock"} & words:
        return True
    if link.role == "flag" and link.features.keys() & {"name:alias", "name:akin"}:
        # To raise a ticket is not to escalate it.
        return not question_words("linking_verbs").isdisjoint(look_up(word).bases)
    if link.role == "flag":
        # Having asthma is much like being a smoker, as words go.
        alike = "guess:synonym" in link.features and not (link.plural and link.end == link.start + 1)
        return bool(link.features.keys() & {"name:guessed", "name:embedded"}) and not alike
    person = names_a_party(singular(word)) and link.role == "attribute"
    return guessed and person and "name:akin" not in link.features and not any(map(names_a_party, words))


def _steps_back(period: Period, links: list[Phrase]) -> bool:
    """In "which months were up on the previous month", that is each one's own."""
    tags = {each.tag for each in links if each.end <= period.start}
    return any(each.tag == "earlier" and each.end == period.end for each in links) and tags >= {"growth", "grain"}


def _is_a_flag(link: Phrase) -> bool:
    named = link.tag == "flag" or "concept:opposite" in link.features
    return named and not _is_reworded(link)


def _is_unsettled(link: Phrase) -> bool:
    """Whether it is "unpaid" as a debt's balance or status tells it."""
    return "concept:still_open" in link.features and isinstance(getattr(link, "filter", None), Compare | All)


def _is_a_split(link: Phrase, links: list[Phrase], tokens: list[Token]) -> bool:
    """ "By month" is no value Monthly."""
    led = link.start > 0 and tokens[link.start - 1].word in ("by", "per", "each")
    return led and any(each.tag == "grain" and _coincide(each, link) for each in links)


def _coincide(one: Phrase, other: Phrase) -> bool:
    return (one.start, one.end) == (other.start, other.end)


def _is_reworded(link: Phrase) -> bool:
    return not _REWORDED.isdisjoint(link.features)


def _lacks_a_date(link: Phrase) -> bool:
    return "concept:opposite" in link.features and isinstance(getattr(link, "filter", None), Missing)


def _holds_a_rate(link: Phrase) -> bool:
    return isinstance(link, Term) and (link.field is None or not link.field.words.endswith("rating"))


def _is_a_total(link: Phrase, links: list[Phrase], tokens: list[Token]) -> bool:
    """It is a thing only after a word that says which: "the order total", "the highest total"."""
    before = tokens[link.start - 1].word if link.start else "the"
    general = before in question_words("function") or (before in question_words("filler") and before != "order")
    modifies = any(isinstance(each, Term) and each.start == link.end and not each.verbal for each in links)
    return look_up(before).parts[:1] in ("n", "a") and not general and not modifies


def _only_word(link: Phrase, tokens: list[Token]) -> str:
    return tokens[link.start].word if link.end == link.start + 1 else ""


def _has_operand(link: Operator, links: list[Phrase], tokens: list[Token]) -> bool:
    """Some words are operators only beside a figure: "by" is a deadline only before a date."""
    figures = [each for each in links if isinstance(each, Number | Period)]
    following = [each for each in figures if each.start == link.end]
    if link.variant == "pending":
        return any(each.tag in ("flag", "event") and 0 <= each.start - link.end <= 1 for each in links)
    match link.kind, _only_word(link, tokens):
        case "when", word if word in question_words("function") or word in ("starting", "post", "pre"):
            return any(isinstance(each, Period) or each.unit == "hour" for each in following)
        case "when", _:
            return link.end < len(tokens) and tokens[link.end].word not in ".?"
        case ("between", "from") | ("compare", "within" | "past" | "beyond"):
            return bool(following)
        case "compare", "under" | "over" | "above" | "below":
            values = (each for each in links if isinstance(each, Stored) and "value:whole" in each.features)
            return bool(following) or not any(each.start == link.end for each in values)
        case "match", "including" | "include" | "includes" if not any(token.quoted for token in tokens[link.end :]):
            return not any(each.start == link.end and "value:whole" in each.features for each in links)
        case "or_so", _:
            return not following and any(link.start - 2 <= each.end <= link.start for each in figures)
        case "arithmetic", _:
            operands = ("measure", "total", "number") if link.variant == "*" else ("measure", "total")
            return any(each.tag in operands and each.end == link.start for each in links)
        case "aggregate", "" if tokens[link.end - 1].word == "rate":
            # It is the average of a column, if there is one of rates.
            named = (each for each in links if each.tag == "measure" and each.start == link.end - 1)
            return not any(_holds_a_rate(each) and _REWORDED.isdisjoint(each.features) for each in named)
    return True


def _reads_as_operator(link: Operator, tokens: list[Token]) -> bool:
    """The words beside it may give it another sense: "fall due", "last longer"."""
    before = tokens[link.start - 1].word if link.start else "."
    after = [token.word for token in tokens[link.end : link.end + 2]]
    match link.kind, _only_word(link, tokens):
        case "sort", "" if before in ("first", "last", "latest", "per", "each", "average", "largest", "biggest"):
            return tokens[link.start].word != "order"
        case "sort", "order" | "ordered" | "rank" | "ranking" | "ranked":
            return before in _BEFORE_AN_ORDER or any(word.startswith(_MANNERS) for word in after)
        case "each", "every":
            return before not in ("across", "over", "than")
        case "growth", "declined" | "dropped" if before in _PASSIVE:
            return False
        case "when", "since" if before in ("have", "has", "had"):
            return False
        case "growth", _ if after:
            return after[0] not in ("due", "short", "into", "within", "under", "outside") and after != ["on", "a"]
        case "not", "no" if after:
            return after[0] != "to"
        case "not", "drop":
            return before in _BEFORE_AN_ORDER or before in ("but", "just", "also")
        case "most", "last" if after:
            return after[0] not in _AFTER_LASTING
    return True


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
        if not rivalry and "head" in here and _is_reworded(link):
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
    if _is_unsettled(link) or ("concept:late" in features and isinstance(getattr(link, "filter", None), All)):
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
        or ((_lacks_a_date(link) or (link.tag in ("measure", "event") and _is_reworded(link))) and "unsettled" in here)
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
        or (link.tag == "attribute" and _is_reworded(link) and "head attribute" in here)
        # "Amount of payments" as the amount paid, where payments have an amount.
        or (link.tag == "measure" and "name:derived" in link.features and bool(_OWN_AMOUNTS & here))
        # "Invoices" as the amount billed, where there are invoices.
        or (link.tag == "measure" and link.plural and bool(_RENAMED & link.features.keys()) and "whole table" in here)
        # "Ordered" as the invoices, where there are orders.
        or (isinstance(link, Table) and _is_reworded(link) and "own table" in here)
        or (isinstance(link, Table) and _is_reworded(link) and "headcount" in here)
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
