"""What a query can get wrong about money while reading every word: its currency, its sign, its date."""

from dataclasses import replace

from tieout.language.vocabulary import name_words, section
from tieout.linking.tokens import fold
from tieout.parser.scene import Scene
from tieout.parser.search import Unfit
from tieout.semantic import query as q
from tieout.semantic.currencies import mixed_currency
from tieout.semantic.inference.derived import NET_DEBIT
from tieout.semantic.levels import is_snapshot
from tieout.warehouse.catalog import Profile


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


def with_currencies_apart(scene: Scene, query: q.Query) -> q.Query:
    """Amounts in different currencies are not added together."""
    if (currency := mixed_currency(query, scene.schema.model)) is None:
        return query
    if query.limit is not None or query.having is not None:
        raise Unfit(
            f"The amounts are in several currencies, which I do not convert. Ask about one {currency.words} at a time."
        )
    column = q.Column(query.table, currency.name)
    scene.notes.append("The amounts are in several currencies, so each is totalled apart.")
    return replace(query, select=(column, *query.select), group_by=(column, *query.group_by))


def with_levels_dated(scene: Scene, query: q.Query) -> q.Query:
    """Balances from different dates are not added together: each period's last are used."""
    entity = scene.schema.entities[query.table]
    totals = [node for node in q.walk((query.select, query.order), stop=q.Query) if isinstance(node, q.Aggregate)]
    day = q.Column(entity.name, entity.time or "")
    periods = tuple(key for key in query.group_by if day in q.walk(key))
    levels = [
        field
        for each in totals
        if each.function == "sum" or (each.function == "avg" and not periods)
        if each.table == entity.name and (field := scene.schema.field_of(each.of)) and is_snapshot(entity, field)
    ]
    if not levels or _by_day(query, day.name, entity.fields[day.name].profile):
        return query
    if len(levels) < len(totals) or any(each.where for each in totals if day in q.walk(each.where)):
        raise Unfit(
            f"{levels[0].words.capitalize()} belongs to a date. Ask for it by itself, for one date or by month."
        )
    during = q.all_of(*(test for test in q.conjuncts(query.where) if day in q.walk(test)))
    last = q.Query(entity.name, (q.Aggregate("max", entity.name, day),), during, periods)
    which = "the last of each period" if periods else "the latest"
    scene.notes.append(f"{levels[0].words.capitalize()} does not add up over time, so {which} is used.")
    dated = q.Among(day, last) if periods else q.Compare("=", day, q.Subquery(last))
    return replace(query, where=q.all_of(query.where, dated))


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
