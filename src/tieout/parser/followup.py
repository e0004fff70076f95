"""Compose a follow-up onto the query before it."""

from dataclasses import replace
from itertools import pairwise

from tieout.linking.meanings import Condition, Period, Table, Term
from tieout.linking.periods import shifted
from tieout.parser.draft import Draft
from tieout.parser.grammar.filters import both, having_some, negated
from tieout.parser.grammar.logic import either
from tieout.parser.phrases import Rank, Thing
from tieout.parser.recall import EARLIER
from tieout.parser.scene import Scene
from tieout.parser.schema import aggregated, counted, totalled
from tieout.parser.search import Unfit
from tieout.semantic import query as q

_ADDING = frozenset({"also", "too", "include", "add", "along", "well"})
_ONLY_ASKING = frozenset({"does", "did", "do", "has", "have", "got", "it", "he", "she", "they", "is", "that", "?"})


def merge(scene: Scene, new: Draft, old: Draft) -> Draft:
    swapping = bool({"instead", "about", "same"} & scene.words)
    words = scene.all_words
    if scene.operators("versus") and len(new.conditions) == 1:
        rivals = [each for each in old.conditions if each.about == new.conditions[0].about]
        new.conditions = [either((*rivals[:1], new.conditions[0]), split=True)] if rivals else new.conditions
    old.shown = [each for each in old.shown if getattr(each, "expression", None) not in scene.unwanted]
    conditions = _conditions(scene, new, old, swapping)
    merged = replace(new, subject=old.subject, conditions=conditions)
    tables = [
        each
        for each in new.shown
        if isinstance(each, Table)
        or each.whole
        or (each.tag == "attribute" and each.plural and new.conditions and old.totals)
    ]
    adding = not _ADDING.isdisjoint(words) or words[0] == "with"
    if new.for_each_earlier or (adding and new.totals and not old.totals and not new.groups):
        return _for_each(scene, merged, old)
    if (
        swapping
        and len(tables) == len(new.shown) == 1
        and not new.conditions
        and not new.ranks
        and old.totals
        and old.groups
    ):
        # "How about sailings?" after a count of something else.
        merged.shown, merged.totals, tables = [], [counted(tables[0].table)], []
    by = old.ranks[0].by if len(old.ranks) == 1 and (old.ranks[0].count or 1) == 1 else None
    if by and by.role == "measure" and words[:2] == ["how", "many"] and _ONLY_ASKING.issuperset(words[2:]):
        # After the one with most engines, "how many?" asks for the engines.
        merged.shown, merged.totals = [by], []
    if new.shown and not (new.ranks or new.totals or swapping):
        _extreme_to_row(scene, old)
    _drop_unasked(scene, merged, new, old, tables, swapping)
    if merged.shown or merged.totals:
        _new_outputs(scene, merged, old)
    elif (
        new.conditions
        or new.groups
        or new.ranks
        or new.havings
        or new.orders
        or new.distinct
        or new.everything
        or new.context
        or scene.unwanted
        or scene.released
    ):
        _same_outputs(scene, merged, old, swapping)
    elif (
        (old.totals or {"called", "named", "names", "name", "list"} & scene.words)
        and old.subject
        and not scene.trail.features.get("skip:linking_verb")
    ):
        # "What are they?"
        merged.shown, merged.ranks, merged.havings = [old.subject], old.ranks, old.havings
    else:
        raise Unfit
    return merged


def _extreme_to_row(scene: Scene, old: Draft) -> None:
    """After the highest bid, "who placed it?" is about the row that holds it."""
    earlier = old.totals[0].expression if len(old.totals) == 1 and not old.groups else None
    if isinstance(earlier, q.Aggregate) and earlier.function in ("min", "max") and isinstance(earlier.of, q.Column):
        by = replace(scene.schema.term(earlier.of.table, earlier.of.name), start=EARLIER, end=EARLIER)
        old.totals, old.ranks = (
            [],
            [Rank(by, earlier.function == "max", subject=Table(by.table, start=EARLIER), start=EARLIER, end=EARLIER)],
        )


