"""What a question's wording leads one to expect of its query, and whether the query has it."""

from collections.abc import Iterator

from tieout.linking.meanings import Operator, Phrase
from tieout.parser.scene import Scene, is_thing
from tieout.parser.schema import is_figure
from tieout.parser.search import Unfit
from tieout.semantic import query as q
from tieout.semantic.inference.fields import is_money


def unmet(scene: Scene, query: q.Query, links: list[Phrase]) -> Iterator[str]:
    nodes = list(q.walk(query))
    kinds = {type(node) for node in nodes}
    functions = {node.function for node in nodes if isinstance(node, q.Aggregate | q.Rollup | q.Across)}
    divides = any(isinstance(node, q.Arithmetic) and node.operator == "/" for node in nodes)
    grouped = bool(query.group_by or query.per)
    figures = [each for each in query.select if is_figure(each)]
    defined = q.Metric in kinds
    met = {
        "each": grouped or q.Rollup in kinds or divides or not figures,
        "count": defined or bool(functions & {"count", "sum"}),
        "share": defined or divides or bool(kinds & {q.Share, q.Change}),
        "aggregate": defined or bool(functions),
        "versus": grouped or len(query.select) > 1,
        "distinct": query.distinct or grouped or any(map(_counts_once, nodes)),
    }
    for word in (link for link in links if isinstance(link, Operator)):
        per_row = word.kind == "each" and "avg" in functions and scene.said(word).lower() == "per"
        if not (met.get(word.kind, True) or per_row):
            yield word.kind
        elif word.kind == "each" and query.limit and not query.per and scene.said(word).lower().endswith(" each"):
            yield "each_ranked"
        elif word.kind == "aggregate" and word.variant == "sum" and "sum" not in functions and not (defined or divides):
            yield "sum"
    words = [token.word for token in scene.tokens[:2]]
    fields = [
        field for each in q.walk(query.select) if isinstance(each, q.Column) and (field := scene.schema.field_of(each))
    ]
    if words[0] in ("which", "who", "list", "name") and figures and not grouped:
        yield "which"
    if words[0] == "when" and all(field.role != "time" for field in fields):
        if fields and all(map(is_money, fields)):
            raise Unfit
        yield "when"
    if figures and not grouped and any(_may_be_a_group(scene, link) for link in links):
        yield "by"
    if any((field := scene.schema.field_of(key)) and field.role == "measure" for key in (*query.group_by, *query.per)):
        yield "category"


def _may_be_a_group(scene: Scene, link: Phrase) -> bool:
    part_of_a_value = link.tag == "stored" and "value:whole" not in link.features
    return (is_thing(link) or part_of_a_value) and scene.lead(link)[-1:] == ("by",)


def _counts_once(node: q.Node) -> bool:
    return isinstance(node, q.Aggregate | q.Query) and (
        node.distinct or (isinstance(node, q.Aggregate) and not node.of)
    )


def carried_over(previous: q.Query, query: q.Query) -> Iterator[str]:
    """How a follow-up's query differs from the one before."""
    yield "turn"
    nodes = set(q.walk(query))
    yield from ("condition_lost" for test in q.conjuncts(previous.where) if test not in nodes)
    yield from ("condition_kept" for test in q.conjuncts(previous.where) if test in nodes)
    if query.table != previous.table:
        yield "other_table"
    if nodes.isdisjoint(previous.select):
        yield "other_outputs"
    if previous.order and previous.order[0] not in nodes:
        yield "order_lost"
    if previous.having is not None and previous.having not in nodes:
        yield "test_lost"
    if query == previous:
        yield "nothing_new"
