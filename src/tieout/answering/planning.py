"""Decide what a question needs, whether the data, the documents, both or neither, and get it."""

import re
from dataclasses import replace
from typing import assert_never

from tieout.access import Principal
from tieout.answering import routing
from tieout.answering.context import Context
from tieout.answering.from_data import answer_query, cite_rules, explain_rule
from tieout.answering.from_documents import add_findings, no_rule_defined, quotation
from tieout.answering.knowledge import Knowledge, Snapshot
from tieout.answering.reply import LINE, PARAGRAPH, Reply
from tieout.answering.wording import counted, listed
from tieout.documents import Findings
from tieout.parser.outcome import (
    Ambiguous,
    ChangeRequest,
    NotUnderstood,
    Outcome,
    SmallTalk,
    Taught,
    Understood,
    WhyRule,
)
from tieout.semantic.naming import singular, split_name
from tieout.semantic.query import Meets, Query, walk
from tieout.semantic.reading import read_aloud
from tieout.semantic.rules import sourced_rules
from tieout.steps.executor import Executor
from tieout.steps.plan import RunQuery, Search
from tieout.warehouse.catalog import UnreadableFile

_PLAINLY_DOCUMENTS = 2.0
"""From this lean up, no reading against the data is trusted."""
_PLAINLY_DATA = -1.0
"""From this lean down, the documents are not searched for a question that names things in the data."""
_NAMES_THE_DATA = 0.3
_SURE_READING = 0.8
_SURE_PASSAGE = 0.75
_NAMED = 5
_FORGET = re.compile(r"(?:please )?forget (?:about |the word |what i mean by )?[\"'“]?(.+?)[\"'”]?[.!]?")


