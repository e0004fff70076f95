"""The units of a question, and the rewrites that bring different ways of asking to one order."""

import re
from dataclasses import dataclass, replace
from typing import Literal as OneOf

from tieout.memory.literals import Literal, Stored
from tieout.memory.vocabulary import BEING, DOING, EVERY, FLOWS, HAVING, RANKS, WHEN

Kind = OneOf["operator", "table", "amount", "word", "number", "period", "value"]
_BY = ("by", "ranked by")


@dataclass(frozen=True)
class Unit:
    kind: Kind
    key: str
    """Equal for units that can take each other's place. A literal's says only what sort it is."""
    literal: Literal | None = None
    form: OneOf["", "past", "ing"] = ""
    voice: OneOf["", "active", "passive"] = ""
    plural: bool = False
    known: bool = False
    """The data has a table, column, metric or rule with this word in its name."""
    additive: bool = False
    total: bool = False
    """It names a metric that is a total already."""
    summed: bool | None = None
    """For a rank, whether it is of totals. None where that is left open, as in "top customers by fees"."""
    lead: tuple[str, ...] = ()
    """The words of grammar just before it."""
    said: str = ""
    where: tuple[int, int] = (0, 0)
    """Its characters in the question."""

    @property
    def is_word(self) -> bool:
        return self.kind in ("table", "amount", "word")

    @property
    def is_verb(self) -> bool:
        return bool(self.voice) or self.form == "past"

    def operates(self, *keys: str) -> bool:
        return self.kind == "operator" and self.key in keys


def tidied(units: list[Unit], words: list[str]) -> list[Unit]:
    """`words` are all those of the question, grammar included."""
    for rewrite in (
        _with_voices,
        _rank_by,
        _most_as_a_count,
        _leading_operators,
        _groups,
        _prepositions,
        _implied,
        _totals,
    ):
        units = rewrite(units)
    if words[:1] == ["who"] and BEING.isdisjoint(words[1:2]):
        units.insert(0, Unit("word", "who"))
    return units


def run_after(units: list[Unit] | tuple[Unit, ...], at: int) -> list[Unit]:
    """The noun phrase that starts at a position: units up to an operator, a word of grammar or a verb."""
    run: list[Unit] = []
    for unit in units[at:]:
        after_a_noun = bool(run) and run[-1].is_word and run[-1].form != "past"
        if (
            unit.kind == "operator"
            or (run and unit.lead not in ((), ("'s",), ("-",)))
            or (after_a_noun and unit.is_verb)
        ):
            break
        run.append(unit)
    return run


def head(run: list[Unit]) -> Unit | None:
    return next((unit for unit in reversed(run) if unit.is_word), None)


def _with_voices(units: list[Unit]) -> list[Unit]:
    """ "Customers who paid" are not "customers we paid"; "did we ship" is "were shipped"."""
    voiced: list[Unit] = []
    voice: OneOf["", "active", "passive"] = ""
    for unit in units:
        for word in (*unit.lead, unit.said):
            if word in BEING or word == "we":
                voice = "passive"
            elif word in DOING or word in ("who", "which", "that", "how many"):
                voice = "active"
        if "been" in unit.lead and not unit.form:  # "Have been late" is not "are late".
            voiced.append(Unit("word", "been"))
        if unit.is_word and unit.lead[-1:] == ("we",):
            unit = replace(unit, kind="word", form="past" if "did" in unit.lead else unit.form, voice=voice)
        elif unit.form == "past" and voiced and voiced[-1].kind != "operator":
            unit = replace(unit, voice=voice)
        voiced.append(unit)
    return voiced


def _rank_by(units: list[Unit]) -> list[Unit]:
    """ "Top 5 customers by revenue" as "5 customers with the highest revenue"."""
    ranks = [at for at, unit in enumerate(units) if unit.operates("high", "low")]
    if len(ranks) == 2 and units[ranks[0]].said == "top" and not any(unit.said in _BY for unit in units):
        return [unit for at, unit in enumerate(units) if at != ranks[0]]
    by = next((at for at, unit in enumerate(units[:-1]) if unit.said in _BY), -1)
    if len(ranks) != 1 or by < ranks[0] or units[ranks[0]].said in ("most", "least", "fewest"):
        return units
    ranked, measure = head(run_after(units, ranks[0] + 1)), head(run_after(units, by + 1))
    measured = units[by + 1].operates("count", "sum", "average") or any(
        unit.kind == "amount" for unit in (measure, *run_after(units, by + 1)) if unit
    )
    if ranked is None or ranked.kind == "amount" or not measured:
        return units
    return [*units[: ranks[0]], *units[ranks[0] + 1 : by], replace(units[ranks[0]], lead=("by",)), *units[by + 1 :]]


