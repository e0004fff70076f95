"""Write tables that are already loaded as one, a stack."""

import re
from collections.abc import Sequence
from pathlib import Path

from tieout.warehouse.catalog import SNAPSHOT_DATE
from tieout.warehouse.loads import Member
from tieout.warehouse.quoting import identifier, literal
from tieout.warehouse.reading.cells import Format
from tieout.warehouse.reading.overlaps import REPEATED, remove_overlaps
from tieout.warehouse.reading.snapshots import Snapshots, could_be_snapshots, find_snapshots, last_day
from tieout.warehouse.reading.sql import decimal_type
from tieout.warehouse.reading.writer import Writer

_DECIMAL = re.compile(r"DECIMAL\((\d+),(\d+)\)")


def write_stack(folder: Path, members: Sequence[Member], origin_column: str, writer: Writer) -> None:
    """Members are added one at a time, so that a folder of daily files never has them all open."""
    types = _common_types(members) | {name: key.type for name, key in (members[0].keys | members[0].periods).items()}
    if dated := could_be_snapshots(members):
        types[SNAPSHOT_DATE] = "DATE"
    columns = ", ".join(f"NULL::{type_} AS {identifier(name)}" for name, type_ in types.items())
    writer.create(f"SELECT {columns}, '' AS {identifier(origin_column)} LIMIT 0")
    for member in members:
        own = {column.name.casefold(): identifier(column.name) for column in member.part.table.columns}
        given = member.keys | member.periods
        own |= {name.casefold(): literal(key.text) for name, key in given.items() if key.text is not None}
        if dated and (day := last_day(member)):
            own[SNAPSHOT_DATE] = literal(str(day))
        cells = ", ".join(own.get(name.casefold(), "NULL") for name in types)
        writer.db.execute(
            f"""ATTACH {literal(folder / f"{member.load}.duckdb")} AS member (READ_ONLY);
            INSERT INTO cache.t0 SELECT {cells}, {literal(member.origin)} FROM member.{member.part.stored_as};
            DETACH member"""
        )
    overlap, snapshots = remove_overlaps(writer.db, "cache.t0", members, origin_column), Snapshots(False, {})
    if dated and not overlap.removed:
        snapshots = find_snapshots(writer.db, "cache.t0", members, origin_column)
    if dated and not snapshots.proven:
        writer.db.execute(f"ALTER TABLE cache.t0 DROP COLUMN {SNAPSHOT_DATE}")
        del types[SNAPSHOT_DATE]
    formats = {
        name: Format(type_, "", doubt=snapshots.doubts.get(name))
        for name, type_ in (types | {origin_column: "VARCHAR"}).items()
    }
    exact = [name for name in types if any(member.options.for_column(name).letter_case for member in members)]
    rows = sum(member.part.table.rows for member in members) - overlap.removed
    writer.register("", rows, formats, [*exact, origin_column])
    writer.amend(set_aside={REPEATED: overlap.removed} if overlap.removed else {}, doubt=overlap.doubt)
    if overlap.removed:
        writer.note("Its files overlap, and a row that is in several counts once. `repeated_rows` overrides that.")


def _common_types(members: Sequence[Member]) -> dict[str, str]:
    """For each column, a type that holds every member's values. An empty column has no say."""
    names: dict[str, str] = {}
    found: dict[str, set[str]] = {}
    for member in members:
        for column, type_ in zip(member.part.table.columns, member.part.types, strict=True):
            types = found.setdefault(names.setdefault(column.name.casefold(), column.name), set())
            types.update([type_] if column.profile.missing < member.part.table.rows else [])
    return {name: _widest(types) for name, types in found.items()}


def _widest(types: set[str]) -> str:
    """
    >>> _widest({"BIGINT", "DECIMAL(21,2)", "DECIMAL(29,10)"}), _widest({"DATE", "TIMESTAMP"})
    ('DECIMAL(29,10)', 'TIMESTAMP')
    """
    if len(types) == 1 or types == {"DATE", "TIMESTAMP"}:
        return max(types)
    sizes = [(int(found[1]), int(found[2])) for type_ in types if (found := _DECIMAL.fullmatch(type_))]
    if not types or len(sizes) < len(types - {"BIGINT", "DOUBLE"}):
        return "VARCHAR"
    if "DOUBLE" in types:
        return "DOUBLE"
    return decimal_type(max(scale for _, scale in sizes), max(width - scale for width, scale in sizes))
