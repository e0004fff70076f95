"""One use of a table in a statement, and the expansion of definitions over it."""

from collections.abc import Callable

from tieout.semantic.compiler.schema import Context
from tieout.semantic.compiler.template import Read, Source, Template
from tieout.semantic.compiler.text import Compound, Names, Select, identifier, operand
from tieout.semantic.joins import Hop, Path
from tieout.semantic.kinds import entity_of


class Table:
    """Becomes a derived table once it is asked to work out a field itself.

    A field with a subquery is then computed once for each of this table's rows, however often the query uses it
    and however many rows it is joined to.
    """

    def __init__(self, context: Context, name: str, aliases: Names, alias: str | None = None) -> None:
        self.context = context
        self.entity = entity_of(name, context.schema.model)
        self.aliases = aliases
        self.alias = aliases.new(alias or self.entity.path[-1])
        self._columns: dict[str, None] = {}
        context.tables_read.append(self.entity)

    def column(self, name: str) -> str:
        """A stored column, or a derived field that this table is to work out."""
        self._columns[name] = None
        if self.entity.fields[name].sql is not None:
            self.context.tables_read.append(self.entity)  # Once more, inside the derived table.
        return f"{identifier(self.alias)}.{identifier(name)}" if self.context.qualify else identifier(name)

    def definition(self, name: str) -> Template | None:
        if self.entity.fields[name].sql is None:
            return None
        return self.context.schema.definitions.field(self.entity.name, name)

    def field(self, name: str) -> str:
        """A field's value where no join can be added."""
        template = self.definition(name)
        if template is None or template.has_subquery or template.joins or not template.keeps_missing:
            return self.column(name)
        return expand(template, self, lambda _, inner: self.field(inner))

    def __str__(self) -> str:
        if any(self.entity.fields[name].sql is not None for name in self._columns):
            return f"({self._worked_out().body()}) AS {identifier(self.alias)}"
        path = ".".join(map(identifier, self.entity.path))
        return path if self.entity.path == (self.alias,) else f"{path} AS {identifier(self.alias)}"

    def _worked_out(self) -> Select:
        joins = Joins(self.context, Select(), Names())
        table = joins.start(self.entity.name)
        for name in self._columns:
            template = table.definition(name)
            joins.select.columns.append((joins.expand(template, ()) if template else table.column(name), name))
        return joins.select


class Joins:
    """The tables of one SELECT, each known by the path that leads to it."""

    def __init__(
        self, context: Context, select: Select, aliases: Names, outer: Callable[[Path], Table] | None = None
    ) -> None:
        self.context = context
        self.select = select
        self.aliases = aliases
        self.links: list[tuple[str, str]] = []
        """The inner and outer values that tie a subquery's rows to the row around it."""
        self.reads_outer = False
        """Whether it reads the row around it, other than through `links`."""
        self._outer = outer
        self._tables: dict[Path, Table] = {}

    def start(self, name: str) -> Table:
        self._tables[()] = table = Table(self.context, name, self.aliases)
        self.select.add(table)
        return table

    def enter(self, path: Path) -> None:
        """Join the table at the end of a path, keeping only the rows that match."""
        if path in self._tables:
            return
        if self._outer is None or self._holds(path[:-1]):
            self._join(path, "JOIN")
            return
        start = self._outer(path[:-1])
        self._tables[path] = end = Table(self.context, path[-1].end, self.aliases)
        self.select.add(end)
        self.links += _equal_values(path[-1], start, end)

    def table(self, path: Path) -> Table:
        """The table at the end of a path, whose steps to many rows must have been entered."""
        if path in self._tables:
            return self._tables[path]
        if self._outer is not None and not self._holds(path):
            self.reads_outer = True
            return self._outer(path)
        return self._join(path, "LEFT JOIN")

    def field(self, path: Path, name: str) -> str:
        table = self.table(path)
        template = table.definition(name)
        if template is None or template.has_subquery or (may_be_absent(path) and not template.keeps_missing):
            return table.column(name)
        return self.expand(template, path)

    def expand(self, template: Template, path: Path, filtered_by: str = "") -> str:
        return expand(template, self.table(path), lambda more, name: self.field(path + more, name), filtered_by)

    def _holds(self, path: Path) -> bool:
        return any(path[: len(held)] == held for held in self._tables)

    def _join(self, path: Path, join: str) -> Table:
        hop, start = path[-1], self.table(path[:-1])
        itself = hop.start == hop.end and hop.forward
        alias = f"{hop.relationship.columns[0]}_row" if itself else None
        self._tables[path] = end = Table(self.context, hop.end, self.aliases, alias)
        self.select.add(end, join, " AND ".join(f"{far} = {near}" for far, near in _equal_values(hop, start, end)))
        return end


def may_be_absent(path: Path) -> bool:
    """Whether the row at the end of a path may not exist, as an orphan's parent does not."""
    return bool(path) and not path[-1].to_many


def _equal_values(hop: Hop, start: Table, end: Table) -> list[tuple[str, str]]:
    pairs = []
    for near, far in hop.pairs:
        sides = [(end.column(far), end.entity.fields[far].kind), (start.column(near), start.entity.fields[near].kind)]
        # As text, never as numbers: '7' and '07' are two keys, and a row must not match both.
        mixed = [kind for _, kind in sides].count("text") == 1
        first, second = (f"CAST({sql} AS TEXT)" if mixed and kind != "text" else sql for sql, kind in sides)
        pairs.append((first, second))
    return pairs


def expand(template: Template, own: Table, read: Callable[[Path, str], str], filtered_by: str = "") -> str:
    """A definition's SQL for one use of its table. `read` gives the fields of its row and of the rows pointed to."""
    tables: dict[int, Table] = {}
    for part in template.parts:
        if isinstance(part, Source):
            tables[part.number] = Table(own.context, part.table, own.aliases, part.alias)
            for name in part.using:
                tables[part.number].column(name)
    pieces: list[object] = []
    for part in template.parts:
        if isinstance(part, Read):
            sql = read(part.path, part.name) if part.source is None else tables[part.source].field(part.name)
            pieces.append(operand(sql))
        else:
            pieces.append(
                part if isinstance(part, str) else tables[part.number] if isinstance(part, Source) else filtered_by
            )
    sql = "".join(map(str, pieces))
    return Compound(sql) if template.compound else sql