def _most_as_a_count(units: list[Unit]) -> list[Unit]:
    """ "The most orders" are the highest number of them, and not the largest ones."""
    counted: list[Unit] = []
    for at, unit in enumerate(units):
        counted.append(unit)
        if unit.said in ("most", "least", "fewest") and not any(
            each.operates("count") for each in units[at + 1 : at + 2]
        ):
            noun = head(run_after(units, at + 1))
            if noun and noun.kind != "amount" and noun.plural:
                counted.append(Unit("operator", "count"))
            elif not (noun and noun.kind == "amount"):
                counted[-1] = replace(unit, key=unit.said)
    return counted


def _leading_operators(units: list[Unit]) -> list[Unit]:
    """ "Order count" as "count of orders", "5 or more" as "at least 5", and "top 5" as "5 top"."""
    units = list(units)
    for at in range(1, len(units)):
        before, unit = units[at - 1], units[at]
        trailing_count = unit.operates("count") and unit.said == "count" and before.is_word
        trailing_bound = unit.said.startswith("or ") and before.kind == "number"
        if not unit.lead and (trailing_count or trailing_bound or (before.operates(*RANKS) and unit.kind == "number")):
            units[at - 1], units[at] = replace(unit, lead=before.lead), replace(before, lead=())
    return units


def _groups(units: list[Unit]) -> list[Unit]:
    """ "Monthly" is "by month", but not beside an average or a rank, where it may be what is averaged or ranked."""
    nested = any(unit.operates("average", *RANKS) for unit in units)
    grouped: list[Unit] = []
    later: list[Unit] = []
    for at, unit in enumerate(units):
        following = units[at + 1] if at + 1 < len(units) else unit
        if unit.said in EVERY and unit.is_word and not nested and (following.additive or following.kind == "operator"):
            later += [Unit("operator", "each"), Unit("word", EVERY[unit.said])]
        elif unit.said == "by" and (following.literal or (following.kind == "table" and following.plural)):
            grouped.append(replace(unit, key="by"))
        elif unit.said == "per" and nested and (following.kind == "table" or following.key in EVERY.values()):
            grouped.append(replace(unit, key="per"))
        else:
            grouped.append(unit)
    return grouped + later


def _prepositions(units: list[Unit]) -> list[Unit]:
    """Keep "from" where it may tell an origin from a destination, and "the" in "the last year", which ends today."""
    kept: list[Unit] = []
    for unit in units:
        twofold = isinstance(unit.literal, Stored) and len(unit.literal.columns) > 1
        if "from" in unit.lead and (twofold or unit.kind in ("period", "number", "word")):
            kept.append(Unit("operator", "from"))
        if unit.kind == "period" and unit.lead[-1:] == ("the",) and re.fullmatch(r"last \w+", unit.said):
            unit = replace(unit, key="#the last period")
        kept.append(unit)
    return kept


def _implied(units: list[Unit]) -> list[Unit]:
    """Drop "all" before the rows that are asked about, and "still" before a state."""
    kept: list[Unit] = []
    for at, unit in enumerate(units):
        # After the rows have been named, it is a condition on them: "customers who bought all products".
        named = any(each.kind == "table" or each.voice or each.operates("not", "except") for each in kept)
        ranges_over = not any(each.is_word for each in kept) or unit.lead[-1:] in (("of",), ("for",), ("across",))
        asks_whether = not kept and not (BEING | DOING | HAVING).isdisjoint(unit.lead[:1])
        is_idle = unit.key == "all" and ranges_over and not (named or asks_whether)
        if is_idle or (unit.key == "still" and any(each.kind == "value" for each in units[at + 1 : at + 2])):
            units[at + 1 : at + 2] = [replace(each, lead=unit.lead) for each in units[at + 1 : at + 2]]
        else:
            kept.append(unit)
    return kept


def _totals(units: list[Unit]) -> list[Unit]:
    """Drop "total" where a total is meant anyway. After a rank, note it on the rank."""
    operators = {unit.key for unit in units if unit.kind == "operator"}
    plain = operators <= {"sum", "each", "from", *WHEN}
    kept: list[Unit] = []
    for at, unit in enumerate(units):
        noun = head(run_after(units, at + 1))
        if unit.operates("high", "low") and noun and noun.additive and kept:
            unit = replace(unit, summed=None if unit.lead == ("by",) or noun.key in FLOWS or noun.plural else False)
        elif unit.operates("sum"):
            again = unit.said in ("in total", "altogether") and any(each.operates("count", "sum") for each in kept)
            if len(kept) > 1 and kept[-1].operates("high", "low") and noun and noun.additive:
                kept[-1] = replace(kept[-1], summed=True)
                continue
            meant = noun and (noun.total or (plain and (noun.key in FLOWS or (noun.additive and "each" in operators))))
            if meant or again or (kept and kept[-1].operates("sum")):
                continue
        kept.append(unit)
    return kept
