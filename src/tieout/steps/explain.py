"""The explain step: where a measure's change between two periods came from."""

from dataclasses import dataclass, replace
from typing import ClassVar

from tieout.analysis.arguments import dimension_from, span_from, subject_from
from tieout.analysis.attribution import Move, Split
from tieout.analysis.comparison import Comparison
from tieout.analysis.dates import Dates, dates_of, last_date_in
from tieout.analysis.dimensions import Dimension, dimensions_of
from tieout.analysis.forms import Form
from tieout.analysis.spans import DAY, Span, Unit
from tieout.analysis.subject import CannotAnalyse, Names, Source, Subject, require_one_currency
from tieout.events import Tool
from tieout.semantic.model import SemanticModel
from tieout.semantic.query import Column
from tieout.semantic.reading.constants import day, listed
from tieout.steps.evidence import Computed
from tieout.steps.explain_tables import Line, lines_of, parts_table, totals_table
from tieout.steps.plan import Computation, Data
from tieout.steps.series import open_source

_LONGEST_DAYS = 36_525


@dataclass(frozen=True)
class Explanation(Computed):
    names: Names
    form: Form
    noun: str
    """What one of the rows behind the measure is."""
    before: Span
    after: Span
    cut: str | None
    """Why the periods are shorter than those asked for, if they are."""
    lengths: tuple[Unit, int, int] | None
    """The days, or the weeks, that each period has rows for. None where a period's length does not matter."""
    strays: str | None
    silences: tuple[Span, ...]
    """Unusually long runs of days, within the two periods, on which the table has no rows."""
    whole: Move
    split: Split | None
    lines: tuple[Line, ...]
    """The rows of the first table, when there is a split."""
    chosen: bool
    """The dimension was found, and not asked for."""
    others: tuple[Dimension, ...]
    """The familiar dimensions that were compared and are not shown."""
    inner: Split | None
    """Where the change lies within the split's first leader."""
    turnover: tuple[int, int] | None
    """For a distinct count, the values lost and gained."""
    year_earlier: Move | None
    """The same two periods a year earlier."""


@dataclass(frozen=True)
class ExplainChange(Computation[Explanation]):
    tool: ClassVar[Tool] = "explain"

    subject: Subject
    period: Span
    baseline: Span | None = None
    """None is the period before."""
    by: Dimension | None = None
    """None searches every dimension."""

    def label(self, model: SemanticModel) -> str:
        return f"Explain the change in {self.subject.names(model).measure} {self.period.when}"

    def perform(self, data: Data) -> Explanation:
        source, form = open_source(self.subject, data)
        require_one_currency(self.subject.query(), source.model)
        names, time, dates = self.subject.names(data.model), self.subject.time, dates_of(self.subject.time, source)
        covered = dates.covered(data.model)
        try:
            before, after, cut = _like_for_like(self.baseline, self.period, covered, names.time, whole=form.level)
        except CannotAnalyse as cause:
            raise CannotAnalyse(f"{cause} {dates.strays_noted or ''}".strip()) from None
        if form.level:
            before, after = (_closing(each, time, source) for each in (before, after))
        comparison = Comparison(source, self.subject, form, before, after)
        whole, totals = comparison.whole()
        _require_values(whole, before, after, names)
        if self.by is None:
            split, compared = comparison.search(dimensions_of(self.subject, source.model), whole) or (None, [])
        else:
            split, compared = comparison.by(self.by, whole), [self.by]
        tables, inner = [], None
        if split is not None:
            tables.append(parts_table(split, comparison.rows_by(split.dimension), whole, before, after))
        if split is not None and _has_an_inside(split):
            leader, others = split.parts[0], [each for each in compared if each != split.dimension]
            inside = comparison.inside(split.dimension, leader)
            if (found := inside.search(others, leader.move)) and found[0].leaders:
                inner = found[0]
                tables.append(parts_table(inner, inside.rows_by(inner.dimension), leader.move, before, after))
        if split is None or not split.adds_up or form.weight:  # Otherwise the totals are the sums of the parts.
            tables.append(totals_table(whole, totals, before, after))
        shown = [each.dimension for each in (split, inner) if each]
        by = f" Compared by {listed([each.words for each in compared])}." if compared else ""
        level = " It does not add up over time, so each period's last date is used." * form.level
        return Explanation(
            tables=tuple(tables),
            derived=(("change in the whole", whole.change), ("relative change in the whole", whole.relative)),
            reading=f"{names.reading} Its change from {before.words} to {after.words}, by {names.time}.{level}{by}",
            names=names,
            form=form,
            noun=source.model.entities[form.table].words,
            before=before,
            after=after,
            cut=cut,
            lengths=_lengths(before, after, dates) if form.adds else None,
            strays=dates.strays_noted,
            silences=tuple(each for each in dates.silences if each.overlaps(before) or each.overlaps(after)),
            whole=whole,
            split=split,
            lines=lines_of(split) if split else (),
            chosen=self.by is None,
            others=tuple(each for each in compared if each.is_familiar and each not in shown),
            inner=inner,
            turnover=comparison.turnover(),
            year_earlier=_year_earlier(comparison, covered),
        )


