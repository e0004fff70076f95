"""Features of a finished query: its form, and how well it matches what the question names."""

from collections.abc import Iterator
from itertools import pairwise

from tieout.linking.meanings import GUESSED, Condition, Grounded, Phrase, Stored, Table, Term
from tieout.parser.expectations import carried_over, unmet
from tieout.parser.scene import Scene
from tieout.parser.schema import mentions_figure
from tieout.parser.search import Unfit
from tieout.semantic import query as q
from tieout.semantic.inference.amounts import is_contested, names_a_month
from tieout.semantic.inference.fields import open_end
from tieout.semantic.naming import singular

_MONEY_WORDS = frozenset(
    {
        "revenue",
        "spend",
        "spent",
        "expenses",
        "salaries",
        "balance",
        "profit",
        "income",
        "cost",
        "costs",
        "much",
        "earned",
    }
)
_LISTING = frozenset({"and", ",", "vs", "versus", "with", "against", "plus", "range", "/", "+", ".", "or", "well"})


def note_shape(scene: Scene, query: q.Query, links: list[Phrase]) -> None:
    for feature in (
        *_shape(scene, query),
        *_unused(scene, query, links),
        *_unnamed(scene, query, links),
        *_oddities(scene, query, links),
    ):
        scene.trail.note(f"shape:{feature}")
    for feature in unmet(scene, query, links):
        scene.trail.note(f"unmet:{feature}")
    for feature in carried_over(scene.previous, query) if scene.previous else ():
        scene.trail.note(f"follow:{feature}")
    _check_verbs_mean_amounts(query, links)
    if any(
        first.tag == "much" and _is_guessed_table(second) and first.end == second.start
        for first, second in pairwise(links)
    ):
        # "How much duty" asks for an amount, which a table that only sounds like it is not.
        raise Unfit
    _check_amounts_differ(scene, query, links)
    _check_subject(scene, query, links)
    fields = (scene.schema.model.field(*column) for column in _columns(query.select))
    if any(isinstance(node, q.During) for node in q.walk(query)) and any(map(names_a_month, fields)):
        # A column for each month is chosen by its name, and not by some date on the row.
        raise Unfit
    _check_revenue_is_of_lines(scene, query, links)
    if [link.tag for link in links] == ["total", "table"] and links[1].plural and not scene.lead(links[1]):
        # "The overdue invoices" are rows, though a metric too may go by "overdue".
        raise Unfit


def _check_subject(scene: Scene, query: q.Query, links: list[Phrase]) -> None:
    """ "Who is the rep?" is not all of them, and an open policy is not one with an open claim."""
    nouns = [link for link in links if isinstance(link, Table) and not link.verbal]
    alone = len(links) == 1 and not links[0].plural and scene.previous is None
    if alone and scene.all_words[:3] == ["who", "is", "the"] and links[0].tag in ("table", "attribute"):
        raise Unfit
    states = [link for link in links if scene.said(link).lower() in ("open", "closed", "in force", "still open")]
    has_status = any(scene.schema.entities[each.table].with_words("dimension", {"status"}) for each in nouns)
    for link in (each for each in states if isinstance(each, Condition | Stored) and has_status):
        theirs = any(each is not link and getattr(each, "table", None) == link.table for each in links)
        if not (theirs or scene.previous or any(scene.schema.determines(each.table, link.table) for each in nouns)):
            raise Unfit


def _is_guessed_table(link: Phrase) -> bool:
    return isinstance(link, Table) and not GUESSED.isdisjoint(link.features)


def _check_revenue_is_of_lines(scene: Scene, query: q.Query, links: list[Phrase]) -> None:
    """A product's revenue is that of its own lines, and not of the whole orders that it is in."""
    schema = scene.schema
    parts = (node for node in q.walk((query.where, query.group_by), stop=(q.Query, q.Exists)))
    tables = {node.table for node in parts if isinstance(node, q.Column)}
    for link in links:
        if isinstance(link, Term) and "concept:revenue" in link.features and not link.verbal:
            lines = [child for child in schema.children(link.table) if schema.amount(child)]
            finer = [table for table in tables if not schema.determines(link.table, table)]
            if any(schema.determines(child, table) for child in lines for table in finer):
                raise Unfit


def _check_amounts_differ(scene: Scene, query: q.Query, links: list[Phrase]) -> None:
    """ "Units sold and units in stock" are two figures, however alike their names."""
    amounts = [link for link in links if isinstance(link, Term) and link.role == "measure" and not link.verbal]
    for first, second in pairwise(amounts):
        same = first.expression == second.expression and scene.said(first).lower() != scene.said(second).lower()
        listed = "and" in scene.all_words[first.end : second.start] and second.start - first.end <= 3
        if same and listed and len(_figures(query)) == 1 and not query.limit and query.having is None:
            raise Unfit


