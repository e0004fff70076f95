"""What the words of a question are linked to: hints for a tiny model, and the measure of its SQL."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

from tieout.agent.tiny.prompt import above, column_name, table_name
from tieout.errors import QueryError
from tieout.linking.meanings import Condition, Grounded, Number, Operator, Period, Phrase, Stored, Table, Term
from tieout.linking.tokens import Token, spelled
from tieout.parser import Parser
from tieout.parser.search import score
from tieout.parser.segments import SILENT, Slot, segment
from tieout.semantic.compiler import compile_query
from tieout.semantic.compiler.text import identifier, literal
from tieout.semantic.joins import JoinGraph
from tieout.semantic.model import SemanticModel
from tieout.semantic.query import Aggregate, Column, Meets, Query

_WAYS = 6
_PLAUSIBLE = 4.0
_NEARLY_AS_LIKELY = 1.5
"""In the ranker's score."""
_RISING = {None: True, "high": True, "large": True, "big": True, "great": True, "expensive": True}
_RISING |= dict.fromkeys(("low", "small", "cheap"), False)


@dataclass(frozen=True)
class Clues:
    """One way of cutting the question into linked spans."""

    tokens: list[Token]
    slots: tuple[Slot, ...]
    unread: tuple[str, ...]
    """Words that carry meaning and are linked to nothing."""
    graph: JoinGraph

    def operators(self, *kinds: str) -> list[Operator]:
        found = (slot.meanings[0] for slot in self.slots)
        return [each for each in found if isinstance(each, Operator) and each.kind in kinds]

    def words(self, slot: Slot) -> str:
        return spelled(self.tokens[slot.start : slot.end])

    def beside(self, slot: Slot, step: int) -> Slot | None:
        at = self.slots.index(slot) + step
        return self.slots[at] if 0 <= at < len(self.slots) else None

    def is_counted(self, slot: Slot) -> bool:
        before = self.beside(slot, -1)
        between = self.tokens[before.end : slot.start] if before else []
        return bool(before and before.tag in ("count", "distinct")) and all(e.word in ("the", "of") for e in between)

    def wants_highest(self) -> bool | None:
        """None unless the question has one plain ranking."""
        most = self.operators("most")
        if len(most) != 1 or self.operators("each") or most[0].scale not in _RISING:
            return None
        return _RISING[most[0].scale] != (most[0].variant in ("min", "least", "bottom", "rare"))

    def bounds(self, slot: Slot) -> tuple[date | None, date | None]:
        """A period's first day and the day past it, given a word like "since" before it."""
        period, before = slot.meanings[0], self.beside(slot, -1)
        assert isinstance(period, Period)
        word = before.meanings[0] if before and before.tag == "when" else None
        ways = {
            ">": (period.after, None),
            ">=": (period.first, None),
            "<": (None, period.first),
            "<=": (None, period.after),
        }
        return ways.get(word.variant if isinstance(word, Operator) else "", (period.first, period.after))


def find_clues(question: str, parser: Parser) -> list[Clues]:
    """The likeliest ways first. Where some name only tables that can be joined, the rest are left out."""
    linked, weights = parser.linker.link(question), parser.ranker.weights
    graph, ways = parser.schema.graph, segment(linked, weights)

    def likely(slot: Slot) -> Slot:
        scores = [score(each.features, weights) for each in slot.meanings]
        kept = [
            each for each, mark in zip(slot.meanings, scores, strict=True) if mark >= max(scores) - _NEARLY_AS_LIKELY
        ]
        return replace(slot, meanings=kept)

    found = []
    plausible = (each for each in ways if each.promise >= ways[0].promise - _PLAUSIBLE)
    # The parser may pass over "average" before a rate; a sum may not.
    for way in (each for each in plausible if each is ways[0] or "skip:average" not in each.features):
        slots = [slot for slot in way.slots if slot.tag not in SILENT and not _names_no_amount(slot, way.slots)]
        joinable, unread = _joinable(slots, graph), tuple(linked.tokens[at].text for at in way.unread)
        found.append((bool(joinable), Clues(linked.tokens, tuple(map(likely, joinable or slots)), unread, graph)))
    return ([clues for joinable, clues in found if joinable] or [clues for _, clues in found])[:_WAYS]


def _joinable(slots: list[Slot], graph: JoinGraph) -> list[Slot] | None:
    """With only the meanings that one table's rows can reach, if some table reaches one for every slot."""
    grounded = [[each.table for each in slot.meanings if isinstance(each, Grounded)] for slot in slots]
    named = dict.fromkeys(table for tables in grounded for table in tables)
    starts = [*named, *(hop.end for table in named for hop in graph.hops(table) if hop.to_many)]
    reaches = [above(start, graph) for start in starts]
    reached = {
        table for reach in reaches if all(set(each) & set(reach) for each in grounded if each) for table in reach
    }
    kept = [[e for e in slot.meanings if not isinstance(e, Grounded) or e.table in reached] for slot in slots]
    return [replace(slot, meanings=each) for slot, each in zip(slots, kept, strict=True)] if all(kept) else None


