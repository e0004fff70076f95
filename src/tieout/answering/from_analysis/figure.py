"""Have the parser read the figure that a request is about."""

from dataclasses import dataclass, replace

from tieout.analysis.arguments import usual_time
from tieout.analysis.dimensions import dimensions_of
from tieout.analysis.subject import measured_tables
from tieout.answering.from_analysis.sentence import glue
from tieout.answering.from_analysis.subjects import is_trend_of, series_of, time_of
from tieout.linking.meanings import Stored, Term
from tieout.linking.tokens import fold
from tieout.parser import Parser
from tieout.parser.outcome import Ambiguous, NotUnderstood, Understood
from tieout.semantic import query as q
from tieout.semantic.kinds import field_of
from tieout.semantic.naming import singular
from tieout.steps.executor import Executor

Reading = Understood | Ambiguous | NotUnderstood


class NotForAnalysis(Exception):
    """The question turned out to be for the parser or the documents."""


@dataclass(frozen=True)
class FigureReader:
    parser: Parser
    executor: Executor

    def names_a_figure(self, words: str, *, guessing: bool = False) -> bool:
        links = self.parser.linker.link(words).links if words else []
        kinds = {each.tag for each in links if guessing or "name:guessed" not in each.features}
        counts_a_flag = "flag" in kinds and (guessing or "share" in kinds)  # "Returns", or "the return rate".
        return counts_a_flag or not kinds.isdisjoint(("table", "measure", "total", "event", "count"))

    def names_a_value(self, words: str) -> bool:
        return any(isinstance(each, Stored) for each in self.parser.linker.link(words).links)

    def afresh(self, words: str) -> Reading:
        figure, by, grouping = words.rpartition(" by ")
        if by and isinstance(whole := self._as_trend(figure), Understood) and (split := self._split(whole, grouping)):
            return split
        return self._as_trend(words)

    def following(self, words: str, previous: q.Query) -> Reading:
        """A variation of the last answer's figure, or the same one when there are no words."""
        same = Understood(previous, 1.0)
        if (
            words.lower().startswith("by ")
            and time_of(previous, self.executor.model)
            and (split := self._split(same, words[3:]))
        ):
            return split
        opened = any(f"{words.lower()} ".startswith(f"{each} ") for each in glue("continuing"))
        outcome = self.read(words if opened else f"what about {words}", previous) if words else same
        if isinstance(outcome, Ambiguous) and len(outcome.choices) > 1:
            # A reading with no time in it would start afresh, and this is known to follow on.
            timed = [each for each in outcome.choices if time_of(each.query, self.executor.model)]
            return timed[0] if timed == [outcome.choices[0]] else outcome
        return outcome

    def over_time(self, total: Understood) -> Reading:
        """An earlier figure that had no time in it, with the groups that it had."""
        query = total.query
        trend = self.read("by month", query)
        if not isinstance(trend, Understood) or (time := time_of(trend.query, self.executor.model)) is None:
            return trend
        bucket = q.TimeBucket("year" if field_of(time, self.executor.model).kind == "integer" else "month", time)
        return replace(trend, query=replace(query, select=(bucket, *query.select), group_by=(bucket, *query.group_by)))

    def read(self, words: str, previous: q.Query | None = None) -> Reading:
        outcome = self.parser.parse(words, previous=previous, run=self.executor.fetch)
        if not isinstance(outcome, Reading):
            raise NotForAnalysis
        return outcome

    def _as_trend(self, figure: str) -> Reading:
        """Reading it over time settles the date that it goes by."""
        outcomes, model = [], self.executor.model
        for unit in ("month", "quarter", "year"):  # "By month" may name a column of month names.
            outcomes.append(outcome := self.read(f"{figure} by {unit}"))
            readings = outcome.choices if isinstance(outcome, Ambiguous) else (outcome,)
            timed = [
                self._by_own_date(each, figure)
                for each in readings
                if isinstance(each, Understood) and time_of(each.query, model)
            ]
            if len(timed) < len(readings):
                continue
            choices = tuple({each.query: each for each in reversed(timed)}.values())[::-1]
            if isinstance(outcome, Understood):
                return choices[0]
            # What is in doubt as a trend may be plain by itself.
            alone = self.read(figure)
            agreeing = [
                each for each in choices if isinstance(alone, Understood) and is_trend_of(each.query, alone.query)
            ]
            return agreeing[0] if len(agreeing) == 1 else Ambiguous(choices)
        return outcomes[0]

    def _by_own_date(self, trend: Understood, figure: str) -> Understood:
        """Sales to some customers go by the date of the sale, and not by when those customers joined."""
        model, query = self.executor.model, trend.query
        time, tables = time_of(query, model), measured_tables(query.select, model)
        own = usual_time(model, tables[0]) if tables else None
        if time is None or own is None or own.table == time.table or not model.entities[time.table].label:
            return trend
        named = any(
            isinstance(each, Term) and each.expression == time for each in self.parser.linker.link(figure).links
        )
        if named and time not in q.walk(query.where):
            return trend
        moved = q.rewritten(query, lambda node: replace(node, of=own) if isinstance(node, q.TimeBucket) else None)
        return replace(trend, query=moved)

    def _split(self, whole: Understood, grouping: str) -> Understood | None:
        """Grouped by the one dimension of its rows that has exactly this name, in place of any other."""
        model, query = self.executor.model, whole.query
        subject = series_of(query, model, shown=True).subject
        named = [
            each for each in dimensions_of(subject, model) if singular(fold(each.words)) == singular(fold(grouping))
        ]
        if len(named) != 1:
            return None
        dropped = [each for each in query.group_by if subject.time not in q.walk(each)]
        select, groups = (
            (*named[0].groups, *(each for each in part if each not in dropped))
            for part in (query.select, query.group_by)
        )
        return replace(whole, query=replace(query, select=select, group_by=groups, order=()))
