"""Say what was predicted, why, and how far to trust it."""

from typing import Any

from tieout.answer import Cell, Table
from tieout.answering.chart import MAX_BARS, SCHEMA
from tieout.answering.context import Context
from tieout.answering.reply import LINE, PARAGRAPH, Reply
from tieout.answering.wording import amount, capital, counted, listed, plain
from tieout.predictions.results import Contribution, Prediction, PredictorReport
from tieout.predictions.scoring import REST
from tieout.semantic.model import Field
from tieout.semantic.naming import plural
from tieout.steps.predict import Predicted
from tieout.steps.predict_tables import CONTRIBUTIONS, input_of, reasons

_LISTED = 5
_SIDES = {">": "above", ">=": "at least", "<": "below", "<=": "at most"}


def narrate(evidence: Predicted) -> Reply:
    voice, step, result = _Voice(evidence), evidence.step, evidence.result
    words = [each.words for each in step.card.inputs]
    reply = Reply(
        "answered",
        reading=evidence.reading,
        tables=list(evidence.tables),
        derived=list(evidence.derived),
        notes=[*words, *evidence.names, *map(str, step.card.report.classes)],
        chart=voice.chart(),
    )
    if not result.scored:
        reply.sentences.append(f"There are no {evidence.which.removeprefix('all ')}, so there is nothing to score.")
        return reply
    alone = result.scored == 1 and bool(result.predictions) and not step.total
    reply.sentences += voice.one(result.predictions[0]) if alone else voice.many()
    if missing := [each.words for each in step.card.inputs if each.name in result.missing]:
        reply.notice(f"Not given, and so left unknown: {listed(missing)}.", PARAGRAPH)
    reply.sentences.append(PARAGRAPH + _quality(voice.report, voice.field))
    for warning in result.warnings:
        reply.notice(f"Warning: {warning}", PARAGRAPH)
    return reply


def describe_predictor(report: PredictorReport, field: Field) -> Reply:
    """How good it is, and what it relies on."""
    words, main = {each.name: each.words for each in report.inputs}, next(iter(report.metrics))
    falls: list[list[Cell]] = [[words[name], fall] for name, fall in report.importance.items()]
    scores: list[list[Cell]] = [
        [name, mean, report.spread[name], report.baseline[name]] for name, mean in report.metrics.items()
    ]
    reply = Reply(
        "answered",
        [
            _quality(report, field)
            .replace("its ", f"the {field.words} predictor's ", 1)
            .replace(" it is", f" the {field.words} predictor is", 1)
        ],
        reading=f"Version {report.version} of the predictor {report.target}. {report.validation}",
        tables=[
            Table(columns=["input", f"{main}_lost_if_shuffled"], rows=falls, sql=""),
            Table(columns=["metric", "mean", "spread", "baseline"], rows=scores, sql=""),
        ],
        notes=list(words.values()),
        context=Context(),
    )
    if report.beats_baseline:
        relied_on = [words[name] for name, fall in report.importance.items() if fall > 0.001][:_LISTED]
        reply.sentences += [f"It relies most on {listed(relied_on)}."] if relied_on else []
    for note in filter(None, (*report.notes, report.stale)):
        reply.notice(note, PARAGRAPH)
    return reply


def _quality(report: PredictorReport, field: Field) -> str:
    metrics, baseline = report.metrics, report.baseline
    if report.classes:
        return (
            f"On held-out rows its ROC-AUC is {metrics['roc_auc']:.2f}, where guessing gets {baseline['roc_auc']:.1f}."
        )
    return (
        f"On held-out rows it is off by {_size(metrics['mae'], field)} on average (R² {metrics['r2']:.2f}), "
        f"where always guessing the mean is off by {_size(baseline['mae'], field)}."
    )


def _size(value: float, field: Field) -> str:
    return amount(value, field.unit, places=0 if abs(value) >= 1000 else 2)


