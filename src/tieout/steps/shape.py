"""What kind of result a query gives: which column is the point, and which name the rows."""

from dataclasses import dataclass, replace

from tieout.semantic.kinds import is_grouped, totals_in, unnamed
from tieout.semantic.model import SemanticModel
from tieout.semantic.query import Change, Column, Query, TimeBucket, walk
from tieout.semantic.results import ResultColumn, result_columns


@dataclass(frozen=True)
class Shape:
    columns: tuple[ResultColumn, ...]
    grouped: bool
    """Its rows are groups, or one row of totals, and not rows of a table."""
    labels: tuple[int, ...]
    """The columns that say which row is which."""
    measure: int | None
    """The column that the question is about."""
    period: int | None
    """The column of time buckets."""
    looks_back: int
    """When the measure is a change over time, how many periods back it is measured from."""
    adds_up: bool
    """The measure's values sum to a meaningful total, with no stored row counted twice."""
    ranked: bool
    """The rows are sorted by the measure."""
    rising: bool
    """They are sorted by it with the smallest first."""
    currency: int | None = None
    """The column that says which currency each row's amounts are in, where there are several."""

    @property
    def mixed(self) -> bool:
        """The measure's values are not all in one currency, so none can be set against another."""
        return self.measure is not None and self.columns[self.measure].currency is not None

    def about(self, measure: int) -> "Shape":
        """With another of its columns as the point."""
        column = self.columns[measure]
        adds_up = column.additive and not column.currency
        return replace(self, measure=measure, adds_up=adds_up, looks_back=0, ranked=False, rising=False)

    def in_one_currency(self) -> "Shape":
        """The shape of those rows that share a currency."""
        columns = tuple(column if column.blends else replace(column, currency=None) for column in self.columns)
        labels = tuple(at for at in self.labels if at != self.currency)
        adds_up = self.measure is not None and columns[self.measure].additive
        return replace(self, columns=columns, labels=labels, adds_up=adds_up)


def shape_of(query: Query, model: SemanticModel) -> Shape:
    columns, grouped = result_columns(query, model), is_grouped(query)
    selected = [unnamed(each) for each in query.select]
    measures = [at for at, column in enumerate(columns) if column.kind == "measure"]
    labels = tuple(at for at, each in enumerate(selected) if at not in measures and not totals_in(each))
    sort = unnamed(query.order[0].by) if query.order else None
    usual = Column(query.table, model.entities[query.table].measure or "")
    measure = max(
        measures,
        key=lambda at: (
            selected[at] == sort,
            isinstance(selected[at], Change),
            bool(totals_in(selected[at])),
            selected[at] == usual,
        ),
        default=None,
    )
    if query.distinct:  # Rows that were dropped as repeats are missing from any sum.
        columns = tuple(replace(column, additive=False) for column in columns)
    ranked = measure is not None and selected[measure] == sort
    changes = () if measure is None else walk(selected[measure], stop=Query)
    return Shape(
        columns,
        grouped,
        labels,
        measure,
        period=next((at for at in labels if grouped and isinstance(selected[at], TimeBucket)), None),
        looks_back=max((node.periods for node in changes if isinstance(node, Change)), default=0),
        adds_up=measure is not None and columns[measure].additive and not columns[measure].currency,
        ranked=ranked,
        rising=ranked and not query.order[0].descending,
        currency=next((selected.index(each.currency) for each in columns if each.currency in selected), None),
    )
