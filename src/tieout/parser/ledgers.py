"""What a query can get wrong about a ledger, where revenue and costs share one column and have opposite signs."""

from dataclasses import replace

from tieout.language.vocabulary import name_words
from tieout.linking.tokens import fold
from tieout.parser.scene import Scene
from tieout.parser.search import Unfit
from tieout.semantic import query as q
from tieout.semantic.inference.derived import NET_DEBIT
from tieout.semantic.ledgers import EARNINGS, account_kinds

_SPENDING = frozenset({"pay", "paid", "spends"})


def with_accounts_picked(scene: Scene, query: q.Query) -> q.Query:
    """What a department spent is its expenses, and not those less its revenue."""
    entity = scene.schema.entities[query.table]
    kinds = account_kinds(entity, scene.schema.model)
    totals = (node for node in q.walk(query) if isinstance(node, q.Aggregate) and node.where is None)
    if kinds is None or not any(each.of == q.Column(entity.name, entity.measure or "") for each in totals):
        return query
    columns = (node for node in q.walk(query.where) if isinstance(node, q.Column))
    if any(each == kinds.column or _names_accounts(scene, each) for each in columns):
        return query
    words = set(scene.all_words)
    if words & (name_words("outflow") | _SPENDING):
        return replace(query, where=q.all_of(query.where, kinds.costs))
    if words & EARNINGS:
        raise Unfit(f"Say which accounts you mean, by their {scene.schema.model.field(*_place(kinds.column)).words}.")
    return query


def _place(column: q.Column) -> tuple[str, str]:
    return column.table, column.name


def _names_accounts(scene: Scene, column: q.Column) -> bool:
    return not {"account", "category", "gl"}.isdisjoint(scene.schema.model.field(*_place(column)).words.split())


def with_both_sides(scene: Scene, query: q.Query) -> q.Query:
    """An entry over 500 is a debit or a credit of more than that."""
    amount = q.Column(query.table, NET_DEBIT)
    if "net" in scene.all_words or any(isinstance(test, q.OneOf) for test in q.conjuncts(query.where)):
        return query

    def either_way(test: q.Filter) -> q.Filter:
        if isinstance(test, q.Compare) and test.left == amount and isinstance(test.right, q.Value):
            mirrored = replace(test, left=q.Arithmetic("*", q.Value(-1), amount))
            return q.Either((test, mirrored)) if test.operator[0] in ">=" else q.All((test, mirrored))
        return test

    sized = (test for test in q.conjuncts(query.where) if isinstance(test, q.Compare) and test.left == amount)
    if not any(isinstance(test.right, q.Value) and test.right.value for test in sized):
        return query
    return replace(query, where=q.all_of(*map(either_way, q.conjuncts(query.where))))


def with_outflows_positive(scene: Scene, query: q.Query) -> q.Query:
    """A ledger may keep costs, or revenue, as negative amounts. The largest is still not the one nearest to zero."""
    schema = scene.schema
    name = schema.entities[query.table].measure
    if name is None:
        return query
    field, amount = schema.model.field(query.table, name), q.Column(query.table, name)
    signed = field.profile is not None and isinstance(field.profile.low, int | float) and field.profile.low < 0
    if not (signed or name == NET_DEBIT) or amount not in q.walk(query):
        return query
    kinds = tuple(
        test
        for test in q.conjuncts(query.where)
        if isinstance(test, q.Compare | q.OneOf) and amount not in q.walk(test)
    )
    values = [node.value for node in q.walk(kinds) if isinstance(node, q.Value)]
    words = set(scene.all_words) | set(fold(" ".join(map(str, values))).split())
    positive_by_nature = name_words("outflow") if signed else EARNINGS
    named = set(field.words.split()) - {"amount", "value"}
    if not kinds or not words & positive_by_nature or (signed and named & words):
        return query
    figure = q.Aggregate("max" if signed else "sum", query.table, amount)
    found = schema.probe(q.Query(query.table, (figure,), q.all_of(*kinds)))
    if not found or found[0] is None or found[0] > 0:
        return query
    scene.notes.append("These amounts are negative in the data, and are shown as positive.")
    opposite = q.Arithmetic("*", q.Value(-1), amount)

    def turned(node: q.Node) -> q.Node | None:
        if isinstance(node, q.Aggregate) and node.of == amount:
            return replace(node, of=opposite)
        return q.Named(opposite, field.words, field.unit) if node == amount else None

    return q.rewritten(query, turned)
