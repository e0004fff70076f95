"""Put a forecast into words."""

from tieout.analysis.spans import Span, Unit
from tieout.answering.from_analysis.charts import fan
from tieout.answering.from_analysis.figures import Figures
from tieout.answering.reply import LINE, PARAGRAPH, Reply
from tieout.answering.wording import capital, listed
from tieout.steps.cells import mention
from tieout.steps.forecast import Estimate, Forecast, Outlook

_LISTED = 3


def tell_forecast(found: Forecast) -> Reply:
    teller = _Teller(found, found.names)
    if found.by is None:
        teller.alone(found, found.outlooks[0])
    else:
        teller.by_group(found, found.by)
    teller.caveats(found)
    teller.reply.notes.append("80% interval")
    teller.reply.chart = fan(found)
    return teller.reply


class _Teller(Figures):
    def when(self, numbers: range, unit: Unit) -> str:
        span = Span.covering(numbers, unit)
        weekly = unit == "week" and len(numbers) == 1
        return self.words(f"in the week of {span.first_day}" if weekly else span.when)

    def ranged(self, what: str, estimate: Estimate) -> str:
        value, low, high = (self.value(f"{name} of {what}", each) for name, each in vars(estimate).items())
        return f"{value} (80% interval {low} to {high})"

    def headline(self, found: Forecast, outlook: Outlook) -> str:
        if outlook.total is not None:
            return f"{self.ranged('the forecast total', outlook.total)} {self.when(found.asked, found.unit)}"
        return f"{self.ranged('the forecast', outlook.estimates[found.ahead[-1]])} {self.when(found.ahead[-1:], found.unit)}"

    def alone(self, found: Forecast, outlook: Outlook) -> None:
        unit, ahead, tested = found.unit, found.ahead, outlook.back_test
        summed = outlook.total is not None and len(found.asked) > 1
        self.say(f"{self.subject} is forecast to {'come to' if summed else 'be'} {self.headline(found, outlook)}.")
        if summed and len(ahead) < len(found.asked):
            past = self.when(range(found.asked.start, ahead.start), unit)
            self.say(f"That includes the actual {self.value('actual so far', outlook.actual)} {past}.")
        others = range(len(ahead) if summed else len(ahead) - 1)
        shown = others if len(others) <= _LISTED else [others[0], others[-1]] if summed else [0]
        each = [
            f"{self.value('forecast', outlook.estimates[ahead[at]].value)} {self.when(ahead[at : at + 1], unit)}"
            for at in shown
        ]
        if each and len(others) > _LISTED:
            self.say(f"It starts at {' and ends at '.join(each)}.")
        elif each:
            self.say(f"{'That is' if summed and ahead == found.asked else 'The forecast is'} {listed(each)}.")
        origins, reach = self.count("back-test origins", tested.origins), self.count("back-test reach", tested.reach)
        ahead_by = f"up to {reach} {unit}s" if tested.reach > 1 else f"one {unit}"
        self.say(
            f"{PARAGRAPH}Tested from each of the last {origins} {unit}s, {ahead_by} ahead, this method missed a {unit} by "
            f"{self.missed(outlook, tested.miss)} on average; repeating the {unit} before missed by "
            f"{self.missed(outlook, tested.naive_miss)}."
        )
        if tested.miss >= tested.naive_miss > 0:
            self.say("So it is no better than that simple guess.")
        periods = self.count("periods of history", len(outlook.history.values))
        pattern = (
            f"their {'weekly' if unit == 'day' else 'yearly'} pattern" if outlook.seasonal else "no seasonal pattern"
        )
        short = not outlook.seasonal and unit not in ("day", "year") and self.years(found, outlook) < 2
        self.say(f"It uses {periods} {unit}s of history and {pattern}{', which that is too short to show' * short}.")

    def years(self, found: Forecast, outlook: Outlook) -> float:
        history = outlook.history
        return Span.covering(range(history.first, history.first + len(history.values)), found.unit).days / 365

    def missed(self, outlook: Outlook, miss: float) -> str:
        tested = outlook.back_test
        if tested.mean_actual is None or self.names.unit == "%":
            return self.gap("mean absolute error in the back-test", miss)
        return self.percent(
            "mean absolute error in the back-test, over the mean actual value", miss / tested.mean_actual
        )

    def by_group(self, found: Forecast, by: str) -> None:
        self.say(f"{self.subject} is forecast for each {self.words(by)}, with its average miss in a back-test:")
        for outlook in found.outlooks:
            name, missed = self.words(mention(outlook.name or "")), self.missed(outlook, outlook.back_test.miss)
            self.say(f"{LINE}- {name}: {self.headline(found, outlook)}; missed by {missed}.")

    def caveats(self, found: Forecast) -> None:
        unit, notes = found.unit, []
        history = found.outlooks[0].history
        if found.left_out:
            last = history.first + len(history.values)
            period = Span.numbered(last, unit)
            name = f"The week of {period.first_day}" if unit == "week" else capital(period.words)
            notes.append(f"{name} is incomplete, as {found.left_out}, and was left out of the history.")
        if estimated := sorted({each for outlook in found.outlooks for each in outlook.history.estimated}):
            names = [Span.numbered(each, unit).words for each in estimated[:_LISTED]]
            names += [f"{len(estimated) - _LISTED} more"] if len(estimated) > _LISTED else []
            notes.append(f"There is no value for {listed(names)}; the history was filled in from either side.")
        if any(outlook.history.zeros for outlook in found.outlooks):
            notes.append(f"A {unit} with no rows counts as zero.")
        if found.too_short:
            notes.append(f"There is too little history for {listed([mention(each) for each in found.too_short])}.")
        for at, note in enumerate(notes):
            self.reply.notice(note, PARAGRAPH if found.by and not at else "")