def _drop_unasked(scene: Scene, merged: Draft, new: Draft, old: Draft, tables: list[Thing], swapping: bool) -> None:
    words = scene.all_words
    # "Only for German customers" and "which of those had a German customer" do not ask for the customers.
    of_those = (
        any(a == "of" and b in ("them", "those", "these") for a, b in pairwise(words[:4]))
        or words[:2] in (["which", "one"], ["which", "ones"])
        or "those" in words[:4]
    )
    asking = (
        bool({"which", "list", "show", "who", "what", "give", "name", "names"} & scene.words)
        and not swapping
        and not any(scene.led_by(each, "for", "in", "from") for each in (*new.conditions, *tables))
    )
    selecting = bool(new.conditions or new.ranks or new.havings)
    same_table = (
        isinstance(old.subject, Table)
        and len(tables) == len(new.shown) == 1
        and tables[0].table == old.subject.table
        and not old.totals
    )
    narrowing = words[0] in ("only", "just", "for", "exclude", "without", "from", "in", "at", "on", "with")
    if tables == new.shown and selecting and (of_those or ((old.totals or narrowing) and not asking)):
        merged.shown, merged.context = [], [*new.context, *(each for each in tables if isinstance(each, Table))]
    elif same_table and selecting and scene.trail.which("same_table", ["same_columns", "records"]) == "same_columns":
        merged.shown = []


def _for_each(scene: Scene, merged: Draft, old: Draft) -> Draft:
    """The things of the answer before become the groups of this one."""
    if (
        merged.shown
        and not (merged.totals or merged.ranks or old.totals)
        and _has_one(scene, old.subject, merged.shown)
    ):
        # "Who wrote each?" adds a column to a list.
        merged.shown, merged.listing = [*old.shown, *merged.shown], True
        merged.ranks, merged.orders = old.ranks, merged.orders or old.orders
        return merged
    groups = old.groups or ([old.subject] if old.subject else [])
    listed = [each for each in old.shown if isinstance(each, Term) and each.role == "attribute" and len(old.shown) <= 3]
    merged.groups, merged.shown = [*groups, *merged.groups], [*(listed if merged.totals else []), *merged.shown]
    if not merged.totals and not merged.shown and not merged.ranks:
        merged.totals = old.totals
    elif merged.totals and not _ADDING.isdisjoint(scene.all_words):
        merged.totals = [*old.totals, *merged.totals]
    if old.ranks or old.havings:
        merged.groups, merged.shown = merged.groups[len(groups) :], [*groups, *merged.shown]
        merged.ranks, merged.havings = [*merged.ranks, *old.ranks], merged.havings or old.havings
    return merged


def _has_one(scene: Scene, subject: Thing | None, things: list[Thing]) -> bool:
    return subject is not None and all(scene.schema.determines(subject.table, each.table) for each in things)


def _conditions(scene: Scene, new: Draft, old: Draft, swapping: bool) -> list[Condition]:
    def replaced(earlier: Condition) -> bool:
        rivals = [each for each in new.conditions if each.about is not None and each.about == earlier.about]
        excluding = any(isinstance(each.filter, q.Not) and each.filter.of != earlier.filter for each in rivals)
        grouped = any(getattr(each, "expression", None) == earlier.about for each in new.groups) and isinstance(
            earlier.filter, q.Compare
        )
        denied = any(each.filter == negated(earlier.filter) for each in new.conditions)
        return (bool(rivals) and not excluding) or grouped or denied

    words = scene.all_words
    same_column = any(each.about == earlier.about for each in new.conditions for earlier in old.conditions)
    widening = words[0] == "or" or (
        not _ADDING.isdisjoint(words)
        and all(isinstance(each, Table) for each in new.shown)
        and not new.totals
        and "of" not in words[:3]
        and (words[0] in ("also", "include", "add") or (same_column and words[0] not in ("which", "who", "how")))
    )
    if widening and len(new.conditions) == 1 and old.conditions and not isinstance(new.conditions[0].filter, q.Not):
        # "Or York", "also those in Exeter".
        rival = next((each for each in old.conditions if each.about == new.conditions[0].about), old.conditions[-1])
        new.shown = []
        return [*(each for each in old.conditions if each is not rival), _widened(scene, old, rival, new.conditions[0])]
    last = old.conditions[-1] if old.conditions else None
    if words[0] == "and" and last and _excludes(last) and [each.about for each in new.conditions] == [last.about]:
        # After "exclude cancelled", "and returned" leaves out more.
        added = new.conditions[0]
        if not isinstance(added.filter, q.Not) and added.filter != negated(last.filter):
            return [*old.conditions, replace(added, filter=negated(added.filter))]
    if "same" in words or words[0] == "and" or words[1:2] == ["about"]:
        new.conditions = [_same_part_of_year(each, old.conditions) for each in new.conditions]
    kept = [each for each in old.conditions if not replaced(each) and each.filter not in scene.released]
    if new.ranks and swapping:
        kept = [each for each in kept if not (isinstance(each.filter, q.Among) and each.filter.query.limit)]
    insists = words[0] in ("only", "just") or not {"them", "those", "these", "their", "they"}.isdisjoint(words)
    if kept and len(kept) == len(old.conditions) and (not insists or "all" in words):
        cues = (
            f"swapping:{swapping}",
            f"new:{bool(new.conditions)}",
            f"outputs:{bool(new.shown or new.totals)}",
            f"all:{'all' in scene.words}",
        )
        if (new.conditions or "all" in scene.words or new.totals or new.groups) and scene.trail.which(
            "old_conditions", ["kept", "dropped"], *cues
        ) == "dropped":
            kept = kept[:-1]
    return [*kept, *new.conditions]


