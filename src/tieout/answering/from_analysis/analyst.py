"""From a question to an explain or forecast step, and from its evidence to a reply."""

from dataclasses import replace
from datetime import date
from typing import Any

from tieout.analysis.dates import dates_of
from tieout.analysis.forms import Form
from tieout.analysis.spans import Span
from tieout.analysis.subject import CannotAnalyse, Source
from tieout.answering import conversation, routing
from tieout.answering.context import Context
from tieout.answering.from_analysis import requests
from tieout.answering.from_analysis.explanation import tell_explanation
from tieout.answering.from_analysis.figure import FigureReader, NotForAnalysis, Reading
from tieout.answering.from_analysis.forecast import tell_forecast
from tieout.answering.from_analysis.requests import Ahead, Why
from tieout.answering.from_analysis.sentence import Sentence, glue
from tieout.answering.from_analysis.subjects import Series, is_standing, series_of, time_of
from tieout.answering.from_analysis.timing import Calendar, notable_step
from tieout.answering.from_data import cite_rules
from tieout.answering.knowledge import Snapshot
from tieout.answering.reply import Reply
from tieout.errors import NotDefinedThen
from tieout.linking.tokens import tokenize
from tieout.parser.outcome import Ambiguous, NotUnderstood, Understood
from tieout.parser.parser import MAX_TOKENS
from tieout.semantic import query as q
from tieout.semantic.kinds import is_grouped
from tieout.semantic.rules import sourced_rules
from tieout.steps.executor import Executor
from tieout.steps.explain import ExplainChange
from tieout.steps.forecast import ForecastSeries
from tieout.steps.series import open_source

VERSION = 1
"""Of `Context.analysis`."""
_FOR_DOCUMENTS = 3.0
_MOVES = {-1: "fall", 0: "change", 1: "rise"}


