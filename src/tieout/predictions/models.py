"""Fitted models. Each gives margins (log-odds, or the number itself), splits them by input, and is stored as text."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from tieout.predictions.booster import CONTRIBUTIONS, MARGINS, Booster
from tieout.predictions.inputs import Floats, Input

_ROWS_PER_THREAD = 20_000


class Model(Protocol):
    def margins(self, rows: Floats) -> Floats:
        """By row and output. There is one output, or one for each of three or more classes."""

    def contributions(self, rows: Floats) -> Floats:
        """By row, output and input, with what a typical row gets as a last input. They add up to the margins."""

    @property
    def text(self) -> str: ...


@dataclass(frozen=True)
class Trees:
    text: str
    """LightGBM's own format."""

    @cached_property
    def _booster(self) -> Booster:
        return Booster(self.text)

    def margins(self, rows: Floats) -> Floats:
        return self._predict(rows, MARGINS).reshape(len(rows), -1)

    def contributions(self, rows: Floats) -> Floats:
        return self._predict(rows, CONTRIBUTIONS).reshape(len(rows), -1, rows.shape[1] + 1)

    def _predict(self, rows: Floats, what: int) -> Floats:
        # Threads that wait for each other on a busy machine cost far more than they save on a few rows.
        threads = 1 if len(rows) <= _ROWS_PER_THREAD else 0
        return self._booster.predict(rows, what, threads)


@dataclass(frozen=True)
class Design:
    """Turns the matrix into terms: a standardised number and whether it is missing, or one for each category."""

    widths: Sequence[int]
    """For a category, how many values it may take. For a number, 0."""
    centres: Sequence[float]
    scales: Sequence[float]

    @classmethod
    def of(cls, inputs: Sequence[Input], rows: Floats) -> "Design":
        known = np.ma.masked_invalid(rows)
        scales = known.std(axis=0).filled(0)
        widths = [len(each.values) + 2 if each.kind == "category" else 0 for each in inputs]
        return cls(widths, known.mean(axis=0).filled(0).tolist(), np.where(scales > 0, scales, 1).tolist())

    @cached_property
    def starts(self) -> np.ndarray:
        return np.cumsum([0, *(width or 2 for width in self.widths)])

    def terms(self, rows: Floats) -> tuple[np.ndarray, Floats]:
        """Each input of a row has one term that is not zero. These are its position and its value."""
        widths, positions, values = np.array(self.widths), np.empty(rows.shape, np.int32), np.empty(rows.shape)
        # All at once, the steps between would take five times the memory of the rows.
        for start in range(0, len(rows), _ROWS_PER_THREAD):
            some = slice(start, start + _ROWS_PER_THREAD)
            missing = np.isnan(rows[some])
            offsets = np.where(missing, np.where(widths > 0, widths - 1, 1), np.where(widths > 0, rows[some], 0))
            positions[some] = self.starts[:-1] + offsets
            values[some] = np.where(missing | (widths > 0), 1.0, (rows[some] - self.centres) / self.scales)
        return positions, values


@dataclass(frozen=True)
class Linear:
    design: Design
    weights: Floats
    """By term and output."""
    intercepts: Floats
    typical: Floats
    """By input and output, the mean of what it adds over the rows learnt from."""

    def margins(self, rows: Floats) -> Floats:
        chunks = np.array_split(rows, len(rows) // _ROWS_PER_THREAD + 1)
        return np.concatenate([self._added(chunk).sum(axis=1) + self.intercepts for chunk in chunks])

    def contributions(self, rows: Floats) -> Floats:
        base = np.broadcast_to(self.intercepts + self.typical.sum(axis=0), (len(rows), 1, len(self.intercepts)))
        return np.concatenate([self._added(rows) - self.typical, base], axis=1).transpose(0, 2, 1)

    @property
    def text(self) -> str:
        design = [self.design.widths, self.design.centres, self.design.scales]
        return json.dumps([design, self.weights.tolist(), self.intercepts.tolist(), self.typical.tolist()])

    def _added(self, rows: Floats) -> Floats:
        positions, values = self.design.terms(rows)
        added: Floats = self.weights[positions] * values[:, :, None]
        return added


def load_model(learner: str, text: str) -> Model:
    if learner == "lightgbm":
        return Trees(text)
    design, *arrays = json.loads(text)
    return Linear(Design(*design), *map(np.array, arrays))
