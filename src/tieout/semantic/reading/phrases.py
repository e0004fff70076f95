"""Values and conditions in plain words."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import assert_never

from tieout.semantic import query as q
from tieout.semantic.kinds import DATES, entity_of, field_of, kind_of, metric_of, rule_of, unnamed
from tieout.semantic.model import SemanticModel
from tieout.semantic.naming import plural
from tieout.semantic.reading.constants import constant, day, listed, ordinal, period
from tieout.semantic.units import is_flag, is_part_of, unit_of

_FUNCTIONS = {
    "count": "count of",
    "sum": "total",
    "avg": "average",
    "min": "lowest",
    "max": "highest",
    "median": "median",
    "percentile": "percentile of",
    "stddev": "standard deviation of",
    "variance": "variance of",
    "correlation": "correlation of",
}
_DATE_FUNCTIONS = _FUNCTIONS | {"min": "earliest", "max": "latest"}
_SIGNS = {"+": "+", "-": "−", "*": "×", "/": "÷"}
_COMPARISONS = {"=": "", "!=": "other than ", "<": "below ", "<=": "at most ", ">": "above ", ">=": "at least "}
_DATE_COMPARISONS = _COMPARISONS | {"<": "before ", "<=": "on or before ", ">": "after ", ">=": "on or after "}
_MATCHES = {
    "anywhere": ("contains", "does not contain"),
    "start": ("starts with", "does not start with"),
    "end": ("ends with", "does not end with"),
    "whole": ("matches", "does not match"),
}
_PARTS = {"day": "day of the month", "month": "month name", "quarter": "quarter number", "year": "calendar year"}
_ID = re.compile(r" (id|key|code|number|no)$")


def _is_reversed(value: q.Arithmetic) -> bool:
    """As a ledger's negative amounts are, to be shown as positive."""
    return value.operator == "*" and value.left == q.Value(-1)


