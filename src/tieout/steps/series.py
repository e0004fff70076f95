"""What the explain and forecast steps share: a source for a subject, and the form of its figure."""

from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

from tieout.analysis.dates import dates_of
from tieout.analysis.forms import Form, form_of, summed_level
from tieout.analysis.subject import Source, Subject, defining, require_history
from tieout.semantic.levels import is_snapshot
from tieout.semantic.model import Field
from tieout.semantic.query import Column
from tieout.steps.plan import Data

_memos: WeakKeyDictionary[Data, dict[object, Any]] = WeakKeyDictionary()
"""A turn's planner and its step read the same dates."""


def open_source(subject: Subject, data: Data) -> tuple[Source, Form]:
    model = defining(data.model, subject.defines)
    require_history(subject, model)
    form = form_of(subject, model)
    source = Source(defining(model, form.defines), data.fetch_sql, _memos.setdefault(data, {}))
    if (level := summed_level(subject, model)) and _holds_snapshots(level, subject.time, source):
        form = replace(form, adds=False, level=True)
    return source, form


def _holds_snapshots(level: Field, time: Column, source: Source) -> bool:
    """Its rows are the same things again on each date, and not events that have an identity of their own."""
    entity, dates = source.model.entities[time.table], dates_of(time, source)
    regular = dates.weekday is not None or dates.are_periods
    return is_snapshot(entity, level) or time.name in entity.key or (regular and not (entity.key and entity.label))
