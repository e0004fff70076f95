"""Values and filters as they sit in a sentence of an answer. The reading beside it has their exact form."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from datetime import date

from tieout.semantic import query as q
from tieout.semantic.kinds import DATES, entity_of, field_of, metric_of, rule_of, unnamed
from tieout.semantic.naming import plural
from tieout.semantic.reading.constants import constant, day, period
from tieout.semantic.reading.dating import is_own_date
from tieout.semantic.reading.phrases import Phrases
from tieout.semantic.units import is_part_of

_CLAUSE_CHARS = 100
_FLAG_AFFIX = re.compile(r"^is | flag$")
_COUNT_OF = re.compile(r"^number of (different )?")
_WHEN = re.compile(r" (at|on)$")
_YES = ("1", "true", "y", "yes", "t")
_NO = ("0", "false", "n", "no", "f")


@dataclass(frozen=True)
class Spoken(Phrases):
    def value(self, value: q.Expression) -> str:
        match value:
            case q.Named(q.Arithmetic("/", part, whole), "share"):
                return self._share(part, whole)
            case q.Named(_, words):
                return words
            case q.Column() if field_of(value, self.model).role == "flag":
                return _FLAG_AFFIX.sub("", super().value(value))
            case q.Column() if field_of(value, self.model).kind in DATES:
                return _WHEN.sub(" date", super().value(value))
            case q.DateDiff(_, start, end):
                return f"time from {self.inner(start)} to {self.inner(end)}"
            case q.Aggregate(function, table, of, where) if where is not None:
                figure = self.value(replace(value, where=None))
                return figure + self.restriction(where, table, of, of_rows=function == "count" and of is None)
            case q.Aggregate("count", table, q.Column() as of, distinct=True):
                if of.table == table and entity_of(table, self.model).key == (of.name,):
                    return f"number of {self.rows(table)}"
                words = self.value(of).removesuffix(" id")
                return f"number of different {plural(words) if words[-1:].isalpha() else f'{words} values'}"
            case q.Metric(name, where) if where is not None:
                return self.value(q.Metric(name)) + self.restriction(where, metric_of(value, self.model).table)
            case q.Rollup("avg" | "median" as function, q.Aggregate("sum", _, q.Column() as of, None), per):
                return f"{self._function(function, of)} per {self.groups(per).removesuffix(' id')}"
        return super().value(value)

    def _share(self, part: q.Expression, whole: q.Expression) -> str:
        if not (is_part_of(part, whole) and isinstance(part, q.Aggregate) and isinstance(whole, q.Aggregate)):
            return f"{self.value(part)} as a share of {self.value(whole)}"
        own = tuple(test for test in q.conjuncts(part.where) if test not in q.conjuncts(whole.where))
        of_rows = whole.of is None
        words = self.rows(whole.table) if of_rows else _COUNT_OF.sub("", self.value(replace(whole, where=None)))
        if whole.where is not None:
            words += f" ({self.restriction(whole.where, whole.table, whole.of, of_rows=of_rows).strip()})"
        if len(own) > 1:  # Side by side, the first would seem to say what the whole is.
            return f"share of {words}{self._clause(own, None) or ' that match those conditions'}"
        return f"share of {words}{self.restriction(own[0], whole.table, whole.of, of_rows=of_rows)}"

    def restriction(self, where: q.Filter | None, table: str, figure: object = None, *, of_rows: bool = False) -> str:
        """What follows the words for a figure of the table, or with `of_rows` the plural of the table itself."""
        times: list[str] = []
        kinds, rest = [], []
        tests = q.conjuncts(where)
        implied = [q.Not(q.Missing(test.of)) for test in tests if isinstance(test, q.During)]
        for test in (each for each in tests if each not in implied):
            if time := self._time(test, table, figure):
                times.insert(len(times) if isinstance(test, q.During) else 0, f" {time}")
            elif kind := self._kind(test, table):
                kinds.append(kind)
            else:
                rest.append(test)
        clause = self._clause(tuple(rest), table if of_rows else None) if rest else ""
        if clause is None or len(" and ".join(kinds)) > _CLAUSE_CHARS:
            kinds, clause = ["matching those conditions"], ""
        rows = (
            ""
            if of_rows or not kinds
            else f" {'among' if getattr(figure, 'distinct', False) else 'for'} {self.rows(table)}"
        )
        # What followed "with no order" would seem to be about the order.
        last = [kind for kind in kinds if kind.startswith("with ") and (times or clause)]
        first = " and ".join(kind for kind in kinds if kind not in last)
        return rows + f" {first}".rstrip() + "".join(times) + clause + "".join(f" and {kind}" for kind in last)

    def _clause(self, tests: tuple[q.Filter, ...], home: str | None) -> str | None:
        """None where it would swamp the sentence."""
        words = replace(self, brief=False, home=home)._several(tests, "and", negated=False)
        nested = any(isinstance(node, q.Among) for node in q.walk(tests))
        return None if nested or len(words) > _CLAUSE_CHARS else f" where {words}"

    def _time(self, test: q.Filter, table: str, figure: object) -> str | None:
        match test:
            case q.During(of, start, end) if is_own_date(of, table, figure, self.model):
                return period(start, end, self.model.fiscal_year_start)
            case q.Compare("=", of, q.Subquery(q.Query(_, (q.Aggregate("max", _, last),), _, ()))) if last == of:
                return f"on the latest {self.value(of)}"
            case q.Among(of, q.Query(_, (q.Aggregate("max", _, last),), _, (q.TimeBucket(),))) if last == of:
                return "at each period's end"
        return None

    def _kind(self, test: q.Filter, table: str) -> str | None:
        """A test that can follow the plural of its table: "marked fraud", "with no order"."""
        negated = isinstance(test, q.Not)
        match test.of if isinstance(test, q.Not) else test:
            case q.Meets() as meets if (rule := rule_of(meets, self.model)).table == table:
                return f'{"not " * negated}meeting the rule "{rule.words}"'
            case q.Exists() as exists if exists.subject == table:
                return f"with {replace(self, brief=False)._related(exists, negated=negated)}"
            case q.Compare("=", q.Column() as flag, q.Value(given)) if flag.table == table and flag.via is None:
                return self.marked(flag, given, negated=negated)
        return None

    def marked(self, flag: q.Column, given: object, *, negated: bool = False) -> str | None:
        """For a flag whose values say nothing by themselves."""
        field, said = field_of(flag, self.model), str(given).lower()
        if (field.role != "flag" and field.kind != "boolean") or said not in (*_YES, *_NO):
            return None
        if field.yes is not None and str(field.yes).lower() not in _YES:
            return None
        return f"{'not ' * (negated == (said in _YES))}marked {self.about(flag.table).value(flag)}"

    def condition(self, test: q.Filter, *, negated: bool = False) -> str:
        match test:
            case q.Compare("=", q.Column() as flag, q.Value(given)) if flag.via is None:
                if marked := self.marked(flag, given, negated=negated):
                    return f"the {entity_of(flag.table, self.model).words} is {marked}"
            case q.Compare(">" | "<=" as sign, q.DateDiff("day", of, q.Value(date() as end)), q.Value(int() as days)):
                if days >= 0:
                    gap = f"more than {constant(days, 'days')} " if days else ""
                    return f"{self.inner(of)} is {'not ' * (negated == (sign == '>'))}{gap}before {day(end)}"
            case q.OpenAt(opened, closed, when) if not negated:
                return f"{self.inner(opened)} is by {day(when)} and {self.inner(closed)} is later or missing"
        return super().condition(test, negated=negated)

    def inner(self, value: q.Expression) -> str:
        return self.value(value) if unnamed(value) != value else super().inner(value)
