"""Turn a draft into a Query: a list of rows, or figures for groups."""

from dataclasses import replace

from tieout.linking.meanings import Condition, Table, Term
from tieout.parser.draft import Draft
from tieout.parser.figures import imply_totals, total_sort_key
from tieout.parser.grammar.filters import joint_filter
from tieout.parser.grouping import group_rows
from tieout.parser.layout import list_rows
from tieout.parser.phrases import Contrast, Rank
from tieout.parser.scene import Scene
from tieout.parser.schema import is_figure
from tieout.parser.search import Unfit
from tieout.parser.selection import narrow, settle_rank, stands_alone, subject_of
from tieout.semantic import query as q
from tieout.semantic.reading import describe


def assemble(scene: Scene, draft: Draft) -> q.Query:
    _split_contrasts(scene, draft)
    while len(draft.ranks) > 1:
        # Of two superlatives, the later one picks the rows that the earlier one is about.
        scene.trail.note("two_ranks")
        narrow(scene, draft, *settle_rank(scene, draft, draft.ranks.pop()), [])
    rank, subject = settle_rank(scene, draft, draft.ranks[0]) if draft.ranks else (None, [])
    draft.ranks = []
    in_total = rank is not None and rank.by is not None and rank.by.role == "total"
    if draft.havings and not any(is_figure(each.filter) for each in draft.havings):
        return _against_own_group(scene, draft, rank)
    if draft.havings and not in_total:
        having_subject = subject_of(scene, draft, draft.havings[0], None)
        if rank is None:
            subject = having_subject
        else:
            narrow(scene, draft, None, having_subject, draft.havings)
    if in_total or draft.havings:
        if stands_alone(scene, draft, subject):
            return group_rows(scene, draft, rank, subject)
        narrow(scene, draft, rank, subject, draft.havings)
        rank = None
    elif rank is not None and draft.totals:
        narrow(scene, draft, rank, subject, [])
        rank = None
    if rank is None:
        total_sort_key(scene, draft)
        imply_totals(scene, draft)
    return group_rows(scene, draft, None, []) if draft.totals else list_rows(scene, draft, rank)


def _split_contrasts(scene: Scene, draft: Draft) -> None:
    """Give a row to each side of "France vs Germany"."""
    for contrast in (each for each in draft.conditions if isinstance(each, Contrast) and each.split):
        by_value = all(isinstance(part.filter, q.Compare) and part.filter.operator == "=" for part in contrast.parts)
        flag = (field := scene.schema.field_of(contrast.about)) is not None and field.role == "flag"
        if contrast.about is None or len({part.filter for part in contrast.parts}) < len(contrast.parts):
            raise Unfit
        labelled = tuple((_label(scene, part), part.filter) for part in contrast.parts)
        group = contrast.about if by_value or flag else q.Band(contrast.about, labelled)
        if all(not isinstance(each, Term) or each.expression != group for each in (*draft.groups, *draft.shown)):
            draft.groups.append(
                Term(contrast.table, group, "attribute", scene.schema.field_of(group), start=contrast.start)
            )


def _label(scene: Scene, part: Condition) -> str:
    test = part.filter
    if isinstance(test, q.During) and test.start and test.end and (test.start.day, test.end.day) == (1, 1):
        months = 12 * (test.end.year - test.start.year) + test.end.month - test.start.month
        quarter = f"{test.start.year}-Q{test.start.month // 3 + 1}" if test.start.month % 3 == 1 else None
        if label := {
            1: f"{test.start:%Y-%m}",
            3: quarter,
            12: str(test.start.year) if test.start.month == 1 else None,
        }.get(months):
            return label
    return scene.said(part) if part.start >= 0 else describe(test, scene.schema.model)


def _against_own_group(scene: Scene, draft: Draft, rank: Rank | None) -> q.Query:
    """Rows compared with their group's average."""
    having = joint_filter(draft.havings)
    table = draft.havings[0].table
    draft.havings = []
    if not draft.totals:
        return replace(list_rows(scene, draft, rank), having=having)
    assert having is not None
    rows = q.Query(table, (), having=having)
    tests = [node for node in q.walk(having) if isinstance(node, q.Compare)]
    key = scene.schema.key(Table(table))
    if key is not None:
        identity: q.Expression = key
    else:
        across = next(node for node in q.walk(tests) if isinstance(node, q.Across))
        identity = q.Joined((*across.within, across.of))
    draft.conditions.append(Condition(table, q.Among(identity, replace(rows, select=(identity,)))))
    return group_rows(scene, draft, None, [])
