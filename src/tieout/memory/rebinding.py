"""Trace a plan's constants to the question that it answered, and put another question's literals in their place."""

import calendar
import re
from collections.abc import Iterable
from datetime import date, timedelta
from decimal import Decimal

from tieout.linking.periods import add_months
from tieout.linking.tokens import fold
from tieout.memory.agreement import Pairs
from tieout.memory.constants import Constant, Scalar, constants, labels, substituted
from tieout.memory.literals import Literal, Quantity, Span, Stored
from tieout.memory.plan import Plan, Stale, StoredStep
from tieout.memory.units import Unit
from tieout.memory.vocabulary import WHEN
from tieout.memory.wording import Wording, lemmas
from tieout.semantic.naming import split_name


def spellings(literal: Literal | None) -> dict[str, Scalar]:
    """The ways a literal may be written into a step, each under a name that is the same for others of its sort."""
    match literal:
        case Quantity(value, "%"):
            return {"number": value, "fraction": float(Decimal(str(value)) / 100)}
        case Quantity(value):
            return {"number": value}
        case Stored((value,)):
            return {"text": value}
        case Span(first, after, yearless=False, latest=False, grain=grain):
            whole: dict[str, dict[str, Scalar]] = {"year": {"year": first.year}, "month": {"month": f"{first:%Y-%m}"}}
            return {"first": first, "last": after - timedelta(days=1), "after": after} | whole.get(grain or "", {})
    return {}


def unexplained(steps: Iterable[StoredStep], wording: Wording, as_of: date) -> list[Constant]:
    """The constants that neither the question nor the as-of date accounts for."""
    known = {as_of, 0, *(each for unit in wording.literals for each in spellings(unit.literal).values())}
    words = lemmas(wording.question)

    def is_said(constant: Constant) -> bool:
        own = lemmas(str(constant.value))
        return constant.value in known or (bool(own) and own <= words and not isinstance(constant.value, date))

    return [constant for step in steps for constant in constants(step) if not is_said(constant)]


def rebound(plan: Plan, stored: Wording, pairs: Pairs, as_of: date, *, data_moved: bool) -> Plan:
    """The plan for these literals and this as-of date. Raises Stale unless every constant is sure to be right."""
    changed = [(old, new) for old, new in pairs if old.literal != new.literal]
    clock_moved = as_of != plan.as_of
    if not (changed or clock_moved or data_moved):
        return plan
    steps = [*plan.steps, *(premise.step for premise in plan.premises)]
    loose = [each for each in unexplained(steps, stored, plan.as_of) if each.use != "limit"]
    if (clock_moved or data_moved) and any(
        each.is_dated and not _is_still_meant(each, stored, plan.as_of, as_of) for each in loose
    ):
        raise Stale(f"it holds a date that was worked out on {plan.as_of}")
    # A 1 is mostly a flag or a first place, but beside a period it may be January.
    periods = any(old.kind == "period" for old, _ in changed)
    if changed and any(each.value != 1 or periods for each in loose):
        raise Stale("it holds a constant that may have been worked out from the question's own")
    if plan.premises and any(old.said != new.said for old, new in changed):
        raise Stale("it was written from results that were about something else")
    used = [constant for step in steps for constant in constants(step)]
    named = {word for step in steps for text in labels(step) for word in split_name(text)}
    spelled = {plan.as_of, *(each for old, _ in pairs for each in spellings(old.literal).values())}
    named |= {word for each in used if each.value not in spelled for word in split_name(str(each.value))}
    for old, new in changed:
        if not _can_stand_in(old, new, used, stored) or (_words(old) - _words(new)) & named:
            raise Stale(f'"{new.said}" cannot safely take the place of "{old.said}" in it')

    def change(constant: Constant) -> Scalar:
        meant = {as_of} if constant.value == plan.as_of else set[Scalar | None]()
        for old, new in pairs:
            places = [name for name, value in spellings(old.literal).items() if value == constant.value]
            meant |= {spellings(new.literal).get(name) for name in places}
        # An end of the period is often the as-of date too, and then both must lead to the same day.
        if len(meant) > 1 or None in meant:
            raise Stale(f"its {constant.value} could stand for more than one thing")
        return next((each for each in meant if each is not None), constant.value)

    premises = [each.model_copy(update={"step": substituted(each.step, change)}) for each in plan.premises]
    update = {"steps": [substituted(step, change) for step in plan.steps], "premises": premises, "as_of": as_of}
    outdated = {word for old, _ in changed for word in _words(old)}
    said = re.split(r"(?<=\.) ", plan.assumptions)
    holding = [each for each in said if not re.search(r"\d", each) and outdated.isdisjoint(split_name(each))]
    return plan.model_copy(update=update | {"assumptions": " ".join(holding)})


def _is_still_meant(constant: Constant, stored: Wording, *as_of: date) -> bool:
    """ "In March" was the latest March to have begun, and stays that until the next one does."""
    day = constant.value
    for span in (unit.literal for unit in stored.literals if isinstance(unit.literal, Span) and unit.literal.yearless):
        for end in (span.first, span.after - timedelta(days=1), span.after):
            if isinstance(day, date) and (day.month, day.day) == (end.month, end.day):
                first = add_months(span.first, 12 * (day.year - end.year))
                return all(first <= each < add_months(first, 12) for each in as_of)
    return False


def _can_stand_in(old: Unit, new: Unit, used: list[Constant], stored: Wording) -> bool:
    places = [(name, each) for name, value in spellings(old.literal).items() for each in used if each.value == value]
    uses = {each.use for _, each in places}
    match old.literal, new.literal:
        case Quantity(before, unit), Quantity(after):
            fits = after > 0 and (isinstance(after, int) or uses == {"bound"})
            plain = before not in (0, 1) and unit in ("", "%", "times") + (unit,) * unit.isupper()
            return len(places) == 1 and "other" not in uses and plain and fits
        case Stored(), Stored():
            return uses == {"equal"}
        case Span() as before, Span() as after:
            if old.said == new.said:  # "Last month", a month later.
                return True
            ends = {name for name, _ in places}
            at = stored.units.index(old)
            open_ended = at > 0 and stored.units[at - 1].operates(*WHEN)
            closed = "first" in ends and bool(ends & {"last", "after"}) and len({each.value for _, each in places}) > 1
            equated = uses == {"equal"} and before.grain == after.grain is not None
            return (
                bool(places) and ("other" not in uses) and (equated or (uses == {"bound"} and (closed or open_ended)))
            )
    return False


def _words(unit: Unit) -> set[str]:
    """What a heading or a column's name might call a literal."""
    words = set(split_name(fold(unit.said)))
    match unit.literal:
        case Span(first):
            words |= {
                str(first.year),
                calendar.month_name[first.month].lower(),
                calendar.month_abbr[first.month].lower(),
            }
            words.add(str((first.month + 2) // 3))
        case Quantity(value):
            words.add(str(value))
    return words
