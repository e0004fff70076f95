"""Link, compose, rank; then answer, ask or decline."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice
from typing import cast

from tieout.errors import DataInDoubt, NotDefinedThen, QueryError, QueryStopped
from tieout.linking.linker import Linked, Linker
from tieout.linking.meanings import Period, Table, Term
from tieout.linking.tokens import tokenize
from tieout.parser import intents
from tieout.parser.compose import Candidate, Composed, compose
from tieout.parser.declines import is_guess, is_nothing, not_understood, period_outside, told_reason, value_outside
from tieout.parser.dependence import dependence
from tieout.parser.lessons import taught_rule
from tieout.parser.outcome import SURE, Ambiguous, ChartKind, NotUnderstood, Outcome, Taught, Understood, WhyRule
from tieout.parser.ranker import Contender, Fingerprint, Ranker, contenders, fingerprint, not_run, shipped_ranker
from tieout.parser.schema import Schema, is_figure
from tieout.parser.suggestions import next_questions, opening_questions
from tieout.semantic import query as q
from tieout.semantic.model import SemanticModel
from tieout.warehouse import Warehouse
from tieout.warehouse.catalog import SourceError
from tieout.warehouse.rows import Rows

MAX_TOKENS = 70
SUGGESTIONS = 4
LARGE_TABLE_ROWS = 100_000
"""On such a table, an unlikely rival is taken to give another result rather than run, unless that might save asking."""
SURE_OF_NOTHING = 0.85
"""An empty result is more often a misreading than a fact, so it needs this much confidence."""
SURE_OF_FOLLOW_UP = 0.9
"""For one that names a table or a column: that may be misread, besides whatever was misread before it."""
WORTH_OFFERING = 0.25
GUESS_WORTH_OFFERING = 0.5
"""Below this, it helps more to be told that a word is not in the data."""
DEAD_HEAT = 0.8
"""A rival reading at least this likely, relative to the best, is asked about whatever the confidence."""
_IN_DAYS = ("today", "now", "yesterday", "tomorrow", "day", "days", "ago")
_WHY = re.compile(r"\s*(?:why(?: not)?|how come|explain why|is|does|should)\b", re.IGNORECASE)

Run = Callable[[q.Query], Rows]


def may_be_no_query(question: str) -> bool:
    """Whether it could be small talk, a lesson, or a question about why a rule picks a row."""
    return bool(intents.small_talk(question) or intents.lesson(question) or _WHY.match(question))


class Parser:
    def __init__(self, model: SemanticModel, warehouse: Warehouse, ranker: Ranker | None = None) -> None:
        self.linker = Linker(model, warehouse)
        self.schema = Schema(model, self.linker.probe)
        self.ranker = ranker or shipped_ranker()
        self._suggest = lru_cache(maxsize=256)(self._suggestions)

    def parse(self, question: str, *, previous: q.Query | None, run: Run, unanswered: bool = False) -> Outcome:
        """`run` executes a query, so that close readings can be compared by their results.

        `unanswered` says that the question before got no answer, so one that may follow on from it gets none either.
        If that only amended `previous`, one that points back is asked about.
        """
        if rest := intents.fresh_start(question):
            question, previous, unanswered = rest, None, False
        if other := intents.small_talk(question) or intents.change_request(question, follows=previous is not None):
            return other
        if lesson := intents.lesson(question):
            return self._learn(*lesson, run)
        if len(tokenize(question)) > MAX_TOKENS:
            return NotUnderstood("That is more than I can read as one question. Try one part of it at a time.")
        offered = next_questions(previous, self.schema) if previous else {}
        if previous and question in offered and (known := self._as_suggested(question, offered[question], previous)):
            return known
        why = _WHY.match(question)
        if why and (asked := self._why(question[why.end() :])):
            return asked
        return self._read(question, previous, run, unanswered)

    def suggest(self, after: q.Query | None = None) -> list[str]:
        return list(self._suggest(after))

    def pick(self, reply: str, labels: Sequence[str]) -> int | None:
        return intents.pick(reply, labels)

    def _read(
        self, question: str, previous: q.Query | None, run: Run, unanswered: bool = False
    ) -> Understood | Ambiguous | NotUnderstood:
        linked = self.linker.link(question)
        composed = compose(linked, self.schema, previous, self.ranker.weights)
        wording = dependence(linked.tokens, composed.segmentation.slots)
        if previous is None and (
            wording.points_back or (wording.continues and wording.likely) or (unanswered and wording.leans)
        ):
            return NotUnderstood(
                "That refers to an earlier answer, and I have none to build on. Please ask it in full.", 1.0
            )
        try:
            outcome = self._decide(linked, composed, run)
        except NotDefinedThen as error:
            return NotUnderstood(str(error), 1.0)
        if previous is not None and unanswered and wording.points_back and isinstance(outcome, Understood):
            # "Those" may mean what the change in between would have given.
            return Ambiguous((outcome,), amends=True)
        asks_anew = any(slot.tag in ("count", "much") for slot in composed.segmentation.slots)
        amends = (wording.continues or wording.amends) and not (wording.points_back or asks_anew)
        return outcome if isinstance(outcome, Understood) else replace(outcome, amends=amends)

    def _decide(self, linked: Linked, composed: Composed, run: Run) -> Understood | Ambiguous | NotUnderstood:
        """Rivals are first taken to give other results. They are run only if the best reading cannot win that way."""
        first = next(iter(composed.candidates), None)
        own = self._result(first, first, run) if first else None
        weigh = partial(contenders, composed, len(linked.tokens), self.ranker.weights)
        rivals = weigh(lambda each: own if each is first else not_run(each))
        outcome = self._judge(linked, composed, rivals, run)
        if first is None or all(each.candidate is first for each in rivals):
            return outcome
        if isinstance(outcome, Understood) and outcome.query == first.query and outcome.confidence >= SURE:
            return outcome
        several = own is not None and own.rows > 1

        def result_of(rival: Candidate) -> Fingerprint | None:
            one_row = is_figure(rival.query.select) and not rival.query.group_by
            huge = self.schema.entities[rival.query.table].rows > LARGE_TABLE_ROWS
            unlikely = huge and rival.score < first.score - 1 and not isinstance(outcome, Ambiguous)
            return not_run(rival) if (several and one_row) or unlikely else self._result(rival, first, run)

        rivals = weigh(lambda each: own if each is first else result_of(each))
        return self._judge(linked, composed, rivals, run)

    def _result(self, candidate: Candidate, first: Candidate, run: Run) -> Fingerprint | None:
        try:
            return fingerprint(run(candidate.query))
        except QueryError as error:
            if isinstance(error, DataInDoubt | NotDefinedThen | QueryStopped | SourceError) and candidate is first:
                raise
            # A reading that is sound but could not be run is still a rival.
            return not_run(candidate) if isinstance(error, QueryStopped | SourceError) else None

    def _judge(
        self, linked: Linked, composed: Composed, rivals: list[Contender], run: Run
    ) -> Understood | Ambiguous | NotUnderstood:
        found = sorted((_understood(each, self.ranker) for each in rivals), key=lambda each: -each.confidence)
        guessing = any(map(is_guess, composed.segmentation.slots))
        if not found or found[0].confidence < (GUESS_WORTH_OFFERING if guessing else WORTH_OFFERING):
            return not_understood(linked, composed, self.schema, self.linker)
        best = found[0]
        if reason := period_outside(best.query, self.schema) or value_outside(best.query, self.schema):
            return NotUnderstood(reason, 1.0)
        chosen = next(each.candidate for each in rivals if each.candidate.query == best.query)
        if chosen.rival:
            return Ambiguous((best, replace(best, query=chosen.rival)))
        dead_heat = len(rivals) > 1 and rivals[1].share >= DEAD_HEAT * rivals[0].share
        names_more = any(isinstance(slot.meanings[0], Table | Term) for slot in composed.segmentation.slots)
        bar = max(self.ranker.threshold, SURE_OF_FOLLOW_UP * (names_more and "follow:turn" in chosen.features))
        if not dead_heat and best.confidence >= max(bar, SURE_OF_NOTHING * is_nothing(run(best.query))):
            return best
        if composed.segmentation.unread or told_reason(composed):
            return not_understood(linked, composed, self.schema, self.linker)
        return Ambiguous(
            tuple(each for each in found[:3] if each is best or dead_heat or each.confidence >= WORTH_OFFERING / 2)
        )

    def _best_reading(self, question: str) -> Understood | None:
        """The likeliest reading, judged without running anything."""
        linked = self.linker.link(question)
        composed = compose(linked, self.schema, None, self.ranker.weights)
        found = contenders(composed, len(linked.tokens), self.ranker.weights, not_run)
        return _understood(found[0], self.ranker) if found else None

    def _suggestions(self, after: q.Query | None) -> tuple[str, ...]:
        if after is not None:
            asked = next_questions(after, self.schema)
            return tuple(question for question in asked if self._as_suggested(question, asked[question], after))
        questions = islice(opening_questions(self.schema), 3 * SUGGESTIONS)
        readings = ((question, self._best_reading(question)) for question in questions)
        sure = (text for text, reading in readings if reading and reading.confidence >= self.ranker.threshold)
        return tuple(islice(sure, SUGGESTIONS))

    def _as_suggested(self, question: str, meant: q.Column | None, after: q.Query) -> Understood | None:
        """We know what our own follow-up means, so the first reading will do and there is nothing to doubt."""
        composed = compose(self.linker.link(question), self.schema, after, self.ranker.weights, runs=1)
        for each in composed.candidates:
            kept = set(q.conjuncts(after.where)) <= set(q.conjuncts(each.query.where))
            if "follow:turn" in each.features and kept and each.query != after and meant in (None, *q.walk(each.query)):
                return Understood(each.query, 1.0, each.notes)
        return None

    def _why(self, question: str) -> WhyRule | None:
        """A question that names a rule and particular rows: "why is Acme on hold?"."""
        reading = self._best_reading(re.sub(r"\b(not|n't)\b", "", question)) if self.schema.model.rules else None
        tests = q.conjuncts(reading.query.where) if reading else ()
        rules = [test for test in tests if isinstance(test, q.Meets)]
        rows = q.all_of(*(test for test in tests if isinstance(test, q.Compare | q.OneOf)))
        return WhyRule(rules[-1].rule, rows) if rules and rows is not None else None

    def _learn(self, word: str, definition: str, run: Run) -> Taught | NotUnderstood:
        reading = self._best_reading(definition)
        linked = self.linker.link(definition)
        periods = [link for link in linked.links if isinstance(link, Period) and link.relative]
        if any(linked.tokens[each.end - 1].word not in _IN_DAYS for each in periods):
            return NotUnderstood(f'I could not define "{word}". Count in days from today, or give fixed dates.', 1.0)
        moving = {day for each in periods for day in (each.first, each.after)}
        if any(isinstance(node, q.DateDiff) for node in q.walk(reading.query if reading else None)):
            moving.add(self.schema.model.as_of)
        rule = taught_rule(word, reading.query, self.schema, moving) if reading else None
        if reading is None or rule is None:
            outcome = self._read(definition, None, run)
            cause = (
                outcome.reason
                if isinstance(outcome, NotUnderstood)
                else "It must be a condition on one table's rows, such as amount > 100."
            )
            return NotUnderstood(f'I could not define "{word}". {cause}', 1.0)
        return Taught(rule)


def _understood(contender: Contender, ranker: Ranker) -> Understood:
    candidate = contender.candidate
    return Understood(
        candidate.query, ranker.confidence(contender.evidence), candidate.notes, cast(ChartKind | None, candidate.chart)
    )