class Planner:
    """Serves one turn."""

    def __init__(
        self, knowledge: Knowledge, snapshot: Snapshot, executor: Executor, context: Context, principal: Principal
    ) -> None:
        self.knowledge, self.snapshot, self.executor = knowledge, snapshot, executor
        self.context, self.principal, self.model = context, principal, snapshot.model
        self.documents = knowledge.library.sources

    def reply(self, question: str) -> Reply:
        if not self.model.entities and not self.documents and not self.snapshot.catalog.unreadable:
            return Reply("declined").notice(
                "This folder has no data files or documents. Add a spreadsheet, a CSV, Parquet or database file, "
                "or a document such as a PDF, and ask again."
            )
        if picked := self.picked(question):
            return answer_query(picked, self.executor)
        if (word := _FORGET.fullmatch(question.casefold())) and self.knowledge.store.forget(word[1]):
            return Reply("answered").notice(f'"{word[1]}" is forgotten.')
        if self.context.query and routing.points_back(question) and not self.context.topic:
            return self.rule_behind(self.context.query)
        if self.context.topic and routing.is_elliptical(question) and routing.lean(question).net >= 0:
            return self.from_documents(f"{self.context.topic} {question}")
        if parts := routing.split(question):
            return self.both(*parts) or self.route(question)
        return self.route(question)

    def picked(self, question: str) -> Understood | None:
        labels = self.labels(self.context.choices)
        if not labels:
            return None
        position = labels.index(question) if question in labels else self.snapshot.parser.pick(question, labels)
        return None if position is None else self.context.choices[position]

    def route(self, question: str) -> Reply:
        lean = routing.lean(question)
        judging = bool(self.model.entities) and routing.applies_policy(question)
        if (
            self.documents
            and lean.documents >= 3
            and lean.net >= _PLAINLY_DOCUMENTS
            and not judging
            and not self.model.rules
        ):
            return self.from_documents(question)
        outcome = self.parse(question)
        if isinstance(outcome, SmallTalk | Taught | WhyRule) or not self.documents:
            return self.from_data(question, outcome)
        if not self.model.entities:
            return self.unreadable(question, lean.net) or self.from_documents(question)
        if judging and not _applies_rule(outcome) and (reply := self.unapplied_policy(question, outcome, lean)):
            return reply
        if _applies_rule(outcome) and (judging or lean.net < _PLAINLY_DOCUMENTS):
            return self.from_data(question, outcome)
        if lean.net >= _PLAINLY_DOCUMENTS:
            return self.from_documents(question)
        if (needed := _passage_needed(outcome, lean)) is None:
            return self.from_data(question, outcome)
        findings = self.executor.run(Search(question))
        if findings.covered and findings.confidence >= needed:
            return self.quoted(question, findings)
        if isinstance(outcome, NotUnderstood) and not findings.covered and (lean.net > 0 or not outcome.coverage):
            return self.quoted(question, findings)
        return self.from_data(question, outcome)

    def parse(self, question: str) -> Outcome:
        return self.snapshot.parser.parse(question, previous=self.context.query, run=self.executor.fetch)

    def from_data(self, question: str, outcome: Outcome) -> Reply:
        if isinstance(outcome, Understood | Ambiguous | NotUnderstood) and (reply := self.unreadable(question)):
            return reply
        match outcome:
            case Understood():
                return answer_query(outcome, self.executor)
            case Ambiguous(choices):
                return self.clarify(choices)
            case NotUnderstood(reason):
                return Reply("declined").notice(reason)
            case WhyRule():
                return explain_rule(outcome, self.executor)
            case Taught():
                return self.learn(outcome)
            case SmallTalk(kind):
                return Reply("answered").notice("You're welcome." if kind == "thanks" else self.introduction())
            case ChangeRequest():
                return Reply("declined").notice(
                    "I only read your data and never change it. Make the change in the source file, "
                    "and the next answer will pick it up."
                )
            case _:
                assert_never(outcome)

    def from_documents(self, question: str) -> Reply:
        return self.quoted(question, self.executor.run(Search(question)))

    def quoted(self, question: str, findings: Findings) -> Reply:
        reply = quotation(findings)
        if findings.covered:
            reply.context = Context(
                self.context.query, topic=self.context.topic if routing.is_elliptical(question) else question
            )
        if problems := self.knowledge.library.problems():
            named = "; ".join(f"{each.source} {each.cause.rstrip('.')}" for each in problems[:_NAMED])
            more = f"; and {len(problems) - _NAMED} more (see `tieout check`)" if len(problems) > _NAMED else ""
            reply.notice(f"Not searched in full: {named}{more}.", PARAGRAPH)
        return reply

    def unapplied_policy(self, question: str, outcome: Outcome, lean: routing.Lean) -> Reply | None:
        """For "which invoices should be written off?", when no rule says which."""
        if isinstance(outcome, Understood | Ambiguous) and lean.documents < _PLAINLY_DOCUMENTS:
            return None  # "Which orders need a signature?" may be about a column.
        if not self.names_rows(question):
            return None
        return no_rule_defined(self.executor.run(Search(question)))

    def names_rows(self, question: str) -> bool:
        """Whether it asks for things that the data has rows or keys for."""
        asked = {singular(word) for word in split_name(question)[:6]}
        for entity in self.model.entities.values():
            keys = (field.words for field in entity.fields.values() if field.role == "key")
            if any(asked & set(words.split()) - {"id", "number"} for words in (entity.words, *entity.synonyms, *keys)):
                return True
        return False

    def both(self, for_data: str, for_documents: str) -> Reply | None:
        """None when the first part turns out not to be about the data, so that the question is taken whole."""
        outcome = self.parse(for_data)
        if not isinstance(outcome, Understood):
            asked = isinstance(outcome, Ambiguous | WhyRule) or routing.points_back(for_documents)
            return self.route(for_data) if asked else self.half(for_data, for_documents, outcome)
        if reply := self.unreadable(for_data):
            return reply
        refers_back = routing.points_back(for_documents)
        if refers_back and sourced_rules(outcome.query, self.model):
            return answer_query(outcome, self.executor, quote_rules=True)
        if not self.documents:
            reply = answer_query(outcome, self.executor)
            return reply.notice("This workspace has no documents to answer the rest from.", PARAGRAPH)
        if routing.applies_policy(for_data) and not _applies_rule(outcome):
            if reply := self.unapplied_policy(for_data, outcome, routing.lean(for_data)):
                return reply
        search = Search(f"{for_data} {for_documents}" if routing.needs_subject(for_documents) else for_documents)
        if not sourced_rules(outcome.query, self.model):
            self.executor.plan([RunQuery(outcome.query), search])
        reply = answer_query(outcome, self.executor)
        add_findings(reply, self.executor.run(search), "the rest of the question")
        return reply

    def half(self, for_data: str, for_documents: str, outcome: Outcome) -> Reply | None:
        if not isinstance(outcome, NotUnderstood) or outcome.coverage < _NAMES_THE_DATA or not self.documents:
            return None
        if routing.applies_policy(for_data) and self.names_rows(for_data):
            return no_rule_defined(self.executor.run(Search(f"{for_data} {for_documents}")))
        reply = Reply("declined").notice(f"I could not answer the part about the data. {outcome.reason}")
        add_findings(reply, self.executor.run(Search(for_documents)), "the rest of the question")
        return reply

    def rule_behind(self, query: Query) -> Reply:
        if sourced_rules(query, self.model):
            return cite_rules(query, self.executor)
        reading = read_aloud(query, self.model)
        return Reply("declined").notice(f"The last answer applied no rule from a document. It was read as: {reading}")

    def unreadable(self, question: str, lean: float = 0) -> Reply | None:
        """A decline, when the question names the table that an unreadable file would have been."""
        for file in self.snapshot.catalog.unreadable:
            nothing_else = not self.model.entities and not self.documents
            if nothing_else or (lean <= 0 and _names_table(question, file)):
                return Reply("declined").notice(f"{file.file} could not be read, so I cannot answer that: {file.cause}")
        return None

    def clarify(self, choices: tuple[Understood, ...]) -> Reply:
        labels = self.labels(choices)
        reply = Reply("clarify", suggestions=labels, context=replace(self.context, choices=choices, topic=None))
        reply.notice("That can be read in more than one way. Which do you mean?")
        for number, label in enumerate(labels, 1):
            reply.notice(f"{number}. {label}", LINE)
        return reply

    def labels(self, choices: tuple[Understood, ...]) -> list[str]:
        readings = [read_aloud(choice.query, self.model) for choice in choices]
        if len(set(readings)) == len(readings):
            return readings
        return [" ".join([reading, *choice.assumptions]) for reading, choice in zip(readings, choices, strict=True)]

    def learn(self, taught: Taught) -> Reply:
        rule = taught.rule
        defined = self.snapshot.configured.rules
        if rule.name in defined or any(rule.words.casefold() == each.words.casefold() for each in defined.values()):
            return Reply("declined").notice(f'"{rule.words}" is defined in tieout.yaml. Change it there.')
        self.knowledge.teach(self.principal, rule)
        noun = self.model.entities[rule.table].words
        return Reply("answered").notice(
            f'From now on, in this workspace, "{rule.words}" means any {noun} where {rule.description or rule.where}. '
            f'Say "forget {rule.words}" to undo that.'
        )

    def introduction(self) -> str:
        largest = sorted(self.model.entities.values(), key=lambda entity: -entity.rows)
        holdings = [counted(entity.rows, entity.words) for entity in largest[:_NAMED]]
        holdings += [counted(len(largest) - _NAMED, "more table")] if len(largest) > _NAMED else []
        holdings += [counted(len(self.documents), "document")] if self.documents else []
        offers = ["for counts, totals, rankings and trends"] if largest else []
        offers += ["what the documents say"] if self.documents else []
        if not holdings:
            return "Nothing in this folder could be read. `tieout check` says why."
        return f"This workspace holds {listed(holdings)}. Ask me {listed(offers, 'or')}, in your own words."


