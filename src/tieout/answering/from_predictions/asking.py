"""From a question in plain words to a predict step and its reply."""

from dataclasses import replace
from typing import Any

from tieout.answering import routing
from tieout.answering.context import Context
from tieout.answering.from_predictions.aims import Aim, Aims, Cue, find_cues
from tieout.answering.from_predictions.assessment import assess
from tieout.answering.from_predictions.described import CaseReader, NotOneValue, inputs_in_words
from tieout.answering.from_predictions.following import follow_up, remembered
from tieout.answering.from_predictions.manner import Manner, read_manner
from tieout.answering.from_predictions.narration import describe_predictor, narrate
from tieout.answering.from_predictions.predictors import Predictors, command
from tieout.answering.from_predictions.subjects import Subjects
from tieout.answering.from_predictions.words import Span, Unread, Words, phrases
from tieout.answering.reply import PARAGRAPH, Reply
from tieout.answering.wording import listed
from tieout.linking.meanings import Operator, Period, Term
from tieout.linking.tokens import question_words, tokenize
from tieout.parser.parser import MAX_TOKENS
from tieout.predictions.predictor import Card
from tieout.predictions.results import Label, PredictionError
from tieout.predictions.target import class_named
from tieout.semantic.naming import plural
from tieout.steps.executor import Executor
from tieout.steps.predict import Predict

_PLAINLY_DOCUMENTS = 2.0
_ASSESSED_ROWS = 5


