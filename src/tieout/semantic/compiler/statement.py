"""A whole query: its results, then `having`, `distinct`, the order and the limit."""

from tieout.errors import QueryError
from tieout.semantic import query as q
from tieout.semantic.compiler.groups import Grouping, Groups, TableTotals
from tieout.semantic.compiler.rows import Rows
from tieout.semantic.compiler.schema import Context, Schema
from tieout.semantic.compiler.stages import Comparisons, Outer, results
from tieout.semantic.compiler.text import Select, identifier, is_column, operand
from tieout.semantic.compiler.writer import Writer
from tieout.semantic.kinds import entity_of, field_of, is_grouped, natural_order, totals_in, unnamed
from tieout.semantic.model import Entity
from tieout.semantic.results import headings


def write(query: q.Query, schema: Schema) -> str:
    def subquery(inner: q.Query) -> str:
        if len(inner.select) != 1:
            raise QueryError("A query inside another must select exactly one value.")
        through, context.through = context.through, inner.through
        sql = _select(inner, context, headings(inner, schema.model), in_order=False).statement()
        context.through = through
        return sql

    if not query.select:
        raise QueryError("A query must select something.")
    names = headings(query, schema.model)
    context = Context(schema, query.through, subquery)
    select = _select(query, context, names)
    sql = select.statement()
    if len(context.tables_read) > 1 or select.inputs or _hides_a_column(query, names, context.tables_read[0]):
        return sql
    # Nobody writes the table's name before every column when there is only one.
    context = Context(schema, query.through, subquery, qualify=False)
    return _select(query, context, names).statement()


def _hides_a_column(query: q.Query, names: tuple[str, ...], table: Entity) -> bool:
    columns = {name.lower() for name in table.fields}
    renamed = (name for name, value in zip(names, query.select, strict=True) if value != q.Column(table.name, name))
    return any(name.lower() in columns for name in renamed)


def _select(query: q.Query, context: Context, names: tuple[str, ...], *, in_order: bool = True) -> Select:
    if query.limit is not None and query.limit < 0:
        raise QueryError("A limit cannot be negative.")
    entity_of(query.table, context.schema.model)
    grouped = is_grouped(query)
    groups = tuple(dict.fromkeys(map(unnamed, query.group_by)))
    grouping = Grouping(query.table, q.conjuncts(query.where), groups, lists_own_groups=_asks_for_none(query))
    writer = results(context, grouping, (query.select, query.having, query.order, query.per), grouped=grouped)
    order = _full_order(query, grouped)
    writer = _with_plain_groups(writer, order)
    writer = _kept(writer, query)
    repeats_remain = query.distinct
    if query.distinct and not _plain_distinct_will_do(writer, query, order):
        writer = _first(writer, "row_number", query.select, order, 1, "occurrence")
        repeats_remain = False
    if query.limit is not None and query.take != "first":
        if not query.order:
            raise QueryError("A place or a percentage of the rows needs an order.")
        function = "dense_rank" if query.take == "nth" else "rank"
        writer = _first(writer, function, query.per, query.order, query.limit, "place", query.take)
    elif query.limit is not None and (query.per or query.ties):
        ranks = ("rank", query.order) if query.ties and query.order else ("row_number", order)
        writer = _first(writer, ranks[0], query.per, ranks[1], query.limit, "place")
    else:
        writer.select.limit = query.limit
    select = writer.select
    select.distinct = repeats_remain
    select.columns = [(writer.value(value), name) for value, name in zip(query.select, names, strict=True)]
    keys = _order_by(writer, order, select)
    if in_order or select.limit is not None:
        select.order_by = keys
    return select


def _asks_for_none(query: q.Query) -> bool:
    """Customers with fewer than three orders include those with none, whom the orders know nothing of."""
    tables = {node.table for node in q.walk(query.group_by) if isinstance(node, q.Column)}
    for test in q.conjuncts(query.having) if tables == {query.table} else ():
        match test:
            case q.Compare(operator, left, q.Value(int() | float() as count)):
                total, met_by_zero = unnamed(left), ("<", "<=", "!=") if count > 0 else ("=", "<=", ">=")
                if isinstance(total, q.Aggregate) and total.function == "count" and operator in met_by_zero:
                    return True
    return False


