"""Rules for not, or, both and against."""

from dataclasses import replace

from tieout.language.lexicon import look_up
from tieout.language.vocabulary import name_words
from tieout.linking.meanings import Condition, Operator, Phrase, Table, Term
from tieout.linking.tokens import question_words
from tieout.parser.grammar.filters import both, equals, having_some, holds, joint_filter, negated
from tieout.parser.grammar.patterns import rule
from tieout.parser.phrases import Contrast, Having, Thing
from tieout.parser.scene import Scene
from tieout.parser.search import Unfit
from tieout.semantic import query as q

_POOLING = frozenset({"combined", "together", "altogether", "plus"})


@rule("missing field")
def missing_before(scene: Scene, word: Operator, term: Term) -> Condition | None:
    return _absent(term) if scene.led_only_by(term, "for", "in") else None


@rule("field not? missing")
def missing_after(scene: Scene, term: Term, no: Operator | None, word: Operator) -> Condition:
    absent = _absent(term)
    return replace(absent, filter=negated(absent.filter)) if no else absent


def _absent(term: Term) -> Condition:
    common = term.field.profile.common if term.field and term.field.profile else ()
    markers = tuple(value for value in common if str(value).casefold() in name_words("unknown"))
    test: q.Filter = q.Missing(term.expression)
    return Condition(
        term.table, q.Either((test, equals(term.expression, markers))) if markers else test, term.expression
    )


def _values(test: q.Filter) -> tuple[q.Constant, ...] | None:
    if isinstance(test, q.Compare) and test.operator == "=" and isinstance(test.right, q.Value):
        return (test.right.value,)
    return test.values if isinstance(test, q.OneOf) else None


def either(parts: tuple[Condition, ...], split: bool = False) -> Contrast:
    values = [_values(part.filter) for part in parts]
    about = parts[0].about if all(part.about == parts[0].about for part in parts) else None
    test: q.Filter = q.Either(tuple(part.filter for part in parts))
    if about is not None and all(values):
        test = equals(about, tuple(dict.fromkeys(value for each in values for value in each or ())))
    return Contrast(parts[0].table, test, about, parts, split)


@rule("condition versus not")
def against_the_rest(scene: Scene, condition: Condition, _: Operator, no: Operator) -> Condition | None:
    """As in "with breakfast vs without"."""
    following = scene.next(no)
    if following is not None and not scene.lead(following):
        return None
    return either(
        (condition, replace(condition, filter=negated(condition.filter), start=no.start, end=no.end)), split=True
    )


def _parts(condition: Condition) -> tuple[Condition, ...]:
    return condition.parts if isinstance(condition, Contrast) else (condition,)


def _pairs(scene: Scene) -> list[tuple[Condition, Condition]]:
    """Conditions on one value, with no other condition on it between them."""
    conditions = [each for each in scene.every(Condition) if each.about is not None]
    return [
        (a, b) for at, a in enumerate(conditions) for b in [c for c in conditions[at + 1 :] if c.about == a.about][:1]
    ]


def alternatives(scene: Scene) -> None:
    """Two conditions on one value: "France or Germany", "both red and blue", "2023 vs 2024", "over 5 and under 9"."""
    settled: list[Condition] = []
    while pair := next(((a, b) for a, b in _pairs(scene) if not any(a is each for each in settled)), None):
        first, second = pair
        between = scene.phrases[scene.index(first) + 1 : scene.index(second)]
        words = {word for each in (*between, second) for word in scene.lead(each)}
        tags = {each.tag for each in between}
        if first.filter == second.filter and "not" not in tags:
            scene.remove(second)
            scene.trail.note("said_twice")
        elif tags & {"not", "count", "total", "aggregate", "most"} and not _opposed(scene, first, second, between):
            settled.append(first)
        elif scene.holds(first):
            joined = _joined(scene, first, second, words, tags)
            if joined is None:
                settled.append(first)
            else:
                scene.remove(
                    *(each for each in between if each.tag == "versus" or _said_before(scene, each, first)), second
                )
                scene.put(joined, first).end = second.end if tags <= {"versus"} else first.end


