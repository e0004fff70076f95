"""Rules for comparing a value with another that the data supplies: "above average", "older than Ann"."""

from dataclasses import dataclass, replace
from typing import cast

from tieout.language.vocabulary import name_words
from tieout.linking.debts import owing
from tieout.linking.meanings import Condition, Number, Operator, Phrase, Table, Term
from tieout.parser.grammar.filters import MIRRORED, filtered, joint_filter
from tieout.parser.grammar.logic import either
from tieout.parser.grammar.patterns import rule
from tieout.parser.grammar.ratios import amount_near, figure_of
from tieout.parser.grammar.superlatives import ORDERED
from tieout.parser.phrases import Having, Thing
from tieout.parser.scene import Scene, is_thing
from tieout.parser.schema import aggregated, counted, is_count, rises_with, totalled
from tieout.parser.search import Unfit
from tieout.semantic import query as q
from tieout.semantic.model import Field

_POSSESSIVES = frozenset({"their", "its", "his", "her", "own"})
_FLOORS = frozenset({"reorder", "safety", "minimum"})


@dataclass(slots=True)
class Scaled(Operator):
    """A comparison with a multiple of its right side."""

    factor: float = 1.0


@rule("compare? number compare? aggregate|measure|total")
def multiples(
    scene: Scene, first: Operator | None, number: Number, second: Operator | None, figure: Phrase
) -> list[Phrase] | None:
    """As in "over twice the average" and "more than 10% above their limit"."""
    if scene.all_words[number.end : number.end + 1] in (["a"], ["per"]) and number.unit == "times":
        # "Twice a month" is how often.
        return None
    if number.unit == "times" and first is not None and second is None and not scene.lead(figure):
        word, factor = first, float(number.value)
    elif number.unit == "%" and first is not None and second is None and _is_of_another(scene, first, figure):
        word, factor = first, round(number.value / 100, 12)
    elif number.unit == "%" and second is not None and second.variant in "<>" and scene.led_only_by(figure, "than"):
        if first is not None and first.variant[0] != ">":
            raise Unfit
        word = replace(second, variant=second.variant + "=" * (first is None or first.variant == ">="))
        factor = round(1 + number.value / 100 * (1 if second.variant == ">" else -1), 9)
    else:
        return None
    end = (second or number).end
    return [Scaled(word.kind, word.variant, word.scale, factor, start=(first or number).start, end=end), figure]


def _is_of_another(scene: Scene, word: Operator, figure: Phrase) -> bool:
    """As in "overtime of more than 25% of their pay"."""
    left = scene.last(word)
    if not (isinstance(left, Term) and isinstance(figure, Term) and left.role == figure.role == "measure"):
        return False
    return scene.lead(figure)[:1] == ("of",) and left.expression != figure.expression


def _scaled(word: Operator, figure: q.Expression) -> q.Expression:
    return q.Arithmetic("*", q.Value(word.factor), figure) if isinstance(word, Scaled) else figure


@rule("attribute compare attribute")
def two_columns(scene: Scene, first: Term, word: Operator, second: Term) -> Condition | None:
    """As in "whose billing country differs from the shipping country"."""
    alike = first.field and second.field and first.field.words.split()[-1] == second.field.words.split()[-1]
    if word.variant not in ("=", "!=") or not alike or first.expression == second.expression:
        return None
    table = first.table if scene.schema.determines(first.table, second.table) else scene.tables_around(first)[0]
    return Condition(table, q.Compare(cast(q.Operator, word.variant), first.expression, second.expression))


def one_group_or_other(scene: Scene) -> None:
    """The answer to "do members spend more than guests?" is the figure for each."""
    words = scene.operators("compare", "when")
    if scene.all_words[0] not in ("do", "does", "did", "are", "is", "were", "was") or len(words) != 1:
        return
    word = words[0]
    pairs = [
        (first, other)
        for first in scene.before(word)
        for other in scene.after(word)
        if isinstance(first, Condition) and isinstance(other, Condition) and first.about == other.about
        if first.about and (scene.led_by(other, "than") or scene.said(word).lower().endswith("than"))
    ]
    if pairs and scene.terms("measure", "total"):
        scene.put(either(pairs[0], split=True), *pairs[0])
        scene.remove(word)
        per = next((each for each in scene.operators("each") if scene.said(each).lower() == "per"), None)
        amounts, rows = scene.terms("measure"), scene.next(per) if per else None
        if amounts and isinstance(rows, Table | Term) and not scene.schema.is_coarser(rows, amounts[0].table):
            scene.put(replace(aggregated(amounts[0], "avg"), verbal=False), amounts[0], per, rows)


