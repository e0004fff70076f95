"""From a question in plain words to a predict step and its reply."""

import re
from dataclasses import dataclass, field, replace

from tieout.analysis.subject import CannotAnalyse, require_one_currency
from tieout.answering import routing
from tieout.answering.context import Context
from tieout.answering.from_documents import add_findings
from tieout.answering.from_predictions.aims import Aims
from tieout.answering.from_predictions.assessment import add_assessment
from tieout.answering.from_predictions.cues import Cue, find_cues, is_in_a_name, kinds_of
from tieout.answering.from_predictions.declines import untrained
from tieout.answering.from_predictions.described import ONE_ROW_AT_A_TIME, CaseReader, NotOneValue, read_changes
from tieout.answering.from_predictions.following import follow_up, remembered, suggestions
from tieout.answering.from_predictions.manner import Manner, read_manner
from tieout.answering.from_predictions.mentions import Aim
from tieout.answering.from_predictions.narration import describe_predictor, narrate
from tieout.answering.from_predictions.predictors import Predictors
from tieout.answering.from_predictions.subjects import Subjects, supposes
from tieout.answering.from_predictions.words import Span, Unread, Words, phrases
from tieout.answering.reply import PARAGRAPH, Reply
from tieout.answering.wording import listed
from tieout.linking.meanings import Calendar, Condition, Grounded, Number, Period, Term
from tieout.linking.tokens import question_words, tokenize
from tieout.predictions.predictor import Card
from tieout.predictions.results import Label, PredictionError
from tieout.semantic.query import Aggregate, Column, Query, all_of
from tieout.semantic.reading.dating import is_own_date
from tieout.steps.executor import Executor
from tieout.steps.plan import Search
from tieout.steps.predict import Predict

MAX_TOKENS = 160
_PLAINLY_DOCUMENTS = 2.0
_ASSESSED_ROWS = 5
_A_PERIOD = re.compile(r"\b(day|week|month|quarter|year)s?\b", re.IGNORECASE)


@dataclass(frozen=True)
class Reading:
    step: Predict
    assessed: bool = False
    notes: list[str] = field(default_factory=list)
    """What was assumed, or understood and not used."""


def answer_in_parts(question: str, predictors: Predictors, executor: Executor, context: Context) -> Reply | None:
    """A prediction may be followed by a question for the documents."""
    parts = routing.split(question) if predictors.snapshot.library.sources else None
    if parts and routing.lean(parts[1]).net >= _PLAINLY_DOCUMENTS:
        reply = _Asking(parts[0], predictors, executor, context).reply()
        if reply and reply.status == "answered":
            add_findings(reply, executor.run(Search(parts[1])), "the rest of the question")
            return reply
    return _Asking(question, predictors, executor, context).reply()