def _opposed(scene: Scene, first: Condition, second: Condition, between: list[Phrase]) -> bool:
    """As in "fraud vs non fraud"."""
    if first.filter != second.filter or not between or between[-1].tag != "not" or len(between) > 3:
        return False
    other = replace(second, filter=negated(second.filter), start=between[-1].start)
    scene.put(
        either((first, other), split=True), first, second, *(each for each in between if each.tag in ("not", "versus"))
    )
    return True


def _joined(scene: Scene, first: Condition, second: Condition, words: set[str], tags: set[str]) -> Condition | None:
    parts = (*_parts(first), second)
    contrasted = "versus" in tags or bool(scene.operators("versus", "growth", "ratio")) or "than" in words
    if second.filter == negated(first.filter) and not (contrasted or words or tags):
        # The "members" of "inactive members" is not the flag again.
        raise Unfit
    if contrasted or second.filter == negated(first.filter):
        return either(parts, split=True)
    if "or" in words or "nor" in words:
        return either(parts)
    exclusive = all(
        _values(part.filter) or (isinstance(part.filter, q.During) and part.filter.start and part.filter.end)
        for part in parts
    )
    said_both = "both" in scene.words or "shared" in scene.all_words or {"but", "also"} <= words
    if not words & {"and", ",", "/", "but", "also"} and not said_both:
        if exclusive and not isinstance(first.filter, q.During):
            shared = tuple(value for value in _values(first.filter) or () if value in (_values(second.filter) or ()))
            if not shared or first.about is None:
                raise Unfit
            return replace(first, filter=equals(first.about, shared))
        return None
    figures = bool(scene.operators("count", "aggregate", "much", "share") or scene.terms("total", "measure"))
    pooled = scene.follows(first, "not") or not _POOLING.isdisjoint(scene.all_words)
    options = (
        ["split" if figures and not pooled else "", "either", "" if pooled else "both"]
        if exclusive
        else ["range", "both", "either"]
    )
    options = ["both", "either"] if _disjoint(first, second) and not exclusive else options
    options = ["both", *options] if said_both else options
    how = scene.trail.which(
        "and",
        options,
        f"both:{said_both}",
        f"exclusive:{exclusive}",
        f"apart:{bool(tags)}",
        f"disjoint:{_disjoint(first, second)}",
    )
    if how == "range" and _disjoint(first, second):
        raise Unfit
    if how != "both":
        return None if how == "range" else either(parts, split=how == "split")
    subject = scene.one_of("subject_of_both", subjects_beyond(scene, first))
    return Condition(subject.table, both(*(having_some(scene, subject, part.table, part.filter) for part in parts)))


def _disjoint(first: Condition, second: Condition) -> bool:
    limits = {}
    for test in (first.filter, second.filter):
        if (
            isinstance(test, q.Compare)
            and isinstance(test.right, q.Value)
            and isinstance(test.right.value, int | float)
        ):
            limits[test.operator[0]] = float(test.right.value)
        elif isinstance(test, q.During):
            limits |= {side: float(day.toordinal()) for side, day in ((">", test.start), ("<", test.end)) if day}
    return len(limits) == 2 and limits.get(">", float("-inf")) >= limits.get("<", float("inf"))


def subjects_beyond(scene: Scene, condition: Condition) -> list[tuple[Thing, str]]:
    """The things that may have several of the rows which a condition tests."""
    things = (
        scene.things_before(condition)
        or [each for each in scene.after(condition) if isinstance(each, Table | Term)][:1]
    )
    options: list[tuple[Thing, str]] = []
    for thing in things:
        if not scene.schema.determines(thing.table, condition.table):
            options.append((thing if isinstance(thing, Table) else Table(thing.table), "table"))
        if isinstance(thing, Term) and thing.expression != condition.about:
            options.append((thing, "attribute"))
    if scene.previous is not None and not options:
        options = [(Table(scene.previous.table), "previous")]
    return sorted(options, key=lambda option: option[1] != "table")


