"""Two things about money that a query can get wrong while reading every word: its currency and its sign."""

from tieout.language.vocabulary import name_words, section
from tieout.linking.tokens import fold
from tieout.parser.scene import Scene
from tieout.parser.search import Unfit
from tieout.semantic import query as q


def check_currency(scene: Scene, query: q.Query, asked: list[str], written: list[str]) -> None:
    """Amounts are never converted. `asked` are currencies to answer in; `written` are those of figures in the question."""
    if not asked and not written:
        return
    fields = (scene.schema.field_of(node) for node in q.walk(query) if isinstance(node, q.Column))
    units = {field.unit for field in fields if field}
    stated = {code for code, names in section("names", "currencies").items() if units & {code, names[0]}}
    headings = {word for field in scene.schema.entities[query.table].fields.values() for word in field.words.split()}
    filtered = {node.value for node in q.walk(query.where) if isinstance(node, q.Value)}
    for code in (*asked, *written):
        known = code in stated or code.lower() in headings or code in filtered
        dollars = code == "USD" and any(value in ("CAD", "AUD", "NZD", "SGD") for value in (*filtered, *stated))
        unsaid = not stated and (code not in asked or (code == "USD" and "currency" not in headings))
        if not (known or dollars or unsaid):
            raise Unfit(f"The data does not say that its amounts are in {code}, and I do not convert currencies.")


def with_outflows_positive(scene: Scene, query: q.Query) -> q.Query:
    """A ledger keeps costs as negative amounts, but the largest cost is not the one nearest to zero."""
    schema = scene.schema
    name = schema.entities[query.table].measure
    profile = schema.model.field(query.table, name).profile if name else None
    if name is None or profile is None or not isinstance(profile.low, int | float) or profile.low >= 0:
        return query
    amount = q.Column(query.table, name)
    kinds = tuple(
        test
        for test in q.conjuncts(query.where)
        if isinstance(test, q.Compare | q.OneOf) and amount not in q.walk(test)
    )
    values = [node.value for node in q.walk(kinds) if isinstance(node, q.Value)]
    words = {token.word for token in scene.tokens} | set(fold(" ".join(map(str, values))).split())
    named = set(schema.model.field(query.table, name).words.split()) - {"amount", "value"}
    if not kinds or not words & name_words("outflow") or named & words or amount not in q.walk(query):
        return query
    highest = schema.probe(q.Query(query.table, (q.Aggregate("max", query.table, amount),), q.all_of(*kinds)))
    if not highest or highest[0] is None or highest[0] > 0:
        return query
    scene.notes.append("These amounts are stored as negative numbers, and are shown as positive.")
    field = schema.model.field(query.table, name)
    opposite = q.Arithmetic("*", q.Value(-1), amount)

    def turned(node: q.Node) -> q.Node | None:
        if isinstance(node, q.Aggregate) and node.of == amount:
            return q.Aggregate(node.function, node.table, opposite, node.where, fraction=node.fraction)
        return q.Named(opposite, field.words, field.unit) if node == amount else None

    return q.rewritten(query, turned)
