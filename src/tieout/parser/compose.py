"""From links to candidate queries."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from tieout.language.lexicon import look_up
from tieout.linking.linker import Linked
from tieout.linking.meanings import (
    Condition,
    Currency,
    Features,
    Grounded,
    Number,
    Operator,
    Phrase,
    Stored,
    Table,
    Term,
)
from tieout.linking.tokens import Token
from tieout.parser.assembly import assemble
from tieout.parser.dependence import dependence
from tieout.parser.draft import assign_roles
from tieout.parser.followup import merge, recall
from tieout.parser.grammar import STEPS
from tieout.parser.grounding import Weighed, ground
from tieout.parser.money import check_currency, with_outflows_positive, with_sums_meaningful
from tieout.parser.scene import ARTICLES, Scene
from tieout.parser.schema import Schema
from tieout.parser.search import Trail, Unfit, Weights, explore
from tieout.parser.segments import SILENT, Segmentation, segment
from tieout.semantic import query as q

_GUESSES = frozenset({"name:embedded", "name:synonym", "name:broader", "name:narrower"})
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
_ROLE_CUES = {
    ("origin", "source", "from", "departure", "sender", "start"): ("from", "depart", "leave", "departure", "origin"),
    ("destination", "to", "arrival", "receiver", "recipient", "end"): (
        "to",
        "arrive",
        "land",
        "arrival",
        "into",
        "destination",
    ),
}
RUNS = 70
MARGIN = 6.0


@dataclass(frozen=True)
class Candidate:
    query: q.Query
    features: Features
    score: float
    notes: tuple[str, ...]
    chart: str | None
    rival: q.Query | None
    cut: int
    cut_behind: float
    """Which segmentation it comes from, and how much less that promised than the first."""


@dataclass(frozen=True)
class Composed:
    candidates: list[Candidate]
    """The best first, each query once."""
    dead_ends: list[tuple[float, str]]
    """Why other readings failed, where that can be told to the user, with the score that each had reached."""
    segmentation: Segmentation
    """The likeliest, even if it leaves words unread."""


def compose(
    linked: Linked,
    schema: Schema,
    previous: q.Query | None,
    weights: Weights,
    *,
    runs: int = RUNS,
    margin: float = MARGIN,
) -> Composed:
    cuts = segment(linked, weights)
    segmentations = [each for each in cuts if not each.unread]
    weighed: Weighed = {}
    leads = [_leads(linked.tokens, each) for each in segmentations]

    def run(trail: Trail) -> tuple[q.Query, Scene, Segmentation, str | None]:
        # A segmentation promises its slots' best meanings; grounding then counts the ones that it takes.
        at = trail.pick(
            [
                (at, each.features | {"promise": sum(slot.promise for slot in each.slots)})
                for at, each in enumerate(segmentations)
            ]
        )
        del trail.features["promise"]
        scene = Scene(
            schema, linked.tokens, trail, leads[at], [], words=frozenset(w for lead in leads[at].values() for w in lead)
        )
        query, chart = _read(scene, segmentations[at], previous, weighed)
        return query, scene, segmentations[at], chart

    found: dict[q.Query, Candidate] = {}
    dead_ends = []
    for result, trail, score in explore(run, weights, runs=runs, margin=margin):
        if isinstance(result, Unfit):
            dead_ends.append((score, str(result)))
        elif result[0] not in found or found[result[0]].score < score:
            query, scene, segmentation, chart = result
            found[query] = Candidate(
                query,
                dict(trail.features),
                score,
                tuple(dict.fromkeys(scene.notes)),
                chart,
                scene.rival,
                segmentations.index(segmentation),
                cuts[0].promise - segmentation.promise,
            )
    return Composed(sorted(found.values(), key=lambda each: -each.score), sorted(dead_ends, reverse=True), cuts[0])


def _leads(tokens: list[Token], segmentation: Segmentation) -> dict[int, tuple[str, ...]]:
    def word(at: int) -> str:
        apart = at > 0 and tokens[at - 1].end < tokens[at].start and tokens[at - 1].word[-1].isalpha()
        return ";" if tokens[at].word == "-" and apart else tokens[at].word

    starts = [slot.start for slot in segmentation.slots if slot.tag not in SILENT] + [len(tokens)]
    words = [(at, word(at)) for at in segmentation.skipped if word(at) not in ARTICLES]
    return {
        start: tuple(word for at, word in words if earlier <= at < start) for earlier, start in pairwise([0, *starts])
    }


def _check_consistent(query: q.Query) -> None:
    """No row has two values in one column."""
    fixed = [
        test.left
        for test in q.conjuncts(query.where)
        if isinstance(test, q.Compare) and test.operator == "=" and isinstance(test.right, q.Value)
    ]
    periods = [test for test in q.conjuncts(query.where) if isinstance(test, q.During)]
    apart = any(a.of == b.of and a.end and b.start and a.end <= b.start for a in periods for b in periods)
    if len(set(fixed)) < len(fixed) or apart:
        raise Unfit


def _read(
    scene: Scene, segmentation: Segmentation, previous: q.Query | None, weighed: Weighed
) -> tuple[q.Query, str | None]:
    slots = [slot for slot in segmentation.slots if slot.tag not in SILENT]
    silent = [slot.meanings[0] for slot in segmentation.slots if slot.tag in SILENT]
    chart = next((each.variant for each in silent if isinstance(each, Operator) and each.kind == "chart"), None)
    for meaning in silent:
        scene.trail.pick([(meaning, meaning.features)])
    scene.words |= {scene.tokens[at].word for at in segmentation.skipped}
    if previous is not None and not slots and chart is not None:
        return previous, chart
    if previous is not None and dependence(scene.tokens, slots).follows(scene.trail):
        scene.previous = previous
    ground(scene, slots, weighed)
    links = list(scene.phrases)
    asked = [each.code for each in silent if isinstance(each, Currency)]
    written = [number.currency for number in scene.every(Number) if number.currency]
    for step in STEPS:
        step(scene)
    draft = assign_roles(scene)
    if scene.previous is not None:
        draft = merge(scene, draft, recall(scene.previous, scene.schema))
    query = assemble(scene, draft)
    query = _without_idle_routes(
        scene, with_sums_meaningful(scene, with_outflows_positive(scene, _with_roles(scene, query)))
    )
    check_currency(scene, query, asked, written)
    _check_consistent(query)
    for feature in (*_shape(scene, query), *_loose_ends(scene, query, links)):
        scene.trail.note(f"shape:{feature}")
    return query, chart


def _with_roles(scene: Scene, query: q.Query) -> q.Query:
    """Where two columns point to one table, as origin and destination do, say which one each use goes through."""
    graph, roles = scene.schema.graph, {}
    for column in dict.fromkeys(
        node
        for node in q.walk(query, stop=(q.Exists, q.Among, q.Subquery))
        if isinstance(node, q.Column) and node.via is None
    ):
        path = graph.path(query.table, column.table, None, query.through) or ()
        hop = next((hop for hop in path if len(scene.schema.twins(hop.relationship)) > 1), None)
        if hop is not None and hop.relationship.name not in query.through:
            said = {token.word for token in scene.tokens} | {
                base for token in scene.tokens for base in look_up(token.word).bases
            }
            options = []
            for link in scene.schema.twins(hop.relationship):
                words = set(scene.schema.model.field(link.table, link.columns[0]).words.split())
                cues = {cue for role, cues in _ROLE_CUES.items() if words & set(role) for cue in cues}
                options.append((link.name, {"role_said": float(bool(cues & said))}))
            roles[column] = replace(column, via=scene.trail.pick(options))
    return q.rewritten(query, lambda node: roles.get(node) if isinstance(node, q.Column) else None) if roles else query


def _without_idle_routes(scene: Scene, query: q.Query) -> q.Query:
    """A preference among joins is kept only if it changes one."""
    graph = scene.schema.graph

    def change(node: q.Node) -> q.Node | None:
        if not isinstance(node, q.Query):
            return node if isinstance(node, q.Column | q.Value) else None
        node = replace(node, where=q.rewritten(node.where, change), having=q.rewritten(node.having, change))
        ends = {
            (each.table, getattr(each, "via", None))
            for each in q.walk(node)
            if isinstance(each, q.Column | q.Aggregate | q.Exists)
        }
        starts = {node.table, *(table for table, _ in ends)}
        matters = any(
            graph.path(start, *end, node.through) != graph.path(start, *end) for start in starts for end in ends
        )
        return node if matters else replace(node, through=())

    return q.rewritten(query, change) if len(scene.schema.model.relationships) > 1 else query


def _shape(scene: Scene, query: q.Query) -> Iterator[str]:
    schema = scene.schema
    figures = [node for node in q.walk(query.select) if isinstance(node, q.Measure)]
    yield "groups" if query.group_by else "figure" if figures else "rows"
    if not figures and query.where is None and not query.order:
        yield "whole_table"
    fixed = {test.left for test in q.conjuncts(query.where) if isinstance(test, q.Compare) and test.operator == "="}
    if fixed.issuperset(query.select) or fixed.intersection(query.group_by):
        yield "asks_for_its_filter"
    key = schema.key(Table(query.table))
    if (
        query.group_by
        and key in query.group_by
        and all(isinstance(each, q.Aggregate) and each.table == query.table for each in figures)
    ):
        yield "groups_of_one"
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


def _loose_ends(scene: Scene, query: q.Query, links: list[Phrase]) -> Iterator[str]:
    """What the question names and the query does not use, and the other way round."""
    nodes = list(q.walk(query))
    used = {(node.table, node.name) for node in nodes if isinstance(node, q.Column)}
    tables = {table for node in nodes if (table := getattr(node, "table", None))}
    counted = {node.table for node in nodes if isinstance(node, q.Aggregate)}
    negated = any(isinstance(node, q.Not) for node in nodes)
    said: set[tuple[str, str]] = set()
    for link in links:
        if not _GUESSES.isdisjoint(link.features) and isinstance(link, Table | Term):
            # A guess that adds nothing has only swallowed a word that the data knows nothing of.
            thing = link.table if isinstance(link, Table) else link.expression
            again = any(
                other is not link
                and (
                    getattr(other, "table", None) == thing
                    and isinstance(other, Table)
                    or getattr(other, "expression", None) == thing
                )
                for other in links
            )
            idle = (
                link.table not in {query.table, *(table for table, _ in used), *counted} and not negated
                if isinstance(link, Table)
                else not any(node == thing for node in nodes)
            )
            if (again or idle) and "name:embedded" in link.features:
                raise Unfit
            yield "idle_guess" if again or idle else f"guessed_{link.tag}"
        if isinstance(link, Table):
            if link.table not in tables:
                yield "unused_verb" if link.verbal else "unused_table"
        elif isinstance(link, Term | Stored | Condition):
            parts = (
                link.expression if isinstance(link, Term) else link.column if isinstance(link, Stored) else link.filter
            )
            columns = {(node.table, node.name) for node in q.walk(parts) if isinstance(node, q.Column)}
            said |= columns
            if columns and not columns & used:
                yield "unused_verb" if link.verbal else f"unused_{link.tag}"
    if scene.previous is None:
        named = {link.table for link in links if isinstance(link, Grounded)}
        yield from ("unnamed_table" for table in tables - named)
        tested = {
            (node.table, node.name)
            for node in q.walk((query.where, query.having, query.order))
            if isinstance(node, q.Column)
        }
        fields = (scene.schema.model.field(*column) for column in tested - said)
        yield from (f"unnamed_{field.role}" for field in fields)
    for node in q.conjuncts(query.where):
        field = scene.schema.field_of(node.of) if isinstance(node, q.Missing) else None
        if field is not None and field.profile is not None and not field.profile.missing:
            yield "never_missing"
    tabled = {
        at
        for link in links
        if isinstance(link, Table) and "name:exact" in link.features
        for at in range(link.start, link.end)
    }
    moneyed = any(at not in tabled and token.word in _MONEY_WORDS for at, token in enumerate(scene.tokens))
    if (
        moneyed
        and scene.previous is None
        and not any(isinstance(node, q.Metric) for node in nodes)
        and not any(scene.schema.model.field(*column).role == "measure" for column in used)
    ):
        if any(isinstance(node, q.Aggregate) for node in nodes) and not any(link.tag == "count" for link in links):
            raise Unfit
        yield "money_unmet"
    shown = sum(not any(isinstance(node, q.Measure) for node in q.walk(each)) for each in query.select)
    if query.group_by and shown > 2:
        yield "many_groups"
    if (
        len({getattr(each, "function", None) for each in query.select} & {"count", "sum", "avg"})
        > sum(link.tag in ("count", "aggregate", "most") for link in links)
        > 0
    ):
        yield "extra_figure"