def _check_verbs_mean_amounts(query: q.Query, links: list[Phrase]) -> None:
    """The "raised" of "alerts raised in May" says what happened to them, and not how much they came to."""
    if any(link.tag in ("much", "most", "aggregate", "compare", "number") for link in links):
        return
    for noun, verb in pairwise(links):
        of_things = noun.plural and (isinstance(noun, Table) or getattr(noun, "whole", False))
        if (
            of_things
            and verb.verbal
            and verb.features.keys() & {"concept:spending", "concept:earning"}
            and mentions_figure(query)
        ):
            raise Unfit


def _shape(scene: Scene, query: q.Query) -> Iterator[str]:
    schema = scene.schema
    figures = [node for node in q.walk(query.select) if isinstance(node, q.Measure)]
    yield "groups" if query.group_by else "figure" if figures else "rows"
    if not figures and query.where is None and not query.order:
        yield "whole_table"
    fixed = {test.left for test in q.conjuncts(query.where) if isinstance(test, q.Compare) and test.operator == "="}
    as_before = scene.previous is not None and scene.previous.select == query.select
    if not as_before and (fixed.issuperset(query.select) or fixed.intersection(query.group_by)):
        yield "asks_for_its_filter"
    key = schema.key(Table(query.table))
    if (
        query.group_by
        and key in query.group_by
        and all(isinstance(each, q.Aggregate) and each.table == query.table for each in figures)
    ):
        yield "groups_of_one"
    counts = [each.table for each in figures if isinstance(each, q.Aggregate) and each.of is None]
    singled_out = [each for each in (*fixed, *query.group_by) if isinstance(each, q.Column) and each.table in counts]
    unique = any((field := schema.field_of(each)) and field.profile and field.profile.unique for each in singled_out)
    if unique and query.having is None:
        yield "counts_to_one"
    # An order's total is not the total of any one of its products.
    summed = [each.table for each in figures if isinstance(each, q.Aggregate) and each.function == "sum"]
    split = [node.table for node in q.walk(query.group_by) if isinstance(node, q.Column)]
    narrowed = [
        node.table for node in q.walk((query.where, figures), stop=(q.Query, q.Exists)) if isinstance(node, q.Column)
    ]
    for name, tables in (("sum_split_by_child", split), ("sum_filtered_by_child", narrowed)):
        if any(not schema.determines(home, table) for home in summed[:1] for table in tables):
            yield name
    for node in q.walk(query):
        if isinstance(node, q.Among | q.Exists | q.Subquery | q.Rollup):
            yield type(node).__name__.lower()


def _columns(part: object) -> set[tuple[str, str]]:
    return {(node.table, node.name) for node in q.walk(part) if isinstance(node, q.Column)}


def _columns_named(link: Phrase) -> set[tuple[str, str]]:
    match link:
        case Term():
            return _columns(link.expression)
        case Stored():
            return _columns(link.column)
        case Condition():
            return _columns(link.filter)
    return set()


def _unused(scene: Scene, query: q.Query, links: list[Phrase]) -> Iterator[str]:
    """What the question names and the query does not use."""
    used, tables = _columns(query), q.tables_in(query)
    for link in links:
        if isinstance(link, Table | Term) and not GUESSED.isdisjoint(link.features):
            # A guess that adds nothing has only swallowed a word that the data knows nothing of.
            idle = _is_repeated(scene, link, links) or _is_idle(link, query)
            if idle and link.features.keys() & {"name:embedded", "name:guessed", "name:akin"}:
                raise Unfit
            yield "idle_guess" if idle else f"guessed_{link.tag}"
            yield from _odd_guess(link, query, links)
        columns = _columns_named(link)
        unused = link.table not in tables if isinstance(link, Table) else bool(columns) and not columns & used
        if unused:
            yield "unused_verb" if link.verbal else f"unused_{link.tag}"


def _odd_guess(link: Table | Term, query: q.Query, links: list[Phrase]) -> Iterator[str]:
    nouns = [other for other in links if isinstance(other, Table | Term) and not other.verbal]
    if any(other.start == link.end or other.end == link.start for other in nouns):
        yield "guess_in_compound"
    if isinstance(link, Term):
        tests = (node for node in q.walk(query) if isinstance(node, q.Missing | q.Compare))
        if any(test in (q.Missing(link.expression), q.Compare(">", link.expression, q.Value(0))) for test in tests):
            yield "guess_as_condition"
        if link.plural and link.role == "measure":
            yield "guess_of_plural"


