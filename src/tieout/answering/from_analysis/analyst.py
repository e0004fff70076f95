"""From a question to an explain or forecast step, and from its evidence to a reply."""

from dataclasses import replace
from datetime import date
from typing import Any

from tieout.analysis.spans import Span
from tieout.analysis.subject import CannotAnalyse, Source
from tieout.answering import conversation, routing
from tieout.answering.context import Context
from tieout.answering.from_analysis import requests
from tieout.answering.from_analysis.explanation import tell_explanation
from tieout.answering.from_analysis.forecast import tell_forecast
from tieout.answering.from_analysis.requests import Ahead, Why
from tieout.answering.from_analysis.sentence import Sentence, glue
from tieout.answering.from_analysis.subjects import Series, series_of, time_of
from tieout.answering.from_analysis.timing import Calendar, notable_step
from tieout.answering.from_data import cite_rules
from tieout.answering.knowledge import Snapshot
from tieout.answering.reply import Reply
from tieout.errors import NotDefinedThen
from tieout.linking.meanings import Table, Term
from tieout.linking.tokens import tokenize
from tieout.parser.outcome import Ambiguous, NotUnderstood, Understood
from tieout.parser.parser import MAX_TOKENS
from tieout.semantic import query as q
from tieout.semantic.kinds import is_grouped
from tieout.semantic.rules import sourced_rules
from tieout.steps.executor import Executor
from tieout.steps.explain import ExplainChange
from tieout.steps.forecast import ForecastSeries
from tieout.steps.series import days_covered, finest_unit, open_source

VERSION = 1
"""Of `Context.analysis`."""


class _NotOurs(Exception):
    """The question turned out to be for the parser or the documents."""


