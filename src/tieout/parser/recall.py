"""Turn the query before back into a draft, for a follow-up to change."""

from tieout.linking.meanings import Condition, Table, Term, TermRole
from tieout.parser.draft import Draft
from tieout.parser.grammar.logic import about_of
from tieout.parser.phrases import Having, Order, Rank, Thing
from tieout.parser.schema import Schema, is_figure
from tieout.semantic import query as q

_ROLES: dict[str, TermRole] = {"measure": "measure", "time": "time"}
EARLIER = -1
"""The position of phrases recalled from the question before."""


def recall(query: q.Query, schema: Schema) -> Draft:
    draft = Draft(distinct=query.distinct)
    draft.totals = [_term(schema, query, each) for each in query.select if is_figure(each)]
    draft.conditions = [_condition(test, query.table) for test in q.conjuncts(query.where)]
    draft.havings = [
        Having(query.table, about_of(test) or query.select[-1], test, start=EARLIER, end=EARLIER)
        for test in q.conjuncts(query.having)
    ]
    if draft.totals or query.group_by:
        selected = query.limit is not None or query.having is not None
        draft.groups = _things(schema, query, query.per if selected else query.group_by)
        draft.shown = (
            _things(schema, query, tuple(key for key in query.group_by if key not in query.per)) if selected else []
        )
        counted_column = next((e.of for e in query.select if isinstance(e, q.Aggregate) and e.distinct and e.of), None)
        draft.subject = next(
            iter([*draft.shown, *draft.groups]),
            _term(schema, query, counted_column) if counted_column else Table(query.table, start=EARLIER, end=EARLIER),
        )
    else:
        draft.groups = _things(schema, query, query.per)
        draft.shown = [_term(schema, query, each) for each in query.select if each not in query.per]
        draft.subject = _listed_subject(schema, query, draft.shown)
    if query.order and query.limit is not None:
        count = None if query.ties and query.take == "first" else query.limit
        draft.ranks = [
            Rank(
                _term(schema, query, query.order[0].by),
                query.order[0].descending,
                count,
                draft.subject,
                query.take,
                start=EARLIER,
                end=EARLIER,
            )
        ]
    elif not draft.totals or any(is_figure(sort.by) and not sort.descending for sort in query.order):
        draft.orders = [
            Order(_term(schema, query, sort.by), sort.descending, start=EARLIER, end=EARLIER) for sort in query.order
        ]
    return draft


def _listed_subject(schema: Schema, query: q.Query, shown: list[Thing]) -> Thing:
    """A list of one column's distinct values is about those values; any other is about its rows."""
    if query.distinct and len(shown) == 1:
        entity, only = schema.entities[query.table], shown[0]
        field = only.field if isinstance(only, Term) and only.table == query.table else None
        if field is None or field.name not in (*entity.key, *entity.label):
            return only
    return Table(query.table, start=EARLIER, end=EARLIER)


def _term(schema: Schema, query: q.Query, expression: q.Expression) -> Term:
    column = next((node for node in q.walk(expression) if isinstance(node, q.Column | q.Aggregate)), None)
    field = schema.field_of(expression)
    role: TermRole = "total" if is_figure(expression) else _ROLES.get(field.role if field else "", "attribute")
    return Term(column.table if column else query.table, expression, role, field, start=EARLIER, end=EARLIER)


def _things(schema: Schema, query: q.Query, expressions: tuple[q.Expression, ...]) -> list[Thing]:
    """A table's key stands for the table, and takes in its other columns."""
    keys = [
        each for each in expressions if isinstance(each, q.Column) and schema.key(Table(each.table, each.via)) == each
    ]
    terms = (_term(schema, query, each) for each in expressions)
    return [
        *(Table(key.table, key.via, start=EARLIER, end=EARLIER) for key in keys),
        *(term for term in terms if all(term.table != key.table for key in keys)),
    ]


def _condition(test: q.Filter, table: str) -> Condition:
    column = next((node for node in q.walk(test, stop=(q.Query, q.Exists)) if isinstance(node, q.Column)), None)
    return Condition(column.table if column else table, test, about_of(test), start=EARLIER, end=EARLIER)
