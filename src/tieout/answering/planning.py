"""Decide what a question needs, whether the data, the documents, both or neither, and get it."""

from dataclasses import replace
from typing import assert_never

from tieout.access import Principal
from tieout.answering import conversation, from_analysis, from_predictions, routing
from tieout.answering.context import Context
from tieout.answering.from_data import answer_query, cite_rules, explain_rule
from tieout.answering.from_documents import add_findings, mention_passage, no_rule_defined, quotation, rule_not_applied
from tieout.answering.knowledge import Knowledge, Snapshot
from tieout.answering.reply import PARAGRAPH, Reply
from tieout.documents import Findings
from tieout.errors import QueryError
from tieout.parser.intents import small_talk
from tieout.parser.outcome import (
    SURE,
    Ambiguous,
    ChangeRequest,
    NotUnderstood,
    Outcome,
    SmallTalk,
    Taught,
    Understood,
    WhyRule,
)
from tieout.parser.parser import may_be_no_query
from tieout.semantic.model import Entity, Rule, SemanticModel
from tieout.semantic.naming import singular, split_name
from tieout.semantic.query import Meets, walk
from tieout.semantic.rules import sourced_rules
from tieout.steps.executor import Executor
from tieout.steps.plan import RunQuery, Search

_PLAINLY_DOCUMENTS = 2.0
_PLAINLY_DATA = -1.0
_NAMES_THE_DATA = 0.3
"""The parser's coverage from which a question is taken to be about things in the data."""
_ASKS_FOR_ROWS = 3.0
_SURE_PASSAGE = 0.75


