"""Find tables, columns and values that the prompt had no room for."""

from typing import Any

from rapidfuzz import fuzz, process

from tieout.agent.briefing import in_full
from tieout.agent.casefile import Casefile
from tieout.agent.masking import Mask
from tieout.errors import QueryError
from tieout.linking.meanings import Grounded, Stored
from tieout.semantic.model import Entity, Field
from tieout.semantic.privacy import is_sensitive
from tieout.steps.cells import mention
from tieout.warehouse.guard.closest import did_you_mean

_MATCHES = 12
_VALUES = 25


def look_up(case: Casefile, mask: Mask, text: str, table: str | None, column: str | None) -> dict[str, Any]:
    model = case.executor.model
    if table is None:
        return _anywhere(case, mask, text)
    if (entity := model.entities.get(table)) is None:
        raise QueryError(f'There is no table "{table}".{did_you_mean(table, model.entities)}')
    if column is None:
        wanted = [(table, name) for name in _nearest(text, list(entity.fields), _MATCHES)]
        return {"table": mask.text(in_full(entity, model, wanted))}
    if (field := entity.fields.get(column)) is None:
        raise QueryError(f'{table} has no column "{column}".{did_you_mean(column, entity.fields)}')
    values = list(case.values(table, column) if field.sql is None else field.values)
    return {"values": [_shown(each, field, mask) for each in _nearest(text, values, _VALUES)]}


def _anywhere(case: Casefile, mask: Mask, text: str) -> dict[str, Any]:
    model, links = case.executor.model, case.parser.linker.link(text[:200]).links
    values = [
        {"in": f"{at.table}.{at.name}", "value": _shown(value, model.field(at.table, at.name), mask)}
        for link in links
        if isinstance(link, Stored) and (at := link.column)
        for value in link.values[:3]
    ]
    columns = {
        f"{entity.name}.{name}": _words(entity, name) for entity in model.entities.values() for name in entity.fields
    }
    near = process.extract(
        text, columns, scorer=fuzz.token_set_ratio, processor=str.lower, limit=_MATCHES, score_cutoff=60
    )
    tables = list(dict.fromkeys(each.table for each in links if isinstance(each, Grounded)))
    return {"tables": tables[:_MATCHES], "columns": [name for _, _, name in near], "values": values[:_MATCHES]}


def _words(entity: Entity, name: str) -> str:
    return " ".join([entity.words, entity.fields[name].words, *entity.fields[name].synonyms])


def _nearest(text: str, among: list[str], most: int) -> list[str]:
    if not text:
        return among[:most]
    return [each for each, _, _ in process.extract(text, among, scorer=fuzz.WRatio, processor=str.lower, limit=most)]


def _shown(value: object, field: Field, mask: Mask) -> str:
    return mention(str(mask.hide(value) if is_sensitive(field) else mask.text(str(value))))