def _applies_rule(outcome: Outcome) -> bool:
    readings = outcome.choices if isinstance(outcome, Ambiguous) else (outcome,)
    return any(
        isinstance(node, Meets) for each in readings if isinstance(each, Understood) for node in walk(each.query)
    )


def _passage_needed(outcome: Outcome, lean: routing.Lean) -> float | None:
    """How sure a search must be to win over the parser's outcome; None when it is not worth searching."""
    if isinstance(outcome, NotUnderstood):
        if lean.net <= _PLAINLY_DATA and (outcome.coverage >= _NAMES_THE_DATA or lean.net <= 2 * _PLAINLY_DATA):
            return None
        return _SURE_PASSAGE if lean.net < 0 or (lean.net == 0 and outcome.coverage > 0.5) else 0.0
    if isinstance(outcome, ChangeRequest):
        return 0.0 if lean.net > 0 else None
    sure = isinstance(outcome, Understood) and outcome.confidence >= _SURE_READING
    return None if sure or lean.net <= 0 else _SURE_PASSAGE


def _names_table(question: str, file: UnreadableFile) -> bool:
    wanted = {singular(word) for word in split_name(file.table) if not word.isdigit() and len(word) > 1}
    return bool(wanted) and wanted <= {singular(word) for word in split_name(question)}
