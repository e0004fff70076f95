"""A balance belongs to a date: which date's, when a question names none or a whole period."""

from dataclasses import replace
from datetime import timedelta
from typing import TypeGuard

from tieout.parser.scene import Scene
from tieout.parser.search import Unfit
from tieout.semantic import query as q
from tieout.semantic.inference.amounts import money_sides
from tieout.semantic.inference.fields import is_money
from tieout.semantic.levels import is_level, is_snapshot, lists_afresh
from tieout.semantic.model import Entity, Field
from tieout.warehouse.catalog import Profile

_CHAINED = 0.8
"""The share of rows whose balance before the row is another row's balance, from which it is a running one."""
_PAST = frozenset({"ever", "was", "were", "did", "had", "been", "times", "any", "snapshots", "days", "weeks", "months"})
_MOST_ROWS_PROBED = 1_000_000


def with_levels_dated(scene: Scene, query: q.Query) -> q.Query:
    """Balances from different dates are not added together, or ranked together: each period's last are used."""
    entity = scene.schema.entities[query.table]
    totals = [node for node in q.walk((query.select, query.order), stop=q.Query) if isinstance(node, q.Aggregate)]
    day = q.Column(entity.name, entity.time or "")
    periods = tuple(key for key in query.group_by if day in q.walk(key))
    values = [each.of for each in totals if each.function == "sum" or (each.function == "avg" and not periods)]
    values += [each for total in values for each in q.walk(total) if isinstance(each, q.Column) and each != total]
    values += [each.by for each in query.order if _ranks_holders(scene, query, day)]
    values += [each for each in query.select[:1] if _as_at(query, day)]
    if _is_statement(entity) and (level := _running(entity, values)):
        return _by_sequence(scene, query, day, level)
    levels = [
        field
        for each in values
        if isinstance(each, q.Column) and each.table == entity.name
        if is_snapshot(entity, field := entity.fields[each.name]) or _movement(scene, entity, field)
    ]
    if not levels and lists_afresh(entity):
        return _at_last_dates(scene, query, day, periods, "Each file lists its rows afresh")
    if not levels:
        return _with_tests_dated(scene, query)
    movement = _movement(scene, entity, levels[0])
    if not movement and _by_day(query, day.name, entity.fields[day.name].profile):
        return query
    if len(levels) < len(totals) or any(each.where for each in totals if day in q.walk(each.where)):
        raise Unfit(
            f"{levels[0].words.capitalize()} belongs to a date. Ask for it by itself, for one date or by month."
        )
    if [each.function for each in totals] == ["avg"] and not movement and day in q.walk(query.where):
        raise Unfit(f"Say whether you mean the average {levels[0].words} on one date, or its total by month.")
    if movement:
        return _closing(scene, query, day, levels[0], movement)
    return _at_last_dates(scene, query, day, periods, f"{levels[0].words.capitalize()} does not add up over time")


def _at_last_dates(scene: Scene, query: q.Query, day: q.Column, periods: tuple[q.Expression, ...], why: str) -> q.Query:
    # On a day with no row, it stands where it last stood.
    tests = [replace(test, start=None) if _is_one_day(test, day) else test for test in q.conjuncts(query.where)]
    query = replace(query, where=q.all_of(*tests))
    during = q.all_of(*(test for test in tests if day in q.walk(test)))
    last = q.Query(day.table, (q.Aggregate("max", day.table, day),), during, periods)
    which = "the last of each period" if periods else "the latest"
    scene.notes.append(f"{why}, so {which} is used.")
    dated = q.Among(day, last) if periods else q.Compare("=", day, q.Subquery(last))
    return replace(query, where=q.all_of(query.where, dated))


def _with_tests_dated(scene: Scene, query: q.Query) -> q.Query:
    """What is "out of stock" or "below its reorder point" is so on the latest date, and not on just any."""
    tested = (
        node for test in q.conjuncts(query.where) if isinstance(test, q.Compare) for node in q.walk(test, stop=q.Query)
    )
    for column in (each for each in tested if isinstance(each, q.Column)):
        entity = scene.schema.entities[column.table]
        day, field = q.Column(entity.name, entity.time or ""), entity.fields[column.name]
        present = _PAST.isdisjoint(scene.all_words) and day not in q.walk((query.where, query.group_by))
        if is_snapshot(entity, field) and present and not scene.previous:
            return _at_last_dates(scene, query, day, (), f"{field.words.capitalize()} belongs to a date")
    return query


def _is_statement(entity: Entity) -> bool:
    return bool(entity.time and money_sides(entity))


def _running(entity: Entity, values: list[q.Expression | None]) -> Field | None:
    """Beside columns for money in and money out, a balance runs from row to row."""
    return next(
        (each for each in entity.fields.values() if is_level(each) and q.Column(entity.name, each.name) in values), None
    )


