"""Find joins that repeat the rows being added up."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from sqlglot import exp

from tieout.errors import QueryError, QueryStopped
from tieout.steps.vetting.statement import (
    AGGREGATES,
    SUMS,
    Flawed,
    Source,
    Statement,
    aggregates,
    ancestors,
    called,
    conjuncts,
    grouping,
    own,
    written,
)

_AGGREGATE_FIRST = "Aggregate each table in a subquery of its own before joining, or filter with EXISTS."


def check_totals(statement: Statement) -> None:
    for select in statement.selects():
        for call in aggregates(select):
            problem = _miscount(statement, select, call)
            if problem and not (_filter_instead(statement, select, call) and not _miscount(statement, select, call)):
                raise Flawed(problem)


def _miscount(statement: Statement, select: exp.Select, call: exp.Expr) -> str | None:
    name, sources = called(call), statement.sources(select)
    if name not in SUMS | {"count"} or (isinstance(call.parent, exp.Window) and select.args.get("group")):
        return None
    if call.expressions and isinstance(call.expressions[0], exp.Distinct):
        equal = f"{written(call)} counts two rows with equal amounts as one. {_AGGREGATE_FIRST}"
        return equal if name != "count" and len(sources) > 1 else None
    columns = list(_amounts(call))
    if not columns:
        joined = all(each.entity for each in sources) and len({each.node.name for each in sources}) == len(sources) > 2
        if name == "count" and joined and all(_undetermined(statement, select, [each]) for each in sources):
            return f"{written(call)} counts combinations of rows from several tables. Count DISTINCT keys instead."
        return None
    origins = [found for column in columns if (found := statement.origin(column))]
    if name == "sum" and len(origins) == 1 and (key := origins[0][1].repeats_for) and not _is_reduced(sources):
        return f"Every row with one {key} repeats its {origins[0][1].name}. Add up one value for each {key}."
    if name not in ("sum", "count") and len(sources) > 1 and not _undetermined(statement, select, sources[:1]):
        return None  # An average over the first table's rows, of what each points to.
    terms = _terms(statement, call.expressions[0]) if name == "sum" else []
    repeats = (_repeating(statement, select, each) for each in (columns, *(t for t in terms if t != columns)))
    if not (repeating := next(filter(None, repeats), None)):
        return None
    remedy = "Use count(DISTINCT ...), or count(*) for the joined rows." if name == "count" else _AGGREGATE_FIRST
    names = " and ".join(each.node.name or each.alias or "a subquery" for each in repeating)
    return f"{written(call)} would count a row once for each row of {names} that it is joined to. {remedy}"


def _terms(statement: Statement, node: exp.Expr) -> list[list[exp.Column]]:
    """The columns of each amount that is added or taken away. A price or a date may be used any number of times."""
    if isinstance(node, exp.Add | exp.Sub | exp.Paren) or called(node) in ("coalesce", "ifnull", "greatest", "round"):
        return [term for each in node.iter_expressions() for term in _terms(statement, each)]
    columns = list(_amounts(node))
    origins = [statement.origin(each) for each in columns]
    return [columns] if any(not each or (each[1].role == "measure" and each[1].additive) for each in origins) else []


def _is_reduced(sources: list[Source]) -> bool:
    return any(each.select and (each.select.args.get("group") or each.select.args.get("distinct")) for each in sources)


def _amounts(node: exp.Expr) -> Iterator[exp.Column]:
    """The columns whose values an expression passes on, and not those that it only tests."""
    for column in own(node, exp.Column):
        between = [above for above in ancestors(column) if above is not node and above.depth > node.depth]
        tested = any(isinstance(above, exp.Predicate) or called(above) in AGGREGATES for above in between)
        is_condition = any(isinstance(e.parent, exp.If) and e.arg_key == "this" for e in (column, *between))
        if isinstance(column, exp.Column) and not column.is_star and not tested and not is_condition:
            yield column


def _repeating(statement: Statement, select: exp.Select, columns: list[exp.Column]) -> list[Source]:
    """The sources whose rows repeat these columns' values."""
    holders = [(found[0], column) for column in columns if (found := statement.holders(column))]
    measured = list(dict.fromkeys(source for source, _ in holders if source in statement.sources(select)))
    if not measured:
        return []
    if (extra := _undetermined(statement, select, measured)) and _repeats_in_fact(statement, select, measured):
        return extra
    if len(measured) > 1:
        return []
    choosing = [*grouping(select), *_conditions(select)]
    apart = {each.name.lower() for node in choosing for each in node.find_all(exp.Column)}
    inner = _behind(statement, measured[0], [column.name.lower() for _, column in holders])
    return next(filter(None, (_repeating_within(statement, *each, apart) for each in inner)), [])