def comparisons(scene: Scene) -> None:
    for word in scene.operators("compare", "when"):
        if word.variant == "at":
            raise Unfit
        rest = scene.clause_after(word)
        if _between_alternatives(scene, word, rest):
            continue
        left = _left_side(scene, word, rest)
        rest = [each for each in rest if each is not left]
        if not rest and _than_that(scene, word, left):
            continue
        if not rest or any(each.tag == "direction" for each in rest[:2]):
            raise Unfit
        anchor = left if left is not None and scene.holds(left) else None
        if left is None:
            left = _implied_left(scene, word, rest)
        if word.kind == "when" and left.role == "measure" and scene.said(word).lower() in ("after", "before"):
            raise Unfit
        operator = cast(q.Operator, word.variant)
        operator = operator if rises_with(word.scale, left) else MIRRORED[operator]
        right = next((each for each in rest[:2] if isinstance(each, Term) and each.role in ORDERED), None)
        plain = all(isinstance(each, Table) for each in rest[: rest.index(right)]) if right else False
        if right is not None and plain and right.role != "total" and right.expression != left.expression:
            _two_fields(scene, word, operator, left, right, anchor)
        elif not _against_related_row(scene, word, operator, left, rest, anchor):
            _against_figure(scene, word, operator, left, rest, anchor)


def _between_alternatives(scene: Scene, word: Operator, rest: list[Phrase]) -> bool:
    """As in "which products sold more in 2024 than in 2023". With no "which", both figures are shown."""
    pairs = [each for each in rest if isinstance(each, Condition) and each.about is not None][:2]
    if len(pairs) < 2 or pairs[0].about != pairs[1].about or not scene.led_by(pairs[1], "than"):
        return False
    subjects = scene.things_before(word)
    if scene.all_words[word.start - 1] in ("much", "many"):
        raise Unfit
    if not subjects:
        scene.put(either((pairs[0], pairs[1]), split=True), *pairs)
        scene.remove(word)
        return True
    named = next((each for each in rest[:1] if isinstance(each, Table | Term)), None)
    total, phrase = (figure_of(scene, named), named) if named else amount_near(scene, word)
    if phrase is subjects[0] or not scene.schema.may_group(subjects[0], total.table):
        raise Unfit
    first, second = (filtered(total.expression, each.filter) for each in pairs)
    operator = cast(q.Operator, word.variant)
    test = q.Compare(operator if rises_with(word.scale, total) else MIRRORED[operator], first, _scaled(word, second))
    scene.compared_figures = [second]
    scene.put(Having(total.table, first, test), word, phrase, *pairs)
    return True


def _against_related_row(
    scene: Scene, word: Operator, operator: q.Operator, left: Term, rest: list[Phrase], anchor: Term | None
) -> bool:
    """As in "paid more than their manager"."""
    other = rest[0]
    own = scene.all_words[other.start - 1] in _POSSESSIVES
    if own and isinstance(other, Condition):
        # Their manager is one row, and not everyone with that title.
        raise Unfit(f'Nothing in the data links a row to its "{scene.said(other)}".')
    if not (isinstance(other, Table) and other.via and other.table == left.table and own):
        return False
    if not isinstance(left.expression, q.Column) or any(each.tag == "aggregate" for each in rest):
        raise Unfit
    theirs = _scaled(word, replace(left.expression, via=other.via))
    scene.put(Condition(left.table, q.Compare(operator, left.expression, theirs), left.expression), anchor, word, other)
    return True


def _than_that(scene: Scene, word: Operator, left: Term | None) -> bool:
    """Compare with the figure just given: "which cost more than that?"."""
    previous = scene.previous
    figure = previous.select[0] if previous and len(previous.select) == 1 and not previous.group_by else None
    if previous is None or not isinstance(figure, q.Aggregate) or not isinstance(figure.of, q.Column):
        return False
    term = scene.schema.term(figure.of.table, figure.of.name)
    operator = cast(q.Operator, word.variant)
    operator = operator if rises_with(word.scale, term) else MIRRORED[operator]
    test = q.Compare(operator, term.expression, _scaled(word, q.Subquery(previous)))
    scene.put(Condition(term.table, test, term.expression), word, left)
    scene.previous = None
    return True


def _left_side(scene: Scene, word: Operator, rest: list[Phrase]) -> Term | None:
    if (
        len(rest) > 1
        and isinstance(rest[0], Term)
        and rest[0].role in ORDERED
        and not scene.lead(rest[0])
        and scene.led_by(rest[1], "than")
    ):
        return rest[0]
    if len(rest) > 1 and isinstance(rest[0], Table) and not scene.lead(rest[0]) and scene.led_by(rest[1], "than"):
        count = counted(rest[0].table)
        del rest[0]
        return scene.put(count, scene.after(word)[0])
    last = next((each for each in scene.before(word) if each.tag != "aggregate"), None)
    if not isinstance(last, Term) or last.role not in ORDERED or scene.new_sentence(word):
        return None
    if is_count(last) and scene.said(last).lower().startswith("how many"):
        # That count is what is asked, not what is compared.
        return None
    return last if scene.before(last) or scene.previous or word.scale is None else None


