"""Which columns a result shows, and which table its rows come from."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from tieout.linking.meanings import Table, Term
from tieout.parser.draft import Draft
from tieout.parser.phrases import Rank, Thing
from tieout.parser.scene import Scene
from tieout.parser.search import Unfit
from tieout.semantic import query as q
from tieout.semantic.model import Field

MAX_RECORD_COLUMNS = 8
MAX_SHOWN_TEXT = 120


def columns_of(scene: Scene, thing: Thing) -> tuple[list[q.Expression], list[q.Expression]]:
    """What a group is told apart by, and what is shown for it."""
    schema = scene.schema
    if isinstance(thing, Term):
        name = schema.sibling(thing, frozenset({"name"})) if thing.whole else None
        identity = schema.identity(thing)
        shown = list(dict.fromkeys([name or thing.expression, identity]))
        return shown, shown
    label, key = schema.label(thing), schema.key(thing)
    keys: list[q.Expression] = (
        [key] if key else [q.Column(thing.table, name, thing.via) for name in schema.entities[thing.table].key]
    )
    named: list[q.Expression] = [q.Named(q.Joined(label), "name")] if len(label) > 1 else [*label]
    if not keys and not named:
        raise Unfit
    shown = list(dict.fromkeys([*named, *keys]))
    return shown, shown


def grouping_of(
    scene: Scene, groups: Sequence[Thing], asked: Sequence[Thing]
) -> tuple[list[q.Expression], list[q.Expression]]:
    """The keys and the shown columns of a grouped result. Whatever is asked for beside a figure is grouped by too."""
    keys: list[q.Expression] = []
    shown: list[q.Expression] = []
    spare: list[q.Expression] = []
    owners = {each.table for each in asked if isinstance(each, Term)}
    for thing in (*groups, *asked):
        thing_keys, thing_shown = columns_of(scene, thing)
        if isinstance(thing, Term) and "id" not in scene.said(thing).lower().split():
            # A group is better known by its name than by its key.
            named = [each for each in scene.schema.label_behind(thing) if each not in thing_keys]
            thing_keys, thing_shown = [*thing_keys, *named], [*named, *thing_shown]
        keys += thing_keys
        if isinstance(thing, Term) or thing.table not in owners or any(each is thing for each in asked):
            shown += thing_shown
        else:
            spare += [column for column in thing_shown if isinstance(column, q.Column)]
    return keys, list(dict.fromkeys([*shown, *spare]))


def routes(scene: Scene, draft: Draft) -> tuple[str, ...]:
    """Tables and relationships that the question names, where there is more than one way to join."""
    if len(scene.schema.model.relationships) < 2:
        return ()
    named = [*scene.named, *draft.context]
    return tuple(
        sorted(
            {
                *(each.table for each in named),
                *(name for each in named for name in (each.via, each.holder) if name),
                *(scene.previous.through if scene.previous else ()),
            }
        )
    )


def _as_seen_from(scene: Scene, home: str, table: Table) -> Table:
    """A table named by the column that points to it, as "advisors" names faculty, needs a row that points."""
    holder = scene.schema.graph.relationships[table.via].table if table.via else table.holder
    if holder is None or table.table != home or holder == home:
        return table
    return Table(holder, table.via, start=table.start, end=table.end, verbal=table.verbal)


def participation(scene: Scene, draft: Draft, home: str, used: Iterable[q.Expression]) -> list[q.Filter]:
    """A table that is named but not otherwise used must still have a row: "customers with orders"."""
    graph, through = scene.schema.graph, routes(scene, draft)
    nodes = list(q.walk((*used, *(each.filter for each in draft.conditions), *(each.filter for each in draft.havings))))
    touched = {
        (node.table, getattr(node, "via", None))
        for node in nodes
        if isinstance(node, q.Column | q.Aggregate | q.Exists)
    }
    touched |= {(each.table, None) for each in draft.conditions} | {(each.table, None) for each in draft.totals}
    covered, totalled = {home}, {node.table for node in nodes if isinstance(node, q.Aggregate)}
    for name, via in touched:
        path = graph.path(home, name, via, through)
        if path is None:
            raise Unfit(f"Nothing joins {home} to {name}.")
        covered.update(hop.end for hop in path)
        scene.trail.note("join:hops", len(path))
        scene.trail.note("join:chasm", float(any(a.forward and b.to_many for a, b in pairwise(path))))
    tests: list[q.Filter] = []
    context = [_as_seen_from(scene, home, each) for each in draft.context]
    paths = [(each, graph.path(home, each.table, each.via, through)) for each in context]
    for table, path in sorted(paths, key=lambda each: -len(each[1] or ())):
        # Being a gymnast as well as a person is a condition even where a column of gymnasts is used.
        if path and not any(hop.forward or hop.to_many for hop in path) and not {home, table.table} <= totalled:
            tests.append(q.Exists(home, table.table, None, table.via))
            covered.add(table.table)
        # Those who "have ordered but never returned" are not all who never returned.
        affirmed = table.verbal and "but" in scene.words and table.table != home
        if table.table in covered and not (affirmed and all(name != table.table for name, _ in touched)):
            continue
        if path is None:
            raise Unfit(f"Nothing joins {home} to {table.table}.")
        covered.update(hop.end for hop in path)
        forward = all(hop.forward for hop in path)
        scene.trail.note("context:parent" if forward else "context:child")
        if (
            not forward
            and scene.trail.which("context", ["exists", "ignored"], scene.cue(table), f"verbal:{table.verbal}")
            == "exists"
        ):
            tests.append(q.Exists(home, table.table, None, table.via))
    return tests


def with_parents(scene: Scene, home: str, shown: Iterable[q.Expression], through: tuple[str, ...]) -> list[q.Filter]:
    """Tickets per team are those that have an agent.

    The condition is added only where it matters, and the reading says it.
    """
    tests: list[q.Filter] = []
    for table, via in dict.fromkeys(
        (node.table, node.via) for node in q.walk(tuple(shown), stop=q.Query) if isinstance(node, q.Column)
    ):
        path = scene.schema.graph.path(home, table, via, through)
        if path and not any(hop.to_many for hop in path) and any(scene.schema.has_strays(hop) for hop in path):
            tests.append(q.Not(q.Missing(q.Column(table, path[-1].pairs[0][1], via))))
    return tests


def list_rows(scene: Scene, draft: Draft, rank: Rank | None) -> q.Query:
    by = rank.by if rank else None
    per = draft.groups if rank else []
    things = [*draft.groups, *draft.shown]
    if not draft.shown and not (draft.groups and not rank):
        things.append(_implied_subject(scene, draft, rank))
    sorts = _sorts(scene, draft, things, rank)
    needed = [(each.table, getattr(getattr(each, "expression", each), "via", None)) for each in things]
    needed += [(node.table, node.via) for node in q.walk(sorts) if isinstance(node, q.Column)]
    base = _base_table(scene, draft, needed)

    terms = [each for each in things if isinstance(each, Term)]
    one_table = len(things) == len(per) + 1 and not terms[len(per) :]
    records = one_table or draft.everything
    select = [
        column
        for thing in things
        for column in (
            _record(scene, draft, thing, sorts, records) if isinstance(thing, Table) else columns_of(scene, thing)[1]
        )
    ]
    if draft.everything and not any(isinstance(each, Table) for each in things):
        select += _record(scene, draft, Table(base), sorts, True)
    distinct = _is_distinct(scene, draft, things, base, rank)
    if distinct and by is not None:
        select.append(by.expression)
    if not distinct:
        named = scene.schema.label(Table(base)) or tuple(filter(None, [scene.schema.key(Table(base))]))
        unnamed = not any(isinstance(each, Table) or each.role == "attribute" for each in things) or rank is not None
        select = [*select, *(named if unnamed else ()), *(sort.by for sort in sorts)]
    where = q.all_of(
        *(each.filter for each in draft.conditions),
        *participation(scene, draft, base, (*select, *(sort.by for sort in sorts))),
    )
    where = q.all_of(where, *with_parents(scene, base, select, routes(scene, draft)))
    query = q.Query(
        base, tuple(dict.fromkeys(select)), where, order=tuple(sorts), distinct=distinct, through=routes(scene, draft)
    )
    if rank is None or by is None:
        return query
    return replace(rank.limiting(query), per=tuple(scene.schema.identity(each) for each in per))


def _implied_subject(scene: Scene, draft: Draft, rank: Rank | None) -> Thing:
    options: list[tuple[Thing, str]] = [
        (each, "ranked") for each in (rank.subject if rank else None, draft.subject) if each
    ]
    options += [(replace(each, verbal=False), "context") for each in draft.context if not each.verbal]
    options += [(Table(each.table), "condition") for each in draft.conditions] + (
        [(Table(rank.by.table), "condition")] if rank and rank.by else []
    )
    ruled = {each.table for each in draft.conditions if isinstance(each.filter, q.Meets)}
    if len(ruled) == 1 and not draft.context and all(thing.table in ruled for thing, _ in options):
        # A rule is defined on a table, so its rows are no guess.
        return options[0][0]
    scene.trail.note("subject_implied")
    return scene.one_of("listed", options)


def _sorts(scene: Scene, draft: Draft, things: list[Thing], rank: Rank | None) -> list[q.Sort]:
    if rank is not None and rank.by is not None:
        return [q.Sort(rank.by.expression, rank.descending)]
    sorts = []
    for order in draft.orders:
        by = order.by
        if by is None:
            terms = [each for each in things if isinstance(each, Term)]
            labels = [
                scene.schema.term(t.table, c.name)
                for t in things
                if isinstance(t, Table)
                for c in scene.schema.label(t)
            ]
            by_text = order.features.get("alphabetical")
            fitting = [each for each in (*terms, *labels) if bool(by_text) == (each.role == "attribute")]
            by = scene.one_of(
                "sorted_by", [(each, "fitting") for each in fitting] + [(each, "other") for each in terms]
            )
        if by.role == "total":
            raise Unfit
        sorts.append(q.Sort(by.expression, order.descending))
    if not sorts:
        rules = [
            scene.schema.model.rules[n.rule]
            for each in draft.conditions
            for n in q.conjuncts(each.filter)
            if isinstance(n, q.Meets)
        ]
        sorts = [
            q.Sort(q.Column(rule.table, rule.show[0]), descending=True)
            for rule in rules
            if rule.show and rule.table == things[0].table
        ][-1:]
    return sorts


def _base_table(scene: Scene, draft: Draft, needed: list[tuple[str, str | None]]) -> str:
    """The coarsest table that has one value of everything shown."""
    schema, through = scene.schema, routes(scene, draft)
    candidates = [table for table, _ in needed] + [each.table for each in (*draft.context, *scene.named)]
    candidates += [each.holder for each in scene.named if each.holder]
    candidates += [schema.graph.relationships[via].table for _, via in needed if via]
    candidates += [
        hop.end for table, _ in needed[1:] for hop in schema.graph.path(needed[0][0], table, None, through) or ()
    ]
    for strict in (True, False):
        for base in dict.fromkeys(candidates):
            paths = [schema.graph.path(base, table, via, through) for table, via in needed]
            if all(
                path is not None and all(hop.forward if strict else not hop.to_many for hop in path) for path in paths
            ):
                return base
    raise Unfit


def _readable(field: Field) -> bool:
    sample = field.profile.common if field.profile else ()
    wordy = field.kind == "text" and field.profile is not None and (not sample or len(str(sample[0])) > MAX_SHOWN_TEXT)
    return field.kind != "other" and not wordy and field.sql is None


def _record(scene: Scene, draft: Draft, table: Table, sorts: list[q.Sort], whole: bool) -> list[q.Expression]:
    """A row's name and key; if it is all that was asked for, also what it was picked by and its first few columns."""
    entity = scene.schema.entities[table.table]
    names = [*entity.label, *entity.key]
    if draft.everything:
        names = [name for name, field in entity.fields.items() if field.sql is None]
    elif whole or not names:
        tests = [test for each in draft.conditions for test in q.conjuncts(each.filter)]
        rules = [scene.schema.model.rules[test.rule] for test in tests if isinstance(test, q.Meets)]
        names += [name for rule in rules if rule.table == entity.name for name in rule.show]
        names += [
            node.name
            for node in q.walk((sorts, tests), stop=(q.Query, q.Exists))
            if isinstance(node, q.Column) and node.table == entity.name
        ]
        names += [name for name in (entity.time, entity.measure) if name]
        names = list(dict.fromkeys([*names, *(name for name, field in entity.fields.items() if _readable(field))]))[
            :MAX_RECORD_COLUMNS
        ]
    columns: list[q.Expression] = [q.Column(entity.name, name, table.via) for name in dict.fromkeys(names)]
    if whole and not (draft.everything or entity.label or len(entity.key) == 1 or table.via):
        # A row that only links others is known by their names.
        hops = (hop for hop in scene.schema.graph.hops(entity.name) if hop.forward)
        parents = (hop for hop in hops if len(scene.schema.twins(hop.relationship)) == 1)
        labels = [c for hop in parents if not scene.schema.has_strays(hop) for c in scene.schema.label(Table(hop.end))]
        return [*labels, *columns][:MAX_RECORD_COLUMNS]
    return columns


def _is_distinct(scene: Scene, draft: Draft, things: list[Thing], base: str, rank: Rank | None) -> bool:
    """Names and categories are listed once each; amounts and dates belong to their rows."""
    if draft.distinct or (rank is not None and rank.take == "nth" and all(each.tag == "measure" for each in things)):
        return True
    if draft.everything or any(isinstance(each, Table) and each.table == base and not each.via for each in things):
        return False
    if rank is not None:
        return (
            rank.count is None
            and all(each.tag == "attribute" for each in things)
            and not scene.schema.entities[base].label
        )
    entity = scene.schema.entities[base]
    fields = [each.field for each in things if isinstance(each, Term) and each.table == base and each.field]
    varied = [
        name for name in entity.label if (held := entity.fields[name].profile) and held.distinct >= 0.8 * entity.rows
    ]
    if any(field.name in (*entity.key, *varied) for field in fields):
        return False
    if any(each.tag in ("measure", "time") for each in things):
        additive = any(field.additive for field in fields)
        options = ["once", "rows"] if not additive and not entity.key and not entity.label else ["rows", "once"]
        return scene.trail.which("repeats", options, f"additive:{additive}", f"keyed:{bool(entity.key)}") == "once"
    return True