def _behind(statement: Statement, source: Source, names: list[str]) -> Iterator[tuple[exp.Select, list[exp.Column]]]:
    """Each SELECT that a subquery's columns come from, with the columns there that they pass on unaggregated."""
    found = [(source.select, [statement.behind(source, name) for name in names])] if source.select else []
    if isinstance(source.query, exp.Union) and not source.query.args.get("distinct"):
        positions = [at for at, name in enumerate(source.query.named_selects) if name.lower() in names]
        branches = [each for each in source.query.find_all(exp.Select) if isinstance(each.parent, exp.Union)]
        found = [(each, [e for at in positions for e in each.expressions[at : at + 1]]) for each in branches]
    for inner, values in found:
        plain = [each for each in values if each is not None and not aggregates(each)]
        yield inner, [column for each in plain for column in _amounts(each)]


def _repeating_within(
    statement: Statement, inner: exp.Select, columns: list[exp.Column], apart: set[str]
) -> list[Source]:
    """`apart` names the subquery's columns that the query around it groups or filters by."""
    ranks = [e.alias.lower() for e in inner.expressions if "row_number" in map(called, own(e, exp.Anonymous))]
    if inner.args.get("qualify") or apart.intersection(ranks):
        return []
    if not inner.args.get("group") and not inner.args.get("distinct"):
        return _repeating(statement, inner, columns)
    measured = [found[0] for each in columns if (found := statement.holders(each))]
    extra = _undetermined(statement, inner, measured, within_groups=False) if measured else []
    splits = [each for by in grouping(inner) or inner.expressions for each in by.find_all(exp.Column)]
    holders = [source for each in splits if each.name.lower() not in apart for source in statement.holders(each)]
    return [source for source in extra if source in holders]


def _undetermined(
    statement: Statement, select: exp.Select, start: list[Source], *, within_groups: bool = True
) -> list[Source]:
    """The sources of which one row of `start` can meet several rows within a group."""
    sources, known = statement.sources(select), set(start)
    known |= {each for each in sources if each.join and each.join.kind in ("SEMI", "ANTI")}
    known |= {each for each in sources if each.join and each.join.method == "ASOF"}
    grouped = [each for each in grouping(select) if isinstance(each, exp.Column) and within_groups]
    fixed = {(source, each.name.lower()) for each in grouped for source in statement.holders(each)}
    equalities = list(_equalities(statement, select))
    while True:
        before = len(known) + len(fixed)
        for column, needed in equalities:
            if all(each in fixed or each[0] in known or each[0] not in sources for each in needed):
                fixed.add(column)
        known |= {each for each in sources if _is_unique(each, {name for source, name in fixed if source == each})}
        if len(known) + len(fixed) == before:
            return [each for each in sources if each not in known]


Held = tuple[Source, str]


def _equalities(statement: Statement, select: exp.Select) -> Iterator[tuple[Held, list[Held]]]:
    """Each column that a condition fixes, with the columns that fix it."""

    def held(columns: Iterable[exp.Expr]) -> list[Held]:
        found = ((statement.holders(each), each.name.lower()) for each in columns if isinstance(each, exp.Column))
        return [(holders[0], name) for holders, name in found if holders]

    for test in _conditions(select):
        sides = (test.this, test.expression) if isinstance(test, exp.EQ | exp.NullSafeEQ) else ()
        for near, far in zip(sides, sides[::-1], strict=True):
            yield from ((column, held(far.find_all(exp.Column))) for column in held([near]))
    sources = statement.sources(select)
    for at, source in enumerate(sources):
        for name in [each.name.lower() for each in (source.join and source.join.args.get("using")) or ()]:
            for other in (each for each in sources[:at] if statement.offers(each, name)):
                yield from (((source, name), [(other, name)]), ((other, name), [(source, name)]))


def _conditions(select: exp.Select) -> list[exp.Expr]:
    clauses = [*(join.args.get("on") for join in select.args.get("joins") or ()), select.args.get("where")]
    return [test for clause in clauses for test in conjuncts(clause)]