def _implied_left(scene: Scene, word: Operator, rest: list[Phrase]) -> Term:
    schema, table = scene.schema, (scene.tables_before(word) or scene.tables_around(word))[0]
    table = next((thing.table for thing in scene.things_before(word)), table)
    if owed := _against_credit(scene, rest[0]):
        return owed
    options: list[tuple[Term, str]] = []
    for term in (each for each in rest[:2] if isinstance(each, Term) and each.role in ORDERED):
        inner = term.expression
        if isinstance(inner, q.Aggregate) and inner.function in ("sum", "count") and rest[0].tag == "aggregate":
            options.append((replace(term), "same_total"))
        elif isinstance(inner, q.Aggregate) and isinstance(inner.of, q.Column):
            options.append((schema.term(inner.of.table, inner.of.name), "same"))
        elif term.role in ("time", "event"):
            options += [(each, "date") for each in schema.times(table) if each.expression != inner]
        elif len(rest) > 1 and not _is_a_limit(term):
            options.append((replace(term), "same"))
        elif term.field is not None:
            # "Below reorder point" and "over budget" compare the limit with the quantity that it limits.
            kin = [
                f
                for t in schema.nearby(term.table)
                for f in [(t, each) for each in schema.entities[t].fields.values()]
                if schema.determines(t, term.table)
            ]
            options += [
                (schema.term(t, f.name), "limited")
                for t, f in kin
                if f.role == "measure" and f is not term.field and _limits(term.field, f)
            ]
    if word.scale or word.kind == "when":
        options += [(term, f"scale:{why}") for term, _, why in schema.on_scale(word.scale or "late", table)]
    options += [
        (replace(each), "said") for each in scene.terms("measure", "total") if each.start < word.start and each.field
    ]
    if scene.previous is not None:
        columns = (node for node in q.walk(scene.previous.select) if isinstance(node, q.Column))
        options += [(term, "previous") for c in columns if (term := schema.term(c.table, c.name)).role == "measure"]
    amounts = schema.amounts_near(table)
    if any(isinstance(each, Term) and _is_a_limit(each) for each in rest[:1]):
        # A goal is met by what came in, wherever that is kept, and not by what it cost.
        amounts = [each for each in amounts if each.field and each.field.words != "cost"] or amounts
    options += [(term, "amount") for term in amounts[:1]]
    return scene.one_of("implied_left", options)


def _against_credit(scene: Scene, limit: Phrase) -> Term | None:
    """A credit limit caps what is owed, and not all that was ever billed."""
    if not (isinstance(limit, Term) and limit.field and {"credit", "limit"} <= set(limit.field.words.split())):
        return None
    for table in (limit.table, *scene.schema.children(limit.table)):
        owed = dict(owing(scene.schema.entities[table])).get("owed")
        if isinstance(owed, Term):
            return owed if table == limit.table else totalled(owed)
    return None


def _is_a_limit(term: Term) -> bool:
    return term.field is not None and not (name_words("planned") | _FLOORS).isdisjoint(term.field.words.split())


def _limits(limit: Field, field: Field) -> bool:
    limit_words, words = set(limit.words.split()), set(field.words.split())
    return field.additive and bool(limit_words & words or (_FLOORS & limit_words and {"stock", "hand"} & words))


def _two_fields(
    scene: Scene, word: Operator, operator: q.Operator, left: Term, right: Term, anchor: Term | None
) -> None:
    dated = [term.role in ("time", "event") for term in (left, right)]
    if dated[0] != dated[1]:
        raise Unfit
    subjects = scene.things_before(word)
    coarser = bool(subjects) and (scene.schema.may_group(subjects[0], left.table))
    summed = left.role == "total" or (
        coarser and not dated[0] and scene.trail.which("two_fields", ["total", "row"], subjects[0].tag) == "total"
    )
    if summed:
        left, limit = totalled(left), totalled(right)
    test = q.Compare(operator, left.expression, _scaled(word, (limit if summed else right).expression))
    result = Having(left.table, left.expression, test) if summed else Condition(left.table, test, left.expression)
    scene.put(result, anchor, word, right)


def _same_thing(one: Phrase, other: Phrase) -> bool:
    if isinstance(one, Term) and isinstance(other, Term):
        return one.expression == other.expression
    return isinstance(one, Table) and isinstance(other, Table) and one.table == other.table


