"""Which tables are one table, split by period or number (sales_jan, sales_feb) or into partitions."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import PurePosixPath

from tieout.warehouse.catalog import StoredColumn, StoredTable
from tieout.warehouse.loads import Constant
from tieout.warehouse.names import snake_case
from tieout.warehouse.options import Place
from tieout.warehouse.partitions import is_generated, partition_of, typed
from tieout.warehouse.periods import MONTH, periods_of, words_of
from tieout.warehouse.sources import UPLOADS, Source, stem_name

_COUNTERS = frozenset({"q", "h", "fy", "w", "wk", "week", "m", "month", "p", "part", "sheet", "quarter"})
_VERSIONS = frozenset({"v", "ver", "version", "rev", "copy", "draft"})

Series = Callable[[str, str], tuple[str, ...] | None]
"""From a file and its table's name, what it has in common with the rest of its stack."""


@dataclass(frozen=True)
class Stack:
    name: str
    members: tuple[Source, ...]
    absent: tuple[str, ...]
    """Why its members may not be the right files: one that seems to belong is not among them, or a log lists them."""
    home: str
    """The path that it is named for: a member's file, or the folder of all its partitions."""
    is_partitioned: bool = False

    @cached_property
    def keys(self) -> dict[str, list[Constant]]:
        """The columns that its folders give it, with each member's value. A column of the files outranks them."""
        found = [each.values for m in self.members if self.is_partitioned and (each := partition_of(m.file))]
        own = set().union(*map(_headings, self.members))
        names = [name for each in found[:1] for name in each if name.casefold() not in own]
        return {name: typed([each[name] for each in found]) for name in names}

    @cached_property
    def periods(self) -> dict[str, list[Constant]]:
        """The columns that its members' names give it, if they have no dates of their own."""
        columns = [column for member in self.members for column in member.part.table.columns]
        if self.is_partitioned or any(column.kind in ("date", "timestamp") for column in columns):
            return {}
        own = {word for column in columns for word in words_of(snake_case(column.name))}
        found = periods_of([member.naming.name for member in self.members])
        return {} if own & found.keys() else found

    def origin(self, member: Source) -> str:
        """What its rows remember."""
        if not self.is_partitioned:
            return member.origin
        folder = PurePosixPath(member.file).parent.relative_to(self.home)
        return f"{str(folder).encode(errors='replace').decode()}/{member.origin}"

    @property
    def origin_column(self) -> str:
        taken = set().union(*map(_headings, self.members), map(str.casefold, self.keys))
        return next(name for count in range(len(taken) + 1) if (name := "source_file" + "_" * count) not in taken)


def series_of(file: str, name: str) -> tuple[str, ...] | None:
    """The folder and the name with its periods and numbers blanked; None when it has none, or they count versions.

    >>> series_of("in/x.csv", "sales_april_2019"), series_of("x.csv", "budget_v2"), series_of("x.csv", "budget")
    (('in', 'sales', '#', '#'), None, None)
    """
    words = words_of(name)
    pattern = ["#" if word.isdigit() or MONTH.fullmatch(word) else word for word in words]
    versioned = any(word in _VERSIONS and after == "#" for word, after in pairwise(pattern))
    if "#" not in pattern or versioned or re.search(r"\(\d{1,2}\)$", PurePosixPath(file).stem):
        return None
    return (str(PurePosixPath(file).parent), *pattern)


def find_stacks(sources: Sequence[Source], failures: Mapping[str, str]) -> Iterator[Stack]:
    """Those of one folder come first, since a partitioned table may take in their members."""
    within: list[set[Source]] = []
    for key, candidates in _with_uploads(_grouped(sources, series_of)).items():
        for members in _alike(candidates):
            if len(members) + len(absent := _absent(members, failures, series_of)) > 1:
                within.append(set(members))
                yield Stack(_stack_name(key), members, absent, members[0].file)
    for (folder, _, *pattern), candidates in _grouped(sources, _partitioned_series).items():
        for members in _alike(candidates) if pattern else [tuple(candidates)]:
            absent = _absent(members, failures, _partitioned_series)
            if not pattern or (len(members) + len(absent) > 1 and set(members) not in within):
                yield Stack(_stack_name((folder, *pattern)), members, absent, folder, is_partitioned=True)


def _partitioned_series(file: str, name: str) -> tuple[str, ...] | None:
    """The partitions' folder, their keys, and the name with its numbers blanked, unless a program made it up."""
    if (partition := partition_of(file)) is None:
        return None
    pattern = () if is_generated(name) else (series_of(file, name) or ("", name))[1:]
    return (partition.folder, "/".join(partition.values), *pattern)


def _grouped(sources: Sequence[Source], series: Series) -> dict[tuple[str, ...], list[Source]]:
    groups: dict[tuple[str, ...], list[Source]] = {}
    for source in sources:
        if (
            not source.load.is_database
            and source.part.position == 1
            and (key := series(source.file, source.naming.name))
        ):
            groups.setdefault(key, []).append(source)
    return groups