class _Asking:
    """Serves one turn."""

    def __init__(self, question: str, predictors: Predictors, executor: Executor, context: Context) -> None:
        self._question, self._predictors, self._executor, self._context = question, predictors, executor, context
        self._snapshot, self._model = predictors.snapshot, executor.model
        self._trained = {target: predictors.synonyms(target) for target in predictors.targets()}

    def reply(self) -> Reply | None:
        if len(tokenize(self._question)) > MAX_TOKENS:
            return None
        words = Words(self._snapshot.parser.linker.link(self._question))
        cues, last = find_cues(words), self._context.prediction
        try:
            step = last and follow_up(self._question, words.fork(), cues, last, self._predictors, self._executor)
            return (
                self._run(Reading(step)) if step else self._about_a_predictor(words, cues) or self._asked(words, cues)
            )
        except (Unread, PredictionError, CannotAnalyse) as cause:
            return Reply("declined", context=Context(unanswered=True, prediction=last)).notice(str(cause))

    def _asked(self, words: Words, cues: list[Cue]) -> Reply | None:
        cues = [cue for cue in cues if cue.kind != "about"]
        # Comparing how likely groups are asks for their recorded rates.
        compares = any(cue.kind == "chance" and words.at(cue.span.start - 1) in ("more", "less") for cue in cues)
        if compares or not (cues or (self._trained and _opens_a_case(words))):
            return None
        aims = Aims(words, cues, self._model, self._trained).best()
        if self._is_a_forecast(words, aims[0] if aims else None):
            return None
        if not aims or aims[0].target not in self._trained:
            message = untrained(words, cues, aims[0] if aims else None, self._predictors)
            if message and self._lean() < _PLAINLY_DOCUMENTS:
                raise Unread(message)
            return None
        if not aims[0].span and self._lean() > _PLAINLY_DOCUMENTS:
            return None
        readings: list[Reading] = []
        failures: list[tuple[int, Unread]] = []
        for aim in aims:
            attempt = words.fork()
            try:
                readings += filter(None, [self._read(attempt, cues, aim)])
            except Unread as cause:
                failures.append((len(attempt.taken), cause))
        if len(readings) > 1:
            options = listed([each.step.card.report.target for each in readings])
            raise Unread(f"More than one predictor could be meant: {options}. Please say what to predict.")
        if not readings and failures and self._is_surely_meant(words, cues, aims[0]):
            raise max(failures, key=lambda each: each[0])[1]
        return self._run(readings[0]) if readings else None

    def _read(self, words: Words, cues: list[Cue], aim: Aim) -> Reading | None:
        cues = [cue for cue in cues if cue.kind != "hedge" or (aim.span and cue.span.end == aim.span.start)]
        kinds, opens_a_case = {cue.kind for cue in cues}, _opens_a_case(words)
        manner, subjects = read_manner(words, cues, aim), Subjects(aim.entity, self._snapshot.parser, self._executor)
        changes_it = supposes(words) and subjects.earlier(words.fork(), self._context).rows is not None
        stored = subjects.are_stored(words, manner) or (changes_it and not words.find({"a", "an"}))
        if not kinds - {"assess"}:
            assesses_one = bool(kinds and aim.span) and subjects.identifies(words)
            if not (assesses_one if stored else kinds or opens_a_case):
                return None
        if (
            stored
            and {cue.word for cue in cues} <= {"would", "could"}
            and not (changes_it or subjects.identifies(words))
        ):
            return None  # "What would the average be?" is only polite.
        fewest = 1 if kinds or (aim.span and words.at(0) != "what") else 2
        if not stored and _stated(words, aim) < fewest and (fewest > 1 or self._lean() > 0 or not aim.span):
            return None  # Before the predictor is opened, which may train it.
        predictor = self._predictors.open(aim.target)
        outcome = self._outcome(predictor.card, aim, ranks=manner.ranked or bool(kinds & {"risk", "suspect"}))
        reading = Reading(
            Predict(predictor, outcome, warnings=self._predictors.warnings(predictor.card)), manner.assess
        )
        if manner.horizon:
            reading.notes.append(f'The predictor has no horizon, so "{manner.horizon}" does not change it.')
        if not predictor.card.report.classes and "chance" in kinds and not manner.ranked:
            reading.notes.append(f"The predictor gives a number for {aim.field.words}, rather than a probability.")
        if not stored:
            before = set(words.taken)
            try:
                return self._described(words, reading, fewest)
            except NotOneValue:
                words.taken, manner.total = before, True
        manner.lowest ^= aim.opposite and not predictor.card.report.classes
        if supposes(words):
            rows = subjects.named(words) or subjects.earlier(words, self._context).rows
            if rows is None:
                raise Unread(ONE_ROW_AT_A_TIME)
            changes = read_changes(words, predictor.card, self._model)
            step = replace(reading.step, rows=rows, case=tuple(changes.items()))
            return Reading(step, notes=[*reading.notes, *words.notes])
        return self._stored(words, reading, manner, subjects, kinds)

    def _stored(self, words: Words, reading: Reading, manner: Manner, subjects: Subjects, kinds: set[str]) -> Reading:
        step = reading.step
        identified, earlier = subjects.identifies(words), subjects.earlier(words, self._context)
        one_party = identified and not words.tables([step.card.table]) and not manner.ranked
        subject = subjects.read(words, manner)
        by = subject.by if subject.by or subject.within else earlier.by
        subject = replace(subject, rows=all_of(earlier.rows, subject.rows), by=by)
        assessed = (
            subject.rows is not None
            and not (by or subject.within)
            and (manner.assess or ("risk" in kinds and one_party))
        )
        top = manner.top or (1 if subject.single else _ASSESSED_ROWS if assessed else step.top)
        rows = subject.rows
        if step.card.report.classes and (manner.weight or kinds & {"future", "chance"}) and not assessed:
            target = self._model.field(step.card.table, step.card.column)
            if undecided := subjects.undecided(words, rows, target):
                rows = all_of(rows, undecided)
                reading.notes.append(
                    'Those whose outcome is already recorded are left out. Say "all" to score them too.'
                )
        step = replace(
            step, rows=rows, weight=manner.weight, by=subject.by, top=top, lowest=manner.lowest, bound=manner.bound
        )
        step = replace(step, within=subject.within)
        if manner.weight:
            table = step.card.table
            total = Aggregate("sum", table, Column(table, manner.weight))
            require_one_currency(Query(table, (total,), rows), self._model)
        of_them_all = manner.how_much and not (identified or earlier.rows or manner.ranked or manner.bound)
        step = replace(step, total=(manner.total or of_them_all) and not (by or subject.within))
        if step.outcome is None and step.card.report.classes and (step.by or step.total or step.bound):
            raise _which_class(step.card)
        if step.total and step.card.report.classes and _A_PERIOD.search(manner.horizon or ""):
            raise Unread(
                f'The predictor has no horizon, so it cannot give a figure for "{manner.horizon}". '
                "Ask without that for the figure over all the stored rows, or ask for a forecast."
            )
        return Reading(step, assessed, [*reading.notes, *words.notes, *subject.assumptions])

    def _described(self, words: Words, reading: Reading, fewest: int) -> Reading | None:
        """None when so little is stated that the question is about something else."""
        card = reading.step.card
        reader = CaseReader(words, card, self._model)
        try:
            found = reader.read()
            if len(found.given) < fewest:
                raise Unread("Describe the case by the values of some inputs.")
        except NotOneValue:
            raise
        except Unread as cause:
            if len(reader.found.given) < fewest and (fewest > 1 or self._lean() > 0):
                return None
            inputs = listed([each.words for each in card.inputs])
            raise Unread(f"{cause} This predictor's inputs are {inputs}.") from None
        unused = [f'"{said}" is no input of this predictor, so it does not change the result.' for said in found.unused]
        return Reading(
            replace(reading.step, case=tuple(found.given.items())),
            reading.assessed,
            [*reading.notes, *words.notes, *unused],
        )

    def _outcome(self, card: Card, aim: Aim, *, ranks: bool) -> Label | None:
        classes = card.report.classes
        outcome = self._predictors.outcome(card, aim.outcome if classes else None, ranks=ranks)
        if not (aim.opposite and classes):
            return outcome
        if len(classes) > 2:
            raise _which_class(card)
        return next(each for each in classes if each != outcome)

    def _run(self, reading: Reading) -> Reply:
        evidence = self._executor.run(reading.step)
        reply = narrate(evidence)
        for at, note in enumerate(reading.notes):
            reply.notice(note, "" if at else PARAGRAPH)
        if reading.assessed:
            add_assessment(reply, evidence, self._executor, has_documents=bool(self._snapshot.library.sources))
        reply.context, reply.suggestions = remembered(evidence), suggestions(evidence)
        return reply

    def _about_a_predictor(self, words: Words, cues: list[Cue]) -> Reply | None:
        """For "how good is the churn model?" and "what predicts churn?"."""
        asked, quality = words.find(phrases("asking", "what_predicts")), words.find(phrases("asking", "quality"))
        if not self._trained or not (asked or (quality and kinds_of(cues) & {"about", "predict"})):
            return None
        spans, words = [*asked, *(cue.span for cue in cues)], words.fork()
        aims = Aims(words, [Cue("predict", span, "predict") for span in spans], self._model, self._trained).best()
        if len(aims) != 1 or aims[0].target not in self._trained:
            return None
        words.take(*quality, *spans, *filter(None, [aims[0].span]), *map(Span.of, words.tables()))
        idle = question_words("function") | phrases("asking", "most") | phrases("asking", "courtesy")
        if not all(words.is_idle(at, idle) for at in words.left()):
            return None
        return describe_predictor(self._predictors.report(self._predictors.open(aims[0].target).card), aims[0].field)

    def _is_surely_meant(self, words: Words, cues: list[Cue], aim: Aim) -> bool:
        """Whether a question that could not be read in full is still no other planner's to answer."""
        kinds = kinds_of(cues) - {"assess"}
        if self._lean() >= _PLAINLY_DOCUMENTS:
            return False
        if not kinds:
            return _opens_a_case(words) and bool(words.links(Number))
        if aim.span or "predict" in kinds:
            return True
        if self._snapshot.library.sources and self._lean() >= 0 and not routing.lean(self._question).fragment:
            return False
        names_rows = bool(words.nouns() or words.values())
        return names_rows and kinds != {"estimate"} and not any(is_in_a_name(cue, self._model) for cue in cues)

    def _is_a_forecast(self, words: Words, aim: Aim | None) -> bool:
        """A figure for a period to come, with no row or case to hang it on."""
        ahead = any(link.first > self._model.as_of for link in words.links(Period)) or words.find({"next", "coming"})
        if not ahead or aim is None:
            return bool(ahead)
        subjects = Subjects(aim.entity, self._snapshot.parser, self._executor)
        of_rows = words.find(phrases("asking", "any_row") | {"a", "an", "someone"}) or subjects.identifies(words)
        return not of_rows and (aim.is_number or not aim.span or self._counts_new_rows(words, aim))

    def _counts_new_rows(self, words: Words, aim: Aim) -> bool:
        """Next month's transactions are not among those stored, so no score of these can count them."""
        entity, profile = aim.entity, aim.field.profile
        are_events = entity.time and is_own_date(Column(entity.name, entity.time), entity.name, None, self._model)
        all_decided = profile is not None and not profile.missing
        is_its_name = not {"next", "coming"}.isdisjoint(aim.field.words.split())
        return bool(are_events and all_decided and not is_its_name and words.find({"how many", "number of"}))

    def _lean(self) -> float:
        """How far the wording points to the documents, if there are any."""
        return routing.lean(self._question).net if self._snapshot.library.sources else 0.0


def _opens_a_case(words: Words) -> bool:
    return any(span.start == 0 for span in words.find(phrases("cases", "openers")))


def _stated(words: Words, aim: Aim) -> int:
    """At most how many inputs the words left could state."""
    flags = [link for link in words.links(Term) if link.role == "flag"]
    stating: list[Grounded] = [*words.values(), *flags, *words.links(Condition)]
    own = [link for link in stating if link.table == aim.entity.name]
    return len({link.start for link in (*own, *words.links(Number), *words.links(Calendar))})


def _which_class(card: Card) -> Unread:
    return Unread(f"Please say which outcome you mean: {listed([*map(str, card.report.classes)])}.")