def explain_step(
    model: SemanticModel,
    table: str,
    measure: str,
    start: str,
    end: str,
    *,
    time: str | None = None,
    where: str | None = None,
    baseline_start: str | None = None,
    baseline_end: str | None = None,
    by: str | None = None,
) -> ExplainChange:
    """From plain arguments. `measure` is a metric's name or a SQL aggregate, and periods include both their days."""
    subject = subject_from(model, table, measure, time, where)
    if bool(baseline_start) != bool(baseline_end):
        raise CannotAnalyse("Give both baseline_start and baseline_end, or neither to compare with the period before.")
    baseline = span_from(baseline_start, baseline_end) if baseline_start and baseline_end else None
    return ExplainChange(subject, span_from(start, end), baseline, dimension_from(model, subject.table, by))


def _like_for_like(
    baseline: Span | None, after: Span, covered: Span, time: str, *, whole: bool
) -> tuple[Span, Span, str | None]:
    """Where the data covers only part of one period, both are cut to that part, unless they are wanted `whole`."""
    reach = f"{time} runs from {day(covered.first)} to {day(covered.last)}"
    if not after.overlaps(covered):
        raise CannotAnalyse(f"The data has nothing {after.when}: {reach}.")
    if after.days > _LONGEST_DAYS:
        raise CannotAnalyse(f"That period is too long to have one before it: {reach}. Name a shorter one.")
    before = baseline or after.previous()
    if before.overlaps(after):
        raise CannotAnalyse(f"{before.words} overlaps {after.words}. Name two separate periods.")
    if not before.overlaps(covered):
        raise CannotAnalyse(f"The data has nothing {before.when} to compare {after.words} with: {reach}.")
    before, after = sorted((before, after), key=lambda span: span.first)
    if whole:
        return before, Span(after.first, min(after.after, covered.after)), None
    months = 12 * (after.first.year - before.first.year) + after.first.month - before.first.month
    by_months = before.first.day == after.first.day and after.days > 7
    days, causes = (after.first - before.first).days, []
    if covered.after < after.after:
        after = Span(after.first, covered.after)
        twin = after.months_later(-months) if by_months else after.days_later(-days)
        before = Span(before.first, min(before.after, twin.after))
        causes.append(f"runs to {day(covered.last)}")
    if covered.starts_late_for(before):
        before = Span(covered.first, before.after)
        twin = before.months_later(months) if by_months else before.days_later(days)
        after = Span(twin.first, after.after)
        causes.insert(0, f"starts on {day(covered.first)}")
    if min(before.days, after.days) < 1:
        raise CannotAnalyse(f"The data covers no matching part of the two periods: {reach}. Name shorter periods.")
    return before, after, f"The data {' and '.join(causes)}" if causes else None


def _closing(span: Span, time: Column, source: Source) -> Span:
    if (last := last_date_in(span, time, source)) is None:
        raise CannotAnalyse(f"The data has nothing {span.when}.")
    return Span.numbered(last.year, "year") if source.in_years(time) else Span(last, last + DAY)


def _lengths(before: Span, after: Span, dates: Dates) -> tuple[Unit, int, int] | None:
    if dates.weekday is not None:
        return "week", before.count([dates.weekday]), after.count([dates.weekday])
    return ("day", before.days, after.days) if dates.finest == "day" else None


def _require_values(whole: Move, before: Span, after: Span, names: Names) -> None:
    where = f" where {names.where}" if names.where else ""
    if not whole.rows:
        raise CannotAnalyse(f"The data has no rows{where} {before.when} or {after.when}.")
    for cell, span in ((whole.before, before), (whole.after, after)):
        if cell.value is None:
            raise CannotAnalyse(f"There is no {names.measure}{where} {span.when}, so there is no change to explain.")


def _has_an_inside(split: Split) -> bool:
    """Whether the first leader's effect is mostly its own change, which can be split in turn."""
    if not split.leaders:
        return False
    leader = split.parts[0]
    return None not in (leader.move.before.value, leader.move.after.value) and abs(leader.mix) < abs(leader.effect) / 2


def _year_earlier(comparison: Comparison, covered: Span) -> Move | None:
    if (comparison.after.after - comparison.before.first).days > 366:
        return None
    before, after = comparison.before.year_earlier(), comparison.after.year_earlier()
    if covered.starts_late_for(before):
        return None
    move, _ = replace(comparison, before=before, after=after).whole()
    return move if move.before.rows and move.after.rows and None not in (move.before.value, move.after.value) else None