def _excludes(condition: Condition) -> bool:
    return isinstance(condition.filter, q.Not) and isinstance(condition.filter.of, q.Compare | q.OneOf)


def _widened(scene: Scene, old: Draft, earlier: Condition, added: Condition) -> Condition:
    """Of things with many rows, "and in Leeds too" may ask for those that have a row of each kind."""
    subject = old.subject
    if (
        not isinstance(subject, Table)
        or scene.all_words[0] != "and"
        or scene.schema.determines(subject.table, added.table)
        or scene.trail.which("as_well", ["both", "either"], f"figures:{bool(old.totals)}") == "either"
    ):
        return either((earlier, added))
    tests = (having_some(scene, subject, each.table, each.filter) for each in (earlier, added))
    return Condition(subject.table, both(*tests))


def _same_part_of_year(new: Condition, old: list[Condition]) -> Condition:
    """After March 2023, "same for 2024" and "and in 2024?" are March 2024."""
    year = new.filter
    for test in (each.filter for each in old if each.about == new.about):
        if (
            isinstance(year, q.During)
            and isinstance(test, q.During)
            and year.start
            and year.end
            and test.start
            and test.end
            and (year.end - year.start).days >= 365 > (test.end - test.start).days
        ):
            moved = shifted(Period(test.start, test.end), 12 * (year.start.year - test.start.year))
            return replace(new, filter=q.During(year.of, moved.first, moved.after))
    return new


def _same_outputs(scene: Scene, merged: Draft, old: Draft, swapping: bool) -> None:
    """The follow-up only filters, splits, ranks or sorts."""
    scene.trail.note("follow:same_outputs")
    listing = bool({"which", "list", "who"} & scene.words) and not old.groups and not old.shown
    merged.shown = list(old.shown)
    picks = bool(merged.ranks or merged.conditions) and scene.all_words[0] in ("which", "who")
    if picks and old.shown and not old.totals and isinstance(old.subject, Table) and not _names_rows(scene, old):
        # After their ages, "which is the heaviest?" still asks for a name.
        merged.shown.insert(0, old.subject)
    merged.totals = [] if listing else list(old.totals)
    merged.listing = not (old.totals or merged.groups or merged.ranks or merged.havings)
    merged.distinct = merged.distinct or old.distinct
    if merged.groups and not merged.totals:
        measures = [each for each in old.shown if isinstance(each, Term) and each.role == "measure"]
        rows = counted(scene.previous.table if scene.previous else "")
        merged.totals = [totalled(measures[0]) if len(old.shown) <= 2 and measures else rows]
        merged.shown = []
    _carry_groups(scene, merged, old, swapping)
    _carry_ranks(scene, merged, old)
    merged.orders = merged.orders or old.orders
    merged.havings = merged.havings or old.havings


def _names_rows(scene: Scene, old: Draft) -> bool:
    entities = scene.schema.entities
    return any(
        isinstance(each, Table)
        or (each.field and each.field.name in (*entities[each.table].label, *entities[each.table].key))
        for each in old.shown
    )


def _carry_groups(scene: Scene, merged: Draft, old: Draft, swapping: bool) -> None:
    if merged.groups and old.groups:
        splitting = not {"split", "break", "also", "within", "further", "too"}.isdisjoint(scene.all_words)
        options = ["added", "replaced"] if splitting and not swapping else ["replaced", "added"]
        if scene.trail.which("old_groups", options, f"swapping:{swapping}") == "added":
            merged.groups = [*old.groups, *merged.groups]
    elif merged.groups and old.ranks and swapping:
        merged.shown, merged.groups = list(merged.groups), []
        old.ranks = [replace(old.ranks[0], subject=merged.shown[0])]
    elif merged.ranks or merged.havings:
        merged.shown += old.groups if not old.shown and not merged.groups else []
        merged.groups = merged.groups or (old.groups if old.shown else [])
    else:
        merged.groups = merged.groups or old.groups