class Asking:
    """Serves one turn."""

    def __init__(self, question: str, predictors: Predictors, executor: Executor, context: Context) -> None:
        self.question, self.predictors, self.executor, self.context = question, predictors, executor, context
        self.snapshot, self.model = predictors.snapshot, executor.model

    def reply(self) -> Reply | None:
        if len(tokenize(self.question)) > 2 * MAX_TOKENS:
            return None
        words = Words(self.snapshot.parser.linker.link(self.question))
        cues = find_cues(words, self.model)
        try:
            if self.context.prediction and (
                step := follow_up(
                    self.question, words.fork(), cues, self.context.prediction, self.predictors, self.executor
                )
            ):
                return self.run(step)
            return self.asked(words, cues)
        except (Unread, PredictionError) as cause:
            return Reply("declined", context=Context(unanswered=True, prediction=self.context.prediction)).notice(
                str(cause)
            )

    def asked(self, words: Words, cues: list[Cue]) -> Reply | None:
        targets = self.predictors.targets()
        opens_a_case = any(span.start == 0 for span in words.find(phrases("cases", "openers")))
        if not (cues or (opens_a_case and targets)) or self.is_about_the_past(words, cues):
            return None
        if targets and (described := self.about_a_predictor(words, cues, targets)):
            return described
        cues = [cue for cue in cues if cue.kind != "about"]
        finder = Aims(words, cues, self.model, {target: self.predictors.synonyms(target) for target in targets})
        aims = finder.best()
        if not aims or aims[0].target not in targets:
            return self.untrained(words, cues, aims[0] if aims else None, targets)
        if self.is_a_forecast(words, aims[0]):
            return None
        readings, causes = [], []
        for aim in aims:
            try:
                readings += filter(None, [self.read(words.fork(), cues, aim, opens_a_case)])
            except Unread as cause:
                causes.append(cause)
        if len(readings) > 1:
            options = listed([f"{step.card.column} of {step.card.table}" for step, _, _ in readings])
            raise Unread(f"There is more than one predictor that could be meant: {options}. Please name one.")
        if readings:
            return self.run(*readings[0])
        if causes and self.is_surely_meant(words, cues, aims[0]):
            raise causes[0]
        return None

    def read(
        self, words: Words, cues: list[Cue], aim: Aim, opens_a_case: bool
    ) -> tuple[Predict, bool, list[str]] | None:
        """The step, whether it is part of an assessment, and what was assumed."""
        cues = [
            cue for cue in cues if not cue.is_hedge or (aim.span and aim.span.start - 2 <= cue.span.end <= aim.span.end)
        ]
        manner, subjects = read_manner(words, cues, aim), Subjects(aim.entity, self.snapshot.parser, self.executor)
        stored, kinds = subjects.are_stored(words, manner), {cue.kind for cue in cues}
        if stored and not kinds - {"assess"} and not (kinds and subjects.identifies(words) and aim.span):
            return None
        if not stored and not kinds and not opens_a_case:
            return None
        card = (predictor := self.predictors.open(aim.target)).card
        step = Predict(predictor, self.outcome(card, aim, cues, manner), warnings=self.predictors.warnings(card))
        notes = [f'The predictor has no horizon, so "{manner.horizon}" does not change it.'] if manner.horizon else []
        if aim.is_number and "chance" in kinds and not card.report.classes and not manner.ranked:
            notes.append(f"The predictor gives a number for {aim.field.words}, rather than a probability.")
        if not stored:
            try:
                case = self.described(words.fork(), card, notes, named=bool(kinds or aim.span))
                return (replace(step, case=case), manner.assess, notes) if case else None
            except NotOneValue:
                manner.total = True
        subject = subjects.read(words, manner)
        if aim.opposite and not card.report.classes:
            manner.lowest = not manner.lowest
        one_party = subjects.identifies(words) and not manner.ranked and not manner.total and not subject.by
        assessed = (manner.assess and subject.rows is not None and not subject.by) or (
            one_party and "risk" in kinds and not words.tables(card.table)
        )
        top = manner.top or (1 if subject.single else _ASSESSED_ROWS if assessed else step.top)
        step = replace(
            step,
            rows=subject.rows,
            by=subject.by,
            top=top,
            lowest=manner.lowest,
            bound=manner.bound,
            total=manner.total and not subject.by,
        )
        if step.outcome is None and card.report.classes and (step.by or step.total or step.bound):
            raise Unread(f"Please say which {aim.field.words} you mean: {listed([*map(str, card.report.classes)])}.")
        return step, assessed, [*notes, *subject.assumptions]

    def described(self, words: Words, card: Card, notes: list[str], *, named: bool) -> tuple[tuple[str, Any], ...]:
        """Empty when so little is stated that the question is about something else."""
        reader = CaseReader(words, card, self.model)
        try:
            found = reader.read()
        except NotOneValue:
            raise
        except Unread as cause:
            if not reader.found.given and self.snapshot.library.sources and routing.lean(self.question).net > 0:
                return ()
            raise Unread(f"{cause} {inputs_in_words(card)}") from None
        if len(found.given) < (1 if named else 2):
            if not named or (self.snapshot.library.sources and routing.lean(self.question).net > 0):
                return ()
            raise Unread(f"Describe the case by at least one input. {inputs_in_words(card)}")
        self.predictors.require_every_row(card)
        notes += [
            f'"{said}" is no input of this predictor, so it does not change the prediction.' for said in found.unused
        ]
        return tuple(found.given.items())

    def outcome(self, card: Card, aim: Aim, cues: list[Cue], manner: Manner) -> Label | None:
        classes = card.report.classes
        if not classes:
            return None
        is_risk = any(cue.kind in ("risk", "suspect") for cue in cues) or (
            aim.span is not None and aim.fit < 2 and aim.field.role == "flag"
        )
        outcome = self.predictors.outcome(
            card, aim.outcome and class_named(aim.outcome, classes), ranks=is_risk or manner.ranked
        )
        if not aim.opposite:
            return outcome
        if len(classes) > 2:
            raise Unread(
                f"Please name the {aim.field.words} whose probability you want: {listed([*map(str, classes)])}."
            )
        return next(each for each in classes if each != outcome)

    def run(self, step: Predict, assessed: bool = False, notes: list[str] | None = None) -> Reply:
        if assessed:
            reply = assess(step, self.executor, bool(self.snapshot.library.sources))
        else:
            reply = narrate(self.executor.run(step))
        for at, note in enumerate(notes or ()):
            reply.notice(note, "" if at else PARAGRAPH)
        evidence = self.executor.evidence[step]
        reply.context = remembered(evidence)  # type: ignore[arg-type]
        reply.suggestions = self.suggestions(evidence)
        return reply

    def suggestions(self, evidence: Any) -> list[str]:
        step, entity = evidence.step, evidence.entity
        about = [f"How good is the {entity.fields[step.card.column].words} model?"]
        if evidence.result.scored < 2 or not evidence.result.predictions or len(step.card.key) != 1:
            return about
        [key] = evidence.result.predictions[0].key.values()
        return [f"Predict {entity.fields[step.card.column].words} for {entity.words} {key}", *about]

    def about_a_predictor(self, words: Words, cues: list[Cue], targets: list[str]) -> Reply | None:
        """For "how good is the churn model?" and "what predicts churn?"."""
        asked = words.find(phrases("asking", "what_predicts"))
        quality = words.find(phrases("asking", "quality"))
        if not asked and not (quality and any(cue.kind in ("about", "predict") for cue in cues)):
            return None
        about = [Cue("predict", span, "predict") for span in (*asked, *(cue.span for cue in cues))]
        aims = Aims(words, about, self.model, {target: self.predictors.synonyms(target) for target in targets}).best()
        if len(aims) != 1 or aims[0].target not in targets:
            return None
        words = words.fork()
        words.take(*quality, *(cue.span for cue in about), *filter(None, [aims[0].span]), *map(Span.of, words.tables()))
        idle = question_words("function") | phrases("asking", "most") | {"tell", "show", "?", ".", "explain"}
        if any(words.at(at) not in idle for at in words.left()):
            return None
        card = self.predictors.open(aims[0].target).card
        return describe_predictor(self.predictors.report(card), aims[0].field)

    def untrained(self, words: Words, cues: list[Cue], aim: Aim | None, targets: list[str]) -> Reply | None:
        kinds = {cue.kind for cue in cues if not cue.is_hedge}
        if self.is_for_documents() or (aim and self.is_a_forecast(words, aim)):
            return None
        if aim and self.needs_a_predictor(words, cues, aim):
            rows = plural(aim.entity.words)
            message = f"That needs a prediction, and there is no predictor of {aim.field.words} for {rows} yet."
            message += f" {self.predictors.remedy(aim.target)}"
        elif (
            ("predict" in kinds
            and not self.is_a_forecast(words, None))
            or any(
                cue.word in ("likely", "likeliest") and words.at(cue.span.end) == "to" and words.tables()
                for cue in cues
            )
        ):
            message = f"That needs a prediction, and I could not tell of which column. {command('TABLE.COLUMN')} trains a predictor."
        else:
            return None
        known = (
            f" There {'is one' if len(targets) == 1 else 'are predictors'} for {listed(targets)}." if targets else ""
        )
        return Reply("declined", context=Context(unanswered=True)).notice(message + known)

    def needs_a_predictor(self, words: Words, cues: list[Cue], aim: Aim) -> bool:
        """Whether the parser would have to take the question for one about what is recorded."""
        kinds = {cue.kind for cue in cues if not cue.is_hedge}
        if "predict" in kinds:
            return True
        if any(self.is_in_a_name(cue) for cue in cues):
            return False
        if kinds & {"risk", "suspect"}:
            return True
        after_a_cue = aim.span is not None and any(cue.span.end == aim.span.start for cue in cues)
        indefinite = any(words.at(cue.span.end) in ("a", "an") for cue in cues if cue.kind == "future")
        if "chance" in kinds:
            # "Which region is most likely to be late?" is a rate, which needs no predictor.
            groups = [
                link
                for link in words.links(Term)
                if link.role == "attribute" and not link.whole and words.at(link.start - 1) in ("which", "what", "by")
            ]
            return not groups or bool(words.tables() and words.tables()[0].start <= groups[0].end)
        if "future" not in kinds or phrases("asking", "scheduled") & set(aim.field.words.split()) or aim.field.sql:
            return False
        is_will = any(cue.word not in ("would", "could") for cue in cues if cue.kind == "future")
        if aim.is_number:
            return indefinite or (is_will and bool(words.find({"how much"})) and aim.slot < 2)
        return aim.fit > 0 and (indefinite or (is_will and (after_a_cue or aim.field.role == "flag")))

    def is_in_a_name(self, cue: Cue) -> bool:
        """Then "the riskiest" may only mean the highest of a column called risk score."""
        stem = cue.word.split()[-1 if cue.word.startswith("at ") else 0][:4]
        things = [
            *(field for entity in self.model.entities.values() for field in entity.fields.values()),
            *self.model.rules.values(),
            *self.model.metrics.values(),
        ]
        return cue.kind != "future" and any(
            word.startswith(stem)
            for thing in things
            for name in (thing.words, *thing.synonyms)
            for word in name.split()
        )

    def is_surely_meant(self, words: Words, cues: list[Cue], aim: Aim) -> bool:
        """Whether a question that could not be read in full is still no one else's to answer."""
        kinds = {cue.kind for cue in cues if not cue.is_hedge}
        if not kinds - {"assess"}:
            return bool(
                not kinds
                and words.at(0) in ("a", "an", "is")
                and any(words.at(at)[0].isdigit() for at in words.left())
                and not self.is_for_documents()
            )
        if self.is_for_documents() or (not aim.span and not words.tables() and not words.values()):
            return False
        return bool(aim.span) or "predict" in kinds or not any(self.is_in_a_name(cue) for cue in cues)

    def is_for_documents(self) -> bool:
        return bool(self.snapshot.library.sources) and routing.lean(self.question).net >= _PLAINLY_DOCUMENTS

    def is_about_the_past(self, words: Words, cues: list[Cue]) -> bool:
        """Comparing how likely groups are asks for their recorded rates."""
        return any(
            cue.kind == "chance" and words.at(cue.span.start - 1) in ("more", "less", "as", "equally") for cue in cues
        )

    def is_a_forecast(self, words: Words, aim: Aim | None) -> bool:
        """A figure for a period to come, with no row or case to hang it on."""
        ahead = (
            any(link.first > self.model.as_of for link in words.links(Period))
            or any(link.kind == "later" for link in words.links(Operator))
            or bool(words.find({"next", "coming"}))
        )
        if not ahead or (aim and not aim.is_number):
            return ahead and aim is None
        rows = words.find({"a", "an", "which", "who", "someone", "each"}) or (
            aim and Subjects(aim.entity, self.snapshot.parser, self.executor).identifies(words)
        )
        return not rows
