"""What a query can get wrong about a ledger, where revenue and costs share one column and have opposite signs."""

from dataclasses import replace

from tieout.language.vocabulary import name_words
from tieout.linking.tokens import fold
from tieout.parser.scene import Scene
from tieout.parser.search import Unfit
from tieout.semantic import query as q
from tieout.semantic.inference.amounts import money_sides
from tieout.semantic.inference.derived import NET_DEBIT
from tieout.semantic.ledgers import EARNINGS, account_kinds

_OWED_BY_US = frozenset({"payable", "payables", "liability", "liabilities", "loan", "equity", "accrued"})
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
    narrowed = query.group_by or any(not isinstance(test, q.During) for test in q.conjuncts(query.where))
    if words & EARNINGS or not (narrowed or "net" in words):
        raise Unfit(f"Say which accounts you mean, by their {_words(scene, kinds.column)}.")
    return query


def _words(scene: Scene, column: q.Column) -> str:
    return scene.schema.model.field(column.table, column.name).words


def _names_accounts(scene: Scene, column: q.Column) -> bool:
    return not {"account", "category", "gl"}.isdisjoint(_words(scene, column).split())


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
    name = scene.schema.entities[query.table].measure
    amount = q.Column(query.table, name or "")
    opposite = q.Arithmetic("*", q.Value(-1), amount)
    if name is None or amount not in q.walk(query) or opposite in q.walk(query):
        return query
    field, whole = scene.schema.model.field(query.table, name), _is_negative(scene, amount, query.where)

    def turned(node: q.Node) -> q.Node | None:
        if isinstance(node, q.Aggregate) and node.of == amount:
            own = name == NET_DEBIT and _is_negative(scene, amount, node.where)
            return replace(node, of=opposite) if whole or own else node
        return q.Named(opposite, field.words, field.unit) if whole and node == amount else None

    if (positive := q.rewritten(query, turned)) != query:
        scene.notes.append("These amounts are negative in the data, and are shown as positive.")
    return positive


def _is_negative(scene: Scene, amount: q.Column, where: q.Filter | None) -> bool:
    """Whether these rows are of a kind that is spoken of as positive, and stored as negative."""
    field = scene.schema.model.field(amount.table, amount.name)
    signed = field.has_negatives
    kinds = [
        test for test in q.conjuncts(where) if isinstance(test, q.Compare | q.OneOf) and amount not in q.walk(test)
    ]
    values = [node.value for node in q.walk(kinds) if isinstance(node, q.Value)]
    words = set(scene.all_words) | set(fold(" ".join(map(str, values))).split())
    if signed:
        spoken = words & name_words("outflow") and not (set(field.words.split()) - {"amount", "value"}) & words
    else:
        spoken = amount.name == NET_DEBIT and words & (EARNINGS | _OWED_BY_US) and "net" not in words
    if not (kinds and spoken):
        return False
    figure = q.Aggregate("max" if signed else "sum", amount.table, amount)
    found = scene.schema.probe(q.Query(amount.table, (figure,), q.all_of(*kinds)))
    return bool(found) and found[0] is not None and found[0] <= 0


def without_idle_groups(scene: Scene, query: q.Query) -> q.Query:
    """Spending by category leaves out the categories in which money only came in."""
    sides = {q.Column(query.table, each.name) for each in money_sides(scene.schema.entities[query.table]) or ()}
    totals = [node for node in q.walk(query.select) if isinstance(node, q.Aggregate)]
    read = {each.of if each.function == "sum" else None for each in totals}
    dated = any(isinstance(key, q.TimeBucket) for key in query.group_by)
    if not query.group_by or dated or len(read) != 1 or (side := read.pop()) not in sides or side is None:
        return query
    return replace(query, where=q.all_of(query.where, q.Compare("!=", side, q.Value(0))))
