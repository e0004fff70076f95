"""What tieout.yaml can say about a file, for what the file itself does not settle."""

import codecs
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt, field_validator

DateOrder = Literal["day_first", "month_first"]
DecimalMark = Literal["point", "comma"]


class CellOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True)

    date_order: DateOrder | None = None
    """How to read 01/02/2024 in a column whose other dates do not say."""
    decimal_mark: DecimalMark | None = None
    """How to read 1.234 or 1,234 in a column whose other numbers do not say."""
    missing: tuple[str, ...] = ()
    """More values that mean "no value"."""
    letter_case: Literal["keep"] | None = None
    """Tell apart values that differ only in letter case."""

    def overlaid(self, other: BaseModel) -> Self:
        """These options with the other's on top, setting by setting."""
        return self.model_validate(_merge(self.model_dump(exclude_unset=True), other.model_dump(exclude_unset=True)))


class ColumnOptions(CellOptions):
    type: Literal["text", "number", "date"] | None = None
    """With number or date, cells that are not one are missing."""
    digits: Annotated[int, Field(ge=1, le=40)] | None = None
    """Make the column text and give whole numbers back their leading zeros, up to this length."""
    name: Annotated[str, Field(min_length=1)] | None = None
    scale: PositiveInt | None = None
    """What its numbers are multiplied by, such as 1000; 1 takes them as written."""
    fill_down: bool | None = None
    """Whether an empty cell means the same as the one above."""


class TableOptions(CellOptions):
    ignore: bool = False
    header_row: NonNegativeInt | None = None
    """Counted from 1; 0 when there are no headings."""
    total_rows: Literal["keep", "skip"] | None = None
    long_rows: Literal["skip"] | None = None
    """Leave out rows that have more cells than there are headings."""
    sections: bool | None = None
    """Whether a row with a single cell is the heading of the rows under it."""
    stack: bool = True
    repeated_rows: Literal["keep", "skip"] | None = None
    """What a stack does with rows that are also in another of its files."""
    columns: dict[str, ColumnOptions] = {}
    """By heading."""

    def for_column(self, heading: str) -> ColumnOptions:
        own = _lookup(self.columns, heading) or ColumnOptions()
        shared = {
            "date_order": own.date_order or self.date_order,
            "decimal_mark": own.decimal_mark or self.decimal_mark,
            "missing": own.missing + self.missing,
            "letter_case": own.letter_case or self.letter_case,
        }
        return own.model_copy(update=shared)


class FileOptions(TableOptions):
    encoding: str | None = None
    separator: Annotated[str, Field(pattern=r'^[^"\r\n]$')] | None = None
    tables: dict[str, TableOptions] = {}
    """By the name of a workbook's sheet or a database's table."""

    @field_validator("encoding")
    @classmethod
    def _known(cls, encoding: str | None) -> str | None:
        try:
            "".encode(codecs.lookup(encoding or "utf-8").name)
        except LookupError:
            raise ValueError(f"{encoding} is not a known encoding") from None
        return encoding

    def for_table(self, label: str) -> TableOptions:
        own = _lookup(self.tables, label)
        return self.overlaid(own) if own else self


def options_for(file: str, files: Mapping[str, FileOptions]) -> FileOptions:
    """Every entry whose glob matches, in order, and last the one that names the file."""
    options = FileOptions()
    for pattern in sorted(files, key=lambda pattern: pattern == file):
        if matches(file, pattern):
            options = options.overlaid(files[pattern])
    return options


def matches(file: str, pattern: str) -> bool:
    """
    >>> matches("2024/jan.csv", "*.csv"), matches("jan.csv", "**/*.csv"), matches("a [1].csv", "./a [1].csv")
    (True, True, True)
    """
    pattern = pattern.removeprefix("./")
    return file == pattern or fnmatchcase(file, pattern) or fnmatchcase(f"/{file}", pattern)


def agreed(conventions: Iterable[Mapping[str, str]]) -> dict[str, str]:
    """The settings that some of these show and none contradicts.

    >>> agreed([{"date_order": "day_first", "decimal_mark": "point"}, {"decimal_mark": "comma"}])
    {'date_order': 'day_first'}
    """
    pairs = {pair for shown in conventions for pair in shown.items()}
    names = [name for name, _ in pairs]
    return {name: value for name, value in sorted(pairs) if names.count(name) == 1}


@dataclass(frozen=True)
class Place:
    """A file, or a table or column in one, as a message names it."""

    file: str
    table: str = ""
    column: str = ""

    def __str__(self) -> str:
        where = f'"{self.table}" in {self.file}' if self.table else self.file
        return f'"{self.column}" of {where}' if self.column else where

    def line(self, **settings: Any) -> str:
        """The line of tieout.yaml that gives this place these settings.

        >>> print(Place("a.csv", column="Due").line(date_order="day_first"))
        `files: {"a.csv": {columns: {"Due": {date_order: day_first}}}}`
        """
        text = ", ".join(f"{name}: {_yaml(value)}" for name, value in settings.items())
        for level, name in (("columns", self.column), ("tables", self.table), ("files", self.file)):
            if name:
                text = f"{level}: {{{json.dumps(name, ensure_ascii=False)}: {{{text}}}}}"
        return f"`{text}`"


def _yaml(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _lookup(entries: Mapping[str, Any], name: str) -> Any:
    return next((entry for key, entry in entries.items() if key.strip().casefold() == name.strip().casefold()), None)


def _merge(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    return under | {
        key: _merge(under[key], value) if isinstance(value, dict) and key in under else value
        for key, value in over.items()
    }