class Planner:
    """Serves one turn."""

    def __init__(
        self, knowledge: Knowledge, snapshot: Snapshot, executor: Executor, context: Context, principal: Principal
    ) -> None:
        self.knowledge, self.snapshot, self.executor = knowledge, snapshot, executor
        self.context, self.principal, self.model = context, principal, snapshot.model
        self.documents = snapshot.library.sources
        self.unsure = False
        """A language model might do better than the reply."""
        self.outcome: Outcome | None = None
        """The parser's, where the reply was made from it."""

    def reply(self, question: str) -> Reply:
        if not self.model.entities and not self.documents:
            return self.unreadable(None) or Reply("declined").notice(
                " ".join(self.snapshot.catalog.skipped[-3:])
                or "This folder has no data files or documents. Add a spreadsheet, a CSV, Parquet or database file, "
                "or a document such as a PDF, and ask again."
            )
        return (
            self.computed(question) or self.continued(question) or self.in_two_parts(question) or self.route(question)
        )

    def computed(self, question: str) -> Reply | None:
        """For a question that asks for a prediction, an explanation or a forecast."""
        asked = (self.snapshot, self.executor, self.context)
        reply = from_predictions.answer(question, self.knowledge, *asked) or from_analysis.answer(question, *asked)
        self.unsure = reply is not None and reply.status == "declined"
        return reply

    def continued(self, question: str) -> Reply | None:
        """For a question that means something only after an earlier turn."""
        context = self.context
        if choice := conversation.picked(question, context, self.snapshot):
            return answer_query(choice, self.executor)
        if context.topic and routing.is_elliptical(question) and routing.lean(question).net >= 0:
            return self.quoted(context.topic, self.search(f"{context.topic} {question}"))
        if context.query and not context.topic and routing.points_back(question):
            return cite_rules(context.query, self.executor)
        return conversation.forget(question, self.knowledge, self.snapshot)

    def route(self, question: str) -> Reply:
        lean = routing.lean(question, after_data=self.context.query is not None and not self.context.topic)
        if not self.model.entities:
            if talk := small_talk(question):
                return self.from_data(question, talk)
            declined = self.unreadable(question) if lean.net <= 0 else None
            return declined or self.quoted(question, self.search(question))
        if self.documents and self.only_for_documents(question, lean):
            return self.quoted(question, self.search(question))
        try:
            outcome = self.parse(question)
        except QueryError:
            # The parser tried a reading on data that is in doubt, which a question about policy does not need.
            if self.documents and lean.net >= _PLAINLY_DOCUMENTS and not routing.verdict_asked(question):
                return self.quoted(question, self.search(question))
            raise
        if not self.documents or isinstance(outcome, SmallTalk | Taught | WhyRule):
            return self.from_data(question, outcome)
        return self.judged(question, outcome) or self.either(question, outcome, lean)

    def only_for_documents(self, question: str, lean: routing.Lean) -> bool:
        """Whether no reading could win over a search, so that none need be run on the data."""
        return lean.net >= _PLAINLY_DOCUMENTS and not (
            lean.data
            or routing.verdict_asked(question)
            or routing.things_asked_for(question)
            or may_be_no_query(question)
        )

    def either(self, question: str, outcome: Outcome, lean: routing.Lean) -> Reply:
        """Weigh the parser's outcome against a search, if the wording leaves room for one."""
        asked_for = _words(routing.things_asked_for(question))
        lists_rows = any(_is_named(entity, asked_for) for entity in self.model.entities.values())
        applies_rule = _is_sure(outcome) and any(rule.source for rule in _rules_used(outcome, self.model))
        if lists_rows or (applies_rule and lean.data > 1):
            lean = replace(lean, data=lean.data + _ASKS_FOR_ROWS)
        if (needed := _passage_needed(outcome, lean)) is None:
            return self.from_data(question, outcome)
        findings = self.search(question)
        if findings.confidence >= needed if findings.covered else _is_for_documents(outcome, lean):
            self.unsure = isinstance(outcome, NotUnderstood) and outcome.coverage >= _NAMES_THE_DATA and lean.data > 0
            return self.quoted(question, findings)
        reply = self.from_data(question, outcome)
        if findings.covered and reply.status == "declined":
            mention_passage(reply, findings)
        return reply

    def judged(self, question: str, outcome: Outcome) -> Reply | None:
        """For "which invoices should be written off?": the rule's rows, or else the passage and no guess."""
        if not (verdict := routing.verdict_asked(question)):
            return None
        # In "which overdue accounts should be sued?", a rule for "overdue" is not the one needed.
        named = [rule for rule in self.model.rules.values() if _is_named(rule, _words(verdict))]
        if any(rule.source or rule in named for rule in _rules_used(outcome, self.model)):
            return self.from_data(question, outcome)
        if not isinstance(outcome, NotUnderstood) and routing.lean(question).documents < _PLAINLY_DOCUMENTS:
            return None  # "Which orders need a signature?" was about a column.
        if not _asks_for_rows(_words(question) - _words(verdict), self.model):
            return None
        self.unsure = True
        if named:
            return rule_not_applied(named[0], outcome.reason if isinstance(outcome, NotUnderstood) else "")
        findings = self.search(question)
        stated = [rule for rule in self.model.rules.values() if _is_quoted(rule, findings)]
        return no_rule_defined(findings, stated)

    def in_two_parts(self, question: str) -> Reply | None:
        if not self.model.entities or not (parts := routing.split(question)):
            return None
        for_data, for_documents = parts
        search = Search(" ".join(parts) if routing.needs_subject(for_documents) else for_documents)
        refers_back = routing.points_back(for_documents)
        if not refers_back and not self.is_for_documents(for_documents, question, search):
            return None
        outcome = self.parse(for_data)
        if isinstance(outcome, Understood) and not self.unreadable(for_data):
            if refers_back and sourced_rules(outcome.query, self.model):
                return answer_query(outcome, self.executor, quote_rules=True)
            if self.documents and not routing.verdict_asked(for_data):
                self.executor.plan([RunQuery(outcome.query), search])
        elif isinstance(outcome, NotUnderstood) and outcome.coverage < _NAMES_THE_DATA and not refers_back:
            return None
        reply = (self.judged(for_data, outcome) if self.documents else None) or self.from_data(for_data, outcome)
        if reply.status == "clarify" or (refers_back and (reply.citations or reply.status != "answered")):
            return reply
        if not self.documents:
            return reply.notice("This workspace has no documents to take a rule from.", PARAGRAPH)
        add_findings(reply, self.executor.run(search), "the rest of the question")
        return reply

    def is_for_documents(self, part: str, whole: str, search: Search) -> bool:
        """The less its wording says so, the more it takes to cut a part off from the rest of the question."""
        net = routing.lean(part).net
        if not self.documents or net >= _PLAINLY_DOCUMENTS:
            return bool(self.documents)
        if _is_sure(self.parse(part)):
            return False
        if net > 0:
            return True
        return isinstance(self.parse(whole), NotUnderstood) and self.executor.run(search).confidence >= _SURE_PASSAGE

    def parse(self, question: str) -> Outcome:
        context, run = self.context, self.executor.fetch
        return self.snapshot.parser.parse(question, previous=context.query, run=run, unanswered=context.unanswered)

    def _unanswered(self, amends: bool) -> Context:
        """ "How many are there?" after a question that got no answer is not about the one before that."""
        return replace(self.context, unanswered=True, choices=()) if amends else Context(unanswered=True)

    def search(self, question: str) -> Findings:
        return self.executor.run(Search(question))

    def from_data(self, question: str, outcome: Outcome) -> Reply:
        if isinstance(outcome, Understood | Ambiguous | NotUnderstood) and (declined := self.unreadable(question)):
            return declined
        self.outcome, self.unsure = outcome, isinstance(outcome, Ambiguous | NotUnderstood)
        match outcome:
            case Understood():
                return answer_query(outcome, self.executor)
            case Ambiguous(choices, amends):
                return conversation.clarify(choices, self._unanswered(amends), self.model)
            case NotUnderstood(reason, amends=amends):
                return Reply("declined", context=self._unanswered(amends)).notice(reason)
            case WhyRule():
                return explain_rule(outcome, self.executor)
            case Taught(rule):
                return conversation.learn(rule, self.knowledge, self.snapshot, self.principal)
            case SmallTalk():
                return conversation.small_talk(outcome, self.model, self.documents)
            case ChangeRequest():
                return conversation.refuse_change()
            case _:
                assert_never(outcome)

    def quoted(self, topic: str, findings: Findings) -> Reply:
        self.unsure = self.unsure or findings.confidence < _SURE_PASSAGE
        reply = quotation(findings, self.snapshot.library.problems())
        reply.context = Context(self.context.query, topic=topic) if findings.covered else None
        return reply

    def unreadable(self, question: str | None) -> Reply | None:
        """A decline, when the question names the table that an unreadable file would have been."""
        for file in self.snapshot.catalog.unreadable:
            name = {word for word in _words(file.table) if len(word) > 1 and not word.isdigit()}
            if question is None or (name and name <= _words(question)):
                return Reply("declined").notice(f"I cannot answer that, as {file.file} could not be read: {file.cause}")
        return None


