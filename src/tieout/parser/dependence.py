"""Whether a question stands by itself, going by its wording. One that does inherits nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from tieout.language.lexicon import look_up
from tieout.linking.tokens import Token, question_words
from tieout.parser.search import Trail
from tieout.parser.segments import Slot
from tieout.parser.unsaid import asks_for_the_rest, opening_length

_POSSESSIVES = frozenset({"their", "its", "his", "her"})
_PRONOUNS = frozenset({"they", "them", "it", "he", "she", "him", "ones"})
_AMENDING = frozenset(
    {
        "for",
        "by",
        "in",
        "from",
        "without",
        "add",
        "include",
        "sort",
        "order",
        "split",
        "per",
        "make",
        "keep",
        "with",
        "or",
    }
)
_BEFORE_AN_OBJECT = frozenset(
    {
        "of",
        "in",
        "for",
        "at",
        "from",
        "to",
        "with",
        "by",
        "on",
        "does",
        "did",
        "is",
        "was",
        "than",
        "sort",
        "split",
        "break",
        "show",
        "list",
        "give",
        "find",
        "about",
        "either",
        "has",
        "have",
    }
)
_CLIPPED_OPENERS = frozenset({"on", "at", "to", "about", "either", "a", "an"})
_HAVING = frozenset({"has", "have", "had", "with", "without"})
_CLAUSE_OPENERS = frozenset({",", "and", "along", "together", "giving", "showing"})
_SUBORDINATE = frozenset({"after", "before", "when", "once", "until", "if"})
_MAX_AMENDMENT_WORDS = 7
_MAX_FRAGMENT_WORDS = 4


@dataclass(frozen=True)
class Dependence:
    points_back: bool
    """It holds a pronoun that nothing in it explains: "which of those", "what is their total"."""
    continues: bool
    """It opens as a continuation: "and 2013?", "what about France"."""
    amends: bool
    """It is a short order to change the last answer: "by region", "leave out the disputed ones"."""
    likely: bool | None
    """For any other question, whether it seems to follow on; None when it cannot."""
    cues: tuple[str, ...]

    leans: bool = False
    """Something in it, short of proof, suggests that it follows on."""

    def follows(self, trail: Trail) -> bool:
        if self.points_back or self.continues or self.amends or self.likely is None:
            return self.points_back or self.continues or self.amends
        return (
            trail.which("turn", ["follows", "fresh"] if self.likely else ["fresh", "follows"], *self.cues) == "follows"
        )


def dependence(tokens: list[Token], slots: Sequence[Slot]) -> Dependence:
    literal = {
        at
        for slot in slots
        for at in range(slot.start, slot.end)
        if slot.tag in ("stored", "text", "period", "direction")
    }
    words = ["" if at in literal else token.word for at, token in enumerate(tokens) if not token.is_sign] or [""]
    tags = {slot.tag for slot in slots}
    names_table = any(map(_names_a_table, slots))
    names_amount = bool(tags & {"measure", "total", "event"}) or tags >= {"share", "flag", "attribute"}
    asks_a_figure = bool(tags & {"count", "aggregate", "much"})
    complete = (
        words[0] not in ("also", "with", "and", "include")
        and words[:2] != ["add", "the"]
        and not (words[0] in _AMENDING and words[1:2] == ["how"] and len(words) <= _MAX_FRAGMENT_WORDS)
        and asks_a_figure
        and (names_table or (names_amount and words[0] in _AMENDING))
    )

    points_back = _points_back(tokens, slots, words, literal) or (asks_for_the_rest(words) and not asks_a_figure)
    continues = not complete and not question_words("continuing").isdisjoint({words[0], " ".join(words[:2])})
    amending = _sounds_amending(words, slots)
    amends = (
        amending
        and (not complete or words[-1] == "instead")
        and (len(words) <= _MAX_AMENDMENT_WORDS or words[-1] == "instead")
        and not (words[0] in ("sort", "order", "for", "in") and names_table and names_amount)
    )

    pronoun = not _PRONOUNS.isdisjoint(words) or any(
        after == "there" and before not in ("is", "are", "were", "was") for before, after in pairwise(words)
    )
    narrowing = not {"only", "just"}.isdisjoint(words) or (
        bool(slots)
        and slots[0].tag in ("sort", "most", "direction", "each")
        and len(words) <= _MAX_AMENDMENT_WORDS
        and not (names_table and (names_amount or words[1:2] in (["is"], ["are"], ["was"], ["were"])))
    )
    subjectless = _lacks_a_subject(words, tags, names_table)
    fragment = (not names_table and not names_amount) or subjectless
    likely = (
        pronoun or fragment or (amending and not complete) or (narrowing and not names_amount and not asks_a_figure)
    )
    possible = likely or narrowing or (not names_table and not asks_a_figure and len(words) <= 3)
    cues = {
        "pronoun": pronoun,
        "fragment": fragment,
        "narrowing": narrowing,
        "table": names_table,
        "value": "stored" in tags,
        "opener": words[0] if words[0] in question_words("function") else "",
    }
    return Dependence(
        points_back,
        continues,
        amends,
        likely if possible else None,
        tuple(f"{name}:{value}" for name, value in cues.items()),
        continues
        or amends
        or pronoun
        or (subjectless and words[1:2] in (["what"], ["which"]))
        or (fragment and (asks_a_figure or "most" in tags or "each" in tags)),
    )


def _names_a_table(slot: Slot) -> bool:
    meaning = slot.meanings[0]
    rows = (getattr(meaning, "whole", False) and meaning.plural) or "name:only_table" in meaning.features
    return (slot.tag == "table" or rows) and not meaning.verbal


def _lacks_a_subject(words: list[str], tags: set[str], names_table: bool) -> bool:
    """ "At which market?" and "which has no buses?" name a table, but not the one that they are about."""
    clipped = len(words) <= _MAX_AMENDMENT_WORDS and tags.isdisjoint({"count", "aggregate", "much", "most"})
    if clipped and (words[0] in _CLIPPED_OPENERS or (words[0] == "what" and len(words) == 2)):
        return True
    if words[:2] == ["which", "are"] or words[:3] in (["how", "many", "were"], ["how", "many", "did"]):
        return not names_table and "most" not in tags
    at = opening_length(words)
    return bool(at) and not _HAVING.isdisjoint(words[at : at + 1])


def _sounds_amending(words: list[str], slots: Sequence[Slot]) -> bool:
    tags = {slot.tag for slot in slots}
    commanding = words[0] in _AMENDING and words[1:2] != ["each"]
    rejecting = bool(slots) and slots[0].tag in ("not", "instead") and not slots[0].start
    return (
        commanding
        or rejecting
        or not {"too", "well", "same", "instead"}.isdisjoint(words[-3:])
        or words[-1] == "only"
        or "instead" in tags
        or (bool(tags) and tags <= {"stored", "period", "flag", "condition"} and len(words) <= 3)
    )


def _noun_follows(tokens: list[Token], at: int, starts: set[int]) -> bool:
    between = question_words("empty_adjectives") | question_words("filler") | {"of", "the", "our"}
    for later in range(at + 1, len(tokens)):
        if later in starts or tokens[later].word not in between:
            word = tokens[later].word
            unknown = word not in question_words("function") and look_up(word).parts[:1] == "n"
            return later in starts or unknown
    return False


def _points_back(tokens: list[Token], slots: Sequence[Slot], words: list[str], literal: set[int]) -> bool:
    def is_antecedent(slot: Slot) -> bool:
        meaning = slot.meanings[0]
        generic = tokens[slot.end - 1].word in question_words("filler")
        return not meaning.verbal and (
            slot.tag in ("table", "stored", "text") or (slot.tag in ("attribute", "event") and not generic)
        )

    first_noun = next((slot.start for slot in slots if is_antecedent(slot)), len(tokens))
    first_noun = 0 if words[0] in ("who", "whose") and not _POSSESSIVES.isdisjoint(words[3:]) else first_noun
    if words[:2] == ["how", "many"] and len(words) > 5 and not (_PRONOUNS | _POSSESSIVES) & set(words[2:4]):
        # Those who are counted are who "they" are.
        first_noun = min(first_noun, 2)
    early = [token.word for at, token in enumerate(tokens[:first_noun]) if at not in literal]
    pairs = list(pairwise([*words, "."]))
    if ("it", "take") in pairs or ("it", "takes") in pairs or any(a in _SUBORDINATE and b == "it" for a, b in pairs):
        early = [word for word in early if word != "it"]
    # What a later clause points to, an earlier one has named: "list the regions, and the total for each".
    clause = next((at for at in range(first_noun + 1, len(tokens)) if tokens[at].word in _CLAUSE_OPENERS), len(tokens))
    if words[0] in ("and", "now", "then") or len(words) <= _MAX_AMENDMENT_WORDS:
        clause = len(tokens)
    words = words[: max(sum(not token.is_sign for token in tokens[:clause]), 1)]
    pairs = pairs[: len(words)]
    # "Those who paid late" and "those customers that churned" say for themselves which ones.
    defined = {"who", "that", "whose", "with", "which"}
    those = any(
        word in ("those", "these")
        and (words[at - 1 : at] == ["of"] or defined.isdisjoint(words[at + 1 : at + 3]))
        and words[max(at - 2, 0) : at + 2 : 3] not in (["percentage", "who"], ["share", "who"])
        and not (words[at - 1] != "of" and "".join(words[at + 1 : at + 2]) in ("earning", "aged", "living", "working"))
        and not (first_noun < at and words[at - 1] in ("except", "excluding", "than", "versus", "vs", "from", "only"))
        for at, word in enumerate(words)
    )
    starts = {
        slot.start
        for slot in slots
        if slot.tag in ("table", "attribute", "grain", "stored", "time", "measure", "event", "flag", "distinct")
    }
    each = any(
        token.word == "each" and not _noun_follows(tokens, at, starts) for at, token in enumerate(tokens[:clause])
    )
    asks_which = words[0] in ("which", "who", "list") or sum(token.word in ".?" for token in tokens[:-1]) > 0
    return (
        those
        or any(word == "such" and after != "as" and after != "that" for word, after in pairs)
        or (each and not asks_which)
        or not (_PRONOUNS | _POSSESSIVES).isdisjoint(early)
        or any(after in ("that", "this") and before in _BEFORE_AN_OBJECT for before, after in pairs)
    )