class _Voice:
    def __init__(self, evidence: Predicted) -> None:
        self.evidence, self.step, self.result = evidence, evidence.step, evidence.result
        self.card, self.report = evidence.step.card, evidence.step.card.report
        self.noun, self.field = evidence.entity.words, evidence.entity.fields[self.card.column]

    def one(self, prediction: Prediction) -> list[str]:
        name, what = self.evidence.names[0], self.evidence.what
        who = (
            "this case"
            if self.step.case is not None
            else f"{self.noun} {name}"
            if self.card.key
            else f"this {self.noun}"
        )
        if self.report.classes and self.result.outcome is None:
            others = sorted(prediction.probabilities.items(), key=lambda each: -each[1])[1:4]
            said = f"The likeliest {what} for {who} is {plain(prediction.value)}, at {self.figure(prediction)}"
            sentences = [f"{said}, ahead of {listed([f'{plain(label)} ({chance(p)})' for label, p in others])}."]
        else:
            typical = f"against {self.size(prediction.typical or 0)} for a typical {self.noun}"
            sentences = [f"The predicted {what} for {who} is {self.figure(prediction)}, {typical}."]
        if prediction.actual is not None:
            unseen = ", which the model that scored it never saw" if prediction.out_of_fold else ""
            sentences.append(f"Its recorded {self.recorded(prediction)}{unseen}.")
        if parts := [each for each in prediction.contributions[:-1] if self.effect(each.effect)]:
            sentences.append(f"{PARAGRAPH}What moves it most:")
            sentences += [f"{LINE}- {capital(self.stated(each))}: {self.effect(each.effect)}" for each in parts]
        return sentences

    def many(self) -> list[str]:
        evidence, step, result = self.evidence, self.step, self.result
        rows = counted(result.scored, self.noun) + evidence.which.removeprefix("all ").removeprefix(plural(self.noun))
        end, shown = "lowest" if step.lowest else "highest", len(evidence.names)
        sentences = self.summary(rows) if step.total else []
        if step.bound:
            things = counted(evidence.matching, "group") if step.by else f"{evidence.matching:,}"
            limit = f"{_SIDES[step.bound[0]]} {self.size(step.bound[1])}"
            has = "has" if evidence.matching == 1 else "have"
            sentences.append(f"Of the {rows}, {things} {has} a predicted {evidence.what} {limit}.")
            sentences += [f"The {end}:"] if shown else []
        elif step.total:
            sentences.append(f"The {end}:")
        elif self.report.classes and result.outcome is None:
            sentences.append(
                f"Of the {rows}, the likeliest {evidence.what} is {'least ' * step.lowest or 'most '}certain for:"
            )
        else:
            mean = "mean " * bool(step.by)
            these = "this has" if shown == 1 else "these have"
            sentences.append(f"Of the {rows}, {these} the {end} {mean}predicted {evidence.what}:")
        sentences += [f"{LINE}- {line}" for line in self.lines()[:_LISTED]]
        return sentences + ([f"{PARAGRAPH}The table lists {shown:,}."] if shown > _LISTED else [])

    def summary(self, rows: str) -> list[str]:
        total, mean = self.result.total or 0, self.result.mean or 0
        if self.report.classes:
            expected = f"the expected count is {amount(total, places=1)}"
            return [f"Over the {rows}, {expected}: the mean {self.evidence.what} is {chance(mean)}."]
        said = f"Over the {rows}, the predicted {self.evidence.what} averages {self.size(mean)}"
        return [f"{said} and totals {self.size(total)}." if self.field.additive else f"{said}."]

    def lines(self) -> list[str]:
        names = self.evidence.names
        if self.step.by:
            at, rows = len(self.step.by), self.evidence.tables[-1].rows
            figures: list[Any] = [(row[at], row[-1]) for row in rows]
            return [
                f"{name}: {self.size(mean)} over {counted(count, self.noun)}"
                for name, (mean, count) in zip(names, figures, strict=True)
            ]
        lines = []
        for name, each in zip(names, self.result.predictions, strict=True):
            why = f", mainly as {listed([self.stated(one) for one in reasons(each)])}" if reasons(each) else ""
            known = "" if each.actual is None else f" Recorded {self.recorded(each)}."
            likeliest = f"{plain(each.value)} at " if self.report.classes and self.result.outcome is None else ""
            lines.append(f"{name}: {likeliest}{self.figure(each)}{why}.{known}")
        return lines

    def figure(self, prediction: Prediction) -> str:
        return self.size(float(prediction.value) if prediction.probability is None else prediction.probability)

    def size(self, value: float) -> str:
        return chance(value) if self.report.classes else _size(value, self.field)

    def effect(self, value: float) -> str:
        """Empty when too small to tell."""
        if self.report.classes:
            return f"{amount(value, '%', places=1).replace('-', '')} {'up' if value > 0 else 'down'}" * (
                abs(value) >= 5e-5
            )
        return f"{self.size(abs(value))} {'up' if value > 0 else 'down'}" * (
            abs(value) >= 1e-3 * self.report.metrics["mae"]
        )

    def recorded(self, prediction: Prediction) -> str:
        unit = None if self.report.classes else self.field.unit
        return f"{self.field.words.removeprefix('is ')} is {_said(prediction.actual, unit)}"

    def stated(self, contribution: Contribution) -> str:
        each = input_of(self.card, contribution)
        if each.kind == "flag" and contribution.value is not None:
            return f"{each.words.removeprefix('is ')} is {plain(contribution.value)}"
        if each.kind != "number":
            return f"{each.words} is {plain(contribution.value)}"
        return f"{each.words} is {_said(contribution.value, None if each.unit in each.words.split() else each.unit)}"

    def chart(self) -> dict[str, Any] | None:
        evidence, name = self.evidence, capital(self.evidence.what)
        tables = [each for each in evidence.tables if each.columns == CONTRIBUTIONS]
        if len(evidence.names) == 1 and tables:
            labels = [REST if row[1] == REST else f"{row[1]}: {plain(row[2])}" for row in tables[0].rows]
            return self.bars(labels, [row[3] for row in tables[0].rows], f"Effect on {evidence.what}", signed=True)
        if len(evidence.names) < 2:
            return None
        figures: list[Cell] = [
            each.value if each.probability is None else each.probability for each in self.result.predictions
        ]
        figures = figures or [row[len(self.step.by)] for row in evidence.tables[-1].rows]
        return self.bars(list(evidence.names), figures, name, signed=False)

    def bars(self, labels: list[str], figures: list[Cell], title: str, *, signed: bool) -> dict[str, Any]:
        # Vega-Lite writes titles into expressions, and escapes neither of these.
        size = {"field": "figure", "type": "quantitative", "title": title.replace("\\", "/").replace('"', "”")}
        label = {"field": "label", "type": "nominal", "title": None}
        encoding: dict[str, Any] = {
            "y": label | {"sort": None, "axis": {"labelLimit": 260}},
            "x": size | ({"axis": {"format": "~%"}} if self.report.classes else {}),
            "tooltip": [label | {"title": "For"}, size | {"format": ".1%" if self.report.classes else ",.2f"}],
        }
        if signed:
            encoding["color"] = {"field": "way", "type": "nominal", "title": None, "scale": {"domain": ["Up", "Down"]}}
        values = [
            {"label": each, "figure": figure, "way": "Down" if float(figure or 0) < 0 else "Up"}
            for each, figure in zip(labels[:MAX_BARS], figures, strict=False)
        ]
        return {
            "$schema": SCHEMA,
            "mark": {"type": "bar"},
            "encoding": encoding,
            "data": {"values": values},
            "width": 520,
        }


def chance(probability: float) -> str:
    """Never rounded to a certainty.

    >>> chance(0.4234), chance(0.99984), chance(0.00123)
    ('42.3%', '99.98%', '0.12%')
    """
    places = next((places for places in (1, 2, 3) if 0 < round(100 * probability, places) < 100), 4)
    return amount(probability, "%", places=places if probability > 0.5 else 1)


def _said(value: Cell, unit: str | None) -> str:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if not is_number or (unit is None and isinstance(value, int) and abs(value) < 10_000):
        return plain(value)
    return amount(float(value or 0), unit)
