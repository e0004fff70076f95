"""Say what was predicted, why, and how far to trust it."""

from tieout.answer import Cell, Table
from tieout.answering.context import Context
from tieout.answering.from_predictions.charts import chart
from tieout.answering.reply import LINE, PARAGRAPH, Reply
from tieout.answering.wording import amount, capital, counted, listed, plain
from tieout.predictions.results import Contribution, Prediction, PredictorReport
from tieout.predictions.scoring import REST
from tieout.semantic.model import Field
from tieout.semantic.naming import plural
from tieout.steps.predict import Predicted
from tieout.steps.predict_tables import input_of, reasons, short_name, stated

_LISTED = 5
_SIDES = {">": "above", ">=": "of at least", "<": "below", "<=": "of at most"}


def narrate(evidence: Predicted) -> Reply:
    card, result = evidence.step.card, evidence.result
    names = (*evidence.listing.names, *evidence.listing.groups)
    reply = Reply(
        "answered",
        reading=evidence.reading,
        tables=list(evidence.tables),
        derived=list(evidence.derived),
        notes=[*(each.words for each in card.inputs), *names, *map(str, card.report.classes)],
        chart=chart(evidence),
    )
    if not result.scored:
        reply.sentences.append(f"There are no {evidence.which.removeprefix('all ')}, so there is nothing to score.")
        return reply
    voice = _Voice(evidence, reply)
    if evidence.step.weight:
        voice.weighed(evidence.entity.fields[evidence.step.weight])
    elif result.scored == 1 and result.predictions and not evidence.step.total:
        voice.one(result.predictions[0])
    else:
        voice.many()
    if evidence.recorded:
        reply.derived.append(("rows already recorded with the outcome", evidence.recorded))
        reply.sentences.append(f"{PARAGRAPH}That covers {evidence.recorded:,} for which it has already happened.")
    if missing := [each.words for each in card.inputs if each.name in result.missing]:
        reply.notice(f"Not given, and so left unknown: {listed(missing)}.", PARAGRAPH)
    reply.sentences.append(PARAGRAPH + _quality("the predictor", card.report, voice.field))
    for warning in result.warnings:
        reply.notice(f"Warning: {warning}", PARAGRAPH)
    return reply


def describe_predictor(report: PredictorReport, field: Field) -> Reply:
    """How good it is, and what it relies on."""
    words, main = {each.name: each.words for each in report.inputs}, next(iter(report.metrics))
    falls: list[list[Cell]] = [[words[name], fall] for name, fall in report.importance.items()]
    sides = (report.metrics, report.spread, report.baseline)
    scores: list[list[Cell]] = [[name, *(side[name] for side in sides)] for name in report.metrics]
    reply = Reply(
        "answered",
        [_quality(f"the predictor of {short_name(field)}", report, field)],
        reading=f"Version {report.version} of the predictor {report.target}. Validation: {report.validation}",
        tables=[
            Table(columns=["input", f"{main}_lost_if_shuffled"], rows=falls, sql=""),
            Table(columns=["metric", "mean", "spread", "baseline"], rows=scores, sql=""),
        ],
        notes=list(words.values()),
        context=Context(),
    )
    relied_on = [words[name] for name, fall in report.importance.items() if fall > 0.001][:_LISTED]
    if report.beats_baseline and relied_on:
        reply.sentences.append(f"It relies most on {listed(relied_on)}.")
    for note in filter(None, (*report.notes, report.stale)):
        reply.notice(note, PARAGRAPH)
    return reply


def chance(probability: float) -> str:
    """Never rounded to a certainty.

    >>> chance(0.4234), chance(0.99984), chance(0.00123)
    ('42.3%', '99.98%', '0.12%')
    """
    places = next((places for places in (1, 2, 3) if round(100 * probability, places) < 100), 4)
    return amount(probability, "%", places=places)


