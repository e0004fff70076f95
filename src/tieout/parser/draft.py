"""A question's phrases, sorted by the part that each plays."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

from tieout.language.lexicon import look_up
from tieout.linking.meanings import Condition, Operator, Phrase, Table, Term
from tieout.parser.grammar.filters import holds
from tieout.parser.phrases import Contrast, Having, Order, Rank, Thing
from tieout.parser.scene import Scene, dangles
from tieout.parser.search import Unfit
from tieout.semantic import query as q

_ASKING = ("and", ",", "what", "their", "its", "show", "list", "give", "return", "find", "display", "along", "together")
_PLACES = ("location", "city", "address", "place", "country", "venue", "hometown", "state", "region", "headquarters")


@dataclass
class Draft:
    shown: list[Thing] = field(default_factory=list)
    totals: list[Term] = field(default_factory=list)
    groups: list[Thing] = field(default_factory=list)
    context: list[Table] = field(default_factory=list)
    """Tables that take part without being shown: the orders in "customers who placed orders"."""
    conditions: list[Condition] = field(default_factory=list)
    havings: list[Having] = field(default_factory=list)
    ranks: list[Rank] = field(default_factory=list)
    orders: list[Order] = field(default_factory=list)
    subject: Thing | None = None
    """What the question before was about."""
    distinct: bool = False
    everything: bool = False
    for_each_earlier: bool = False
    """It asks for a figure "for each" of what the answer before listed."""
    listing: bool = False
    """The answer before listed these rows, so a measure asked of them is listed too."""


def assign_roles(scene: Scene) -> Draft:
    draft = Draft()
    grouping = False
    for phrase in list(scene.phrases):
        last = scene.last(phrase) if phrase.end > phrase.start else scene.phrases[scene.index(phrase) - 1]
        if isinstance(phrase, Table | Term) and phrase.tag != "total":
            if _is_group(scene, draft, phrase, last, grouping):
                draft.groups.append(_as_group(phrase))
            elif isinstance(phrase, Table):
                _place_table(scene, draft, phrase)
            else:
                _place_term(scene, draft, phrase)
            grouping = False
        elif isinstance(phrase, Condition):
            draft.conditions.append(phrase)
            following = scene.next(phrase)
            modifies = following is not None and following.tag in ("table", "attribute") and not scene.lead(following)
            if isinstance(phrase, Contrast) and (grouping or scene.led_by(phrase, "by")) and not modifies:
                draft.conditions[-1], grouping = replace(phrase, split=phrase.split or grouping), False
            elif grouping and not modifies and phrase.about is not None:
                draft.groups.append(Term(phrase.table, phrase.about, "attribute", scene.schema.field_of(phrase.about)))
                grouping = False
        elif isinstance(phrase, Operator):
            grouping = _place_operator(scene, draft, phrase) or (grouping and phrase.kind == "distinct")
        else:
            _place_built(draft, phrase)
    _check_nothing_lost(scene, draft)
    _question_words(scene, draft)
    return draft


def _check_nothing_lost(scene: Scene, draft: Draft) -> None:
    """Some skipped words change the question unless the draft accounts for them."""
    joined = any(isinstance(each, Contrast) or isinstance(each.filter, q.All | q.Either) for each in draft.conditions)
    several = (
        len(draft.conditions) + len(draft.context) + len(draft.havings) > 1 or len(draft.shown) + len(draft.totals) > 1
    )
    if {"both", "either"} & scene.words and not joined and not several:
        raise Unfit
    related = len({each.table for each in (*draft.context, *draft.shown, *draft.totals)}) > 1
    narrowed = draft.conditions or draft.havings or related or any(_is_filtered(each) for each in draft.totals)
    if {"still", "yet"} & scene.words and not (narrowed or scene.previous):
        raise Unfit
    if "again" in scene.words and scene.previous is None:
        raise Unfit
    if "same" in scene.words and scene.previous is None and not draft.havings and not draft.groups:
        raise Unfit
    if not draft.groups and any(("by", "how") in pairwise(lead) for lead in scene.leads.values()):
        raise Unfit
    last_words = scene.leads[len(scene.tokens)]
    if any(pair in pairwise(last_words) for pair in (("and", "who"), ("and", "when"), ("and", "where"))):
        raise Unfit
    if "by" in last_words[:-2] and not {"them", "it", "that", "those", "him", "her", "us"} & {
        last_words[last_words.index("by") + 1]
    }:
        # A split by something that was not understood.
        raise Unfit


def _is_filtered(total: Term) -> bool:
    return any(isinstance(node, q.Filter | q.Metric) for node in q.walk(total.expression))


def _place_built(draft: Draft, phrase: Phrase) -> None:
    match phrase:
        case Term():
            draft.totals.append(phrase)
        case Having():
            draft.havings.append(phrase)
        case Rank():
            draft.ranks.append(phrase)
        case Order():
            draft.orders.append(phrase)
        case _:
            raise Unfit


def _place_operator(scene: Scene, draft: Draft, word: Operator) -> bool:
    """Whether it introduces a group."""
    if word.kind == "distinct":
        if scene.terms("total") and scene.led_by(word, "for", "of", "in", "by", "across", "from", "with"):
            return True
        draft.distinct = True
    elif word.kind == "everything":
        draft.everything = True
    elif word.kind == "each" and word.variant == "each" and dangles(scene, word):
        if draft.shown and (scene.previous is None or scene.terms("total")):
            draft.groups.append(draft.shown.pop(0))
        elif scene.previous is None:
            raise Unfit
        else:
            draft.for_each_earlier = True
    elif word.kind == "each":
        return (
            word.variant == "each"
            or word.end == word.start
            or not any(scene.led_by(each, "by") for each in scene.after(word))
        )
    elif word.kind != "versus" or not (
        word.variant == "compare" or scene.previous or len(scene.terms("measure", "total")) > 1
    ):
        raise Unfit
    return False


def _is_group(scene: Scene, draft: Draft, thing: Thing, last: Phrase | None, introduced: bool) -> bool:
    bare_event = thing.tag == "event" and not introduced and not scene.led_by(thing, "by")
    if thing.verbal or bare_event:
        return False
    figures = bool(scene.terms("total", "measure") or scene.every(Rank) or scene.previous)
    if introduced:
        return True
    if draft.groups and last is not None and last.start == draft.groups[-1].start:
        if scene.listed(thing) and thing.tag in ("attribute", "table", "time"):
            options = (
                ["group", "other"] if scene.led_by(thing, "and", "/") or not scene.after(thing) else ["other", "group"]
            )
            return scene.trail.which("more_groups", options, scene.cue(thing)) == "group"
        if not scene.lead(thing) and thing.tag == "attribute" and not last.plural:
            # In "per customer country", the last noun is the one grouped by.
            if isinstance(modifier := draft.groups.pop(), Table):
                draft.context.append(modifier)
            else:
                scene.trail.note("modifier_dropped")
            return True
    if scene.lead(thing)[-1:] not in (("by",), ("across",)):
        return False
    after_participle = len(scene.lead(thing)) > 1 and scene.lead(thing)[-2].endswith(("ed", "en", "de"))
    agent = after_participle or (last is not None and last.verbal)
    unlikely = (
        thing.plural
        or (isinstance(thing, Table) and (agent or not figures))
        or (thing.tag == "measure" and not scene.terms("total"))
    )
    options = ["other", "group"] if unlikely else ["group", "other"]
    return (
        scene.trail.which("by", options, thing.tag, f"agent:{agent}", f"figures:{figures}", f"plural:{thing.plural}")
        == "group"
    )


def _as_group(thing: Thing) -> Thing:
    if isinstance(thing, Table):
        return thing
    key, field = thing.expression, thing.field
    if field and field.kind in ("date", "timestamp") and field.words == "month":
        key = q.TimeBucket("month", key)
    elif field and field.kind == "timestamp":
        key = q.TimeBucket("day", key)
    return replace(thing, expression=key, role="attribute")


def _place_table(scene: Scene, draft: Draft, table: Table) -> None:
    last, following = scene.last(table), scene.next(table)
    modifier = (
        following is not None
        and not scene.lead(following)
        and following.tag in ("table", "attribute", "measure")
        and not table.plural
        and not following.verbal
    )
    first = (
        not draft.shown
        and not draft.totals
        and not draft.havings
        and not any(r.start < table.start and r.subject is None for r in draft.ranks)
    )
    in_list = (
        scene.led_by(table, "and", ",")
        and last is not None
        and any(last.start == each.start for each in (*draft.shown, *draft.totals))
    )
    if table.verbal:
        shown = False
    elif first and scene.terms("total"):
        asked = (
            scene.led_by(table, "which", "what", "show", "list")
            or bool(scene.operators("each") and dangles(scene, scene.operators("each")[-1]))
            or bool(scene.every(Rank) or scene.every(Having))
        )
        options = ["shown", "context"] if asked else ["context", "shown"]
        shown = scene.trail.which("table_with_totals", options, scene.cue(table), scene.cue(following)) == "shown"
    elif first and not modifier and not scene.led_by(table, "of", "for", "among", "from", "in", "with", "by"):
        shown = True
    elif (
        first
        or in_list
        or scene.new_sentence(table)
        or (scene.led_by(table, "which", "what") and scene.led_by(table, "and", ","))
    ):
        options = ["context", "shown"] if modifier else ["shown", "context"]
        shown = (
            scene.trail.which("table", options, scene.cue(table), f"first:{first}", f"modifier:{modifier}") == "shown"
        )
    else:
        shown = False
    (draft.shown if shown else draft.context).append(table)


def _used_elsewhere(scene: Scene, term: Term) -> bool:
    built = (
        getattr(each, name, None) for each in scene.phrases if each is not term for name in ("filter", "expression")
    )
    ranked = (each.by.expression for each in scene.phrases if isinstance(each, Rank | Order) and each.by)
    return any(node == term.expression for each in (*built, *ranked) for node in q.walk(each))


def _may_be_absent(term: Term) -> bool:
    """Whether saying that a row has one tells it from others."""
    profile = term.field.profile if term.field else None
    if profile is None:
        return False
    return bool(profile.missing) or (
        term.role == "measure" and isinstance(profile.low, int | float) and profile.low <= 0
    )


def _is_asked(scene: Scene, draft: Draft, term: Term) -> bool:
    """Whether it stands where a question names what it wants."""
    earlier = [
        each for each in scene.before(term) if each.tag not in ("distinct", "everything", "versus", "each", "rank")
    ]
    head = all(
        any(each is group or each.start == group.start for group in draft.groups) or isinstance(each, Condition)
        for each in earlier
    )
    return (
        head
        or scene.new_sentence(term)
        or scene.led_by(term, *_ASKING)
        or term.start == term.end
        or any(r.subject is term for r in scene.every(Rank))
    )


def _place_term(scene: Scene, draft: Draft, term: Term) -> None:
    last, following = scene.last(term), scene.next(term)
    used = _used_elsewhere(scene, term)
    if term.role == "event":
        _place_event(scene, draft, term, used)
        return
    asked = _is_asked(scene, draft, term)
    if "name:guessed" in term.features and not asked and not used:
        # A guess that only adds a column has swallowed a word that the data knows nothing of.
        raise Unfit
    modifier = (
        following is not None
        and following.tag in ("table", "attribute", "measure", "total")
        and not scene.lead(following)
        and not following.verbal
        and not term.plural
    )
    possessed = (
        scene.led_by(
            term, "with", "have", "has", "had", "having", "get", "got", "include", "includes", "involve", "use", "used"
        )
        and not asked
    )
    nullable = _may_be_absent(term)
    options = ["shown", "echo", "condition" if nullable and (possessed or modifier or term.verbal) else ""]
    if nullable and not used and (possessed or (modifier and following is not None and following.tag == "table")):
        options = ["condition", "shown", "echo"]
    elif (used and not asked) or (term.verbal and (scene.terms("total") or draft.shown or draft.ranks)):
        options = ["echo", "shown", options[2]]
    if scene.terms("total") and term.role == "measure" and not asked:
        options = [option for option in options if option != "shown"]
    # "Paid late" is not just "paid".
    adverb = (
        last is not None and last.verbal and not scene.lead(term) and "r" in look_up(scene.said(term).lower()).parts
    )
    if not used and (adverb or (scene.lead(term) == ("by",) and not (last is not None and last.verbal))):
        options = [option for option in options if option != "echo"]
    cues = (
        term.tag,
        f"asked:{asked}",
        f"used:{used}",
        f"verbal:{term.verbal}",
        f"modifier:{modifier}",
        scene.cue(term),
        f"after:{last.tag if last else ''}",
        f"totals:{bool(scene.terms('total'))}",
    )
    role = scene.trail.which("term", options, *cues)
    if role == "shown":
        draft.shown.append(term)
    elif role == "condition":
        draft.conditions.append(holds(term))
    else:
        scene.trail.note(
            "echo_unused",
            float(
                not used
                and not term.verbal
                and not (term.role == "attribute" and not asked and (term.whole or term.plural))
            ),
        )
        draft.context.append(Table(term.table, start=term.start, end=term.end, verbal=True))


def _place_event(scene: Scene, draft: Draft, event: Term, used: bool) -> None:
    if "when" in scene.words and not used:
        draft.shown.append(replace(event, role="time"))
        return
    if scene.lead(event) == ("by",) and not used:
        raise Unfit
    noun = not event.verbal and not draft.shown and not draft.totals
    options = ["happened", "" if event.verbal else "shown"]
    if not event.plural and (scene.listed(event) or noun):
        options.reverse()
    if scene.trail.which("event", options, scene.cue(event), f"plural:{event.plural}", f"used:{used}") == "shown":
        draft.shown.append(replace(event, role="time"))
        return
    tested = any(node == event.expression for each in scene.every(Condition) for node in q.walk(each.filter))
    if not tested and event.has_gaps:
        draft.conditions.append(holds(event))
    table = Table(event.table, start=event.start, end=event.end, plural=True, verbal=not noun, features={"event": 1})
    (draft.shown if noun and not scene.terms("total", "measure") else draft.context).append(table)


def _question_words(scene: Scene, draft: Draft) -> None:
    """When and where ask for something that they do not name."""
    opening = scene.leads.get(scene.phrases[0].start if scene.phrases else len(scene.tokens), ())
    here = scene.phrases[0] if scene.phrases else Phrase()
    if "when" in opening and not any(each.tag == "time" for each in draft.shown) and not draft.totals:
        times = [
            term
            for table in scene.tables_around(here)[:2]
            for term in (scene.schema.time(table), *scene.schema.times(table))
            if term
        ]
        ranked = [rank.by for rank in draft.ranks if rank.by and rank.by.role in ("time", "event")]
        draft.shown.insert(
            0, replace(scene.one_of("when", [(term, "time") for term in (*ranked, *times)]), role="time")
        )
    elif "where" in opening and not any(each.tag == "attribute" for each in draft.shown) and not draft.totals:
        around = scene.tables_around(here)[:2]
        tables = dict.fromkeys(
            [*around, *(table for table in scene.schema.nearby(around[0]) if scene.schema.determines(around[0], table))]
        )
        fields = [(table, f) for table in tables for f in scene.schema.entities[table].fields.values()]
        places = [
            (scene.schema.term(table, f.name), word)
            for table, f in fields
            for word in _PLACES
            if word in f.words.split()
        ]
        draft.shown.insert(0, scene.one_of("where", places))
