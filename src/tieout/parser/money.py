"""What a query can get wrong about currencies while reading every word."""

from dataclasses import replace

from tieout.language.vocabulary import section
from tieout.parser.scene import Scene
from tieout.parser.search import Unfit
from tieout.semantic import query as q
from tieout.semantic.currencies import mixed_currency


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
    query = q.rewritten(
        query, lambda node: replace(node, within=(column, *node.within)) if isinstance(node, q.Share) else None
    )
    return replace(query, select=(column, *query.select), group_by=(column, *query.group_by))
