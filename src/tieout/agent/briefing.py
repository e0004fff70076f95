"""Tell a model about the workspace: all of it where that fits, and otherwise the part that the question touches."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta
from typing import Any

from tieout.agent.casefile import Casefile
from tieout.agent.masking import Mask
from tieout.linking.linker import Linked
from tieout.linking.meanings import Grounded, Period, Stored, Term
from tieout.linking.tokens import spelled
from tieout.semantic.compiler.text import identifier, literal
from tieout.semantic.model import Entity, Field, SemanticModel
from tieout.semantic.privacy import is_sensitive
from tieout.semantic.query import Column, walk
from tieout.steps.cells import mention, to_cell

Describe = Callable[[Entity], str]

_ALL_VALUES = 8
_SAMPLES = 2
_LINKED_CHARS = 600
_DESCRIBED_COLUMNS = 50
_CLOSEST_TABLES = 4
_HINTS = 8


def whole_schema(model: SemanticModel, describe: Describe, budget_chars: int) -> str | None:
    """The same for every question, so that a provider can cache it. None when it does not fit."""
    blocks = within(map(describe, model.entities.values()), budget_chars)
    return "\n".join(blocks) if len(blocks) == len(model.entities) else None


def relevant_schema(case: Casefile, describe: Describe, budget_chars: int) -> str:
    entities = case.executor.model.entities
    return "\n".join(within((describe(entities[name]) for name in _relevant_tables(case)), budget_chars))


def linked(case: Casefile) -> Linked:
    return case.parser.linker.link(case.question[:_LINKED_CHARS])


def named_columns(case: Casefile) -> set[tuple[str, str]]:
    meanings = [each.column if isinstance(each, Stored) else each.expression for each in _of(case, Stored, Term)]
    return {(node.table, node.name) for node in walk(meanings) if isinstance(node, Column)}


def hints(case: Casefile, mask: Mask) -> list[str]:
    """The stored values and the periods that the question's words match."""
    tokens, model, said = linked(case).tokens, case.executor.model, []
    hide_named_values(case, case.question, mask)
    for link in _of(case, Stored, Period):
        words = spelled(tokens[link.start : link.end])
        if isinstance(link, Period) and not link.yearless and not link.latest:
            said.append(f'"{words}" is from {link.first} to {link.after - timedelta(1)}')
        elif isinstance(link, Stored):
            secret = is_sensitive(model.field(link.column.table, link.column.name))
            values = " or ".join(literal(mask.hide(value) if secret else value) for value in link.values[:3])
            said.append(f'"{words}" may be {link.column.table}.{identifier(link.column.name)} = {values}')
    return list(dict.fromkeys(said))[:_HINTS]


def hide_named_values(case: Casefile, text: str, mask: Mask) -> None:
    """Have the mask look out for the values of sensitive columns that a text holds, or nearly does."""
    if not mask.on or not case.sensitivity.exists:
        return
    model, found = case.executor.model, case.parser.linker.link(text[:_LINKED_CHARS])
    for entity in model.entities.values():
        for field in (each for each in entity.fields.values() if is_sensitive(each) and each.sql is None):
            for value in (each for each in case.values(entity.name, field.name) if each in text):
                mask.hide(value)
    for link in (each for each in found.links if isinstance(each, Stored)):
        if is_sensitive(model.field(link.column.table, link.column.name)):
            for stored in link.values:
                mask.hide(stored)
            mask.hide(spelled(found.tokens[link.start : link.end]), same_as=link.values[0])


def in_full(entity: Entity, model: SemanticModel, first: Iterable[tuple[str, str]] = ()) -> str:
    """A table with its columns, links, metrics and rules. Of a wide table, the `first` columns are always kept."""
    grain = f"one row for each {entity.words}" + (f", keyed by {', '.join(entity.key)}" if entity.key else "")
    lines = [f"TABLE {identifier(*entity.path)}: {_joined(grain, f'{entity.rows:,} rows', entity.description)}"]
    fields = shown_fields(entity, model, first, _DESCRIBED_COLUMNS)
    lines += [f"  {identifier(field.name)} {field.kind}{_about(entity, field, model)}" for field in fields]
    if hidden := len(entity.fields) - len(fields):
        lines.append(f"  and {hidden} more columns, which look_up finds")
    for metric in (each for each in model.metrics.values() if each.table == entity.name):
        where = f" over rows where {_line(metric.where)}" if metric.where else ""
        lines.append(
            f"  METRIC {metric.words} = {_joined(_line(metric.sql) + where, metric.description, *metric.synonyms)}"
        )
    for rule in (each for each in model.rules.values() if each.table == entity.name):
        source = f"from {rule.source}" if rule.source else None
        lines.append(f"  RULE {identifier(rule.name)} boolean: {_joined(rule.description or rule.words, source)}")
    return "\n".join(lines)


