"""What a thread remembers from one turn to the next. It is stored, so its format is versioned."""

from dataclasses import dataclass
from typing import Any

from tieout.parser.outcome import Understood
from tieout.semantic.codec import dump_query, load_query
from tieout.semantic.model import SemanticModel
from tieout.semantic.query import Aggregate, Column, Exists, Meets, Metric, Query, walk

VERSION = 1


@dataclass(frozen=True)
class Context:
    query: Query | None = None
    """The last one answered, which a follow-up builds on."""
    choices: tuple[Understood, ...] = ()
    """Offered by a clarifying question, for the next turn to pick from."""
    topic: str | None = None
    """The question, when the last answer came from the documents alone."""
    unanswered: bool = False
    """The last question was about the data and got no answer."""
    prediction: dict[str, Any] | None = None
    """What the last answer predicted, for a follow-up to change."""
    analysis: dict[str, Any] | None = None
    """The explanation or forecast just given, which a follow-up may vary."""
    awaits_reply: bool = False
    """A model asked the last clarifying question, so the reply is for it."""


def dump_context(context: Context) -> dict[str, Any]:
    choices = [{**vars(each), "query": dump_query(each.query)} for each in context.choices]
    query = context.query and dump_query(context.query)
    return {
        "version": VERSION,
        "query": query,
        "choices": choices,
        "topic": context.topic,
        "unanswered": context.unanswered,
        "prediction": context.prediction,
        "analysis": context.analysis,
        "awaits_reply": context.awaits_reply,
    }


def load_context(stored: Any, model: SemanticModel) -> Context:
    """Leaves out any query that names something the workspace no longer has."""
    if not stored or stored.get("version") != VERSION:
        return Context()
    query = stored["query"] and load_query(stored["query"])
    choices = tuple(
        Understood(load_query(each["query"]), each["confidence"], tuple(each["assumptions"]), each["chart"])
        for each in stored["choices"]
    )
    return Context(
        query if query and _still_fits(query, model) else None,
        choices if all(_still_fits(each.query, model) for each in choices) else (),
        stored["topic"],
        stored["unanswered"],
        stored.get("prediction"),
        stored.get("analysis"),
        stored.get("awaits_reply", False),
    )


def _still_fits(query: Query, model: SemanticModel) -> bool:
    relationships = {None, *(each.name for each in model.relationships)}
    for node in walk(query):
        if isinstance(node, Query | Column | Aggregate | Exists) and node.table not in model.entities:
            return False
        if isinstance(node, Column | Exists) and node.via not in relationships:
            return False
        if isinstance(node, Column) and node.name not in model.entities[node.table].fields:
            return False
        if isinstance(node, Metric) and node.name not in model.metrics:
            return False
        if isinstance(node, Meets) and node.rule not in model.rules:
            return False
    return True
