"""Tell a question that stands by itself from one that leans on its thread."""

from tieout.memory import basis
from tieout.memory.constants import labels
from tieout.memory.literals import Stored
from tieout.memory.plan import Plan
from tieout.memory.rebinding import unexplained
from tieout.memory.vocabulary import EVERY
from tieout.memory.wording import Wording, lemmas
from tieout.parser import Parser
from tieout.parser.dependence import dependence
from tieout.parser.segments import segment
from tieout.semantic.model import Field, SemanticModel


def stands_alone(question: str, parser: Parser) -> bool:
    """Going by its wording."""
    linked = parser.linker.link(question)
    found = dependence(linked.tokens, segment(linked, parser.ranker.weights)[0].slots)
    return not (found.points_back or found.leans or found.likely)


def is_self_contained(plan: Plan, wording: Wording, parser: Parser, model: SemanticModel) -> bool:
    """Whether a plan made in the middle of a thread took nothing from it: no constant, and no column to filter or
    group by, that its own question does not name."""
    if plan.first:
        return True
    loose = [each for each in unexplained(plan.steps, wording, plan.as_of) if each.value != 1]
    if loose or not stands_alone(plan.question, parser):
        return False
    read = {text.casefold() for step in plan.steps for text in labels(step)}
    said = {unit.key for unit in wording.units} | lemmas(plan.question)
    valued = {
        column for unit in wording.literals if isinstance(unit.literal, Stored) for column in unit.literal.columns
    }
    dated = any(unit.kind == "period" or unit.key in EVERY.values() for unit in wording.units)

    def is_accounted_for(table: str, field: Field) -> bool:
        if field.role in ("key", "measure") or field.name in model.entities[table].label:
            return True
        own = lemmas(field.words) - lemmas(model.entities[table].words)
        return f"{table}.{field.name}" in valued or (field.role == "time" and dated) or bool(own & said)

    fields = basis.fields_of(plan.tables, model)
    rules = [rule for rule in model.rules.values() if rule.name.casefold() in read]
    return all(basis.is_named(rule, said) for rule in rules) and all(
        is_accounted_for(table, field) for table, field in fields if field.name.casefold() in read
    )
