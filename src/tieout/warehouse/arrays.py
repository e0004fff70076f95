"""A large result as one numpy array for each column."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tieout.warehouse.catalog import Kind

_STORAGE: dict[Kind, tuple[str, Any]] = {
    "integer": ("int64", 0),
    "decimal": ("float64", np.nan),
    "boolean": ("bool", False),
    "date": ("datetime64[D]", np.datetime64("NaT")),
    "timestamp": ("datetime64[us]", np.datetime64("NaT")),
    "text": ("int32", -1),
}


@dataclass(frozen=True, eq=False)
class Array:
    name: str
    kind: Kind
    """Never "time" or "other": those come as text."""
    values: NDArray[Any]
    """int64, float64, bool, datetime64[D] or datetime64[us]; for text, int32 positions in `labels`.
    A missing value is 0, NaN, False, NaT or -1."""
    missing: NDArray[np.bool_]
    labels: Sequence[str] = ()
    """The distinct texts, in order of first appearance."""


@dataclass(frozen=True, eq=False)
class Arrays:
    columns: tuple[Array, ...]
    truncated: bool
    sql: str
    warnings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def rows(self) -> int:
        return len(self.columns[0].values)


def load_array(name: str, kind: Kind, stem: Path) -> Array:
    """Read what the worker saved."""
    with np.load(stem.with_suffix(".npz")) as saved:
        labels = json.loads(stem.with_suffix(".json").read_bytes()) if kind == "text" else ()
        return _array(name, kind, saved["values"], saved["missing"], labels)


def _array(name: str, kind: Kind, values: NDArray[Any], missing: NDArray[np.bool_], labels: Sequence[str]) -> Array:
    dtype, blank = _STORAGE[kind]
    values[missing] = blank
    return Array(name, kind, values.astype(dtype, copy=False), missing, labels)