class _Voice:
    def __init__(self, evidence: Predicted, reply: Reply) -> None:
        self.evidence, self.step, self.result, self.reply = evidence, evidence.step, evidence.result, reply
        self.card, self.noun = evidence.step.card, evidence.entity.words
        self.field, self.is_chance = evidence.entity.fields[self.card.column], bool(self.card.report.classes)
        self.of_likeliest = self.is_chance and self.result.outcome is None
        self.say = reply.sentences.append
        self.in_each = f" in each {evidence.listing.group_noun}" * bool(evidence.listing.groups)

    def named(self) -> list[tuple[int, str]]:
        """The few that the text lists, by position. Of a ranking within groups, that is the first of each group."""
        names, groups = self.evidence.listing.names, self.evidence.listing.groups
        if not groups:
            return list(enumerate(names[:_LISTED]))
        firsts = map(groups.index, list(dict.fromkeys(groups))[:_LISTED])
        return [(at, f"{groups[at]}, {names[at]}") for at in firsts]

    def one(self, prediction: Prediction) -> None:
        what, figure = self.evidence.what, self.size(self.evidence.listing.figures[0])
        who = f"{self.noun} {self.evidence.listing.names[0]}" if prediction.key else f"this {self.noun}"
        if prediction.unchanged is not None:
            self.changed(prediction, who, figure)
        elif self.of_likeliest:
            others = sorted(prediction.probabilities.items(), key=lambda each: -each[1])[1:4]
            behind = listed([f"{plain(label)} ({chance(each)})" for label, each in others])
            self.say(f"The likeliest {what} for {who} is {plain(prediction.value)}, at {figure}, ahead of {behind}.")
        else:
            typical = self.size(prediction.typical or 0)
            self.say(f"The predicted {what} for {who} is {figure}, against {typical} for a typical one.")
        if prediction.actual is not None:
            unseen = ", which the model that scored it never saw" if prediction.out_of_fold else ""
            self.say(f"It is recorded as {self.recorded(prediction)}{unseen}.")
        effects = [(self.stated(each), self.effect(each.effect)) for each in prediction.contributions]
        if lines := [f"{LINE}- {capital(words)}: {effect}" for words, effect in effects if effect]:
            self.reply.sentences += [f"{PARAGRAPH}What moves it:", *lines]

    def changed(self, prediction: Prediction, who: str, figure: str) -> None:
        what = f"probability of {plain(prediction.value)}" if self.of_likeliest else self.evidence.what
        stored = self.size(prediction.unchanged or 0)
        self.say(
            f"With {self.evidence.changes}, the predicted {what} for {who} would be {figure}, "
            f"against {stored} as it is stored."
        )
        self.say("That is how such rows have turned out, which need not be what making the change would do.")

    @property
    def rows(self) -> str:
        where = self.evidence.which.removeprefix("all ").removeprefix(plural(self.noun))
        return counted(self.result.scored, self.noun) + where

    def weighed(self, weight: Field) -> None:
        evidence, listing = self.evidence, self.evidence.listing
        assert evidence.exposure
        self.reply.derived += zip(("sum of the expected amounts", "sum of the amounts"), evidence.exposure, strict=True)
        expected, whole = (_size(each, weight) for each in evidence.exposure)
        self.say(
            f"Over the {self.rows}, the expected {weight.words} is {expected} out of {whole}, "
            f"counting each at its predicted {evidence.what}."
        )
        among = f" by {listing.noun}" if self.step.by else self.in_each
        self.say(f"The {'lowest' if self.step.lowest else 'highest'}{among}:")
        for at, name in self.named():
            self.say(f"{LINE}- {name}: {_size(listing.figures[at], weight)}.")

    def many(self) -> None:
        evidence, step, rows, shown = self.evidence, self.step, self.rows, len(self.evidence.listing.names)
        end, what = "lowest" if step.lowest else "highest", f"{'mean ' * bool(step.by)}predicted {evidence.what}"
        things = f"{counted(evidence.listing.among, evidence.listing.noun)} with {rows}" if step.by else rows
        if step.total:
            self.say(f"Over the {rows}, {self.summary()}.")
        if step.bound:
            limit = f"{_SIDES[step.bound[0]]} {self.size(step.bound[1])}"
            has = "has" if evidence.listing.matching == 1 else "have"
            self.say(f"Of the {things}, {evidence.listing.matching:,} {has} a {what} {limit}.")
        if step.total or step.bound:
            self.reply.sentences += [f"The {end}{self.in_each}:"] if shown else []
        elif self.of_likeliest:
            self.say(f"Of the {rows}, the {what} is {'least' if step.lowest else 'most'} certain{self.in_each} for:")
        else:
            self.say(f"Of the {things}, {'this has' if shown == 1 else 'these have'} the {end} {what}{self.in_each}:")
        for at, name in self.named():
            self.say(f"{LINE}- {name}: {self.line(at)}")
        if shown > len(self.named()):
            self.say(f"{PARAGRAPH}The table lists {shown:,}.")

    def summary(self) -> str:
        total, mean, what = self.result.total or 0, self.size(self.result.mean or 0), self.evidence.what
        if self.is_chance:
            return f"the mean {what} is {mean}, so the expected count is {amount(total, places=1)}"
        return f"the predicted {what} averages {mean}" + f" and totals {self.size(total)}" * self.field.additive

    def line(self, at: int) -> str:
        figure = self.size(self.evidence.listing.figures[at])
        if self.step.by:
            return f"{figure} over {counted(int(self.evidence.tables[0].rows[at][-1] or 0), self.noun)}."
        each = self.result.predictions[at]
        why = f" ({'; '.join(map(self.stated, reasons(each)))})" if reasons(each) else ""
        known = "" if each.actual is None else f" Recorded as {self.recorded(each)}."
        return f"{f'{plain(each.value)} at ' * self.of_likeliest}{figure}{why}.{known}"

    def size(self, value: float) -> str:
        return chance(value) if self.is_chance else _size(value, self.field)

    def effect(self, value: float) -> str:
        """Empty when too small to matter."""
        way = "up" if value > 0 else "down"
        if not self.is_chance:
            return f"{way} {self.size(abs(value))}" if abs(value) >= 0.01 * self.card.report.metrics["mae"] else ""
        points = 100 * abs(value)
        self.reply.derived.append(("an effect, in percentage points", points))
        shown = round(points, 1) if points >= 0.95 else points
        return f"{way} {amount(shown, 'points', places=1)}" if points >= 0.005 else ""

    def recorded(self, prediction: Prediction) -> str:
        if self.field.yes is not None and short_name(self.field).isalpha():
            return f"{'not ' * (prediction.actual != self.field.yes)}{short_name(self.field)}"
        said = plain(prediction.actual) if self.is_chance else _said(prediction.actual, self.field.unit)
        return f"{said} for {short_name(self.field)}" if self.field.role == "flag" else said

    def stated(self, contribution: Contribution) -> str:
        if contribution.input == REST:
            return "inputs not given, as they are in similar rows" if self.result.missing else REST
        each, value = input_of(self.card, contribution), contribution.value
        if each.kind != "number" or value is None:
            return stated(each, value)
        return f"{each.words} {_said(value, None if each.unit in each.words.split() else each.unit)}"


def _quality(name: str, report: PredictorReport, field: Field) -> str:
    metrics, baseline = report.metrics, report.baseline
    if report.classes:
        return f"On held-out rows {name} has a ROC-AUC of {metrics['roc_auc']:.2f}, where guessing gets 0.5."
    return (
        f"On held-out rows {name} is off by {_size(metrics['mae'], field)} on average, "
        f"where always guessing the mean is off by {_size(baseline['mae'], field)}."
    )


def _size(value: float, field: Field) -> str:
    return amount(value, field.unit, places=0 if abs(value) >= 1000 else 2)


def _said(value: Cell, unit: str | None) -> str:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return plain(value)
    may_be_a_year = unit is None and isinstance(value, int) and abs(value) < 10_000
    return plain(value) if may_be_a_year else amount(value, unit)
