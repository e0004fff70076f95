"""Put a forecast into words."""

from tieout.analysis.history import SEASONS, fewest_for_a_pattern
from tieout.analysis.spans import Span, Unit
from tieout.answering.from_analysis.charts import fan
from tieout.answering.from_analysis.teller import Teller
from tieout.answering.reply import LINE, PARAGRAPH, Reply
from tieout.answering.wording import capital, listed
from tieout.steps.cells import mention
from tieout.steps.forecast import Estimate, Forecast, Outlook

_LISTED = 3
_ROUNDING = 1e-9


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


class _Teller(Teller):
    def when(self, numbers: range, found: Forecast) -> str:
        span = found.days(numbers)
        weekly = found.unit == "week" and span.days == 7
        return self.words(f"in the week of {span.first_day}" if weekly else span.when)

    def ranged(self, what: str, estimate: Estimate) -> str:
        value = self.value(what, estimate.value)
        low, high = (
            self.value(f"low end of the {what}", estimate.low),
            self.value(f"high end of the {what}", estimate.high),
        )
        return f"{value} (80% interval {low} to {high})"

    def headline(self, found: Forecast, outlook: Outlook) -> str:
        if outlook.total is not None:
            return f"{self.ranged('forecast total', outlook.total)} {self.when(found.asked, found)}"
        last = found.ahead[-1:]
        return f"{self.ranged('forecast', outlook.estimates[last.start])} {self.when(last, found)}"

    def alone(self, found: Forecast, outlook: Outlook) -> None:
        unit, ahead = found.unit, found.ahead
        summed = outlook.total is not None and len(found.asked) > 1
        self.say(f"{self.subject} is forecast to {'come to' if summed else 'be'} {self.headline(found, outlook)}.")
        if summed and ahead != found.asked:
            past = self.when(range(found.asked.start, ahead.start), found)
            self.say(f"That includes the actual {self.value('actual so far', outlook.actual)} {past}.")

        def point(at: int) -> str:
            return f"{self.value('forecast', outlook.estimates[at].value)} {self.when(range(at, at + 1), found)}"

        if len(others := ahead if summed else ahead[:-1]) > _LISTED:
            self.say(f"The forecast starts at {point(ahead[0])}{f' and ends at {point(ahead[-1])}' * summed}.")
        elif others:
            self.say(f"{'That is' if others == found.asked else 'The forecast is'} {listed([*map(point, others)])}.")
        self.method(outlook, unit)

    def method(self, outlook: Outlook, unit: Unit) -> None:
        tested, length = outlook.back_test, len(outlook.history.values)
        origins, reach = self.count("back-test origins", tested.origins), self.count("back-test reach", tested.reach)
        self.say(
            f"{PARAGRAPH}In a back-test on the last {origins} {unit}s, looking "
            f"{f'up to {reach} {unit}s' if tested.reach > 1 else f'one {unit}'} ahead, its average error was "
            f"{self.missed(outlook, tested.miss)}, against {self.missed(outlook, tested.naive_miss)} for repeating "
            f"the latest {unit}."
        )
        if tested.miss >= tested.naive_miss > 0:
            self.say("So it has done no better than that simple guess.")
        cycle = "weekly" if unit == "day" else "yearly"
        if outlook.seasonal:
            pattern = f" and their {cycle} pattern"
        elif unit != "year" and length < fewest_for_a_pattern(SEASONS[unit]):
            pattern = f", too few to show a {cycle} pattern"
        else:
            pattern = f", which show no clear {cycle} pattern" * (unit != "year")
        self.say(f"It uses {self.count('periods of history', length)} {unit}s of history{pattern}.")

    def missed(self, outlook: Outlook, miss: float) -> str:
        tested = outlook.back_test
        if miss < _ROUNDING * max(map(abs, outlook.history.values)):
            miss = 0.0
        if tested.mean_actual is None or self.names.unit == "%":
            return self.gap("mean absolute error in the back-test", miss)
        return self.percent(
            "mean absolute error in the back-test, over the mean actual value", miss / tested.mean_actual
        )

    def by_group(self, found: Forecast, by: str) -> None:
        self.say(f"{self.subject} is forecast for each {self.words(by)}, with its average error in a back-test:")
        for outlook in found.outlooks:
            name, missed = self.words(mention(outlook.name or "")), self.missed(outlook, outlook.back_test.miss)
            self.say(f"{LINE}- {name}: {self.headline(found, outlook)}; error {missed}.")

    def so_far(self, found: Forecast) -> list[str]:
        if (so_far := found.outlooks[0].so_far) is None:
            return []
        actual = (
            "the actual figures" if found.by else f"the actual {self.value('actual in the period under way', so_far)}"
        )
        return [f"Its forecast {'leaves out' if found.rest_from else 'includes'} {actual} so far."]

    def caveats(self, found: Forecast) -> None:
        unit, notes = found.unit, []
        history = found.outlooks[0].history
        if found.left_out:
            period = Span.numbered(history.first + len(history.values), unit)
            name = f"The week of {period.first_day}" if unit == "week" else capital(period.words)
            notes.append(f"{name} is incomplete, as {found.left_out}, and was left out of the history.")
            notes += self.so_far(found)
        if estimated := sorted({each for outlook in found.outlooks for each in outlook.history.estimated}):
            names = [Span.numbered(each, unit).words for each in estimated[:_LISTED]]
            names += [f"{len(estimated) - _LISTED} more"] if len(estimated) > _LISTED else []
            notes.append(f"There is no value for {listed(names)}; the history was filled in from either side.")
        if history.ramp and not found.by:
            ramp = Span.covering(range(history.first - history.ramp, history.first), unit)
            notes.append(f"The start of the data ({ramp.words}) is far below all the rest, and was left out.")
        if any(outlook.history.zeros for outlook in found.outlooks):
            notes.append(f"A {unit} with no rows counts as zero.")
        if found.too_short:
            notes.append(f"There is too little history for {listed([mention(each) for each in found.too_short])}.")
        for at, note in enumerate(filter(None, [*notes, found.strays])):
            self.reply.notice(note, PARAGRAPH if found.by and not at else "")
