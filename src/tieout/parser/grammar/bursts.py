"""A rule for counts within one period: "cards with more than 3 declines in one day"."""

from typing import cast

from tieout.linking.meanings import Condition, Number, Operator, Phrase, Term
from tieout.parser.grammar.filters import joint_filter
from tieout.parser.phrases import Having
from tieout.parser.scene import Scene
from tieout.parser.search import Unfit
from tieout.semantic import query as q

_GRAINS = ("day", "week", "month", "quarter", "year")


def single_periods(scene: Scene) -> None:
    """Mark "in one day", "on the same day" and "in a single month" after a number, before they are read as more."""
    for word in scene.operators("grain"):
        one = scene.last(word)
        one = one if isinstance(one, Number) and one.value == 1 and not scene.lead(word) else None
        lead = scene.lead(one or word)
        lone = one or {"single", "same", "one"} & set(lead) or scene.all_words[word.start - 1] == "a"
        counted = any(isinstance(each, Number) and each is not one for each in scene.before(word))
        if word.variant in _GRAINS and not word.plural and lone and counted and {"in", "on"} & set(lead):
            scene.put(Operator("burst", word.variant), one, word)


def bursts(scene: Scene) -> None:
    for having in scene.every(Having):
        per, period, *_ = (*scene.after(having), None, None)
        if per and period and scene.said(per).lower() == "per" and scene.said(period).lower() in _GRAINS:
            raise Unfit(f'Say whether "per {scene.said(period)}" is on average, or in a single one.')
    for word in scene.operators("burst"):
        test = next((each for each in scene.before(word) if isinstance(each, Having)), None)
        if test is None or test.true_of_none or (time := scene.schema.time(test.table)) is None:
            raise Unfit
        subject = scene.subject_of(test, "burst")
        if not scene.schema.may_group(subject, test.table):
            raise Unfit
        theirs = [
            each
            for each in scene.every(Condition)
            if scene.schema.determines(test.table, each.table)
            and (isinstance(subject, Term) or not scene.schema.determines(subject.table, each.table))
        ]
        identity, period = scene.schema.identity(subject), q.TimeBucket(cast(q.Grain, word.variant), time.expression)
        passing = q.Query(test.table, (identity,), joint_filter(theirs), (identity, period), test.filter)
        scene.words -= {"same"}
        used: list[Phrase] = [test, word, *theirs]
        scene.put(Condition(subject.table, q.Among(identity, passing)), *used)