def _key(source: Source) -> list[str] | None:
    """Columns that tell a source's rows apart: none for a single row, and None where that is not known."""
    if source.entity:
        return list(source.entity.key) or None
    if (select := source.select) is None:
        return None
    if select.args.get("group"):
        names = {each.unalias().sql().lower(): each.alias_or_name for each in select.expressions}
        key = [names.get(each.sql().lower(), "") for each in grouping(select)]
        return key if key and all(key) else None
    limit = select.args.get("limit")
    totals = [call for call in aggregates(select) if not call.find_ancestor(exp.Window)]
    if totals or (limit and limit.text("expression") == "1"):
        return []
    return select.named_selects if select.args.get("distinct") and not select.is_star else None


def _is_unique(source: Source, names: set[str]) -> bool:
    if (key := _key(source)) is not None and {each.lower() for each in key} <= names:
        return True
    return any((field := source.field(name)) and field.profile and field.profile.unique for name in names)


def _repeats_in_fact(statement: Statement, select: exp.Select, measured: list[Source]) -> bool:
    """A join on a range, or to the latest of several rows, repeats nothing although no key says so."""
    keys = [(source, _key(source)) for source in measured]
    if not all(key for _, key in keys):
        return True
    probe = exp.Select(expressions=[exp.Literal.number(1)], limit=exp.Limit(expression=exp.Literal.number(1)))
    whole = select.copy()
    for clause in ("from_", "joins", "where"):
        probe.set(clause, whole.args.get(clause))
    steps = [each for above in (*reversed([*ancestors(select)]), select) for each in getattr(above, "ctes", ())]
    probe.set("with_", exp.With(expressions=[each.copy() for each in steps]) if steps else None)
    columns = [exp.column(name, source.alias, quoted=True) for source, key in keys for name in key or ()]
    probe.set("group", exp.Group(expressions=[*columns, *(each.copy() for each in grouping(select))]))
    repeated = exp.Anonymous(this="count", expressions=[columns[0].copy()]) > 1
    probe.set("having", exp.Having(this=repeated))
    try:
        return statement.has_rows(replace(statement, tree=probe))
    except QueryStopped:
        raise
    except QueryError:
        return True


def _filter_instead(statement: Statement, select: exp.Select, call: exp.Expr) -> bool:
    """Turn joins that only choose rows into EXISTS, so that each row counts once. False where that is not certain."""
    columns, sources = list(_amounts(call)), statement.sources(select)
    origins = [statement.origin(column) for column in columns]
    counting = (each for each in aggregates(select) if called(each) == "count" or not any(_amounts(each)))
    counts = any(not each.find(exp.Distinct) for each in counting)
    if (
        counts
        or call.find(exp.Distinct)
        or not any(each and (each[1].additive or called(call) != "sum") for each in origins)
    ):
        return False
    extra = _undetermined(statement, select, [found[0] for each in columns if (found := statement.holders(each))])

    def reads(node: exp.Expr, some: list[Source]) -> bool:
        return any(source in some for each in node.find_all(exp.Column) for source in statement.holders(each))

    joins = [each.join for each in sources if each.join]
    optional = [each for each in extra if each.join and each.join.side == "LEFT"]
    unread = [each.join for each in optional]
    needed = [
        value for name, value in select.args.items() if name not in ("from_", "joins", "where", "with_") and value
    ]
    shown = [node for value in needed for node in (value if isinstance(value, list) else [value])]
    kept = [join for join in joins if not any(join is each for each in unread)]
    tests = [
        test for clause in (*(j.args.get("on") for j in kept), select.args.get("where")) for test in conjuncts(clause)
    ]
    if (
        not extra
        or any(join.side or join.method or join.args.get("using") or join.kind in ("SEMI", "ANTI") for join in kept)
        or any(reads(node, extra) for node in shown)
        or any(reads(test, optional) for test in tests)
    ):
        return False
    required = [each for each in extra if each not in optional]
    inner, outer = [t for t in tests if reads(t, required)], [t for t in tests if not reads(t, required)]
    if required:
        outer.append(exp.Exists(this=_reading(exp.select("1"), required, inner)))
    _reading(select, [each for each in sources if each not in extra], outer)
    names = " and ".join(each.node.name or each.alias for each in extra)
    statement.mended.append(f"Each row counts once, however many rows of {names} it has.")
    return True


def _reading(select: exp.Select, sources: list[Source], tests: list[exp.Expr]) -> exp.Select:
    select.set("from_", exp.From(this=sources[0].node))
    select.set("joins", [exp.Join(this=each.node, kind="CROSS") for each in sources[1:]])
    select.set("where", exp.Where(this=exp.and_(*tests, copy=False)) if tests else None)
    return select