def _full_order(query: q.Query, grouped: bool) -> list[q.Sort]:
    """The order asked for, then whatever else it takes for the same data always to give the same result."""
    rest: tuple[q.Expression, ...] = ()
    if query.distinct or (query.limit is not None and not grouped):
        rest = query.select
    elif query.group_by:
        rest = (*(value for value in query.select if not totals_in(value)), *query.group_by)
    order: dict[q.Expression, bool] = {}
    for sort in (*map(q.Sort, query.per), *query.order, *map(q.Sort, rest)):
        order.setdefault(unnamed(sort.by), sort.descending)
    return [q.Sort(by, descending) for by, descending in order.items()]


def _with_plain_groups(writer: Writer, order: list[q.Sort]) -> Writer:
    """Finish the totals first when a group's SQL would be tiresome to repeat, or cannot be repeated."""
    if isinstance(writer, Groups):
        sorted_by = {sort.by for sort in order}
        for group, sql in writer.groups.items():
            if not is_column(sql) and ("(SELECT" in sql or (group in sorted_by and natural_order(group, writer.model))):
                return Outer(writer, "totals")
    return writer


def _kept(writer: Writer, query: q.Query) -> Writer:
    ranked_by = query.order[0].by if query.order and query.limit is not None else None
    if ranked_by is not None and _never_missing(unnamed(ranked_by), writer, query):
        ranked_by = None
    compares = isinstance(writer, Comparisons)
    if compares and (query.having is not None or query.limit is not None or query.distinct):
        writer = Outer(writer, "compared")
    if query.having is not None:
        writer.keep(writer.condition(query.having))
    if ranked_by is not None:
        writer.keep(f"{operand(writer.value(ranked_by))} IS NOT NULL")
    return writer


def _never_missing(value: q.Expression, writer: Writer, query: q.Query) -> bool:
    table = query.table if isinstance(writer, Rows) else None
    if isinstance(value, q.Aggregate):
        if value.function == "count":
            return True
        plain = value.function in ("sum", "avg", "min", "max") and value.where is None
        if plain and value.of is not None and query.group_by and isinstance(writer, TableTotals):
            table, value = value.table, value.of
    if not isinstance(value, q.Column) or value.table != table or value.via is not None:
        return False
    profile = field_of(value, writer.model).profile
    return profile is not None and profile.missing == 0 and not profile.sampled


def _plain_distinct_will_do(writer: Writer, query: q.Query, order: list[q.Sort]) -> bool:
    selected = set(map(unnamed, query.select))
    sorts_by_selected = all(sort.by in selected and not natural_order(sort.by, writer.model) for sort in order)
    return sorts_by_selected and not query.per and not query.ties and query.take == "first"


def _first(
    writer: Writer,
    function: str,
    per: tuple[q.Expression, ...],
    order: list[q.Sort] | tuple[q.Sort, ...],
    count: int,
    name: str,
    take: q.Take = "first",
) -> Writer:
    """The first `count` results of those that agree on `per`."""
    keys = _order_by(writer, [sort for sort in order if sort.by not in per])
    partition = [f"PARTITION BY {', '.join(map(writer.value, per))}"] if per else []
    window = " ".join(partition + ([f"ORDER BY {', '.join(keys)}"] if keys else []))
    outer = Outer(writer, "ranked")
    place = writer.select.export(f"{function}() OVER ({window})", name)
    if take == "percent":
        places = writer.select.export(f"count(*) OVER ({''.join(partition)})", "places")
        outer.keep(f"({place} - 1) * 100.0 < {count} * {places}")
    else:
        outer.keep(f"{place} {'=' if take == 'nth' else '<='} {count}")
    return outer


def _order_by(writer: Writer, order: list[q.Sort], final: Select | None = None) -> list[str]:
    """DuckDB puts missing values last in both directions, and the warehouse says so to the servers that would not."""
    keys: dict[str, str] = {}
    for sort in order:
        for sql in [] if isinstance(sort.by, q.Value) else writer.sort_keys(sort.by):
            name = final.name_of(sql) if final else None
            keys.setdefault(identifier(name) if name else sql, " DESC" if sort.descending else "")
    return [key + direction for key, direction in keys.items()]
