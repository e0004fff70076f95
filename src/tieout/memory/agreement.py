"""Whether two questions ask the same thing, apart from the values of their literals."""

from collections import defaultdict
from itertools import combinations

from tieout.embeddings import embed
from tieout.memory.units import Unit, head, run_after
from tieout.memory.vocabulary import BARRIERS, BEING, HAVING, RANKS, WHEN
from tieout.memory.wording import Wording

MIN_SIMILARITY = 0.6
Pairs = list[tuple[Unit, Unit]]


def agree(stored: Wording, asked: Wording) -> Pairs | None:
    """Each stored literal with the one asked in its place, or None if the questions differ in more than those."""
    if stored.gist != asked.gist or not stored.units:
        return None
    places = defaultdict(list)
    for at, unit in enumerate(asked.units):
        places[unit.key].append(at)
    moved = [places[unit.key].pop(0) for unit in stored.units]
    pairs = [(unit, asked.units[at]) for unit, at in zip(stored.units, moved, strict=True)]
    one, other = _Shape(stored.units), _Shape(asked.units)
    crossed = [(a, b) for a, b in combinations(range(len(moved)), 2) if moved[a] > moved[b]]
    if not all(_same_use(*pair) for pair in pairs) or one.asks_for_several != other.asks_for_several:
        return None
    if crossed and (one.heads() != other.heads() or not all(_may_swap(one, other, moved, *pair) for pair in crossed)):
        return None
    return [pair for pair in pairs if pair[0].literal]


def similarity(stored: Wording, asked: Wording, pairs: Pairs) -> float:
    """Of their embeddings, once both have the stored question's literals."""
    text = asked.question
    for old, new in sorted(pairs, key=lambda pair: pair[1].where, reverse=True):
        text = text[: new.where[0]] + stored.question[slice(*old.where)] + text[new.where[1] :]
    one, other = embed([stored.question, text])
    return float(one @ other)


def _same_use(one: Unit, other: Unit) -> bool:
    """Whether the same word plays the same part in both."""
    opposed = (
        {one.voice, other.voice} == {"active", "passive"}
        or {one.summed, other.summed} == {True, False}
        or {one.lead[:1], other.lead[:1]} == {("of",), ("'s",)}
        # "Staff who have managers" are neither "staff who are managers" nor "staff managers".
        or (one.is_word and not one.form and {_relation(one), _relation(other)} in ({"has", "is"}, {"has", "joined"}))
        # "Due in 30 days", and "due for 30 days".
        or (one.kind == "number" and {one.lead[-1:], other.lead[-1:]} == {("in",), ("for",)})
    )
    return one.kind == other.kind and one.form == other.form and not opposed


def _relation(unit: Unit) -> str:
    verbs = [word for word in unit.lead if word in BEING or word in HAVING]
    if not verbs:
        return "" if unit.lead or not unit.where[0] else "joined"
    return "is" if verbs[-1] in BEING else "has"


class _Shape:
    def __init__(self, units: tuple[Unit, ...]) -> None:
        self.units = units
        self.adjuncts: dict[int, int] = {}
        """Positions in a phrase that says when or per what, each with the position at which its phrase starts."""
        for at, unit in enumerate(units):
            if unit.operates("each"):
                length = len(run_after(units, at + 1))
                self.adjuncts |= dict.fromkeys(range(at, at + 1 + length), at)
            elif unit.kind == "period" and at not in self.adjuncts:
                start = at - (at > 0 and units[at - 1].operates(*WHEN))
                self.adjuncts |= dict.fromkeys(range(start, at + 1), start)
        self.anchors = sum(
            unit.kind == "table" or bool(unit.voice) for at, unit in enumerate(units) if at not in self.adjuncts
        )
        """How many things a period or a modifier could belong to."""
        self.divides = any(unit.operates("share", "ratio") for unit in units)

    @property
    def asks_for_several(self) -> bool:
        """ "The top customer" is one row, and "the top customers" are several."""
        counted = any(unit.kind == "number" for unit in self.units[:2])
        ranks = any(unit.operates(*RANKS) for unit in self.units)
        main = [unit for at, unit in enumerate(self.units) if at not in self.adjuncts]
        noun = head(run_after(main, next((at for at, unit in enumerate(main) if unit.is_word), 0)))
        return ranks and not counted and noun is not None and noun.plural and noun.kind != "amount"

    def heads(self) -> list[tuple[str, str]]:
        """The noun that is asked for, and the one that each operator applies to."""
        main = [unit for at, unit in enumerate(self.units) if at not in self.adjuncts]
        bound = [("", head(run_after(main, 0)))]
        bound += [(unit.key, head(run_after(main, at + 1))) for at, unit in enumerate(main) if unit.kind == "operator"]
        bound += [
            ("each", head(run_after(self.units, at + 1))) for at, unit in enumerate(self.units) if unit.key == "each"
        ]
        return [(key, noun.key if noun else "") for key, noun in bound]

    def frames(self, at: int) -> bool:
        """Whether it is in a phrase that opens or closes the question, and so is about all of it."""
        start = self.adjuncts.get(at)
        opens = start == 0 and (bool(self.units[0].lead) or self.units[0].kind == "operator")
        return start is not None and (opens or self.adjuncts.get(len(self.units) - 1) == start)


def _may_swap(one: _Shape, other: _Shape, moved: list[int], a: int, b: int) -> bool:
    """Whether the units at two positions of the first question mean the same in the opposite order."""
    first, second = one.units[a], one.units[b]
    adjuncts = [at for at in (a, b) if at in one.adjuncts and moved[at] in other.adjuncts]
    if len(adjuncts) == 2:
        return one.units[one.adjuncts[a]].operates("each") != one.units[one.adjuncts[b]].operates("each")
    if adjuncts and one.frames(adjuncts[0]) and other.frames(moved[adjuncts[0]]):
        return True
    if one.divides or first.operates(*BARRIERS) or second.operates(*BARRIERS):
        return False
    if adjuncts:
        crossed = second if adjuncts == [a] else first
        return max(one.anchors, other.anchors) < 2 or not (crossed.kind == "table" or crossed.voice)
    if {first.kind, second.kind} & {"operator", "number", "period"}:
        return False
    beside = b - a == 1 and moved[a] - moved[b] == 1
    leads = second.lead, other.units[moved[a]].lead
    if beside and ("of" in leads[0]) != ("of" in leads[1]):  # "The date of sale", and "the sale date".
        return True
    if ("'s",) in leads:  # "Ann's manager" is not "manager Ann".
        return False
    if first.kind == second.kind == "value":
        return all(("from" in one.units[at].lead) == ("from" in other.units[moved[at]].lead) for at in (a, b))
    if "value" in (first.kind, second.kind):
        word = second if first.kind == "value" else first
        alone = sum(unit.kind == "value" for unit in one.units) == 1
        return word.known and not word.voice and (alone or (word.kind == "table" and one.anchors < 2))
    word = second if first.kind == "table" else first
    modifies = beside or (one.anchors < 2 and (word.known or word.form == "past"))
    return (first.kind == "table") != (second.kind == "table") and modifies
