"""From links to candidate queries."""

from dataclasses import dataclass
from itertools import pairwise

from tieout.linking.linker import Linked
from tieout.linking.meanings import Currency, Features, Number, Operator
from tieout.linking.tokens import Token, question_words
from tieout.parser.assembly import assemble
from tieout.parser.dependence import dependence
from tieout.parser.draft import assign_roles
from tieout.parser.followup import merge
from tieout.parser.grammar import STEPS
from tieout.parser.grounding import Weighed, ground
from tieout.parser.joins import with_roles, without_idle_routes
from tieout.parser.kinds import with_current_only, with_outcome, with_own_kind
from tieout.parser.ledgers import with_accounts_picked, with_both_sides, with_outflows_positive, without_idle_groups
from tieout.parser.levels import with_levels_dated
from tieout.parser.money import check_currency, with_currencies_apart
from tieout.parser.open_ends import without_open_ends
from tieout.parser.owing import with_amounts_owed, with_payments_dated
from tieout.parser.rates import with_rates_sound
from tieout.parser.recall import recall
from tieout.parser.scene import ARTICLES, Scene
from tieout.parser.schema import Schema
from tieout.parser.search import Trail, Unfit, Weights, explore
from tieout.parser.segments import SILENT, Segmentation, segment
from tieout.parser.shape import note_shape
from tieout.parser.unsaid import supply_unsaid
from tieout.semantic import query as q

RUNS = 40
MARGIN = 4.0
"""A margin of 6 over 70 runs took twice as long, and put the right reading first no more often."""
_AMENDMENTS = (
    with_roles,
    with_own_kind,
    with_current_only,
    with_outcome,
    with_rates_sound,
    with_amounts_owed,
    with_payments_dated,
    with_accounts_picked,
    with_both_sides,
    without_idle_groups,
    with_outflows_positive,
    with_currencies_apart,
    with_levels_dated,
    without_idle_routes,
)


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
    setting: Features
    """What kind of data was asked about."""


def compose(
    linked: Linked,
    schema: Schema,
    previous: q.Query | None,
    weights: Weights,
    *,
    runs: int = RUNS,
    margin: float = MARGIN,
) -> Composed:
    cuts = segment(linked, weights, q.tables_in(previous))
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
        scene.notes += linked.notes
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
    candidates = sorted(found.values(), key=lambda each: -each.score)
    return Composed(candidates, sorted(dead_ends, reverse=True), cuts[0], schema.setting)


def _leads(tokens: list[Token], segmentation: Segmentation) -> dict[int, tuple[str, ...]]:
    def word(at: int) -> str:
        apart = at > 0 and tokens[at - 1].end < tokens[at].start and tokens[at - 1].word[-1].isalpha()
        return ";" if tokens[at].word == "-" and apart else tokens[at].word

    empty = question_words("empty_adjectives").union(ARTICLES)
    starts = [slot.start for slot in segmentation.slots if slot.tag not in SILENT] + [len(tokens)]
    words = [(at, word(at)) for at in segmentation.skipped if word(at) not in empty]
    return {
        start: tuple(word for at, word in words if earlier <= at < start) for earlier, start in pairwise([0, *starts])
    }


def _check_consistent(query: q.Query, *, follows: bool) -> None:
    """No row has two values in one column, and a share of the total is of some group."""
    if not query.group_by and any(isinstance(node, q.Share) for node in q.walk(query.select)):
        raise Unfit
    fixed = [
        test.left
        for test in q.conjuncts(query.where)
        if isinstance(test, q.Compare) and test.operator == "=" and isinstance(test.right, q.Value)
    ]
    if _excludes_itself(query.having):
        raise Unfit
    periods = [test for test in q.conjuncts(query.where) if isinstance(test, q.During)]
    denied = [test.of for test in q.conjuncts(query.where) if isinstance(test, q.Not)]
    # Row by row, "in 2023 but not in 2024" would leave nothing out.
    idle = any(_are_apart(a, b) for a in periods for b in denied if isinstance(b, q.During))
    idle = idle or (
        not follows and any(isinstance(b, q.Compare) and b.operator == "=" and b.left in fixed for b in denied)
    )
    if len(set(fixed)) < len(fixed) or idle or any(_are_apart(a, b) for a in periods for b in periods):
        raise Unfit


def _excludes_itself(having: q.Filter | None) -> bool:
    """As a count of at least 5 and at most 1 does."""
    tests = [
        (test.left, test.operator[0], test.right.value)
        for test in q.conjuncts(having)
        if isinstance(test, q.Compare) and isinstance(test.right, q.Value) and isinstance(test.right.value, int | float)
    ]
    return any(a == b and up in ">=" and down in "<=" and low > high for a, up, low in tests for b, down, high in tests)


def _are_apart(one: q.During, other: q.During) -> bool:
    return one.of == other.of and any(a.end and b.start and a.end <= b.start for a, b in ((one, other), (other, one)))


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
    earlier = recall(scene.previous, scene.schema) if scene.previous else None
    supply_unsaid(scene, earlier.subject if earlier else None)
    asked = [each.code for each in silent if isinstance(each, Currency)]
    written = [number.currency for number in scene.every(Number) if number.currency]
    for step in STEPS:
        step(scene)
    draft = assign_roles(scene)
    if earlier is not None:
        draft = merge(scene, draft, earlier)
    query = assemble(scene, draft)
    for amend in _AMENDMENTS:
        query = amend(scene, query)
    check_currency(scene, query, asked, written)
    _check_consistent(query, follows=scene.previous is not None)
    note_shape(scene, query, links)
    return without_open_ends(scene, query), chart
