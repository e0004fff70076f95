"""What the names in one SELECT stand for."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from sqlglot import exp

from tieout.warehouse.guard.names import fold
from tieout.warehouse.translation.values import Value

Named = tuple[str, Value]


@dataclass(frozen=True)
class SortKey:
    value: Value
    descending: bool = False
    nulls_first: bool = False


@dataclass(frozen=True)
class Relation:
    name: str
    columns: list[Named]
    order: Sequence[SortKey] = ()
    """How a subquery sorted its rows. DuckDB keeps that order when the query around it gives none."""
    carried: Sequence[Value] = ()
    """In a lateral join, the values of the outer row that each row belongs to."""


@dataclass(frozen=True)
class Clauses:
    """What is written around the arguments of an aggregate or a window function."""

    distinct: bool = False
    order: str = ""
    partition: str = ""
    frame: str | None = None
    """The rest of the window, if there is a window."""


def _as_it_is(value: Value) -> Value:
    return value


@dataclass
class Scope:
    outer: "Scope | None" = None
    reach: Callable[[Value], Value] = _as_it_is
    """Called with each value that is read from an outer scope, to give it as it is seen from here."""
    lift: Callable[[Value], Value] = _as_it_is
    """Likewise for its own columns and aggregates, when the grouping is done in a subquery."""
    relations: list[Relation] = field(default_factory=list)
    columns: list[Named] = field(default_factory=list)
    """What * gives, and a bare name may mean."""
    aliases: dict[str, Value] = field(default_factory=dict)
    groups: list[Value] | None = None
    """The keys, in the clauses that come after grouping."""
    windows: dict[str, exp.Window] = field(default_factory=dict)
    ctes: dict[str, Callable[[str], tuple[str, Relation]]] = field(default_factory=dict)
    clauses: Clauses = Clauses()
    """In the definition of a function, the clauses of its call."""
    filtering: bool = False
    """In WHERE or ON, where an index could help."""
    totals: list[Value] = field(default_factory=list)
    """The aggregates written so far."""
    joins: list[str] | None = None
    """Where a subquery may be worked out by a join, those to add to FROM."""

    @property
    def order(self) -> Sequence[SortKey]:
        """The order in which its rows arrive, when they come from one sorted subquery."""
        return self.relations[0].order if len(self.relations) == 1 else ()

    def before_grouping(self) -> "Scope":
        return replace(self, groups=None, lift=_as_it_is)

    def outward(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.outer

    def find(self, table: str, name: str) -> Value | None:
        if table:
            columns = [each for r in self.relations if fold(r.name) == fold(table) for each in r.columns]
        else:
            columns = self.columns
        found, alias = named(columns, name), None if table else self.aliases.get(fold(name))
        if alias and (found is None or (self.groups is not None and found not in self.groups)):
            return alias
        if found:
            return self.lift(found)
        found = self.outer.find(table, name) if self.outer else None
        return self.reach(found) if found else None


def named(columns: Sequence[Named], name: str) -> Value | None:
    wanted = fold(name)
    return next((value for each, value in columns if fold(each) == wanted), None)
