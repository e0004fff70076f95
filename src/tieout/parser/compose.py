"""From links to candidate queries."""

from collections.abc import Iterator
from dataclasses import dataclass

from tieout.language.vocabulary import section
from tieout.linking.linker import Linked
from tieout.linking.meanings import Currency, Features, Number, Operator, Table
from tieout.linking.tokens import Token
from tieout.parser.assembly import assemble
from tieout.parser.draft import assign_roles
from tieout.parser.followup import leans_on_previous, merge, recall
from tieout.parser.grammar import STEPS
from tieout.parser.grounding import ground
from tieout.parser.scene import ARTICLES, Scene
from tieout.parser.schema import Schema
from tieout.parser.search import Trail, Unfit, Weights, explore
from tieout.parser.segments import SILENT, Segmentation, segment
from tieout.semantic import query as q

RUNS = 70
MARGIN = 6.0


@dataclass(frozen=True)
class Candidate:
    query: q.Query
    features: Features
    score: float
    notes: tuple[str, ...]
    chart: str | None
    unread: tuple[int, ...]
    """Positions of words that carry meaning and were left out."""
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


def compose(
    linked: Linked,
    schema: Schema,
    previous: q.Query | None,
    weights: Weights,
    *,
    runs: int = RUNS,
    margin: float = MARGIN,
) -> Composed:
    segmentations = segment(linked, weights)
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
        query, chart = _read(scene, segmentations[at], previous)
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
                segmentation.unread,
                segmentations.index(segmentation),
                segmentations[0].promise - segmentation.promise,
            )
    return Composed(
        sorted(found.values(), key=lambda each: -each.score), sorted(dead_ends, reverse=True), segmentations[0]
    )


def _leads(tokens: list[Token], segmentation: Segmentation) -> dict[int, tuple[str, ...]]:
    starts = [slot.start for slot in segmentation.slots if slot.tag not in SILENT] + [len(tokens)]
    leads, earlier = {}, 0
    for start in starts:
        leads[start] = tuple(
            tokens[at].word for at in segmentation.skipped if earlier <= at < start and tokens[at].word not in ARTICLES
        )
        earlier = start
    return leads


def _read(scene: Scene, segmentation: Segmentation, previous: q.Query | None) -> tuple[q.Query, str | None]:
    slots = [slot for slot in segmentation.slots if slot.tag not in SILENT]
    silent = [slot.meanings[0] for slot in segmentation.slots if slot.tag in SILENT]
    chart = next((each.variant for each in silent if isinstance(each, Operator) and each.kind == "chart"), None)
    for meaning in silent:
        scene.trail.pick([(meaning, meaning.features)])
    scene.words |= {scene.tokens[at].word for at in segmentation.skipped}
    if previous is not None and not slots and chart is not None:
        return previous, chart
    if previous is not None and leans_on_previous(scene, slots):
        scene.previous = previous
    ground(scene, slots)
    currencies = [each.code for each in silent if isinstance(each, Currency)] + [
        n.currency for n in scene.every(Number) if n.currency
    ]
    for step in STEPS:
        step(scene)
    draft = assign_roles(scene)
    if scene.previous is not None:
        draft = merge(scene, draft, recall(scene.previous, scene.schema))
    query = assemble(scene, draft)
    _check_currency(scene, query, currencies)
    for feature in _shape(scene, query):
        scene.trail.note(f"shape:{feature}")
    return query, chart


def _check_currency(scene: Scene, query: q.Query, asked: list[str]) -> None:
    """Amounts are never converted, so a currency that the data is known not to be in cannot be answered."""
    units = {
        field.unit for node in q.walk(query) if isinstance(node, q.Column) and (field := scene.schema.field_of(node))
    }
    currencies = section("names", "currencies")
    stated = {code for code, names in currencies.items() if units & {code, names[0]}}
    for code in asked:
        named = any(code.lower() in field.words.split() for field in scene.schema.entities[query.table].fields.values())
        if (
            code not in stated
            and not named
            and (code != "USD" or stated)
            and not (code.endswith("D") and "USD" in stated)
        ):
            raise Unfit(f"The data does not say that its amounts are in {code}, and I do not convert currencies.")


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
    for node in q.walk(query):
        if isinstance(node, q.Among | q.Exists | q.Subquery | q.Rollup):
            yield type(node).__name__.lower()