def shown_fields(entity: Entity, model: SemanticModel, first: Iterable[tuple[str, str]], most: int) -> list[Field]:
    needed = {name for table, name in first if table == entity.name} | {*entity.key, *entity.label, entity.time}
    needed |= {name for link in model.relationships if link.table == entity.name for name in link.columns}
    kept = set(sorted(entity.fields, key=lambda name: name not in needed)[:most])
    return [field for field in entity.fields.values() if field.name in kept]


def known_values(field: Field, most: int) -> list[object]:
    """All of a text column's values when they are this few, and never those of a sensitive one."""
    if is_sensitive(field) or field.kind != "text":
        return []
    values = field.values or (field.profile.common if field.profile and field.profile.distinct <= most else ())
    return list(values) if len(values) <= most else []


def _about(entity: Entity, field: Field, model: SemanticModel) -> str:
    links = (each for each in model.relationships if each.table == entity.name and field.name in each.columns)
    facts = [f"-> {each.to_table}.{each.to_columns[each.columns.index(field.name)]}" for each in links]
    facts += [f"in {field.unit}".replace("in %", "a fraction, 1 being 100%")] if field.unit else []
    profile = None if is_sensitive(field) else field.profile
    if values := known_values(field, _ALL_VALUES):
        facts.append(" | ".join(_sample(each) for each in values))
    elif profile and field.kind == "text" and profile.common and not links_out(entity, field, model):
        facts.append(f"like {', '.join(_sample(each) for each in profile.common[:_SAMPLES])}")
    elif profile and profile.low is not None and field.role not in ("key", "flag"):
        facts.append(f"{to_cell(profile.low)} to {to_cell(profile.high)}"[:60])
    facts += ["some are null"] if profile and profile.missing else []
    facts += [f"repeated on every row of one {field.repeats_for}"] if field.repeats_for else []
    facts += [f"group by it only where {field.applies_to}"] if field.applies_to else []
    described = field.description or (f"= {_line(field.sql)}" if field.sql and len(field.sql) < 100 else None)
    said = _joined(*facts, described, f"also {', '.join(field.synonyms[:4])}" if field.synonyms else None)
    return f": {said}" if said else ""


def links_out(entity: Entity, field: Field, model: SemanticModel) -> bool:
    return any(each.table == entity.name and field.name in each.columns for each in model.relationships)


def _relevant_tables(case: Casefile) -> list[str]:
    """Those that the question or the last answer names, the tables between them, and then their neighbours."""
    model, links = case.executor.model, [each for each in linked(case).links if isinstance(each, Grounded)]
    rivals = Counter((each.start, each.end) for each in links)
    scores: Counter[str] = Counter()
    for table, start, end in {(each.table, each.start, each.end) for each in links}:
        scores[table] += (end - start) / rivals[start, end]  # type: ignore[assignment]
    earlier = " ".join(sql for exchange in case.history[-2:] for sql in exchange.sql).replace('"', " ").split()
    scores.update(name for name in model.entities if name in earlier)
    named = sorted(scores, key=lambda name: (-scores[name], name))
    graph, closest = case.parser.schema.graph, named[:_CLOSEST_TABLES]
    between = [hop.end for name in closest[1:] for hop in graph.path(closest[0], name) or ()]
    beside = [hop.end for name in closest for hop in sorted(graph.hops(name), key=lambda hop: hop.to_many)]
    largest = [] if named else sorted(model.entities, key=lambda name: -model.entities[name].rows)
    return list(dict.fromkeys([*closest, *between, *beside, *named, *largest]))


def _of(case: Casefile, *kinds: type) -> Iterator[Any]:
    links = linked(case).links
    for link in links:
        inside = any(
            o.start <= link.start and link.end <= o.end and o.end - o.start > link.end - link.start for o in links
        )
        if isinstance(link, kinds) and not inside:
            yield link


def within(blocks: Iterable[str], budget_chars: int) -> list[str]:
    kept: list[str] = []
    for block in blocks:
        if (budget_chars := budget_chars - len(block)) < 0:
            break
        kept.append(block)
    return kept


def _sample(value: object) -> str:
    text = str(value)
    return literal(text) if text == mention(text) and len(text) <= 60 else "long text"


def _joined(*parts: str | None) -> str:
    return "; ".join(_line(part) for part in parts if part)


def _line(text: str) -> str:
    return " ".join(text.split())