def _passage_needed(outcome: Outcome, lean: routing.Lean) -> float | None:
    """How sure a search must be to win over the parser's outcome; None when it is not worth searching."""
    if lean.net >= _PLAINLY_DOCUMENTS:
        return 0.0
    if isinstance(outcome, NotUnderstood):
        asks_data = lean.net <= _PLAINLY_DATA or (lean.fragment and lean.net <= 0)
        if lean.net <= 2 * _PLAINLY_DATA or (asks_data and outcome.coverage >= _NAMES_THE_DATA):
            return None
        return _SURE_PASSAGE if lean.net < 0 else 0.0
    if isinstance(outcome, ChangeRequest):
        return 0.0 if lean.net > 0 else None
    if _is_sure(outcome) or lean.net <= 0:
        return None
    return outcome.confidence if isinstance(outcome, Understood) else 0.0


def _is_for_documents(outcome: Outcome, lean: routing.Lean) -> bool:
    """Whose decline to give, or whether to trust the parser, once the documents turn out not to cover it."""
    if isinstance(outcome, NotUnderstood):
        return lean.net > 0 or not outcome.coverage
    return lean.net >= _PLAINLY_DOCUMENTS and not (_is_sure(outcome) and lean.data > 0)


def _is_sure(outcome: Outcome) -> bool:
    return isinstance(outcome, Understood) and outcome.confidence >= SURE


def _rules_used(outcome: Outcome, model: SemanticModel) -> list[Rule]:
    readings = outcome.choices if isinstance(outcome, Ambiguous) else (outcome,)
    nodes = walk([each.query for each in readings if isinstance(each, Understood)])
    return [model.rules[node.rule] for node in nodes if isinstance(node, Meets)]


def _is_named(thing: Rule | Entity, words: set[str]) -> bool:
    return bool(words) and any(set() < _words(name) <= words for name in (thing.words, *thing.synonyms))


def _is_quoted(rule: Rule, findings: Findings) -> bool:
    return bool(rule.quote and findings.quotation and _words(rule.quote) <= _words(findings.quotation.snippet))


def _asks_for_rows(subject: set[str], model: SemanticModel) -> bool:
    """Whether a question's subject is something that the data has rows or keys for."""
    subject = subject - {"id", "number"}
    for entity in model.entities.values():
        keys = (field.words for field in entity.fields.values() if field.role == "key")
        if any(subject & _words(name) for name in (entity.words, *entity.synonyms, *keys)):
            return True
    return False


def _words(text: str) -> set[str]:
    return {singular(word) for word in split_name(text)}