def _with_uploads(groups: dict[tuple[str, ...], list[Source]]) -> dict[tuple[str, ...], list[Source]]:
    """An upload could not be put beside the other files of its series, but belongs with them."""
    for key in [key for key in groups if key[0] == UPLOADS]:
        homes = [other for other in groups if other != key and other[1:] == key[1:]]
        if len(homes) == 1:
            groups[homes[0]] += groups.pop(key)
    return groups


def _alike(candidates: list[Source]) -> Iterator[tuple[Source, ...]]:
    while candidates:
        usual = Counter(map(_headings, candidates)).most_common(1)[0]
        # One month with a column more or less still belongs, once other months have shown a series.
        members = [c for c in candidates if _overlap(_headings(c), usual[0]) >= (0.5 if usual[1] > 1 else 1)]
        candidates = [candidate for candidate in candidates if candidate not in members]
        yield tuple(members)


def _absent(members: Sequence[Source], failures: Mapping[str, str], series: Series) -> tuple[str, ...]:
    siblings = {series(member.file, stem_name(member.file)) for member in members} - {None}
    return tuple(
        f"{file} belongs in this table, but could not be read: {cause}. Correct or remove it, or add "
        f"{Place(file).line(ignore=True)} to tieout.yaml."
        for file, cause in failures.items()
        if series(file, stem_name(file)) in siblings
    )


def stacked_table(stack: Stack, table: StoredTable) -> StoredTable:
    """The stack's own rows and profiles, with what is known about its members."""
    tables = [member.part.table for member in stack.members]
    set_aside = Counter(table.set_aside)
    for member in tables:
        set_aside.update(member.set_aside)
    doubts = [*stack.absent, *(member.doubt for member in tables if member.doubt), *_repeats(stack), table.doubt]
    own = set().union(*map(_headings, stack.members))
    return replace(
        table,
        columns=tuple(
            _stacked_column(stack, each)
            if each.name.casefold() in own
            else replace(each, added=each.name not in stack.keys)
            for each in table.columns
        ),
        files=tuple(dict.fromkeys(member.file for member in stack.members)),
        set_aside=dict(set_aside),
        doubt=next(iter(doubts), None),
        notes=(*table.notes, *_stacked_notes(stack)),
        stale=" ".join(dict.fromkeys(member.stale for member in (*tables, table) if member.stale)) or None,
    )


def _stacked_notes(stack: Stack) -> Iterator[str]:
    origins: dict[str, list[str]] = {}
    for member in stack.members:
        for note in member.part.table.notes:
            origins.setdefault(note, []).append(stack.origin(member))
    for note, (first, *others) in origins.items():
        yield f"{note} (From {first}{f' and {len(others):,} more' if others else ''}.)"


def _stacked_column(stack: Stack, column: StoredColumn) -> StoredColumn:
    name = column.name.casefold()
    own = {m: c for m in stack.members for c in m.part.table.columns if c.name.casefold() == name}
    units = sorted({c.unit for c in own.values() if c.unit})
    doubts = [c.doubt for c in (*own.values(), column) if c.doubt]
    notes = dict.fromkeys(note for c in (column, *own.values()) for note in c.notes)
    merged = tuple(dict.fromkeys(each for c in (column, *own.values()) for each in c.merged))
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
        notes[f"{stack.origin(member)} has no such column, so its rows have no value."] = None
        if others := [c.name for c in member.part.table.columns if c.name.casefold() not in _headings(holder)]:
            line = Place(member.file, member.part.label, others[0]).line(name=f'"{column.name}"')
            doubts.append(
                f'{stack.origin(member)} has no column "{column.name}", but has "{others[0]}". If they are the same, '
                f"add {line} to tieout.yaml; if not, add {Place(member.file).line(stack=False)}."
            )
    return replace(
        column,
        unit=units[0] if len(units) == 1 else None,
        doubt=next(iter(doubts), None),
        notes=tuple(notes),
        merged=merged,
    )


def _repeats(stack: Stack) -> Iterator[str]:
    """One period saved twice, as sales_jan.csv and sales_jan.xlsx, would be counted twice."""
    seen: dict[tuple[PurePosixPath, str], Source] = {}
    for member in stack.members:
        if (first := seen.setdefault((PurePosixPath(member.file).parent, member.naming.name), member)) is not member:
            yield (
                f"{first.origin} and {member.origin} seem to hold the same rows. Remove one, or add "
                f"{Place(member.file).line(ignore=True)} to tieout.yaml."
            )


def _stack_name(key: tuple[str, ...]) -> str:
    folder, *pattern = key
    following = [*pattern, ""][1:]
    words = [
        w for w, after in zip(pattern, following, strict=True) if w != "#" and not (w in _COUNTERS and after == "#")
    ]
    return "_".join(words) or snake_case(PurePosixPath(folder).name) or "data"


def _headings(source: Source) -> frozenset[str]:
    return frozenset(column.name.casefold() for column in source.part.table.columns)


def _overlap(first: frozenset[str], second: frozenset[str]) -> float:
    return len(first & second) / len(first | second)
