"""Resolve every table and column in a query, by DuckDB's rules of scope, and note what is read."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from string import ascii_lowercase, ascii_uppercase

from sqlglot import exp

from tieout.errors import DataInDoubt, QueryError, QueryRefused
from tieout.warehouse.catalog import Catalog, StoredTable
from tieout.warehouse.guard.closest import did_you_mean

_LOWER = str.maketrans(ascii_uppercase, ascii_lowercase)
# DuckDB calls a function of this name when no column has it.
_BARE_FUNCTIONS = {"current_catalog", "current_role", "current_schema", "current_user", "session_user", "user"}


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """DuckDB ignores the case of ASCII letters only."""
    return name.translate(_LOWER)


@dataclass(frozen=True)
class Field:
    name: str
    stored: tuple[str, str] | None = None
    """The (table, column) that naming this field reads."""


@dataclass(frozen=True)
class Relation:
    """Something a query can select from."""

    name: str = ""
    fields: tuple[Field, ...] = ()
    open: bool = False
    """It has further columns, whose names only DuckDB can work out. What they read has been noted already."""

    def named(self, name: str) -> list[Field]:
        return self._by_name.get(fold(name), [])

    @cached_property
    def _by_name(self) -> dict[str, list[Field]]:
        found: dict[str, list[Field]] = {}
        for each in self.fields:
            found.setdefault(fold(each.name), []).append(each)
        return found


@dataclass(frozen=True)
class Scope:
    ctes: dict[str, Relation] = field(default_factory=dict)
    relations: list[Relation] = field(default_factory=list)
    aliases: set[str] = field(default_factory=set)
    outer: "Scope | None" = None

    def inner(self) -> "Scope":
        return Scope(dict(self.ctes), outer=self)

    def outward(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.outer


def resolve_names(tree: exp.Expr, catalog: Catalog) -> tuple[frozenset[str], frozenset[tuple[str, str]]]:
    """The stored tables, and the (table, column) pairs, that the query may read.

    Each node that names a stored table gets its name as `meta["stored"]`.
    """
    resolver = _Resolver(catalog)
    resolver.query(tree, Scope())
    if any(id(node) not in resolver.visited for node in tree.find_all(exp.Table)):
        raise QueryRefused("This SQL names a table in a place where none is allowed.")
    return frozenset(resolver.tables), frozenset(resolver.columns)


class _Resolver:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.tables: set[str] = set()
        self.columns: set[tuple[str, str]] = set()
        self.visited: set[int] = set()

    def query(self, node: exp.Expr, outer: Scope) -> Relation:
        scope = outer.inner()
        if with_ := node.args.get("with_"):
            self._define_ctes(with_, scope)
        match node:
            case exp.Select():
                return self._select(node, scope)
            case exp.SetOperation():
                return self._set_operation(node, scope)
            case exp.Subquery():
                result = self.query(node.this, scope)
                scope.relations.append(replace(result, open=True))
                self._expressions(_children(node, "this", "with_", "alias", "joins", "pivots"), scope)
                return result
            case exp.Values():
                scope.relations.append(Relation(open=True))
                self._expressions(_children(node, "with_", "alias", "joins", "pivots"), scope)
                return Relation(open=True)
            case exp.Pivot() | exp.Table():
                self._add_source(node.this if isinstance(node, exp.Pivot) else node, scope)
                self._read(scope.relations)
                if isinstance(node, exp.Pivot):
                    self._pivot(node, scope)
                return Relation(open=True)
        raise QueryRefused("Only a read-only SELECT can run.")

    def _define_ctes(self, with_: exp.With, scope: Scope) -> None:
        """Each sees those before it; and itself only after the UNION of a recursive one."""
        for cte in with_.expressions:
            body = cte.this.unnest()
            if with_.recursive and isinstance(body, exp.Union):
                inner = scope.inner()
                if nested := body.args.get("with_"):
                    self._define_ctes(nested, inner)
                result = _aliased(self.query(body.left, inner), cte)
                inner.ctes.setdefault(fold(cte.alias), result)
                self.query(body.right, inner)
                inner.relations.append(result)
                self._expressions(_children(body, "this", "expression", "with_"), inner)
                result = replace(result, open=result.open or bool(body.args.get("by_name")))
            else:
                result = _aliased(self.query(cte.this, scope), cte)
            scope.ctes[fold(cte.alias)] = result

    def _set_operation(self, node: exp.SetOperation, scope: Scope) -> Relation:
        left, right = self.query(node.left, scope), self.query(node.right, scope)
        # ORDER BY may repeat any expression of either side.
        scope.relations.append(Relation(open=True))
        self._expressions(_children(node, "this", "expression", "with_"), scope)
        if node.args.get("by_name"):
            added = tuple(each for each in right.fields if not left.named(each.name))
            return Relation(fields=left.fields + added, open=left.open or right.open)
        return left

    def _select(self, node: exp.Select, scope: Scope) -> Relation:
        if from_ := node.args.get("from_"):
            self._add_source(from_.this, scope)
        self._add_joins(node, scope)
        scope.aliases.update(fold(each.alias) for each in node.expressions if isinstance(each, exp.Alias))
        self._expressions(_children(node, "with_", "from_", "joins"), scope)
        return _output(node, scope)

    def _add_joins(self, node: exp.Expr, scope: Scope) -> None:
        for join in node.args.get("joins") or ():
            before = len(scope.relations)
            self._add_source(join.this, scope)
            left, right = scope.relations[:before], scope.relations[before:]
            shared = [each.name for each in join.args.get("using") or ()]
            if join.method == "NATURAL":
                if any(relation.open for relation in scope.relations):
                    self._read(scope.relations)
                shared = [each.name for r in right for each in r.fields if any(o.named(each.name) for o in left)]
            for name in shared:
                self._column([name], Scope(relations=left))
                self._column([name], Scope(relations=right))
            self._expressions(_children(join, "this", "using"), scope)

    def _add_source(self, node: exp.Expr, scope: Scope) -> None:
        before = len(scope.relations)
        if isinstance(node, exp.Subquery) and _is_bracketed_join(node):
            self._add_source(node.this, scope)
            if node.alias:
                scope.relations[before:] = [_aliased(_merged(scope.relations[before:]), node)]
        else:
            scope.relations.append(_aliased(self._source(node, scope), node))
        for pivot in node.args.get("pivots") or ():
            self._read(scope.relations[before:])
            self._pivot(pivot, scope)
            scope.relations[before:] = [Relation(pivot.alias, open=True)]
        self._add_joins(node, scope)

    def _source(self, node: exp.Expr, scope: Scope) -> Relation:
        self.visited.add(id(node))
        if isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier | exp.Dot):
            self._expressions(_children(node, "this", "db", "catalog", "alias", "joins", "pivots"), scope)
            return self._table(node, scope)
        if isinstance(node, exp.Lateral | exp.Table) and isinstance(node.this, exp.Query | exp.Values):
            return self.query(node.this, scope)
        if isinstance(node, exp.Lateral):
            return self._source(node.this, scope)
        if isinstance(node, exp.Query | exp.Values | exp.Pivot):
            return self.query(node, scope)
        call = node.this if isinstance(node, exp.Table) and not node.db else node
        if not isinstance(call, exp.Anonymous | exp.Unnest):
            raise QueryRefused("FROM can name only the workspace's tables, subqueries, range() and unnest().")
        self._expressions([*call.expressions, *filter(None, [node.args.get("sample")])], scope)
        return Relation(call.name, open=True)

    def _table(self, node: exp.Table, scope: Scope) -> Relation:
        path = [part.name for part in node.parts]
        if len(path) == 1 and (cte := scope.ctes.get(fold(path[0]))):
            return cte
        table = self._stored_table(path, scope)
        self.tables.add(table.name)
        node.meta["stored"] = table.name
        return Relation(table.path[-1], tuple(Field(each.name, (table.name, each.name)) for each in table.columns))

    def _stored_table(self, path: list[str], scope: Scope) -> StoredTable:
        name, folded = ".".join(path), [fold(part) for part in path]
        exact = self.catalog.tables.get(name)
        for table in [exact] if exact else self.catalog.tables.values():
            if [fold(part) for part in table.path] == folded:
                return table
        for file in self.catalog.unreadable:
            if fold(file.table) == fold(name):
                raise DataInDoubt(f'There is no table "{name}" because {file.file} could not be read: {file.cause}')
        for sentence in self.catalog.skipped:
            if f".{fold(name)} is left out." in fold(sentence):
                raise QueryRefused(sentence)
        known = [*self.catalog.tables, *(cte.name for cte in scope.ctes.values())]
        raise QueryRefused(f'There is no table "{name}".{did_you_mean(name, known) or _listing("tables", known)}')

    def _pivot(self, node: exp.Pivot, scope: Scope) -> None:
        inner = scope.inner()
        inner.relations.append(Relation(open=True))
        self._expressions(_children(node, "this", "with_", "alias"), inner)

    def _expressions(self, nodes: Iterable[exp.Expr], scope: Scope) -> None:
        pending = list(nodes)[::-1]
        while pending:
            match node := pending.pop():
                case exp.Query() | exp.Values() | exp.Pivot() | exp.Table():
                    self.query(node, scope)
                case exp.Star() | exp.Column(this=exp.Star()):
                    self._star(node, scope)
                case exp.Column():
                    self._column([part.name for part in node.parts], scope)
                case exp.Lambda() | exp.Comprehension():
                    self._with_variables(node, scope)
                case exp.Dot(expression=exp.Anonymous() as call) if path := _identifiers(node.this):
                    self._column(path, scope)
                    pending.append(call)
                case _:
                    if isinstance(node, exp.PositionalColumn) or _is_call(node, "columns"):
                        self._read(scope.relations)
                    pending.extend(node.iter_expressions(reverse=True))

    def _with_variables(self, node: exp.Lambda | exp.Comprehension, scope: Scope) -> None:
        declared = node.expressions if isinstance(node, exp.Lambda) else [node.expression, node.args.get("position")]
        names = [each.name for each in declared if each]
        # `doc -> 'key'` as an argument looks like a lambda too, so a column of that name counts as read.
        self._note(each for name in names for s in scope.outward() for r in s.relations for each in r.named(name))
        self._expressions(node.iter_expressions(), replace(scope, aliases=scope.aliases | set(map(fold, names))))

    def _star(self, node: exp.Expr, scope: Scope) -> None:
        star = node.this if isinstance(node, exp.Column) else node
        if star is node and _is_call(node.parent, "count") and not any(star.args.values()):
            return
        if isinstance(node, exp.Column) and not _starred(node, scope):
            self._column([part.name for part in node.parts[:-1]], scope)
        self._note(_star_fields(node, scope))
        self._expressions(star.args.get("replace") or (), scope)

    def _column(self, path: list[str], scope: Scope) -> None:
        if any(self._find(path, each) for each in scope.outward()):
            return
        relations = [relation for each in scope.outward() for relation in each.relations]
        if fold(path[0]) in _BARE_FUNCTIONS or not any(relation.open for relation in relations):
            raise _unknown_column(path, relations)

    def _find(self, path: list[str], scope: Scope) -> bool:
        """Try schema.table.column and table.column, then column.field, then a whole row, then an alias."""
        for position in reversed(range(min(2, len(path) - 1))):
            for relation in scope.relations:
                if fold(relation.name) == fold(path[position]):
                    found = relation.named(path[position + 1])
                    if found or relation.open:
                        self._note(found)
                        return True
        found = [each for relation in scope.relations for each in relation.named(path[0])]
        rows = [r for r in scope.relations if not found and len(path) == 1 and fold(r.name) == fold(path[0])]
        self._note(found)
        self._read(rows)
        if fold(path[0]) in scope.aliases and scope.outer and not found:
            # An outer column of the same name may be what is meant: (SELECT amount AS amount).
            self._note(each for s in scope.outer.outward() for r in s.relations for each in r.named(path[0]))
        return bool(found or rows) or fold(path[0]) in scope.aliases

    def _read(self, relations: Iterable[Relation]) -> None:
        self._note(each for relation in relations for each in relation.fields)

    def _note(self, fields: Iterable[Field]) -> None:
        self.columns.update(each.stored for each in fields if each.stored)


def _children(node: exp.Expr, *skipped: str) -> list[exp.Expr]:
    return [child for child in node.iter_expressions() if child.arg_key not in skipped]


def _is_call(node: exp.Expr | None, name: str) -> bool:
    return isinstance(node, exp.Anonymous) and node.name.lower() == name


def _is_bracketed_join(node: exp.Subquery) -> bool:
    inner = node.this
    return isinstance(inner, exp.Table) or (
        isinstance(inner, exp.Subquery) and bool(inner.args.get("joins") or _is_bracketed_join(inner))
    )


def _identifiers(node: exp.Expr) -> list[str]:
    """The names in `a.b` before a call like `a.b.lower()`, or none if it is anything else."""
    parts = list(node.flatten()) if isinstance(node, exp.Dot) else [node]
    return [part.name for part in parts] if all(isinstance(part, exp.Identifier) for part in parts) else []


def _merged(relations: list[Relation]) -> Relation:
    return Relation("", tuple(each for r in relations for each in r.fields), any(r.open for r in relations))


def _aliased(relation: Relation, node: exp.Expr) -> Relation:
    """Apply `AS name(a, b)`."""
    names = node.alias_column_names
    renamed = [Field(name, each.stored) for name, each in zip(names, relation.fields, strict=False)]
    fields = (*renamed, *map(Field, names[len(renamed) :]), *relation.fields[len(names) :])
    return Relation(node.alias or relation.name, fields, relation.open)


def _starred(node: exp.Expr, scope: Scope) -> list[Relation]:
    if not isinstance(node, exp.Column):
        return scope.relations
    return [r for each in scope.outward() for r in each.relations if fold(r.name) == fold(node.table)]


def _star_fields(node: exp.Expr, scope: Scope) -> list[Field]:
    star = node.this if isinstance(node, exp.Column) else node
    excluded = {(fold(each.text("table")), fold(each.name)) for each in star.args.get("except_") or ()}
    return [
        each
        for relation in _starred(node, scope)
        for each in relation.fields
        if not excluded or not excluded & {("", fold(each.name)), (fold(relation.name), fold(each.name))}
    ]


def _output(select: exp.Select, scope: Scope) -> Relation:
    names: list[str] = []
    is_open = False
    for item in select.expressions:
        if isinstance(item, exp.Star) or (isinstance(item, exp.Column) and item.is_star):
            star = item.this if isinstance(item, exp.Column) else item
            relations = _starred(item, scope)
            names += [each.name for each in _star_fields(item, scope)]
            is_open |= not relations or any(r.open for r in relations) or bool(star.args.get("rename"))
        elif isinstance(item, exp.Alias | exp.Column):
            names.append(item.alias_or_name)
            calls = item.find_all(exp.Anonymous) if isinstance(item, exp.Alias) else ()
            is_open |= any(_is_call(call, "columns") or _is_call(call, "unnest") for call in calls)
        else:
            is_open = True
    # DuckDB renames a repeated name to name_1.
    return Relation(fields=tuple(map(Field, names)), open=is_open or len(set(map(fold, names))) < len(names))


def _unknown_column(path: list[str], relations: list[Relation]) -> QueryError:
    named = [r for r in relations if len(path) > 1 and fold(r.name) == fold(path[-2])]
    if len(path) > 1 and not named:
        known = [r.name for r in relations if r.name]
        return QueryRefused(f'"{".".join(path[:-1])}" is not a table of this query.{_listing("tables", known)}')
    known = [each.name for relation in named or relations for each in relation.fields]
    places = dict.fromkeys(
        r.fields[0].stored[0] if r.fields and r.fields[0].stored else r.name for r in named or relations
    )
    where = f" in {' or '.join(places)}" if places and all(places) else ""
    hint = did_you_mean(path[-1], known) or _listing("columns", known)
    return QueryRefused(f'There is no column "{path[-1]}"{where}.{hint}')


def _listing(what: str, names: list[str], most: int = 12) -> str:
    names = list(dict.fromkeys(names))
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return f" The {what} are {', '.join(names[:most])}{rest}." if names else ""