def _names_no_amount(slot: Slot, slots: tuple[Slot, ...]) -> bool:
    """As in "how many members paid by card", "the weight of what we sold" and "each sales office"."""
    if slot.tag != "measure":
        return False
    tags, at = [each.tag for each in slots], slots.index(slot)
    if at and tags[at - 1 : at + 2 : 2] == ["each", "attribute"] and slots[at + 1].start == slot.end:
        return True
    named = any(each.tag == "measure" and not each.meanings[0].verbal for each in slots)
    return slot.meanings[0].verbal and (named or (tags[:2] == ["count", "table"] and "number" not in tags))


def hints(clues: Clues, model: SemanticModel) -> str:
    said = dict.fromkeys(hint for slot in clues.slots for hint in hints_for(slot.meanings[0], slot, clues, model))
    if (highest := clues.wants_highest()) is not None and any(
        slot.tag in ("table", "attribute") for slot in clues.slots
    ):
        numbers = [slot.meanings[0].value for slot in clues.slots if isinstance(slot.meanings[0], Number)]
        said[f"ORDER BY {'DESC' if highest else 'ASC'} LIMIT {numbers[0] if numbers else 1}"] = None
    return f"\nHints: {'; '.join(said)}" if said else ""


def hints_for(meaning: Phrase, slot: Slot, clues: Clues, model: SemanticModel) -> Iterator[str]:
    after, before = clues.beside(slot, 1), clues.beside(slot, -1)
    day, negated = _day(clues, model), before is not None and before.tag in ("not", "except")
    match meaning:
        case Table(table=name):
            entity = model.entities[name]
            lead = clues.tokens[slot.start - 1].word if slot.start else ""
            shown = clues.operators("most") or lead in ("by", "each", "per", "which") or slot is clues.slots[0]
            shown = shown and not (after and after.tag == "measure" and after.start == slot.end)
            if shown and entity.label and not clues.is_counted(slot) and not (after and after.tag == "attribute"):
                yield ", ".join(column_name(model, name, each) for each in entity.label)
            else:
                yield f"table {table_name(entity)}"
        case Term(expression=Column(table, name), role="flag", field=field) if field and field.yes is not None:
            yield f"{column_name(model, table, name)} {'<>' if negated else '='} {literal(field.yes)}"
        case Term(expression=Column(table, name), role="event") if negated:
            yield f"{column_name(model, table, name)} IS NULL"
        case Term(expression=Column(table, name)):
            yield column_name(model, table, name)
        case Stored(column=column, values=values):
            test = f"= {literal(values[0])}" if len(values) == 1 else f"IN ({', '.join(map(literal, values[:5]))})"
            test = test.replace("=", "<>", 1).replace("IN", "NOT IN", len(values) > 1) if negated else test
            yield f"{column_name(model, column.table, column.name)} {test}"
        case Term() | Condition():
            yield from _as_sql(meaning, model)
        case Period() if day and not meaning.yearless:
            first, past = clues.bounds(slot)
            if first and past and (first.month, first.day) == (1, 1) and past == first.replace(first.year + 1):
                yield f"year({day}) = {first.year}"
            else:
                yield " AND ".join(f"{day} {sign} '{end}'" for sign, end in ((">=", first), ("<", past)) if end)
        case Operator(kind="grain" | "every", variant=grain) if day:
            ways = {
                "year": f"year({day})",
                "quarter": f"date_trunc('quarter', {day})",
                "week": f"date_trunc('week', {day})",
            }
            ways |= dict.fromkeys(("month", "trend"), f"strftime({day}, '%Y-%m')") | {"weekday": f"dayname({day})"}
            yield ways.get(grain, day)


def _day(clues: Clues, model: SemanticModel) -> str | None:
    """The date that the question names, or else that of the nearest table that has one."""
    meanings: list[Phrase] = [slot.meanings[0] for slot in clues.slots]
    for each in meanings:
        if isinstance(each, Term) and each.role in ("time", "event") and isinstance(each.expression, Column):
            return column_name(model, each.expression.table, each.expression.name)
    dated = dated_tables([each for each in meanings if isinstance(each, Grounded)], model, clues.graph)
    return column_name(model, dated[0], model.entities[dated[0]].time or "") if dated else None


def dated_tables(meanings: list[Grounded], model: SemanticModel, graph: JoinGraph) -> list[str]:
    """Those of the figures asked for come first, each followed by the tables that it points to."""
    chains = [above(each.table, graph) for each in meanings]
    chains.sort(key=len, reverse=True)
    return list(dict.fromkeys(name for chain in chains for name in chain if model.entities[name].time))


def _as_sql(meaning: Term | Condition, model: SemanticModel) -> Iterator[str]:
    if isinstance(meaning, Condition) and isinstance(meaning.filter, Meets):
        yield identifier(meaning.filter.rule)
        return
    if isinstance(meaning, Term):
        query, pattern = Query(meaning.table, (meaning.expression,)), r"SELECT (.*?)(?: AS \S+)? FROM \S+"
    else:
        query, pattern = (
            Query(meaning.table, (Aggregate("count", meaning.table),), meaning.filter),
            r".*? FROM \S+ WHERE (.*)",
        )
    try:
        if (found := re.fullmatch(pattern, " ".join(compile_query(query, model).split()))) and len(found[1]) < 150:
            yield found[1]
    except QueryError:
        return