def _is_repeated(scene: Scene, link: Table | Term, links: list[Phrase]) -> bool:
    """Whether another word names the same thing."""
    others = [other for other in links if singular(scene.said(other)) != singular(scene.said(link))]
    if isinstance(link, Table):
        return any(isinstance(other, Table) and other.table == link.table for other in others)
    return any(isinstance(other, Term) and other.expression == link.expression for other in others)


def _is_idle(link: Table | Term, query: q.Query) -> bool:
    nodes = list(q.walk(query))
    if isinstance(link, Term):
        return link.expression not in nodes
    read = {node.table for node in nodes if isinstance(node, q.Column | q.Aggregate)}
    return link.table not in {query.table, *read} and not any(isinstance(node, q.Not) for node in nodes)


def _unnamed(scene: Scene, query: q.Query, links: list[Phrase]) -> Iterator[str]:
    """What the query uses and the question does not name."""
    if scene.previous is not None:
        return
    named = {link.table for link in links if isinstance(link, Grounded)}
    named |= {dated.table for table in list(named) if (dated := scene.schema.time(table))}
    yield from ("unnamed_table" for _ in q.tables_in(query) - named)
    said = {column for link in links for column in _columns_named(link)}
    if any(first.tag == "table" and second.tag == "number" for first, second in pairwise(links)):
        said |= {(table, name) for table in named for name in scene.schema.entities[table].key}
    for column in _columns((query.where, query.having, query.order)) - said:
        yield f"unnamed_{scene.schema.model.field(*column).role}"


def _oddities(scene: Scene, query: q.Query, links: list[Phrase]) -> Iterator[str]:
    for test in q.conjuncts(query.where):
        field = scene.schema.field_of(test.of) if isinstance(test, q.Missing) else None
        if field is not None and field.profile is not None and not (field.profile.missing or open_end(field)):
            yield "never_missing"
    if scene.previous is None and _speaks_of_money(scene, links) and not _reads_an_amount(scene, query):
        aggregates = any(isinstance(node, q.Aggregate) for node in q.walk(query))
        if aggregates and not any(link.tag == "count" for link in links):
            raise Unfit
        yield "money_unmet"
    named = {column for link in links if _is_by_name(link) for column in _columns_named(link)}
    for table, name in _columns((_figures(query), query.where, query.order)) - named - _columns(scene.previous):
        entity = scene.schema.entities[table]
        if name == entity.measure and is_contested(entity.fields[name], entity):
            yield "contested_amount"
    shown = _columns((query.select, query.group_by))
    for first, second in pairwise(links):
        compound = first.end == second.start and not (first.plural or first.verbal or second.verbal)
        if compound and isinstance(first, Term) and isinstance(second, Term) and first.expression != second.expression:
            # A "fuel bill" is not the fuel and the bill.
            used = _columns(query) if first.role == second.role == "flag" else shown
            yield from ["compound_apart"] if _columns_named(first) & used and _columns_named(second) & used else []
    if query.group_by and sum(not mentions_figure(each) for each in query.select) > 2:
        yield "many_groups"
    figures = [each for each in _figures(query) if each not in scene.compared_figures]
    if len(figures) > 1 and scene.previous is None and _LISTING.isdisjoint(scene.all_words):
        yield "figures_unlisted"
    given = {getattr(each, "function", None) for each in query.select} & {"count", "sum", "avg"}
    if len(given) > sum(link.tag in ("count", "aggregate", "most") for link in links) > 0:
        yield "extra_figure"


def _is_by_name(link: Phrase) -> bool:
    vague = ("concept:", "name:only_optional")
    return not any(feature.startswith(vague) for feature in link.features)


def _figures(query: q.Query) -> list[q.Expression]:
    return [each for each in query.select if mentions_figure(each)]


def _speaks_of_money(scene: Scene, links: list[Phrase]) -> bool:
    """A word such as "expenses" does, unless it is a table's name."""
    tables = [link for link in links if isinstance(link, Table) and "name:exact" in link.features]
    taken = {at for link in tables for at in range(link.start, link.end)}
    return any(at not in taken and word in _MONEY_WORDS for at, word in enumerate(scene.all_words))


def _reads_an_amount(scene: Scene, query: q.Query) -> bool:
    fields = (scene.schema.model.field(*column) for column in _columns(query))
    return any(isinstance(node, q.Metric) for node in q.walk(query)) or any(f.role == "measure" for f in fields)