def _by_sequence(scene: Scene, query: q.Query, day: q.Column, level: Field) -> q.Query:
    """Each account's last row, if the rows are numbered in order."""
    entity, probe = scene.schema.entities[day.table], scene.schema.probe
    numbers = (each for each in entity.fields.values() if each.kind == "integer" and each.role != "measure")
    number = next((q.Column(entity.name, each.name) for each in numbers if each.profile and each.profile.unique), None)
    ends = (
        [probe(q.Query(entity.name, (day,), order=(q.Sort(number, down),), limit=1)) for down in (False, True)]
        if number
        else []
    )
    accounts = tuple(q.Column(entity.name, each.name) for each in entity.with_words("dimension", {"account"}))
    periods = tuple(key for key in query.group_by if day in q.walk(key))
    others = [test for test in q.conjuncts(query.where) if day not in q.walk(test)]
    read = {node for node in q.walk((others, query.group_by)) if isinstance(node, q.Column)}
    figures = [node for node in q.walk(query.select) if isinstance(node, q.Aggregate)]
    in_order = bool(ends) and bool(ends[0]) and ends[0][0] < ends[1][0]
    if not (number and in_order and read <= {day, *accounts}) or [each.function for each in figures] not in (
        ["sum"],
        [],
    ):
        raise Unfit(f"{level.words.capitalize()} runs from row to row, and is not added up. List the latest rows.")
    until = [
        replace(test, start=None) if isinstance(test, q.During) and not periods else test
        for test in q.conjuncts(query.where)
        if day in q.walk(test)
    ]
    last = q.Query(entity.name, (q.Aggregate("max", entity.name, number),), q.all_of(*until), (*accounts, *periods))
    scene.notes.append(f"{level.words.capitalize()} runs from row to row, so each account's last is used.")
    return replace(query, where=q.all_of(*others, q.Among(number, last)))


def _as_at(query: q.Query, day: q.Column) -> bool:
    """Whether it lists a value for one day, or for all days up to one."""
    open_ended = (isinstance(test, q.During) and test.of == day and not test.start for test in q.conjuncts(query.where))
    to_a_day = any(open_ended) or any(_is_one_day(test, day) for test in q.conjuncts(query.where))
    return to_a_day and len(query.select) == 1 and not query.order


def _is_one_day(test: q.Filter, day: q.Column) -> TypeGuard[q.During]:
    return isinstance(test, q.During) and test.of == day and bool(test.start and test.end == test.start + timedelta(1))


def _ranks_holders(scene: Scene, query: q.Query, day: q.Column) -> bool:
    """As in "which account has the highest balance", but not "when was it highest" or "the highest ever"."""
    holder = scene.schema.field_of(query.select[0])
    asks = holder is not None and holder.role in ("key", "dimension") and day not in q.walk(query.select)
    return asks and query.limit is not None and {"ever", "had", "peak", "record", "was"}.isdisjoint(scene.all_words)


def _by_day(query: q.Query, time: str, dates: Profile | None) -> bool:
    """Whether each group holds one date: a day, or a month where there is a balance a month."""
    monthly = dates is not None and len({str(day)[:7] for day in dates.common}) == len(dates.common)
    grains = ("day", "month") if monthly else ("day",)
    keys = (key.of if isinstance(key, q.TimeBucket) and key.grain in grains else key for key in query.group_by)
    return q.Column(query.table, time) in keys


def _movement(scene: Scene, entity: Entity, level: Field) -> q.Expression | None:
    """What each row changes this balance by, if it is a statement's running balance."""
    if level.sql or not (entity.time and is_level(level) and 1 < entity.rows <= _MOST_ROWS_PROBED):
        return None
    balance = q.Column(entity.name, level.name)
    for change in _changes(entity, level):
        before = q.Arithmetic("-", balance, change)
        chained = q.all_of(
            q.Compare("!=", change, q.Value(0)),
            q.Compare("!=", before, q.Value(0)),
            q.Among(before, q.Query(entity.name, (balance,))),
        )
        found = scene.schema.probe(q.Query(entity.name, (q.Aggregate("count", entity.name),), chained))
        if found and found[0] >= _CHAINED * (entity.rows - 1):
            return change
    return None


def _changes(entity: Entity, level: Field) -> list[q.Expression]:
    """Only a column with both signs, or one that nets two sides, can move a balance both ways."""
    fields = (each for each in entity.fields.values() if each is not level and is_money(each) and each.additive)
    signed = [q.Column(entity.name, each.name) for each in fields if each.sql or each.has_negatives]
    return [*signed[:1], *(q.Arithmetic("*", q.Value(-1), each) for each in signed[:1])]


def _closing(scene: Scene, query: q.Query, day: q.Column, level: Field, movement: q.Expression) -> q.Query:
    """A day's last balance is the one that no row of that day starts from."""
    tests = q.conjuncts(query.where)
    ends = [test.end for test in tests if isinstance(test, q.During) and test.of == day]
    balance = q.Column(day.table, level.name)
    others = q.all_of(*(test for test in tests if not (isinstance(test, q.During) and test.of == day)))
    until = q.all_of(others, q.During(day, None, ends[0]) if ends and ends[0] else None)
    last = q.Query(day.table, (q.Aggregate("max", day.table, day),), until)
    that_day = q.all_of(others, q.Compare("=", day, q.Subquery(last)))
    final = q.Not(q.Among(balance, q.Query(day.table, (q.Arithmetic("-", balance, movement),), that_day)))
    closing = q.Query(day.table, (balance,), q.all_of(that_day, final))
    everywhere = q.Not(q.Among(q.Arithmetic("-", balance, movement), q.Query(day.table, (balance,), others)))
    openings = scene.schema.probe(q.Query(day.table, (balance,), q.all_of(others, everywhere)))
    plain = not query.group_by and not query.order and len(ends) < 2 and len(query.select) == 1
    if (
        not plain
        or getattr(query.select[0], "function", "sum") != "sum"
        or len(openings) > 1
        or len(scene.schema.probe(closing)) != 1
    ):
        raise Unfit(f"{level.words.capitalize()} runs from row to row. Ask for it for one account, on one date.")
    scene.notes.append(f"{level.words.capitalize()} runs from row to row, so the last is used.")
    return closing
