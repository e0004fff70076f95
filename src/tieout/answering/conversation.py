"""Replies that need no step: choices, taught words, small talk and requests to change the data."""

import re
from collections.abc import Sequence
from dataclasses import replace

from tieout.access import Principal
from tieout.answering.context import Context
from tieout.answering.knowledge import Knowledge, Snapshot
from tieout.answering.reply import LINE, Reply
from tieout.answering.wording import counted, listed
from tieout.parser.outcome import SmallTalk, Understood
from tieout.semantic.model import Rule, SemanticModel
from tieout.semantic.reading import read_aloud

_NAMED_TABLES = 5
_YES = re.compile(r"(?:y|yes|yeah|yep|ok|okay|sure|correct|right|exactly)(?:,? please)?[.!]?")
_FORGET = re.compile(r"(?:please )?forget (?:about |the word |what i mean by )?[\"'“]?(.+?)[\"'”]?[.!]?")


def clarify(choices: tuple[Understood, ...], context: Context, model: SemanticModel) -> Reply:
    labels = _labels(choices, model)
    reply = Reply("clarify", suggestions=labels, context=replace(context, choices=choices, topic=None))
    several = "That can be read in more than one way. Which do you mean?"
    reply.notice(
        several if len(choices) > 1 else 'I am not sure that I follow. Say "yes" if you mean this, or rephrase:'
    )
    for number, label in enumerate(labels, 1):
        reply.notice(f"{number}. {label}", LINE)
    return reply


def picked(reply: str, context: Context, snapshot: Snapshot) -> Understood | None:
    """The choice that a reply to a clarifying question picks, if it picks one."""
    if not (labels := _labels(context.choices, snapshot.model)):
        return None
    if len(labels) == 1 and _YES.fullmatch(reply.casefold()):
        return context.choices[0]
    position = labels.index(reply) if reply in labels else snapshot.parser.pick(reply, labels)
    return None if position is None else context.choices[position]


def _labels(choices: tuple[Understood, ...], model: SemanticModel) -> list[str]:
    readings = [read_aloud(choice.query, model) for choice in choices]
    if len(set(readings)) == len(readings):
        return readings
    return [" ".join([reading, *choice.assumptions]) for reading, choice in zip(readings, choices, strict=True)]


def learn(rule: Rule, knowledge: Knowledge, snapshot: Snapshot, principal: Principal) -> Reply:
    principal.require_whole("teach words, as they apply to everyone")
    defined = snapshot.configured.rules
    if rule.name in defined or any(rule.words.casefold() == each.words.casefold() for each in defined.values()):
        return Reply("declined").notice(f'"{rule.words}" is defined in tieout.yaml. Change it there.')
    knowledge.teach(principal, rule)
    noun = snapshot.model.entities[rule.table].words
    return Reply("answered").notice(
        f'From now on, in this workspace, "{rule.words}" means any {noun} where {rule.description or rule.where}. '
        f'Say "forget {rule.words}" to undo that.'
    )


def forget(request: str, knowledge: Knowledge, snapshot: Snapshot) -> Reply | None:
    """None unless it asks to forget a word that was taught."""
    word = _FORGET.fullmatch(request.casefold())
    if not word or word[1] not in snapshot.taught:
        return None
    snapshot.principal.require_whole("forget words, as they apply to everyone")
    knowledge.store.forget(word[1])
    return Reply("answered").notice(f'"{word[1]}" is forgotten.')


def small_talk(talk: SmallTalk, model: SemanticModel, documents: Sequence[str]) -> Reply:
    if talk.kind == "thanks":
        return Reply("answered").notice("You're welcome.")
    largest = sorted(model.entities.values(), key=lambda entity: -entity.rows)
    holdings = [counted(entity.rows, entity.words) for entity in largest[:_NAMED_TABLES]]
    holdings += [counted(len(largest) - _NAMED_TABLES, "more table")] if len(largest) > _NAMED_TABLES else []
    holdings += [counted(len(documents), "document")] if documents else []
    if not holdings:
        return Reply("declined").notice("Nothing in this folder could be read.")
    offers = ["for counts, totals, rankings and trends"] if largest else []
    offers += ["what the documents say"] if documents else []
    greeting = "Hello. " if talk.kind == "greeting" else ""
    return Reply("answered").notice(
        f"{greeting}This workspace holds {listed(holdings)}. Ask me {', or '.join(offers)}, in your own words."
    )


def refuse_change() -> Reply:
    return Reply("declined").notice(
        "I only read your data and never change it. Make the change in the source file, "
        "and the next answer will pick it up."
    )