class Analyst:
    """Serves one turn."""

    def __init__(self, snapshot: Snapshot, executor: Executor, context: Context) -> None:
        self.snapshot, self.executor, self.context, self.model = snapshot, executor, context, snapshot.model
        self.reader = FigureReader(snapshot.parser, executor)
        stored = context.analysis or {}
        self.last: dict[str, Any] = stored if stored.get("version") == VERSION else {}
        self.previous = None if context.topic else context.query

    def reply(self, question: str) -> Reply | None:
        picked = None
        if self.last.get("choices") == _fingerprints(self.context.choices):
            picked = conversation.picked(question, self.context, self.snapshot)
            question = self.last["question"] if picked else question
        if len(tokenize(question)) > MAX_TOKENS:
            return None
        try:
            request = self.request(question)
            return self.serve(request, question, picked) if request else None
        except NotForAnalysis:
            return None
        except (CannotAnalyse, NotDefinedThen) as cause:
            return Reply("declined").notice(str(cause))

    def request(self, question: str) -> Why | Ahead | None:
        linked, today = self.snapshot.parser.linker.link(question), self.model.as_of
        if request := requests.why_asked(Sentence(linked)) or requests.forecast_asked(Sentence(linked), today):
            pronoun = any(token.word in glue("pronouns") and token.text.islower() for token in linked.tokens)
            leans = not request.figure or request.figure.startswith("by ")
            leans |= (pronoun or "kind" in self.last) and not self.reader.names_a_figure(request.figure)
            sure = request.sure and routing.lean(question).documents < _FOR_DOCUMENTS
            return replace(request, sure=sure, follows=leans and self.previous is not None)
        if "kind" in self.last and self.previous and requests.continues(sentence := Sentence(linked)):
            varied = (
                requests.why_varied(sentence)
                if self.last["kind"] == "explain"
                else requests.forecast_varied(sentence, today)
            )
            return replace(varied, follows=True, fragment=True)
        return None

    def serve(self, request: Why | Ahead, question: str, picked: Understood | None) -> Reply:
        outcome = picked or self.figure(request)
        if isinstance(outcome, NotUnderstood):
            if not request.fragment and not (request.sure and (outcome.coverage or not self.snapshot.library.sources)):
                raise NotForAnalysis
            return Reply("declined").notice(outcome.reason)
        if isinstance(outcome, Ambiguous):
            if isinstance(request, Ahead) and not request.sure and any(map(self.runs_ahead, outcome.choices)):
                raise NotForAnalysis
            pending = {**self.last, "version": VERSION, "question": question, "choices": _fingerprints(outcome.choices)}
            kept = self.context if request.follows else Context(unanswered=True)
            return conversation.clarify(outcome.choices, replace(kept, analysis=pending), self.model)
        try:
            series = series_of(outcome.query, self.model, shown=request.follows)
        except CannotAnalyse:
            if request.fragment or not request.sure:
                raise NotForAnalysis from None
            raise
        if (
            isinstance(request, Why)
            and not (request.sure or request.follows)
            and is_standing(series.subject, self.model)
        ):
            raise NotForAnalysis
        if series.spans and not request.follows:
            raise CannotAnalyse("That names more periods than I can use. Name one, and at most one to compare it with.")
        # A rule that no longer matches its document raises here, before anything is worked out from it.
        rules = (
            cite_rules(outcome.query, self.executor) if sourced_rules(outcome.query, self.model) else Reply("answered")
        )
        source, form = open_source(series.subject, self.executor)
        dates = dates_of(series.subject.time, source)
        covered = dates.covered(self.model, past_only=isinstance(request, Ahead))
        calendar = Calendar(covered, dates.finest, self.model.as_of)
        if isinstance(request, Why):
            reply = self.explain(request, series, source, form, calendar)
        else:
            reply = self.forecast(request, series, source, calendar, adds=form.adds)
        reply.reading = " ".join([reply.reading, *outcome.assumptions])
        reply.cite(*rules.citations)
        return reply

    def runs_ahead(self, reading: Understood) -> bool:
        """Whether the data has rows for days still to come, as it has with due dates."""
        time = time_of(reading.query, self.model)
        return time is None or dates_of(time, Source(self.model, self.executor.fetch_sql)).high > self.model.as_of

    def figure(self, request: Why | Ahead) -> Reading:
        words, reader = request.figure, self.reader
        if isinstance(request, Why) and request.rival:
            if not (request.follows or reader.names_a_figure(words)):
                raise NotForAnalysis
            raise CannotAnalyse(
                "I can explain how a figure changed between two periods, but not how it differs from another figure "
                'or group. Ask why it changed, as in "why did it fall last month?".'
            )
        if request.follows and self.previous is not None:
            if not is_grouped(self.previous):
                raise NotForAnalysis
            outcome = reader.following(words, self.previous)
            if not isinstance(outcome, Understood) or time_of(outcome.query, self.model):
                return outcome
            if not request.sure:  # A bare "why?" after a figure that has no time in it is not about a change.
                raise NotForAnalysis
            return reader.over_time(outcome)
        if isinstance(request, Why) and words.startswith("by "):
            words = ""  # "Which products drove the drop?" names a grouping, and is not about the number of products.
        if reader.names_a_figure(words, guessing=request.sure):
            return reader.afresh(words)
        if words and reader.names_a_value(words) and request.sure:
            return reader.afresh(f"total amount for {words}")
        if words and request.sure and not self.snapshot.library.sources:
            return reader.afresh(words)  # Whose reason names the words that are unknown, and not "why".
        if words or not request.sure or self.context.topic:
            raise NotForAnalysis
        raise CannotAnalyse("Name the figure too: a total, a count, an average or a ratio.")

    def explain(self, why: Why, series: Series, source: Source, form: Form, calendar: Calendar) -> Reply:
        subject, spans, covered = series.subject, series.spans, calendar.covered
        shown = Span(max(spans[0].first, covered.first), min(spans[-1].after, covered.after)) if spans else None
        trend = series.unit if why.follows and self.previous and time_of(self.previous, self.model) else None
        bounded = spans and not trend and spans[-1].first > date.min and spans[-1].after < date.max
        period, baseline = calendar.compared(why, spans[-1] if bounded else shown if why.period or not trend else None)
        if why.follows and why.baseline is None and why.period is None and not trend:
            baseline = _span(self.last.get("baseline")) or (spans[-2] if len(spans) > 1 else None)
        preface = None
        if period is None:
            unit = why.unit or trend or calendar.usual_unit()
            step = notable_step(subject, source, form, shown or covered, unit, why.sign, largest=trend is not None)
            period = step or calendar.latest(unit)
            which = f"{'largest' if trend else 'latest'} {_MOVES[why.sign]} from one {unit} to the next"
            preface = f"As no period was named, this is the {which if step else f'latest complete {unit}'}."
        found = self.executor.run(ExplainChange(subject, period, baseline, series.by))
        reply = tell_explanation(found, -why.sign if baseline and baseline.first > period.first else why.sign, preface)
        query = subject.query(*(series.by.groups if series.by else ()), where=source.during(subject.time, period))
        reply.context = Context(query, analysis={"version": VERSION, "kind": "explain", "baseline": _stored(baseline)})
        reply.suggestions += [f"And by {each.words}?" for each in found.others[:2]]
        reply.suggestions += ["And compared with a year earlier?"] if found.year_earlier else []
        forecastable = covered.days > 365 and calendar.finest in ("day", "week", "month")
        reply.suggestions += ["Forecast it for the next 3 months"] if forecastable else []
        return reply

    def forecast(self, ahead: Ahead, series: Series, source: Source, calendar: Calendar, *, adds: bool) -> Reply:
        subject = series.subject
        if not ahead.figure and self.last.get("kind") == "explain":
            series = replace(series, by=None)  # The grouping was a way to explain it, and not part of it.
        unit, horizon = calendar.horizon(ahead, adds=adds)
        if ahead.follows and not ahead.count and not ahead.period:
            if span := _span(self.last.get("span")):
                unit, horizon = ahead.unit or self.last["unit"], span
            elif series.unit in ("day", "week"):
                unit = ahead.unit or series.unit
        if not ahead.sure and isinstance(horizon, Span):
            last = dates_of(subject.time, source).high
            if calendar.covered.after >= horizon.after or (last > calendar.today and last >= horizon.first):
                raise NotForAnalysis  # "How much will fall due next month?" is in the data.
        found = self.executor.run(ForecastSeries(subject, unit, horizon, series.by))
        reply = tell_forecast(found)
        query = subject.query(q.TimeBucket(found.unit, subject.time), *(series.by.groups if series.by else ()))
        asked = {"span": _stored(found.days(found.asked)), "unit": found.unit}
        reply.context = Context(query, analysis={"version": VERSION, "kind": "forecast", **asked})
        if 2 * (further := 2 * len(found.ahead)) <= len(found.outlooks[0].history.values):
            reply.suggestions.append(f"And the next {further} {found.unit}s?")
        return reply


def _fingerprints(choices: tuple[Understood, ...]) -> list[str]:
    return [repr(each.query) for each in choices]


def _stored(span: Span | None) -> list[str] | None:
    return [span.first.isoformat(), span.after.isoformat()] if span else None


def _span(stored: list[str] | None) -> Span | None:
    return Span(*map(date.fromisoformat, stored)) if stored else None
