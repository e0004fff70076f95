"""What a query can get wrong about money while reading every word: its currency, its sign, its date."""

from dataclasses import replace

from tieout.language.vocabulary import name_words, section
from tieout.linking.tokens import fold
from tieout.parser.scene import Scene
from tieout.parser.search import Unfit
from tieout.semantic import query as q
from tieout.semantic.inference.derived import NET_DEBIT
from tieout.semantic.inference.fields import is_money
from tieout.warehouse.catalog import Profile

_CONVERTED = frozenset({"base", "converted", "reporting", "functional", "home"})


def check_currency(scene: Scene, query: q.Query, asked: list[str], written: list[str]) -> None:
    """Amounts are never converted.

    `asked` are currencies to answer in; `written` are those of figures in the question.
    """
    if not asked and not written:
        return
    fields = (scene.schema.field_of(node) for node in q.walk(query) if isinstance(node, q.Column))
    units = {field.unit for field in fields if field}
    if asked and all(isinstance(each, q.Aggregate) and each.function == "count" for each in query.select):
        raise Unfit
    stated = {code for code, names in section("names", "currencies").items() if units & {code, names[0]}}
    headings = {word for field in scene.schema.entities[query.table].fields.values() for word in field.words.split()}
    filtered = {node.value for node in q.walk(query.where) if isinstance(node, q.Value)}
    for code in (*asked, *written):
        known = code in stated or code.lower() in headings or code in filtered
        dollars = code == "USD" and any(value in ("CAD", "AUD", "NZD", "SGD") for value in (*filtered, *stated))
        unsaid = not stated and (code not in asked or (code == "USD" and "currency" not in headings))
        if not (known or dollars or unsaid):
            raise Unfit(f"The data does not say that its amounts are in {code}, and I do not convert currencies.")


def with_sums_meaningful(scene: Scene, query: q.Query) -> q.Query:
    """Amounts in different currencies are not added together, and nor are balances from different dates."""
    entity = scene.schema.entities[query.table]
    sums = (
        node.of
        for node in q.walk((query.select, query.order), stop=q.Query)
        if isinstance(node, q.Aggregate) and node.function in ("sum", "avg")
    )
    summed = [
        field
        for each in sums
        if isinstance(each, q.Column) and each.table == entity.name and is_money(field := entity.fields[each.name])
    ]
    if not summed:
        return query
    varying = [field for field in entity.fields.values() if field.profile and field.profile.distinct > 1]
    fixed = {node.name for node in q.walk((query.where, query.group_by)) if isinstance(node, q.Column)}
    currency = next((field for field in varying if field.words in ("currency", "currency code")), None)
    converted = any("rate" in field.words.split() for field in entity.fields.values()) or any(
        field.unit != "money" or _CONVERTED & set(field.words.split()) for field in summed
    )
    if currency is not None and currency.name not in fixed and not converted:
        if query.limit is not None or query.having is not None:
            raise Unfit(
                "The amounts are in several currencies, which I do not convert. "
                f"Ask about one {currency.words} at a time."
            )
        column = q.Column(entity.name, currency.name)
        scene.notes.append("The amounts are in several currencies, so each is totalled apart.")
        query = replace(query, select=(column, *query.select), group_by=(column, *query.group_by))
    dates = entity.fields[entity.time].profile if entity.time else None
    snapshots = dates is not None and not entity.key and 1 < dates.distinct <= 0.6 * entity.rows
    if (
        snapshots
        and entity.time
        and any(field.words.split()[-1] == "balance" for field in summed)
        and not _by_day(query, entity.time, dates)
    ):
        day = q.Column(entity.name, entity.time)
        periods = q.all_of(*(test for test in q.conjuncts(query.where) if isinstance(test, q.During)))
        if entity.time in {node.name for node in q.walk(query.group_by) if isinstance(node, q.Column)}:
            raise Unfit(
                "A balance belongs to a date, so it cannot be added up over a longer period. "
                f"Ask for it by {entity.fields[entity.time].words}."
            )
        scene.notes.append("Balances do not add up over time, so the latest are used.")
        latest = q.Compare("=", day, q.Subquery(q.Query(entity.name, (q.Aggregate("max", entity.name, day),), periods)))
        query = replace(query, where=q.all_of(query.where, latest))
    return query


def _by_day(query: q.Query, time: str, dates: Profile | None) -> bool:
    """Whether each group holds one date: a day, or a month where there is a balance a month."""
    monthly = dates is not None and len({str(day)[:7] for day in dates.common}) == len(dates.common)
    grains = ("day", "month") if monthly else ("day",)
    keys = (key.of if isinstance(key, q.TimeBucket) and key.grain in grains else key for key in query.group_by)
    return q.Column(query.table, time) in keys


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
    positive_by_nature = name_words("outflow") if signed else {"revenue", "sales", "income", "earned"}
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