class Analyst:
    """Serves one turn."""

    def __init__(self, snapshot: Snapshot, executor: Executor, context: Context) -> None:
        self.snapshot, self.executor, self.context, self.model = snapshot, executor, context, snapshot.model
        self.last: dict[str, Any] = context.analysis if (context.analysis or {}).get("version") == VERSION else {}  # type: ignore[assignment]
        self.previous = None if context.topic or context.unanswered else context.query
        self.picked: Understood | None = None
        self.follows = False
        """The figure is the last answer's, or a variation of it."""

    def reply(self, question: str) -> Reply | None:
        if self.last.get("choices") == _fingerprints(self.context.choices):
            self.picked = conversation.picked(question, self.context, self.snapshot)
            question = self.last["question"] if self.picked else question
        if len(tokenize(question)) > MAX_TOKENS:
            return None
        request = None
        try:
            if (request := self.request(question)) is None:
                return None
            return self.serve(request, question)
        except _NotOurs:
            return None
        except (CannotAnalyse, NotDefinedThen) as cause:
            return Reply("declined").notice(str(cause))

    def request(self, question: str) -> Why | Ahead | None:
        linked, today = self.snapshot.parser.linker.link(question), self.model.as_of
        if request := requests.why_asked(Sentence(linked)) or requests.forecast_asked(Sentence(linked), today):
            return request
        if "kind" in self.last and self.previous and requests.continues(sentence := Sentence(linked)):
            self.follows = True
            return (
                requests.why_varied(sentence)
                if self.last["kind"] == "explain"
                else requests.forecast_varied(sentence, today)
            )
        return None

    def serve(self, request: Why | Ahead, question: str) -> Reply:
        varies = self.follows
        doubtful = not request.sure or routing.lean(question).net >= 2 + 2 * isinstance(request, Why)
        outcome = self.picked or self.parse(request.figure, question)
        if isinstance(outcome, NotUnderstood):
            if not varies and (doubtful or not outcome.coverage):
                raise _NotOurs
            return Reply("declined").notice(outcome.reason)
        if isinstance(outcome, Ambiguous):
            if doubtful and not varies and isinstance(request, Ahead):
                raise _NotOurs
            pending = {**self.last, "version": VERSION, "question": question, "choices": _fingerprints(outcome.choices)}
            return conversation.clarify(outcome.choices, replace(self.context, analysis=pending), self.model)
        try:
            series = series_of(outcome.query, self.model, shown=self.follows)
        except CannotAnalyse:
            if varies or doubtful:
                raise _NotOurs from None
            raise
        if series.spans and not self.follows:
            raise CannotAnalyse("That names more periods than I can use. Name one, and at most one to compare it with.")
        # A rule that no longer matches its document raises here, before anything is worked out from it.
        rules = cite_rules(outcome.query, self.executor) if sourced_rules(outcome.query, self.model) else None
        source, form = open_source(series.subject, self.executor)
        covered = days_covered(series.subject, source, past_only=isinstance(request, Ahead))
        calendar = Calendar(covered, finest_unit(series.subject.time, source), self.model.as_of)
        if isinstance(request, Why):
            reply = self.explain(request, series, source, calendar, varies=varies)
        else:
            reply = self.forecast(request, series, source, calendar, adds=form.adds)
        reply.reading = " ".join([reply.reading, *outcome.assumptions])
        if rules is not None:
            reply.cite(*rules.citations)
        return reply

    def parse(self, figure: str, question: str) -> Understood | Ambiguous | NotUnderstood:
        """The figure as a trend, which settles the date that it goes by."""
        previous, links = self.previous, self.snapshot.parser.linker.link(figure).links if figure else []
        named = any(
            isinstance(each, Table) or (isinstance(each, Term) and (each.whole or each.role != "attribute"))
            for each in links
        )
        named = named and not figure.startswith("by ")
        pronoun = any(token.word in glue("pronouns") and token.text.islower() for token in tokenize(question))
        self.follows = previous is not None and (
            self.follows or not figure or figure.startswith("by ") or (pronoun and not named)
        )
        if not self.follows or previous is None:
            if not figure:
                return NotUnderstood(
                    "Name the figure too, such as a total or a count.",
                    float(not self.context.topic and len(tokenize(question)) > 3),
                )
            monthly = self.read(f"{figure} by month", None)
            yearly = self.read(f"{figure} by year", None) if isinstance(monthly, NotUnderstood) else monthly
            return monthly if isinstance(yearly, NotUnderstood) else yearly
        if not is_grouped(previous):
            raise _NotOurs
        outcome = self.read(figure, previous) if figure else Understood(previous, 1.0)
        if isinstance(outcome, Understood) and time_of(outcome.query, self.model) is None:
            if not requests_time(question):
                raise _NotOurs
            return self.read("by month", outcome.query)
        return outcome

    def read(self, words: str, previous: q.Query | None) -> Understood | Ambiguous | NotUnderstood:
        outcome = self.snapshot.parser.parse(words, previous=previous, run=self.executor.fetch)
        if not isinstance(outcome, Understood | Ambiguous | NotUnderstood):
            raise _NotOurs
        return outcome

    def explain(self, why: Why, series: Series, source: Source, calendar: Calendar, *, varies: bool) -> Reply:
        subject, spans, covered, preface = series.subject, series.spans, calendar.covered, None
        shown = Span(max(spans[0].first, covered.first), min(spans[-1].after, covered.after)) if spans else None
        trend = (
            series.unit
            if self.follows
            and self.previous
            and time_of(self.previous, self.model)
            and self.last.get("kind") != "explain"
            else None
        )
        near = spans[-1] if spans and shown and not trend else shown
        period, baseline = calendar.compared(why, near if why.period or not trend else None)
        if why.baseline is None and why.period is None and self.follows:
            baseline = _span(self.last.get("baseline")) or (spans[-2] if len(spans) > 1 and not trend else None)
        if period is None:
            unit = why.unit or trend or calendar.usual_unit()
            step = notable_step(subject, source, shown or covered, unit, why.sign, largest=trend is not None)
            period = step or calendar.latest(unit)
            move = {-1: "fall", 0: "change", 1: "rise"}[why.sign]
            which = (
                f"{'largest' if trend else 'latest'} {move} from one {unit} to the next"
                if step
                else f"latest complete {unit}"
            )
            preface = f"As no period was named, this is the {which}."
        sign = -why.sign if baseline and baseline.first > period.first else why.sign
        step = ExplainChange(subject, period, baseline, series.by)
        found = self.executor.run(step)
        reply = tell_explanation(found, sign, preface)
        groups = series.by.groups if series.by else ()
        query = subject.query(*groups, where=source.during(subject.time, period))
        reply.context = Context(query, analysis={"version": VERSION, "kind": "explain", "baseline": _stored(baseline)})
        reply.suggestions = ["And compared with a year earlier?"] if found.year_earlier else []
        reply.suggestions += ["Forecast it for the next 3 months"] if covered.days > 365 else []
        return reply

    def forecast(self, ahead: Ahead, series: Series, source: Source, calendar: Calendar, *, adds: bool) -> Reply:
        subject = series.subject
        unit, horizon = calendar.horizon(ahead, adds=adds)
        if not ahead.count and not ahead.period:
            if self.follows and (span := _span(self.last.get("span"))):
                unit, horizon = ahead.unit or self.last["unit"], span
            elif self.follows and series.unit in ("day", "week"):
                unit = unit or series.unit
        stored = days_covered(subject, source)
        if (
            not ahead.sure
            and isinstance(horizon, Span)
            and (
                stored.after >= horizon.after
                or (stored.last > calendar.today and stored.days - 7 > 0 and stored.last >= horizon.first)
            )
        ):
            raise _NotOurs  # "How much will fall due next month?" is in the data.
        found = self.executor.run(ForecastSeries(subject, unit, horizon, series.by))
        reply = tell_forecast(found)
        groups = (q.TimeBucket(found.unit, subject.time), *(series.by.groups if series.by else ()))
        span = _stored(Span.covering(found.asked, found.unit))
        reply.context = Context(
            subject.query(*groups), analysis={"version": VERSION, "kind": "forecast", "span": span, "unit": found.unit}
        )
        further = 2 * len(found.ahead)
        reply.suggestions = (
            [f"And the next {further} {found.unit}s?"] if 2 * further <= len(found.outlooks[0].history.values) else []
        )
        return reply


def requests_time(question: str) -> bool:
    """A bare "why?" after a figure that has nothing to do with time is not about a change."""
    return len([token for token in tokenize(question) if not token.is_sign]) > 3 or "why" not in question.lower()


def _fingerprints(choices: tuple[Understood, ...]) -> list[str]:
    return [repr(each.query) for each in choices]


def _stored(span: Span | None) -> list[str] | None:
    return span and [span.first.isoformat(), span.after.isoformat()]


def _span(stored: list[str] | None) -> Span | None:
    return Span(*map(date.fromisoformat, stored)) if stored else None