def _carry_ranks(scene: Scene, merged: Draft, old: Draft) -> None:
    if (
        merged.ranks
        and old.ranks
        and merged.ranks[0].count is None
        and (old.ranks[0].count or 1) > 1
        and not {"which", "one", "them", "those", "these"} & scene.words
    ):
        merged.ranks = [replace(merged.ranks[0], count=old.ranks[0].count, take=old.ranks[0].take)]
    if merged.ranks and merged.ranks[0].by is None and old.ranks:
        merged.ranks = [replace(old.ranks[0], count=merged.ranks[0].count, take=merged.ranks[0].take)]
    if merged.ranks and merged.ranks[0].by is not None and merged.ranks[0].by.role == "total" and merged.shown:
        merged.totals = []
    among_them = (
        bool(merged.ranks and old.ranks)
        and (old.ranks[0].count or 1) > 1
        and merged.ranks[0].by is not old.ranks[0].by
        and bool({"them", "those", "these"} & scene.words)
    )
    merged.ranks = [*merged.ranks, *old.ranks] if among_them else merged.ranks or old.ranks


def _new_outputs(scene: Scene, merged: Draft, old: Draft) -> None:
    """The follow-up asks for other figures of the same groups, or for something else about the same rows."""
    measures = [each for each in merged.shown if isinstance(each, Term) and each.role == "measure"]
    only_figures = len(measures) == len(merged.shown) and not merged.ranks and not merged.havings
    adding = not _ADDING.isdisjoint(scene.all_words)
    about_subject = (
        isinstance(old.subject, Table)
        and bool(old.shown)
        and any(each.table == old.subject.table != old.totals[0].table for each in measures if old.totals)
    )
    if old.totals and only_figures and not about_subject:
        grouped = bool(old.groups or old.shown)
        asks_count = not measures and not {"many", "count"}.isdisjoint(scene.all_words)
        options = ["about_rows", "same_groups"] if asks_count and old.shown else ["same_groups", "about_rows"]
        if (
            not grouped
            or "instead" in scene.words
            or scene.trail.which("new_figure", options, f"count:{asks_count}", f"selected:{bool(old.shown)}")
            == "same_groups"
        ):
            _new_figures(scene, merged, old, measures, adding)
            return
    scene.trail.note("follow:about_rows")
    merged.listing = bool(measures) and not merged.totals and (not old.totals or about_subject)
    beside = scene.tokens[0].word in ("and", "with") or ("them", "with") in pairwise(scene.all_words)
    if adding or (beside and not old.totals and not merged.totals):
        merged.shown, merged.totals, merged.groups = (
            [*old.shown, *merged.shown],
            [*old.totals, *merged.totals],
            merged.groups or old.groups,
        )
    if old.ranks or old.havings:
        renewed = bool(merged.ranks or merged.havings)
        pointing = bool({"them", "those", "these", "it", "its", "their"} & scene.words)
        if (
            not renewed
            or scene.trail.which("old_selection", ["kept", "dropped"] if pointing else ["dropped", "kept"]) == "kept"
        ):
            merged.ranks, merged.havings = [*merged.ranks, *old.ranks], merged.havings or old.havings
    if not merged.totals and not merged.ranks:
        merged.orders = merged.orders or old.orders
    if isinstance(old.subject, Table):
        merged.context = [*merged.context, old.subject]


def _new_figures(scene: Scene, merged: Draft, old: Draft, measures: list[Term], adding: bool) -> None:
    """Other figures of the same groups. After an average, a bare measure is averaged too."""
    earlier = old.totals[0].expression
    function = earlier.function if isinstance(earlier, q.Aggregate) else "count"
    implied = [totalled(each) if function in ("count", "sum") else aggregated(each, function) for each in measures]
    figures = [*merged.totals, *implied]
    merged.totals = [*old.totals, *figures] if adding else figures
    merged.shown, merged.groups, merged.havings = old.shown, merged.groups or old.groups, old.havings
    by_new = (
        not adding
        and bool(old.ranks)
        and scene.trail.which("ranked_again", ["new", "old"], f"by:{'by' in scene.words}") == "new"
    )
    merged.ranks = [replace(rank, by=figures[0]) if by_new else rank for rank in old.ranks]
