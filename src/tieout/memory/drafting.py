"""Write down how a question was answered, with all that the plan relies on."""

from collections.abc import Mapping, Sequence

from tieout.memory import basis
from tieout.memory.codec import dump_step
from tieout.memory.plan import Plan, Premise
from tieout.memory.premises import premises, seen, tables_of
from tieout.memory.rebinding import unexplained
from tieout.memory.wording import Wording
from tieout.semantic.model import SemanticModel
from tieout.steps.evidence import Evidence
from tieout.steps.plan import Search, Step


def parsers_plan(
    question: str, steps: Sequence[Step], ran: Mapping[Step, Evidence], model: SemanticModel, *, first: bool
) -> Plan:
    """Quick, since it is recorded with every answer in case someone verifies or rejects that later."""
    stored = [dump_step(step) for step in steps]
    computed = [repr(step) for step in stored if step["kind"] == "computation"]
    tables = basis.tables_read([*computed, *(table.sql for each in ran.values() for table in tables_of(each))], model)
    return Plan(
        question=question,
        planner="parser",
        steps=stored,
        premises=[Premise(step=dump_step(step), seen=seen(ran[step])) for step in steps if isinstance(step, Search)],
        tables=tables,
        definitions=basis.definitions(question, stored, tables, model),
        as_of=model.as_of,
        extent=basis.extent(tables, model, amounts=False),
        first=first,
    )


def models_plan(
    wording: Wording, steps: Sequence[Step], ran: Mapping[Step, Evidence], model: SemanticModel, *, first: bool
) -> Plan:
    """A model may have taken a constant from anything that it saw: a passage, a result, or a column's range."""
    found = premises(steps, ran, wording, model.as_of)
    relied_on = {
        step: each for step, each in ran.items() if step in steps or dump_step(step) in [p.step for p in found]
    }
    plan = parsers_plan(wording.question, steps, relied_on, model, first=first)
    ends = basis.extremes(plan.tables, model)
    extremes = any(each.value in ends for each in unexplained(plan.steps, wording, model.as_of) if each.use != "limit")
    extent = basis.extent(plan.tables, model, amounts=extremes)
    return plan.model_copy(update={"planner": "model", "premises": found, "extremes": extremes, "extent": extent})
