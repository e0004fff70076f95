"""Leave out links that cannot be meant, given the words around them."""

from tieout.language.lexicon import look_up, names_a_party
from tieout.linking.meanings import GUESSED, Number, Operator, Period, Phrase, Stored, Table, Term
from tieout.linking.rivalry import is_reworded, is_unsettled, lacks_a_date
from tieout.linking.tokens import Token, question_words
from tieout.semantic.model import Field
from tieout.semantic.naming import singular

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

    # With hundreds of tables there are thousands of links, so each is not set against all the others.
    flags = {(each.end, lacks_a_date(each)) for each in links if _is_a_flag(each)}
    grains = {(each.start, each.end) for each in links if each.tag in ("every", "grain")}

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
            ends = (end for end, undated in flags if not (undated and is_unsettled(link)))
            return not any(link.start < end <= link.end for end in ends)
        if isinstance(link, Term) and _only_word(link, tokens) in ("rate", "rates") and not _holds_a_rate(link):
            # People rate a product, but a "refund rate" is no rating.
            return link.start > 0 and (tokens[link.start - 1].word in _RATERS or tokens[link.start - 1].word[-1] == "s")
        if link.tag == "time" and _only_word(link, tokens) == "day" and "name:exact" not in link.features:
            return tokens[link.start - 1].word not in ("one", "1", "a", "single", "same")
        if link.features.keys() & {"concept:over_budget", "concept:under_budget"}:
            return all(number.end != link.start for number in numbers)
        if isinstance(link, Table) and (link.start, link.end) in grains:
            # A sheet may be called Monthly.
            return "name:exact" in link.features and not _only_word(link, tokens).endswith("ly")
        if isinstance(link, Stored) and "value:whole" not in link.features and _is_a_split(link, links, tokens):
            return False
        if isinstance(link, Table) and "name:akin" in link.features and _starts_with_a_value(link, links):
            return False
        if isinstance(link, Stored) and _is_second_event(link, links, tokens):
            return False
        if "name:alias" in link.features and _only_word(link, tokens) == "late":
            return tokens[link.start - 1].word not in ("paid", "pay", "pays")  # That is not overdue.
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
    return named and not is_reworded(link)


def _is_a_split(link: Phrase, links: list[Phrase], tokens: list[Token]) -> bool:
    """ "By month" is no value Monthly."""
    led = link.start > 0 and tokens[link.start - 1].word in ("by", "per", "each")
    return led and any(each.tag == "grain" and _coincide(each, link) for each in links)


def _is_second_event(link: Phrase, links: list[Phrase], tokens: list[Token]) -> bool:
    """In "opened and closed in May", both happened then, whatever the status is now."""
    if tokens[link.start - 1].word != "and":
        return False
    events = [each for each in links if each.tag == "event"]
    joined = any(each.end == link.start - 1 for each in events)
    dated = any(isinstance(each, Period) and 0 <= each.start - link.end <= 1 for each in links)
    return joined and dated and any(_coincide(each, link) for each in events)


def _starts_with_a_value(link: Phrase, links: list[Phrase]) -> bool:
    """ "Sick days" are not just any absences, where sick is one type of them."""
    values = (each for each in links if isinstance(each, Stored) and "value:whole" in each.features)
    return any(each.start == link.start and each.end < link.end for each in values)


def _coincide(one: Phrase, other: Phrase) -> bool:
    return (one.start, one.end) == (other.start, other.end)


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
            return not any(_holds_a_rate(each) and not is_reworded(each) for each in named)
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