@dataclass(frozen=True)
class Phrases:
    model: SemanticModel
    sentence: Callable[[q.Query, Phrases], str]
    """Reads a query inside another."""
    brief: bool = False
    """Just enough for a column's heading."""
    owners: bool = False
    """Name every column's table."""
    home: str | None = None
    """The table just named, whose columns need no other introduction."""
    enclosed: bool = False
    """More words follow, so a measure's own filter goes in brackets."""

    def about(self, table: str | None) -> Phrases:
        return replace(self, home=table, enclosed=False)

    def rows(self, table: str, where: q.Filter | None = None) -> str:
        return plural(entity_of(table, self.model).words) + self._where(where, table)

    def _where(self, where: q.Filter | None, table: str | None = None) -> str:
        if where is None:
            return ""
        if self.brief and isinstance(where, q.During):
            return f" {period(where.start, where.end, self.model.fiscal_year_start)}"
        clauses = " and ".join(self.about(table)._clauses(q.conjuncts(where)))
        return f" ({clauses})" if self.enclosed else f" {clauses}"

    def _clauses(self, tests: tuple[q.Filter, ...]) -> Iterator[str]:
        """What follows the plural of the table just named."""
        rules = [test for test in tests if isinstance(test, q.Meets) and rule_of(test, self.model).table == self.home]
        if rules:
            names = listed([f'"{rule_of(rule, self.model).words}"' for rule in rules])
            yield f"that meet the {names} rule{'s' if len(rules) > 1 else ''}"
        rest = []
        for test in tests:
            exists = test.of if isinstance(test, q.Not) else test
            if isinstance(exists, q.Exists) and exists.subject == self.home:
                yield f"with {self._related(exists, negated=exists is not test)}"
            elif test not in rules:
                rest.append(test)
        if rest:
            yield f"where {self._several(tuple(rest), 'and', negated=False)}"

    def values(self, values: tuple[q.Expression, ...]) -> str:
        return listed([self._followed(value) for value in values])

    def _followed(self, value: q.Expression) -> str:
        return (self if self.brief or self.enclosed else replace(self, enclosed=True)).value(value)

    def groups(self, groups: tuple[q.Expression, ...]) -> str:
        """A table's key, with or without its label, is simply that table's row: "customer"."""
        groups, words = tuple(map(unnamed, groups)), []
        for group in groups:
            row = self.row_of(group, groups)
            words.append(
                self.inner(group) if row is None else self._via(entity_of(row.table, self.model).words, row.via)
            )
        return listed(list(dict.fromkeys(words)))

    def row_of(self, value: q.Expression, groups: tuple[q.Expression, ...]) -> q.Column | None:
        """The key or label column that a value starts with, when the groups hold its table's whole key."""
        column = value.parts[0] if isinstance(value, q.Joined) and value.parts else value
        if not isinstance(column, q.Column):
            return None
        entity = entity_of(column.table, self.model)
        keyed = entity.key and all(q.Column(column.table, name, column.via) in groups for name in entity.key)
        return column if keyed and column.name in (*entity.key, *entity.label) else None

    def inner(self, value: q.Expression) -> str:
        """A value inside a longer phrase, in brackets where it would run into its neighbours."""
        words = self._followed(value)
        return f"({words})" if isinstance(value, q.Arithmetic) and not _is_reversed(value) else words

    def value(self, value: q.Expression) -> str:
        match value:
            case q.Column():
                return self._column(value)
            case q.Value(given):
                return constant(given)
            case q.Named(of, words):
                return words if self.brief or self.value(of) == words else f"{words} ({self.value(of)})"
            case q.Arithmetic():
                return self._arithmetic(value)
            case q.Joined(parts):
                return self._joined(parts)
            case q.TimeBucket(grain, of):
                return grain.replace("_", " ") + (
                    "" if self.brief or self.inner(of) == grain else f" of {self.inner(of)}"
                )
            case q.DatePart(part, of):
                return part if self.brief else f"{_PARTS.get(part, part)} of {self.inner(of)}"
            case q.Band():
                return self._band(value)
            case q.DateDiff(unit, start, end):
                return f"{unit}s from {self.inner(start)} to {self.inner(end)}"
            case q.Subquery(query):
                return self._subquery(query)
            case q.Aggregate():
                return self._aggregate(value)
            case q.Metric(_, where):
                return metric_of(value, self.model).words + self._where(where)
            case q.Rollup(function, of, per):
                return f"{self._function(function, of)} per {self.groups(per)}"
            case q.Across(function, of, within):
                scope = f"for the same {self.groups(within)}" if within else "over all results"
                return f"{self._function(function, of)} {scope}"
            case q.Share(of, within):
                return f"share of {self.inner(of)}" + (f" within each {self.groups(within)}" if within else "")
            case q.Change(of, relative, periods):
                since = "the previous period" if periods == 1 else f"{periods} periods earlier"
                return f"{'% ' if relative else ''}change in {self.inner(of)}" + (
                    "" if self.brief else f" from {since}"
                )
            case q.Running(of):
                return f"running {self.inner(of)}"
        assert_never(value)

    def _column(self, column: q.Column) -> str:
        entity, words = entity_of(column.table, self.model), field_of(column, self.model).words
        if sum(field.words == words for field in entity.fields.values()) > 1:
            words = column.name
        if entity.words not in words and not (self.brief and column.via) and self._needs_owner(column, words):
            words = f"{entity.words} {words}"
        elif entity.words in words and not self.brief and self._is_ambiguous(column, words):
            words = f"{entity.words}'s {words}"
        return self._via(words, column.via)

    def _needs_owner(self, column: q.Column, words: str) -> bool:
        if self.brief:
            return words in ("name", "id")
        return self.owners or self._is_ambiguous(column, words)

    def _is_ambiguous(self, column: q.Column, words: str) -> bool:
        """Another table has a column of that name, and it is not just the other end of a relationship."""
        if column.table == self.home:
            return False
        pointers = {(each.table, *each.columns) for each in self.model.relationships if each.to_table == column.table}
        pointers |= {
            (each.to_table, *each.to_columns) for each in self.model.relationships if each.table == column.table
        }
        return any(
            field.words == words and (entity.name, field.name) not in pointers
            for entity in self.model.entities.values()
            if entity.name != column.table
            for field in entity.fields.values()
        )

    def _via(self, words: str, via: str | None) -> str:
        if via is None:
            return words
        return f"{self.link(via)} {words}" if self.brief else f"{words} (via {self.link(via)})"

    def link(self, name: str) -> str:
        """A relationship or a table, by name."""
        for each in self.model.relationships:
            if each.name == name:
                return _ID.sub("", self.model.field(each.table, each.columns[0]).words)
        return self.rows(name)

    def _joined(self, parts: tuple[q.Expression, ...]) -> str:
        first = parts[0]
        if isinstance(first, q.Column):
            entity = entity_of(first.table, self.model)
            if parts == tuple(q.Column(first.table, name, first.via) for name in entity.label):
                return self._via(f"{entity.words} name", first.via)
        return " with ".join(map(self.inner, parts))

    def _arithmetic(self, value: q.Arithmetic) -> str:
        left, right = value.left, value.right
        if _is_reversed(value):
            return self.inner(right) + ("" if self.brief else " (sign reversed)")
        if value.operator == "/" and isinstance(left, q.Aggregate) and is_part_of(left, right):
            assert isinstance(right, q.Aggregate)
            own = q.all_of(*(test for test in q.conjuncts(left.where) if test not in q.conjuncts(right.where)))
            whole = self.rows(right.table) if right.of is None and right.where is None else self.inner(right)
            return f"share of {whole}{self._where(own, left.table if right.of is None else None)}"
        return f"{self.inner(left)} {_SIGNS[value.operator]} {self.inner(right)}"

    def _band(self, band: q.Band) -> str:
        if self.brief:
            return f"{self.value(band.of)} band"
        ranges = "; ".join(f"{label}: {self.condition(test)}" for label, test in band.ranges)
        return f"{self.inner(band.of)} band ({ranges.replace(f': {self.inner(band.of)} is ', ': ')})"

    def _subquery(self, query: q.Query) -> str:
        if self.brief:
            return f"overall {self.values(query.select)}"
        sentence = self.sentence(query, self.about(None))
        return f"the overall {sentence}" if query == q.Query(query.table, query.select) else f"({sentence})"

    def _function(self, function: q.Function, of: q.Expression, *, each: str = "") -> str:
        name = (_DATE_FUNCTIONS if kind_of(of, self.model) in DATES else _FUNCTIONS)[function]
        words = self.inner(of)
        if not each and f"{words} ".startswith(f"{name} "):
            return words if self.brief else f"{'sum' if name == 'total' else name} of {words}"
        return f"{name} {each}{words}"

    def _aggregate(self, total: q.Aggregate) -> str:
        if total.of is None:
            return f"number of {self.rows(total.table, total.where)}"
        words = self._aggregated(total, total.of)
        tables = {each.table for each in q.walk(total.of, stop=q.Query) if isinstance(each, q.Column)}
        elsewhere = total.table not in tables or (
            total.distinct and self._identified_by(total.of) not in (None, total.table)
        )
        if elsewhere and not self.brief:
            words += f" {'among' if total.distinct else 'over'} {self.rows(total.table)}"
        return words + self._where(total.where)

    def _identified_by(self, value: q.Expression) -> str | None:
        """The table whose rows a column stands for, as their key or as the only pointer to it in its own table."""
        if not isinstance(value, q.Column) or value.via is not None:
            return None
        if entity_of(value.table, self.model).key == (value.name,):
            return value.table
        pointers = [each for each in self.model.relationships if each.table == value.table != each.to_table]
        target = next((each.to_table for each in pointers if each.columns == (value.name,)), None)
        return target if sum(each.to_table == target for each in pointers) == 1 else None

    def _aggregated(self, total: q.Aggregate, of: q.Expression) -> str:
        if total.function == "count" and total.distinct and (table := self._identified_by(of)):
            return f"number of different {self.rows(table)}"
        if total.function == "count":
            return f"number of {'different ' if total.distinct else ''}{self.inner(of)} values"
        if total.function in ("sum", "avg") and is_flag(of, self.model) and not total.distinct:
            if self.brief:
                return f"{self.value(of)} {'count' if total.function == 'sum' else 'rate'}"
            rows = f"{self.rows(total.table)} marked {self.about(total.table).inner(of)}"
            return f"{'number' if total.function == 'sum' else 'share'} of {rows}"
        words = self._function(total.function, of, each="distinct " if total.distinct else "")
        if total.fraction is not None:
            return f"{ordinal(round(total.fraction * 100, 8))} {words}"
        return words if total.against is None else f"{words} with {self.inner(total.against)}"

    def condition(self, test: q.Filter, *, negated: bool = False) -> str:
        is_ = "is not" if negated else "is"
        match test:
            case q.Not(of):
                return self.condition(of, negated=not negated)
            case q.All(parts) | q.Either(parts):
                return self._several(parts, "and" if isinstance(test, q.All) else "or", negated)
            case q.Compare(operator, left, right):
                comparison = (_DATE_COMPARISONS if kind_of(left, self.model) in DATES else _COMPARISONS)[operator]
                other = self._constant(right.value, left) if isinstance(right, q.Value) else self.inner(right)
                return f"{self.inner(left)} {is_} {comparison}{other}"
            case q.OneOf(of, values):
                choices = listed([self._constant(value, of) for value in values], "or") or "one of no values"
                return f"{self.inner(of)} {is_} {choices}"
            case q.Matches(of, text, where):
                return f'{self.inner(of)} {_MATCHES[where][negated]} "{text}"'
            case q.Missing(of):
                return f"{self.inner(of)} {is_} missing"
            case q.During(of, start, end):
                return f"{self.inner(of)} {is_} {period(start, end, self.model.fiscal_year_start)}"
            case q.OpenAt(opened, closed, when):
                span = f"{self.inner(opened)} to {self.inner(closed)}"
                return f"it was {'not ' if negated else ''}open on {day(when)} (going by {span})"
            case q.Meets():
                rule = rule_of(test, self.model)
                verb = "does not meet" if negated else "meets"
                return f'the {entity_of(rule.table, self.model).words} {verb} the "{rule.words}" rule'
            case q.Exists():
                return f"the {entity_of(test.subject, self.model).words} has {self._related(test, negated=negated)}"
            case q.Among(of, query):
                return f"{self.inner(of)} {is_} among ({self.sentence(query, self.about(None))})"
        assert_never(test)

    def _several(self, parts: tuple[q.Filter, ...], conjunction: str, negated: bool) -> str:
        if len(parts) == 1:
            return self.condition(parts[0], negated=negated)
        each = [
            f"({self.condition(part)})" if isinstance(part, q.All | q.Either) else self.condition(part)
            for part in parts
        ]
        words = f" {conjunction} ".join(each) or ("always" if conjunction == "and" else "never")
        return f"not ({words})" if negated else words

    def _constant(self, value: q.Constant, beside: q.Expression) -> str:
        beside = unnamed(beside)
        counted = field_of(beside, self.model).role == "measure" if isinstance(beside, q.Column) else True
        return constant(
            value, unit_of(beside, self.model), separators=counted and not isinstance(beside, q.DatePart | q.TimeBucket)
        )

    def _related(self, test: q.Exists, *, negated: bool) -> str:
        other = entity_of(test.table, self.model).words
        if test.via is not None:
            other += f" (via {self.link(test.via)})"
        where = "" if test.where is None else f" (where {self.about(test.table).condition(test.where)})"
        return f"{'no' if negated else 'at least one'} {other}{where}"
