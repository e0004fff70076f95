"""A predictor's inputs, and how columns become the matrix that it reads."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from hashlib import blake2b
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from tieout.answer import Cell
from tieout.predictions.results import InputKind, InputSchema, Label
from tieout.semantic.kinds import MONTHS
from tieout.warehouse.arrays import Array

Floats = NDArray[np.float64]
Positions = NDArray[np.intp]
Hashes = NDArray[np.uint64]
Columns = Mapping[str, Array]
Part = Literal["hour", "weekday", "month"]

EPOCH = datetime(1970, 1, 1)
PART_VALUES = {
    "weekday": ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"),
    "month": tuple(MONTHS),
}
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Input(BaseModel, frozen=True):
    """One column of the matrix: a number, a date in days since 1970, 0 or 1, or a position in `values`."""

    name: str
    words: str
    kind: InputKind
    column: str
    part: Part | None = None
    since: str | None = None
    """Another date. The input is then the days from that one to `column`."""
    unit: str | None = None
    values: tuple[str, ...] = ()
    """Any other value takes the position after the last."""
    low: float | None = None
    high: float | None = None

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column, self.since) if self.since else (self.column,)

    @cached_property
    def positions(self) -> dict[str, int]:
        return {value: at for at, value in enumerate(self.values)}

    def read(self, columns: Columns) -> Floats:
        array = columns[self.column]
        if self.kind == "category" and not self.part:
            codes, labels = coded(array)
            known = [self.positions.get(str(label), len(self.values)) for label in labels]
            return np.array([*known, np.nan], dtype=float)[codes]
        return self.derive(numbers(array), numbers(columns[self.since]) if self.since else None)

    def derive(self, values: Floats, since: Floats | None = None) -> Floats:
        """
        >>> Input(name="d", words="d", kind="category", column="d", part="weekday").derive(np.array([4.5]))  # Monday
        array([0.])
        """
        if since is not None:
            return values - since
        if self.part == "hour":
            hours: Floats = np.round(values * 86_400) // 3_600 % 24
            return hours
        if self.part == "weekday":
            weekdays: Floats = (np.floor(values) + 3) % 7  # 1970 began on a Thursday.
            return weekdays
        if self.part == "month":
            months = np.floor(np.nan_to_num(values)).astype("datetime64[D]").astype("datetime64[M]").astype(int)
            return np.where(np.isnan(values), np.nan, months % 12)
        return values

    def show(self, value: float) -> Cell:
        if np.isnan(value):
            return None
        if self.kind == "category":
            return self.values[int(value)] if value < len(self.values) else "an uncommon value"
        if self.kind == "date":
            return (EPOCH + timedelta(seconds=round(value * 86_400))).isoformat().removesuffix("T00:00:00")
        return bool(value) if self.kind == "flag" else int(value) if value == int(value) else float(value)

    def described(self) -> InputSchema:
        low, high = (None if end is None else self.show(end) for end in (self.low, self.high))
        return InputSchema(
            name=self.name, words=self.words, kind=self.kind, unit=self.unit, values=[*self.values], low=low, high=high
        )


def matrix(inputs: Sequence[Input], columns: Columns) -> Floats:
    rows = len(columns[inputs[0].column].values)
    filled = np.empty((rows, len(inputs)))
    for at, each in enumerate(inputs):
        filled[:, at] = each.read(columns)
    return filled


def numbers(array: Array) -> Floats:
    """Dates are days since 1970. What is missing or infinite is NaN."""
    if array.kind in ("date", "timestamp"):
        values = (array.values - np.datetime64(0, "D")) / np.timedelta64(1, "D")
    else:
        values = array.values.astype(float)
    return np.where(array.missing | ~np.isfinite(values), np.nan, values)


def coded(array: Array) -> tuple[Positions, Sequence[Label]]:
    """Each row's position among the distinct values, or -1 where it is missing."""
    if array.kind == "text":
        return array.values.astype(np.intp), array.labels
    distinct, positions = np.unique(array.values[~array.missing], return_inverse=True)
    codes = np.full(len(array.values), -1)
    codes[~array.missing] = positions
    return codes, distinct.tolist()


def value_at(array: Array, row: int) -> Any:
    if array.missing[row]:
        return None
    return array.labels[array.values[row]] if array.kind == "text" else array.values[row].item()


def taken(columns: Columns, rows: Positions) -> dict[str, Array]:
    return {
        name: Array(name, each.kind, each.values[rows], each.missing[rows], each.labels)
        for name, each in columns.items()
    }


def row_hashes(arrays: Sequence[Array]) -> Hashes:
    """Equal for equal rows, in any process and any order of rows. Stored predictors rely on that."""
    hashes = np.zeros(len(arrays[0].values), np.uint64)
    for array in arrays:
        if array.kind == "text":
            digests = b"".join(blake2b(label.encode(), digest_size=8).digest() for label in (*array.labels, "\0"))
            bits = np.frombuffer(digests, "<u8")[array.values]
        elif array.kind == "integer" and np.abs(array.values).max(initial=0) > 2**53:
            bits = np.where(np.abs(array.values) > 2**53, array.values.view(np.uint64), numbers(array).view(np.uint64))
        else:
            bits = numbers(array).view(np.uint64)
        hashes = (hashes ^ bits ^ (bits >> np.uint64(32))) * _MIXER + _MIXER
        hashes ^= hashes >> np.uint64(29)
    return hashes
