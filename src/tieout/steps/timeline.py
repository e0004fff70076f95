"""Report a turn's plan, calls and subagents as events."""

import itertools
import threading
import time
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from tieout.answer import Route
from tieout.errors import TieoutError
from tieout.events import (
    Emit,
    PlanEvent,
    PlannedStep,
    SubagentEndEvent,
    SubagentStartEvent,
    Todo,
    Tool,
    ToolEndEvent,
    ToolStartEvent,
)

_subagent: ContextVar[str | None] = ContextVar("subagent", default=None)


class Timeline:
    """Thread-safe."""

    def __init__(self, emit: Emit) -> None:
        self.emit = emit
        self.route: Route = "parser"
        self.todos: tuple[Todo, ...] = ()
        self._planned: dict[Hashable, PlannedStep] = {}
        self._started: set[str] = set()
        self._ids = (f"call_{number}" for number in itertools.count(1))
        self._lock = threading.RLock()

    def hand_over(self, route: Route) -> None:
        """Another planner takes the turn, with a plan of its own."""
        with self._lock:
            self.route, self.todos, self._planned = route, (), {}

    def has(self, step: Hashable) -> bool:
        return step in self._planned

    def plan(self, steps: Mapping[Any, tuple[Tool, str]], todos: Sequence[Todo] | None = None) -> None:
        """Add steps, each with its tool and label."""
        with self._lock:
            for step, (tool, label) in steps.items():
                self._planned[step] = PlannedStep(call_id=next(self._ids), tool=tool, label=label)
            self.todos = self.todos if todos is None else tuple(todos)
            if steps or todos is not None:
                self.emit(PlanEvent(route=self.route, steps=tuple(self._planned.values()), todos=self.todos))

    @contextmanager
    def step(self, step: Hashable, given: dict[str, Any]) -> Iterator[dict[str, Any]]:
        """Brackets a planned step. What is put in the dictionary is reported as its output."""
        with self._lock:
            if self._planned[step].call_id in self._started:  # It failed before, and each call has an id of its own.
                self.plan({step: (self._planned[step].tool, self._planned[step].label)})
            self._started.add((planned := self._planned[step]).call_id)
        with self._reported(planned, given) as output:
            yield output

    @contextmanager
    def call(self, tool: Tool, label: str, given: dict[str, Any]) -> Iterator[dict[str, Any]]:
        """Brackets work that is no part of the plan, such as a request to a model."""
        with self._reported(PlannedStep(call_id=self._new_id(), tool=tool, label=label), given) as output:
            yield output

    @contextmanager
    def subagent(self, task: str) -> Iterator[None]:
        call_id, started = self._new_id(), time.perf_counter()
        self.emit(SubagentStartEvent(call_id=call_id, task=task))
        outer = _subagent.set(call_id)
        try:
            yield
        finally:
            _subagent.reset(outer)
            self.emit(SubagentEndEvent(call_id=call_id, elapsed_ms=elapsed_ms(started)))

    def _new_id(self) -> str:
        with self._lock:
            return next(self._ids)

    @contextmanager
    def _reported(self, call: PlannedStep, given: dict[str, Any]) -> Iterator[dict[str, Any]]:
        started, parent = time.perf_counter(), _subagent.get()
        self.emit(ToolStartEvent(**dict(call), input=given, parent=parent))
        output: dict[str, Any] = {}
        error: str | None = "It did not finish."
        try:
            yield output
            error = None
        except TieoutError as cause:
            error = str(cause)
            raise
        finally:
            spent = elapsed_ms(started)
            self.emit(
                ToolEndEvent(
                    call_id=call.call_id, tool=call.tool, elapsed_ms=spent, output=output, error=error, parent=parent
                )
            )


def elapsed_ms(started: float) -> float:
    return round(1000 * (time.perf_counter() - started), 1)
