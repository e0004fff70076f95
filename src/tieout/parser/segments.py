"""Cover a question with links that do not overlap, in the few likeliest ways."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from tieout.language.lexicon import look_up
from tieout.language.vocabulary import name_words
from tieout.linking.linker import Linked
from tieout.linking.meanings import Features, Grounded, Number, Operator, Period, Phrase
from tieout.linking.tokens import Token, is_asked_for, question_words
from tieout.parser.search import Weights, score

BEAM = 16
MEANINGS_KEPT = 10
UNREAD = ("skip:noun", "skip:adjective", "skip:unknown", "skip:essential", "skip:final_verb")
"""Leaving out such a word would change the question."""
SILENT = ("idle", "chart", "currency")
"""Tags that are read, but take no part in composition."""


@dataclass(frozen=True)
class Slot:
    """A span, the type of thing that it is, and the things of that type that it may be."""

    start: int
    end: int
    tag: str
    meanings: list[Phrase]
    promise: float


@dataclass(frozen=True)
class Segmentation:
    slots: tuple[Slot, ...] = ()
    skipped: tuple[int, ...] = ()
    features: Features = field(default_factory=dict)
    """Of the skipped words and the order of the slots; each meaning has its own."""
    promise: float = 0.0
    unread: tuple[int, ...] = ()


def segment(linked: Linked, weights: Weights, earlier: Collection[str] = ()) -> list[Segmentation]:
    """`earlier` are the tables of the question before."""
    tokens = linked.tokens
    starting = _slots(linked, weights, earlier)
    beams: list[list[Segmentation]] = [[Segmentation()], *([] for _ in tokens)]
    for at in range(len(tokens)):
        skip = _skip_features(tokens, at, starting)
        unread = (at,) if any(name in skip for name in UNREAD) else ()
        cost = score(skip, weights)
        for way in _best(beams[at]):
            features = _plus(way.features, skip)
            beams[at + 1].append(
                Segmentation(way.slots, (*way.skipped, at), features, way.promise + cost, way.unread + unread)
            )
            for slot in starting[at]:
                order = _order_features(way, slot, tokens)
                promise = way.promise + slot.promise + score(order, weights)
                beams[slot.end].append(
                    Segmentation((*way.slots, slot), way.skipped, _plus(way.features, order), promise, way.unread)
                )
    return _best(beams[-1])


def _best(ways: list[Segmentation]) -> list[Segmentation]:
    """One that leaves a word unread is kept only to measure the others against, and to say what is missing."""
    ways.sort(key=lambda way: -way.promise)
    unread = next((way for way in ways if way.unread), None)
    return [way for way in ways if not way.unread or way is unread][:BEAM]


def _plus(features: Features, more: Features) -> Features:
    return features | {name: features.get(name, 0.0) + value for name, value in more.items()} if more else features


def _slots(linked: Linked, weights: Weights, earlier: Collection[str]) -> dict[int, list[Slot]]:
    grouped: dict[tuple[int, int, str], list[tuple[float, Phrase]]] = defaultdict(list)
    evidence: dict[str, dict[int, float]] = defaultdict(dict)
    for link in linked.links:
        strength = score(link.features, weights)
        grouped[link.start, link.end, link.tag].append((strength, link))
        if isinstance(link, Grounded):
            for at in range(link.start, link.end):
                evidence[link.table][at] = max(evidence[link.table].get(at, 0.0), 1 + strength / 4)
    # Among many equal meanings, keep those of the tables that explain most of the question.
    support = Counter({table: sum(found.values()) for table, found in evidence.items()})
    support.update(earlier)
    starting = defaultdict(list)
    for (start, end, tag), links in grouped.items():
        links.sort(key=lambda each: -each[0] - (support[each[1].table] if isinstance(each[1], Grounded) else 0))
        distinct = {_identity(link): link for _, link in sorted(links[: 2 * MEANINGS_KEPT], key=lambda each: each[0])}
        kept = [link for _, link in links if distinct.get(_identity(link)) is link][:MEANINGS_KEPT]
        starting[start].append(Slot(start, end, tag, kept, max(strength for strength, _ in links)))
    return starting


def _identity(link: Phrase) -> tuple[object, ...]:
    return tuple(
        getattr(link, name, None)
        for name in ("table", "via", "expression", "column", "filter", "variant", "scale", "first")
    )


def _order_features(way: Segmentation, slot: Slot, tokens: list[Token]) -> Features:
    before = way.slots[-1] if way.slots else None
    gap = tokens[before.end if before else 0 : slot.start]
    lead = [token.word for token in gap if token.word not in ("the", "a", "an", "all")]
    word = "" if not lead else lead[-1] if lead[-1] in question_words("function") or gap[-1].is_sign else "word"
    meaning = slot.meanings[0]
    form = "verb" if meaning.verbal else "plural" if meaning.plural else "noun"
    return {
        f"tag:{slot.tag}": 1.0,
        f"tag:{slot.tag}:{form}": 1.0,
        f"lead:{word}>{slot.tag}": 1.0,
        f"order:{before.tag if before else 'start'}{'~' if lead else '>'}{slot.tag}": 1.0,
    }


def _skip_features(tokens: list[Token], at: int, starting: dict[int, list[Slot]]) -> Features:
    token, word = tokens[at], tokens[at].word
    here = starting.get(at, [])
    operators = {slot.tag for slot in here if slot.end == at + 1 and isinstance(slot.meanings[0], Operator)}
    compares = _compares(tokens, at, starting)
    if token.quoted or word in ("<", ">", "<=", ">=", "!=", "<>") or (compares and not _after_period(at, starting)):
        return {"skip:essential": 1.0}
    if token.is_sign:
        if word == "%" and at + 1 < len(tokens) and tokens[at + 1].word == "of":
            return {"skip:essential": 1.0}
        return {"skip:sign": 1.0} if word in "%$*+/" else {}
    features = {}
    if any("name:exact" in slot.meanings[0].features or "value:whole" in slot.meanings[0].features for slot in here):
        features["skip:named"] = 1.0
    elif any(isinstance(slot.meanings[0], Grounded) and slot.promise > -1 for slot in here):
        features["skip:half_named"] = 1.0
    previous = tokens[at - 1].word if at else "."
    capital = token.text[0].isupper() and previous not in ".?!:" and word != "i" and not token.text.isupper()
    if word == "one" and previous in ("only", "just", "exactly") and _precedes_a_thing(at, starting):
        return {"skip:essential": 1.0}
    if word == "just" and at and at + 1 < len(tokens) and tokens[at + 1].word in ("under", "below", "over", "above"):
        return {"skip:essential": 1.0}  # How near is not said.
    if word in ("current", "closing", "ending") and _precedes_a_level(at, starting):
        return {"skip:filler": 1.0}
    if word == "may" and (capital or previous in _BEFORE_A_MONTH):
        return {"skip:essential": 1.0}
    if word in question_words("function"):
        return ({} if word in ("in", "for", "by", "of", "to", "on", "is", "has") else features) | (
            {f"skip:{word}": 1.0} if operators or word == "one" else {}
        )
    if word in question_words("commands") and previous in _BEFORE_A_COMMAND:
        # After "and", a word that names a column may be one more of those listed: "country and state".
        return {"skip:command": 1.0} | (features if previous == "and" else {})
    hyphenated = any(
        0 <= near < len(tokens) and tokens[near].word == "-" and token.start - tokens[near].end in (0, -1 - len(word))
        for near in (at - 1, at + 1)
    )
    if word in ("new", "part", "full") and (hyphenated or not _goes_without_saying(at, tokens, starting)):
        return {"skip:adjective": 1.0}
    if word in question_words("general_heads") and _follows_a_table(at, starting):
        return features | {"skip:filler": 1.0}
    if word == "before" and all(token.is_sign for token in tokens[at + 1 :]) and _denies(tokens):
        return {}
    if word in question_words("filler"):
        following = tokens[at + 1].word if at + 1 < len(tokens) else ""
        if _filler_matters(tokens, at, starting):
            return {"skip:noun": 1.0}
        listed = (
            bool(here)
            and word not in ("list", "show", "give", "tell")
            and (following in (",", "and") or previous in (",", "and"))
        )
        return features | {
            "skip:filler": 1.0,
            f"skip:{word}": 1.0,
            "skip:capital": float(capital),
            "skip:listed": float(listed),
        }
    if (
        "distinct" in operators
        or word in ("total", "average", "annual", "monthly")
        or (
            word in ("each", "every", "per")
            and any(slot.tag in ("table", "attribute") for slot in starting.get(at + 1, ()))
        )
    ):
        return features | {"skip:operator": float(bool(operators)), f"skip:{word}": 1.0}
    if operators - {"grain", "match", "elapsed", "growth"} or capital or any(character.isdigit() for character in word):
        return features | {"skip:essential": 1.0}

    return features | _content_word_features(tokens, at, starting)


def _filler_matters(tokens: list[Token], at: int, starting: dict[int, list[Slot]]) -> bool:
    """The "order" of "did not order" and of "average order value", or a key to sort by."""
    word = tokens[at].word
    named = any(isinstance(slot.meanings[0], Grounded) for slot in starting.get(at, ()))
    denied = named and tokens[at - 1].word in ("not", "never") and not look_up(word).participle
    averaged = tokens[at - 1].word in ("average", "avg", "mean", "median") and (
        word == "time" or _is_table(at, starting)
    )
    listed = named and word in ("name", "names") and at + 1 < len(tokens) and tokens[at + 1].word in ("and", ",")
    listed = listed and tokens[at - 1].word in ("the", "their", "its")
    general = question_words("rows") | question_words("people") | question_words("kinds") | {"things", "new"}
    counted = tokens[at - 1].word == "many" and word.endswith("s") and word not in general and not named
    return (
        denied
        or counted
        or averaged
        or listed
        or is_asked_for(tokens, at)
        or (word not in ("name", "names", "order") and _is_sort_key(tokens, at, starting))
    )


def _precedes_a_thing(at: int, starting: dict[int, list[Slot]]) -> bool:
    return any(slot.tag in ("table", "attribute") for slot in starting.get(at + 1, ()))


def _precedes_a_level(at: int, starting: dict[int, list[Slot]]) -> bool:
    """A balance is the latest unless a date is given."""
    fields = (getattr(slot.meanings[0], "field", None) for slot in starting.get(at + 1, ()) if slot.tag == "measure")
    return any(field and field.words.endswith("balance") for field in fields)


def _denies(tokens: list[Token]) -> bool:
    return any(token.word in ("never", "not", "ever") for token in tokens)


def _is_table(at: int, starting: dict[int, list[Slot]]) -> bool:
    return any(slot.tag == "table" and "name:exact" in slot.meanings[0].features for slot in starting.get(at, ()))


def _is_sort_key(tokens: list[Token], at: int, starting: dict[int, list[Slot]]) -> bool:
    """The last word of "in descending order of size"."""
    last = all(token.is_sign for token in tokens[at + 1 :])
    ends = {slot.end for slots in starting.values() for slot in slots if slot.tag in ("sort", "direction")}
    return last and tokens[at - 1].word in ("of", "by") and not ends.isdisjoint((at - 1, at))


def _follows_a_table(at: int, starting: dict[int, list[Slot]]) -> bool:
    names = (slot.meanings[0] for slot in starting.get(at - 1, ()) if slot.tag == "table" and slot.end == at)
    return any("name:exact" in name.features and not (name.plural or name.verbal) for name in names)


def _compares(tokens: list[Token], at: int, starting: dict[int, list[Slot]]) -> bool:
    """As in "over 100" and "under budget"."""
    word = tokens[at].word
    figure_follows = any(isinstance(slot.meanings[0], Number | Period) for slot in starting.get(at + 1, ()))
    return (
        word in ("over", "under", "between")
        and (at > 0 or not any(isinstance(slot.meanings[0], Period) for slot in starting.get(1, ())))
        and (figure_follows or (at > 0 and word != "between" and _names_a_measure(tokens, at, starting)))
    )


def _content_word_features(tokens: list[Token], at: int, starting: dict[int, list[Slot]]) -> Features:
    word, previous = tokens[at].word, tokens[at - 1].word if at else "."
    graded = previous in ("best", "worst", "top") or (
        previous.endswith("est") and any(slot.tag == "most" for slot in starting.get(at - 1, ()))
    )
    kind = _kind_of_word(word, previous)
    following = tokens[at + 1].word if at + 1 < len(tokens) else ""
    ceases = "stop" in look_up(word).bases and following.endswith("ing")
    orders = at == 0 and not look_up(word).participle and following not in _OBJECTS_OF_SHOWING
    if kind in ("verb", "linking_verb") and orders:
        # An order that is not one to show something is one to do something.
        return {"skip:essential": 1.0}
    if kind in ("verb", "linking_verb") and (following in _PARTICLES or ceases):
        # To write off is not to write, and to stop buying is not to buy.
        return {"skip:essential": 1.0}
    if kind == "linking_verb" and following in name_words("planned") | {"target"} and "hit" in look_up(word).bases:
        return {"skip:essential": 1.0}
    if word.endswith("ing") and previous == "many" and _is_table(at + 1, starting):
        # Paying customers are some of the customers.
        return {"skip:adjective": 1.0}
    if kind == "linking_verb" and _leads_to_a_rule(tokens, at, starting):
        return {}
    relates = any(
        isinstance(slot.meanings[0], Grounded) and slot.promise > 0
        for later in range(at + 1, at + 5)
        for slot in starting.get(later, ())
    )
    if kind == "verb" and not relates:
        # With nothing after it to relate to, a verb says what became of the rows: "were laid off".
        kind = "final_verb"
    past = look_up(word).participle or any(token.word == "did" for token in tokens[:at])
    sold = past and not {"sell", "buy"}.isdisjoint(look_up(word).bases)
    return {f"skip:{kind}": 1.0, "skip:sold": float(sold), "skip:after_superlative": float(graded)}


def _leads_to_a_rule(tokens: list[Token], at: int, starting: dict[int, list[Slot]]) -> bool:
    """A rule says for itself how it applies, so "go on" adds nothing to "go on probation"."""
    later = next((n for n in range(at + 1, len(tokens)) if tokens[n].word not in question_words("function")), -1)
    return any(
        slot.tag == "condition" and "name:defined" in slot.meanings[0].features for slot in starting.get(later, ())
    )


def _kind_of_word(word: str, previous: str) -> str:
    entry = look_up(word)
    bases, as_noun = set(entry.bases), previous in _BEFORE_A_NOUN
    verb = "v" in entry.parts and (entry.participle or not as_noun) and not (as_noun and entry.parts[0] == "n")
    surely_verb = entry.participle or entry.parts[:1] == "v" or previous in _SUBJECTS
    if verb and bases & question_words("linking_verbs") and not (previous == "." and entry.parts[0] == "n"):
        return "linking_verb" if surely_verb else "verb"
    if word.startswith("un") or ("v" in entry.parts and bases & question_words("outcome_verbs")):
        return "essential"
    if verb and surely_verb and not as_noun:
        return "verb"
    if entry.parts[:1] == "r" and word.endswith("ly"):
        return "adverb"
    return {"n": "noun", "v": "noun", "a": "adjective"}.get(entry.parts[:1], "unknown")


def _goes_without_saying(at: int, tokens: list[Token], starting: dict[int, list[Slot]]) -> bool:
    """In "new hires in 2024" the date says which are new, so "new" does; in "full time", "full" does not."""
    if tokens[at].word != "new":
        return not (at + 1 < len(tokens) and tokens[at + 1].word.startswith("time"))
    dated = any(slot.tag in ("period", "grain", "every") for slots in starting.values() for slot in slots)
    recurs = at + 1 < len(tokens) and tokens[at + 1].word in ("mrr", "arr")
    return dated and (recurs or any(slot.tag in ("table", "event") for slot in starting.get(at + 1, ())))


def _names_a_measure(tokens: list[Token], at: int, starting: dict[int, list[Slot]]) -> bool:
    """As in "over their budget"."""
    after = at + 1 + (at + 1 < len(tokens) and tokens[at + 1].word in ("their", "its", "the"))
    return any(slot.tag == "measure" for slot in starting.get(after, ()))


_BEFORE_A_COMMAND = frozenset(
    {".", "?", "!", ",", ";", ":", "and", "please", "also", "then", "you", "just", "only", "now", "to", "we", "i"}
    | {"kindly", "would", "could"}
)
_BEFORE_A_NOUN = frozenset(
    {
        "all",
        "on",
        "at",
        "with",
        "from",
        "any",
        "one",
        "the",
        "a",
        "an",
        "of",
        "by",
        "per",
        "each",
        "our",
        "their",
        "many",
        "much",
        "average",
        "total",
        "for",
        "in",
    }
)
_BEFORE_A_MONTH = ("in", "for", "of", "since", "during", "until", "before", "after", "from", "to", "last", "vs", "or")
_OBJECTS_OF_SHOWING = frozenset({"it", "that", "this", "them", "me", "us", "in"})
_PARTICLES = ("off", "down", "back", "away")
_SUBJECTS = frozenset({"we", "they", "i", "you", "who", "that", "which", "not", "to", "never"})


def _after_period(at: int, starting: dict[int, list[Slot]]) -> bool:
    """As in "2024 over 2023", which compares nothing with a number."""
    return any(slot.end == at and slot.tag == "period" for slots in starting.values() for slot in slots)
