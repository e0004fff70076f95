"""What related tables settle about each other, as options for reading their files again."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from tieout.warehouse.catalog import StoredColumn
from tieout.warehouse.names import snake_case
from tieout.warehouse.options import FileOptions, agreed
from tieout.warehouse.sources import Source
from tieout.warehouse.stacks import Stack

Hint = tuple[Source, dict[str, Any]]
Column = tuple[Source, StoredColumn]

_KEY = re.compile(r".+(id|key|code|no|number|ref)|sku|zip")


def find_hints(sources: Sequence[Source], stacks: Sequence[Stack]) -> dict[str, FileOptions]:
    hints: dict[str, FileOptions] = {}
    for source, settings in (*_conventions(sources, stacks), *_keys(sources)):
        hint = FileOptions(**({"tables": {source.part.label: settings}} if source.part.label else settings))
        hints[source.file] = hints.get(source.file, FileOptions()).overlaid(hint)
    return hints


def _conventions(sources: Sequence[Source], stacks: Sequence[Stack]) -> Iterator[Hint]:
    """Sheets of one workbook, and files of one stack, write their dates and numbers the same way."""
    for source in (source for source in sources if source.part.wanted):
        related = [*source.load.parts, *(m.part for stack in stacks if source in stack.members for m in stack.members)]
        shown = agreed(part.shown for part in related)
        if settings := {name: shown[name] for name in source.part.wanted if name in shown}:
            yield source, settings


def _keys(sources: Sequence[Source]) -> Iterator[Hint]:
    """An id that has to be text in one table is text wherever it is joined to."""
    for group in _joined_columns(sources):
        examples = [text for _, column in group if column.kind == "text" for text in _examples(column)]
        if not any(map(str.isdecimal, examples)):
            continue
        widths = {len(text) if text.isdecimal() else 0 for text in examples}
        # A spreadsheet has often dropped the zeros from one side.
        padded = len(widths) == 1 and any(text.startswith("0") for text in examples)
        for source, column in group:
            if column.kind == "integer" and not column.doubt:
                yield source, {"columns": {column.name: {"digits": min(*widths, 40) if padded else 1}}}


def _examples(column: StoredColumn) -> list[str]:
    profile = column.profile
    return [str(value) for value in (profile.low, profile.high, *profile.common) if value is not None]


def _joined_columns(sources: Sequence[Source]) -> Iterator[list[Column]]:
    """Columns that a foreign key links, or whose names say that they are the same id."""
    named: dict[str, list[Column]] = {}
    tables = {(source.file, source.part.label.casefold()): source for source in sources}
    for source in sources:
        for column in source.part.table.columns:
            name = re.sub(r"[\W_]", "", column.name.casefold())
            if name == "id":
                name = re.sub("ies$", "y", snake_case(source.naming.name).replace("_", "")).removesuffix("s") + name
            if _KEY.fullmatch(name):
                named.setdefault(name, []).append((source, column))
        for key in source.part.table.foreign_keys:
            if target := tables.get((source.file, key.to_table.casefold())):
                for own, other in zip(key.columns, key.to_columns or target.part.table.primary_key, strict=False):
                    yield [*_column(source, own), *_column(target, other)]
    yield from named.values()


def _column(source: Source, name: str) -> list[Column]:
    return [(source, column) for column in source.part.table.columns if column.name.casefold() == name.casefold()]
