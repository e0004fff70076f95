"""Which tables are one table, split by period or number: sales_jan, sales_feb."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import PurePosixPath

from tieout.warehouse.catalog import StoredColumn, StoredTable
from tieout.warehouse.names import snake_case
from tieout.warehouse.options import Place
from tieout.warehouse.sources import Source, stem_name

_MONTHS = re.compile(
    "jan(uary|uar|vier)?|feb(ruary|ruar|rero)?|mar(ch|s|zo)?|apr(il)?|may|jun[ei]?|jul[yi]?|aug(ust)?|sep(t|tember)?"
    "|o[ck]t(ober)?|nov(ember)?|de[cz](ember)?|märz|mai|enero|abril|mayo|junio|julio|agosto|septiembre|octubre"
    "|noviembre|diciembre|février|avril|juin|juillet|août|septembre|octobre|novembre|décembre"
)
_COUNTERS = frozenset({"q", "h", "fy", "w", "wk", "week", "m", "month", "p", "part", "sheet", "quarter"})
_VERSIONS = frozenset({"v", "ver", "version", "rev", "copy", "draft"})


@dataclass(frozen=True)
class Stack:
    name: str
    members: tuple[Source, ...]
    absent: tuple[str, ...]
    """Why each file that seems to belong is not a member."""

    @property
    def origin_column(self) -> str:
        taken = set().union(*map(_headings, self.members))
        return next(name for count in range(len(taken) + 1) if (name := "source_file" + "_" * count) not in taken)


def series_of(file: str, name: str) -> tuple[str, ...] | None:
    """The folder and the name with its periods and numbers blanked; None when it has none, or they count versions.

    >>> series_of("in/x.csv", "sales_april_2019"), series_of("x.csv", "budget_v2"), series_of("x.csv", "budget")
    (('in', 'sales', '#', '#'), None, None)
    """
    words = re.findall(r"\d+|[^\d_]+", name)
    pattern = ["#" if word.isdigit() or _MONTHS.fullmatch(word) else word for word in words]
    versioned = any(word in _VERSIONS and after == "#" for word, after in pairwise(pattern))
    if "#" not in pattern or versioned or re.search(r"\(\d{1,2}\)$", PurePosixPath(file).stem):
        return None
    return (str(PurePosixPath(file).parent), *pattern)


def find_stacks(sources: Sequence[Source], failures: Mapping[str, str]) -> Iterator[Stack]:
    series: dict[tuple[str, ...], list[Source]] = {}
    for source in sources:
        if (
            not source.load.is_database
            and source.part.position == 1
            and (key := series_of(source.file, source.naming.name))
        ):
            series.setdefault(key, []).append(source)
    for key, candidates in series.items():
        while candidates:
            usual = Counter(map(_headings, candidates)).most_common(1)[0]
            # One month with a column more or less still belongs, once other months have shown a series.
            members = [c for c in candidates if _overlap(_headings(c), usual[0]) >= (0.5 if usual[1] > 1 else 1)]
            candidates = [candidate for candidate in candidates if candidate not in members]
            siblings = {series_of(member.file, stem_name(member.file)) for member in members} - {None}
            absent = [
                f"{file} belongs in this table, but could not be read: {cause}. Correct or remove it, or add "
                f"{Place(file).line(ignore=True)} to tieout.yaml."
                for file, cause in failures.items()
                if series_of(file, stem_name(file)) in siblings
            ]
            if len(members) + len(absent) > 1:
                yield Stack(_stack_name(key), tuple(members), tuple(absent))


def stacked_table(stack: Stack, table: StoredTable) -> StoredTable:
    """The stack's own rows and profiles, with what is known about its members."""
    tables = [member.part.table for member in stack.members]
    set_aside: Counter[str] = Counter()
    for member in tables:
        set_aside.update(member.set_aside)
    doubts = [*stack.absent, *(member.doubt for member in tables if member.doubt), *_repeats(stack)]
    return replace(
        table,
        columns=(
            *(_stacked_column(stack, column) for column in table.columns[:-1]),
            replace(table.columns[-1], added=True),
        ),
        files=tuple(dict.fromkeys(member.file for member in stack.members)),
        set_aside=dict(set_aside),
        doubt=next(iter(doubts), None),
        notes=tuple(_stacked_notes(stack)),
        stale=" ".join(dict.fromkeys(member.stale for member in (*tables, table) if member.stale)) or None,
    )


def _stacked_notes(stack: Stack) -> Iterator[str]:
    origins: dict[str, list[str]] = {}
    for member in stack.members:
        for note in member.part.table.notes:
            origins.setdefault(note, []).append(member.origin)
    for note, (first, *others) in origins.items():
        yield f"{note} (From {first}{f' and {len(others):,} more' if others else ''}.)"


def _stacked_column(stack: Stack, column: StoredColumn) -> StoredColumn:
    name = column.name.casefold()
    own = {m: c for m in stack.members for c in m.part.table.columns if c.name.casefold() == name}
    units = sorted({c.unit for c in own.values() if c.unit})
    doubts = [c.doubt for c in own.values() if c.doubt]
    notes = dict.fromkeys(note for c in own.values() for note in c.notes)
    holder = next(iter(own))
    if len(units) > 1:
        doubts.append(f'"{column.name}" is in {" and ".join(units)} in different files, so it cannot be added up.')
    kinds = {c.kind: m for m, c in own.items() if c.profile.distinct}
    if "text" in kinds and not kinds.keys().isdisjoint({"decimal", "date", "timestamp"}):
        place = Place(kinds["text"].file, kinds["text"].part.label, column.name)
        kind = "number" if "decimal" in kinds else "date"
        doubts.append(
            f"{place} is text, unlike in other files. Correct it, or add {place.line(type=kind)} to tieout.yaml."
        )
    for member in (member for member in stack.members if member not in own):
        notes[f"{member.origin} has no such column, so its rows have no value."] = None
        if others := [c.name for c in member.part.table.columns if c.name.casefold() not in _headings(holder)]:
            line = Place(member.file, member.part.label, others[0]).line(name=f'"{column.name}"')
            doubts.append(
                f'{member.origin} has no column "{column.name}", but has "{others[0]}". If they are the same, add '
                f"{line} to tieout.yaml; if not, add {Place(member.file).line(stack=False)}."
            )
    return replace(
        column, unit=units[0] if len(units) == 1 else None, doubt=next(iter(doubts), None), notes=tuple(notes)
    )


def _repeats(stack: Stack) -> Iterator[str]:
    """One period saved twice, as sales_jan.csv and sales_jan.xlsx, would be counted twice."""
    seen: dict[str, Source] = {}
    for member in stack.members:
        if (first := seen.setdefault(member.naming.name, member)) is not member:
            yield (
                f"{first.origin} and {member.origin} seem to hold the same rows. Remove one, or add "
                f"{Place(member.file).line(ignore=True)} to tieout.yaml."
            )


def _stack_name(key: tuple[str, ...]) -> str:
    folder, *pattern = key
    following = [*pattern[1:], ""]
    words = [
        w for w, after in zip(pattern, following, strict=True) if w != "#" and not (w in _COUNTERS and after == "#")
    ]
    return "_".join(words) or snake_case(PurePosixPath(folder).name) or "data"


def _headings(source: Source) -> frozenset[str]:
    return frozenset(column.name.casefold() for column in source.part.table.columns)


def _overlap(first: frozenset[str], second: frozenset[str]) -> float:
    return len(first & second) / len(first | second)