def disjunctions(scene: Scene) -> None:
    """Join conditions on different values that have "or" between them."""
    for second in [each for each in scene.phrases if scene.led_by(each, "or") and not scene.new_sentence(each)]:
        if not scene.holds(second):
            continue
        rest = [second, *scene.clause_after(second)]
        right = next((each for each in rest if isinstance(each, Condition | Having)), None)
        left = next((each for each in scene.before(second) if isinstance(each, Condition | Having)), None)
        if left is None or right is None:
            scene.trail.note("or_unread", float(right is not None or left is not None))
        elif isinstance(left, Having) and isinstance(right, Having):
            scene.put(replace(left, filter=q.Either((left.filter, right.filter))), left, right)
        elif isinstance(left, Condition) and isinstance(right, Condition):
            scene.put(replace(either((*_parts(left), right)), about=None), left, right)
        else:
            raise Unfit


def negations(scene: Scene) -> None:
    for word in reversed(scene.operators("not")):
        if scene.led_by(word, "but") and _follows_an_unread_verb(scene, word):
            raise Unfit
        scope: list[Phrase] = []
        for phrase in scene.clause_after(word):
            by = scene.led_by(phrase, "by")
            new_clause = phrase.tag == "attribute" if by else scene.led_by(phrase, "but", "and", ",")
            stops = bool(scope) and new_clause
            if stops or not isinstance(phrase, Table | Term | Condition | Having) or phrase.tag == "total":
                break
            scope.append(phrase)
        if not scope:
            _negate_earlier(scene, word)
        else:
            _negate(scene, word, scope)


def _follows_an_unread_verb(scene: Scene, word: Operator) -> bool:
    """Those who "have flown but never redeemed" are not all who never redeemed."""
    lead = scene.lead(word)
    return any(
        look_up(each).participle and each not in question_words("function") for each in lead[: lead.index("but")]
    ) and not any(isinstance(each, Condition) or each.verbal for each in scene.before(word))


def _negate_earlier(scene: Scene, word: Operator) -> None:
    """Turn the question before around ("which ones are not?"), or deny having any rows elsewhere ("never used")."""
    tests = q.conjuncts(scene.previous.where) if scene.previous else ()
    if scene.previous is not None and tests:
        scene.released.append(tests[-1])
        far = [
            node.table
            for node in q.walk(tests[-1], stop=(q.Query, q.Exists))
            if isinstance(node, q.Column) and not scene.schema.determines(scene.previous.table, node.table)
        ]
        opposite = q.Not(q.Exists(scene.previous.table, far[0], tests[-1])) if far else negated(tests[-1])
        scene.put(Condition(scene.previous.table, opposite, about_of(tests[-1])), word)
        return
    subject = scene.subject_of(word, "not")
    children = [
        (Table(hop.end), "child")
        for hop in scene.schema.graph.hops(subject.table)
        if not hop.forward and hop.end != subject.table
    ]
    if scene.trail.features.get("skip:linking_verb", 0) == 0:
        raise Unfit
    scene.trail.note("never_what", len(children))
    scene.put(Condition(subject.table, q.Not(q.Exists(subject.table, scene.one_of("never", children).table))), word)


def about_of(test: q.Filter) -> q.Expression | None:
    match test:
        case q.Compare():
            return test.left
        case q.OneOf() | q.Matches() | q.Missing() | q.During():
            return test.of
        case q.OpenAt():
            return test.closed
        case q.Not():
            return about_of(test.of)
        case q.Either() | q.All():
            subjects = {about_of(part) for part in test.of}
            return subjects.pop() if len(subjects) == 1 else None
    return None


