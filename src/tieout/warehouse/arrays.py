"""A large result as one numpy array for each column."""

import json
from collections.abc import Iterable, Sequence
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


def gather_arrays(
    names: Sequence[str], kinds: Sequence[Kind], batches: Iterable[Sequence[Sequence[Any]]], max_rows: int, sql: str
) -> Arrays:
    """From at least one batch of Python values, each batch a sequence of columns."""
    kinds = [kind if kind in _STORAGE else "text" for kind in kinds]
    labels: list[dict[str, int]] = [{} for _ in kinds]
    parts: list[list[tuple[NDArray[Any], NDArray[np.bool_]]]] = [[] for _ in kinds]
    rows = 0
    for batch in batches:
        for cells, kind, codes, own in zip(batch, kinds, labels, parts, strict=True):
            own.append(_packed(cells[: max_rows - rows], kind, codes))
        rows += len(batch[0])
    columns = (
        _array(name, kind, np.concatenate([v for v, _ in own]), np.concatenate([m for _, m in own]), list(codes))
        for name, kind, codes, own in zip(names, kinds, labels, parts, strict=True)
    )
    return Arrays(tuple(columns), rows > max_rows, sql)


def _packed(cells: Sequence[Any], kind: Kind, codes: dict[str, int]) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    missing = np.array([cell is None for cell in cells], bool)
    present = [cell for cell in cells if cell is not None] if missing.any() else cells
    values = np.zeros(len(cells), _STORAGE[kind][0])
    values[~missing] = [codes.setdefault(str(cell), len(codes)) for cell in present] if kind == "text" else present
    return values, missing


def _array(name: str, kind: Kind, values: NDArray[Any], missing: NDArray[np.bool_], labels: Sequence[str]) -> Array:
    dtype, blank = _STORAGE[kind]
    values[missing] = blank
    return Array(name, kind, values.astype(dtype, copy=False), missing, labels)
