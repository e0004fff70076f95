"""What a query can get wrong about debts while reading every word."""

from dataclasses import replace

from tieout.linking.debts import AGING
from tieout.linking.tokens import question_words
from tieout.parser.scene import Scene
from tieout.parser.search import Unfit
from tieout.semantic import query as q
from tieout.semantic.inference import debts
from tieout.semantic.model import Entity


def with_amounts_owed(scene: Scene, query: q.Query) -> q.Query:
    """ "How much is overdue" is what is left to pay of those rows, and not what they were billed at."""
    entity = scene.schema.entities[query.table]
    if any(isinstance(key, q.Named) and key.words == AGING for key in query.group_by):
        query = replace(query, where=q.all_of(query.where, debts.unsettled(entity)))
    left, billed = debts.left_to_pay(entity), q.Column(entity.name, entity.measure or "")
    if left is None or entity.measure is None or "balance" in entity.fields[entity.measure].words.split():
        return query
    # The part of what was billed that is still outstanding.
    part = q.Aggregate("sum", entity.name, billed, debts.unsettled(entity))
    query = q.rewritten(query, lambda node: replace(part, of=left) if node == part and part.where else None)
    if not _are_owing(scene, query, entity, left) or any(_is_nil(test, left) for test in q.conjuncts(query.where)):
        return query
    said = set(scene.all_words)
    own = set(entity.fields[billed.name].words.split())
    if (
        said & question_words("as_billed")
        or (own <= said and own != {"amount"})
        or left in q.walk(query.select)
        or (billed in q.walk(scene.previous) and not said & question_words("unpaid"))
    ):
        return query
    return q.rewritten(
        query, lambda node: replace(node, of=left) if isinstance(node, q.Aggregate) and node.of == billed else None
    )


def _is_nil(test: q.Filter, left: q.Expression) -> bool:
    """Whether it picks the rows that nothing is left of."""
    owing = q.Compare(">", left, q.Value(0))
    nil = (replace(owing, operator="="), replace(owing, operator="<="), q.Missing(left))
    return test in (*nil, q.Not(owing), q.Not(replace(owing, operator="!=")))


def _are_owing(scene: Scene, query: q.Query, entity: Entity, left: q.Expression) -> bool:
    """Whether the rows are picked for being unpaid, late or about to fall due."""
    nodes = list(q.walk(query.where))
    due, rules = debts.due_date(entity), scene.schema.model.rules
    columns = [node for node in nodes if isinstance(node, q.Column) and node.table == entity.name]
    texts = [rules[node.rule].where for node in nodes if isinstance(node, q.Meets)]
    texts += [entity.fields[column.name].sql or "" for column in columns]
    as_of, due_on = scene.schema.model.as_of, due and q.Column(entity.name, due.name)
    periods = (node for node in nodes if isinstance(node, q.During) and node.of == due_on)
    upcoming = any(
        each.start and each.end and as_of.replace(day=1) <= each.start and as_of < each.end for each in periods
    )
    by_balance = isinstance(left, q.Column) and any(left.name in text for text in texts)
    unpaid = bool(nodes) and not (question_words("unpaid") | question_words("overdue")).isdisjoint(scene.all_words)
    aged = any({"overdue", "past"} & set(entity.fields[column.name].words.split()) for column in columns)
    return left in nodes or aged or by_balance or upcoming or unpaid


def with_payments_dated(scene: Scene, query: q.Query) -> q.Query:
    """What an invoice has had paid came in over several payments, and only those say when."""
    entity = scene.schema.entities[query.table]
    paid, settled = debts.paid_amount(entity), debts.paid_date(entity)
    payments = scene.schema.payments_of(entity.name)
    if paid is None or payments is None:
        return query
    amount, received = q.Column(entity.name, paid.name), q.Column(payments.name, payments.time or "")
    days = {received, *([q.Column(entity.name, settled.name)] if settled else [])}
    totals = [node for node in q.walk(query) if isinstance(node, q.Aggregate)]
    dated = any(isinstance(node, q.During | q.TimeBucket) and node.of in days for node in q.walk(query))
    if not dated or all(each.of != amount for each in totals):
        return query
    if any((each.function, each.of) != ("sum", amount) for each in totals):
        raise Unfit(f"Payments are dated in {payments.name}. Ask for them apart from the other figures.")

    def of_payments(node: q.Node) -> q.Node | None:
        if isinstance(node, q.Aggregate):
            where = q.rewritten(node.where, of_payments)
            return q.Aggregate("sum", payments.name, q.Column(payments.name, payments.measure or ""), where)
        return received if node in days else None

    return replace(q.rewritten(query, of_payments), table=payments.name)