def _negate(scene: Scene, word: Operator, scope: list[Phrase]) -> None:
    first = scope[0]
    if isinstance(first, Having):
        scene.put(replace(first, filter=negated(first.filter), true_of_none=False), word, first)
        return
    conditions = [each for each in scope if isinstance(each, Condition)]
    others = any(isinstance(each, Table) for each in scope) and any(
        isinstance(each, Term) for each in scene.things_before(word)
    )
    if (
        (word.variant == "except" and not others)
        or scene.said(word).lower() == "non"
        or not (scene.things_before(word) or scene.tables_before(word))
    ):
        if not conditions and not isinstance(first, Term):
            raise Unfit
        _negate_row(scene, word, conditions[0] if conditions else first)
        return
    subject = scene.subject_of(word, "not")
    grounded = [each for each in scope if isinstance(each, Table | Term | Condition)]
    far = [
        each
        for each in grounded
        if not scene.schema.determines(subject.table, each.table) or _points_back(scene, subject, each)
    ]
    tables = [each for each in grounded if isinstance(each, Table) and (each.table != subject.table or each.via)]

    if far or (tables and not conditions and isinstance(subject, Table)):
        target = (far or tables)[0]
    elif (
        isinstance(subject, Term)
        and (conditions or isinstance(first, Term))
        and _denies_any_row(scene, word, subject, scope)
    ):
        target = (conditions or grounded)[0]
    else:
        _negate_row(scene, word, _negated_part(scene, scope, conditions))
        return
    tests = [
        each if isinstance(each, Condition) else holds(each)
        for each in grounded
        if isinstance(each, Condition)
        or (isinstance(each, Term) and not conditions and not (each.verbal and each in far))
    ]
    via = target.via if isinstance(target, Table) else None
    some = having_some(scene, subject, target.table, joint_filter(tests), via)
    scene.put(Condition(subject.table, q.Not(some)), word, *grounded)


def _denies_any_row(scene: Scene, word: Operator, subject: Term, scope: list[Phrase]) -> bool:
    """Customers who "never paid late" have no such row; those "not in France" are tested row by row."""
    tested = [each.about for each in scene.before(word) if isinstance(each, Condition)]
    contrasted = any(each.about in tested for each in scope if isinstance(each, Condition))
    never = contrasted or scene.said(word).lower() in ("never", "no", "without", "none")
    options = ["any_row", "row"] if never or (subject.whole and not subject.is_unique) else ["row", "any_row"]
    return scene.trail.which("not", options, f"never:{never}", scene.cue(scope[0])) == "any_row"


def _points_back(scene: Scene, subject: Thing, phrase: Phrase) -> bool:
    """Whether the phrase is a table of which the subject has one row or none."""
    path = scene.schema.graph.path(subject.table, phrase.table) if isinstance(phrase, Table) else None
    return bool(path) and not all(hop.forward for hop in path or ())


def _negated_part(scene: Scene, scope: list[Phrase], conditions: list[Condition]) -> Phrase:
    first = scope[0]
    if isinstance(first, Term) and conditions:
        same = first.expression == conditions[0].about
        if same or (first.verbal and scene.trail.which("negated", ["condition", "verb"], first.tag) == "condition"):
            scene.remove(first)
            return conditions[0]
    return first if isinstance(first, Term) or not conditions else conditions[0]


def _negate_row(scene: Scene, word: Operator, phrase: Phrase) -> None:
    if isinstance(phrase, Term) and phrase.role == "attribute":
        condition = _absent(phrase)
        stated = [
            v
            for v in (phrase.field.profile.common if phrase.field and phrase.field.profile else ())
            if str(v).casefold() in ("none", "no")
        ]
        if stated:
            condition = replace(
                condition, filter=q.Either((q.Missing(phrase.expression), equals(phrase.expression, tuple(stated))))
            )
    elif isinstance(phrase, Term):
        present = holds(phrase)
        condition = replace(
            present, filter=q.Not(present.filter) if phrase.role == "measure" else negated(present.filter)
        )
    elif isinstance(phrase, Condition):
        condition = Condition(phrase.table, negated(phrase.filter), phrase.about)
    else:
        raise Unfit
    scene.put(condition, word, phrase)


def _said_before(scene: Scene, phrase: Phrase, condition: Condition) -> bool:
    """The second "players" of "players under 20 and players over 30"."""
    same = (each for each in scene.before(condition) if each.tag == phrase.tag and isinstance(each, Table | Term))
    return any(scene.said(each).lower().rstrip("s") == scene.said(phrase).lower().rstrip("s") for each in same)