def _against_figure(
    scene: Scene, word: Operator, operator: q.Operator, left: Term, rest: list[Phrase], anchor: Term | None
) -> None:
    """The right side is an aggregate of the same value: over all rows, some rows, or the row's own group."""
    used = _right_side(scene, rest)
    words = sorted((each for each in used if isinstance(each, Operator)), key=lambda each: each.variant == "sum")
    in_total = len(words) > 1 and words[-1].variant == "sum"
    stated = next((each for each in used if isinstance(each, Term) and isinstance(each.expression, q.Aggregate)), None)
    conditions = [each for each in used if isinstance(each, Condition)]
    within = _own_group(scene, word, left, used)
    if any(each.kind not in ("aggregate", "most", "count") for each in words) or any(
        isinstance(each, Having) for each in used
    ):
        raise Unfit
    if not words and stated is None and any(each.about == left.expression for each in conditions):
        raise Unfit
    function = _function(scene, operator, left, stated, words, bool(conditions))
    stray = [
        each
        for each in used
        if isinstance(each, Term)
        and each is not stated
        and each.expression != left.expression
        and each not in within
        and not each.whole
    ]
    scene.trail.note("comparison_stray", len(stray))
    if (
        conditions
        and (stated or words)
        and scene.trail.which("comparison_scope", ["inner", "outer"], scene.cue(conditions[0])) == "outer"
    ):
        used, conditions = [each for each in used if each not in conditions], []
    subjects = scene.things_before(word)
    # "Above the average department" compares departments' totals.
    of_its_kind = bool(subjects) and any(_same_thing(each, subjects[0]) for each in used) and not within
    coarser = bool(subjects) and (scene.schema.may_group(subjects[0], left.table))
    if left.role == "measure" and coarser and (in_total or of_its_kind):
        left = totalled(left)
    summable = left.role == "measure" and (left.field is None or left.field.additive)
    if summable and coarser and not within and not conditions:
        level = scene.trail.which("compared", ["row", "total"], subjects[0].tag, f"verbal:{left.verbal}")
        left = totalled(left) if level == "total" else left
    inner = left.expression
    by_group = tuple(scene.schema.identity(each) for each in within)
    result: Phrase
    overall = inner.function == function if isinstance(inner, q.Aggregate) else function == "avg" and not of_its_kind
    if left.role == "total" and overall and not by_group:
        scope = conditions or [each for each in scene.every(Condition) if isinstance(each.filter, q.During)]
        figure = q.Subquery(q.Query(left.table, (inner,), joint_filter(scope)))
        result = Having(left.table, inner, q.Compare(operator, inner, _scaled(word, figure)))
    elif left.role == "total" or by_group:
        if conditions:
            raise Unfit
        result = Having(
            left.table, inner, q.Compare(operator, inner, _scaled(word, q.Across(function, inner, by_group)))
        )
    else:
        total = stated.expression if stated is not None else aggregated(left, function).expression
        figure = q.Subquery(q.Query(left.table, (total,), joint_filter(conditions)))
        result = Condition(left.table, q.Compare(operator, inner, _scaled(word, figure)), inner)
    scene.put(result, anchor, word, *used)


def _right_side(scene: Scene, rest: list[Phrase]) -> list[Phrase]:
    for at, phrase in enumerate(rest[1:], 1):
        if scene.led_by(phrase, "and", "but", "or", ",") or phrase.tag in ("sort", "direction", "each", "not"):
            return rest[:at]
    return list(rest)


def _own_group(scene: Scene, word: Operator, left: Term, right: list[Phrase]) -> list[Thing]:
    """The department of "more than their department's average"."""
    if (_POSSESSIVES | {"same"}).isdisjoint(scene.all_words[word.end : right[-1].end]):
        return []
    scene.words -= {"same"}
    things = [each for each in right if isinstance(each, Table | Term) and is_thing(each)]
    return [each for each in things if isinstance(each, Term) or each.table != left.table]


def _function(
    scene: Scene, operator: q.Operator, left: Term, stated: Term | None, words: list[Operator], narrowed: bool
) -> q.Function:
    if stated is not None and isinstance(stated.expression, q.Aggregate) and not words:
        return stated.expression.function
    if words and words[0].kind == "aggregate":
        return cast(q.Function, words[0].variant)
    if words and words[0].kind == "most":
        return "max" if (words[0].variant in ("max", "most", "top")) == rises_with(words[0].scale, left) else "min"
    if not narrowed and "some" not in scene.words:
        raise Unfit
    beyond_all: q.Function = "max" if operator[0] == ">" else "min"
    beyond_one: q.Function = "min" if operator[0] == ">" else "max"
    quantifier = next((word for word in ("any", "some", "all") if word in scene.words), "none")
    if quantifier in ("all", "none"):
        return beyond_all
    return scene.trail.choose("quantifier", {"all": beyond_all, "one": beyond_one}, quantifier)
