"""Put an explanation into words."""

from tieout.analysis.attribution import Move, Split
from tieout.answering.from_analysis.charts import waterfall
from tieout.answering.from_analysis.figures import Figures
from tieout.answering.reply import PARAGRAPH, Reply
from tieout.answering.wording import capital, listed
from tieout.semantic.naming import plural
from tieout.steps.cells import mention
from tieout.steps.explain import Explanation
from tieout.steps.explain_tables import lines_of

_NAMED = 3
_WORTH_SAYING = 0.2
"""The share of the change from which the calendar, or a change of mix, is mentioned."""


def tell_explanation(found: Explanation, premise: int = 0, preface: str | None = None) -> Reply:
    """`premise` is the sign of the change that the question took for granted."""
    teller = _Teller(found, found.names)
    if preface:
        teller.reply.notice(preface)
    teller.headline(found, premise)
    if found.split is None:
        teller.say("The data has no grouping to split this by.")
    elif not found.split.adds_up:
        teller.side_by_side(found, found.split)
    else:
        teller.parts(found, found.split)
        teller.reply.chart = waterfall(found)
    context = [*teller.makeup(found), *teller.calendar(found)]
    teller.reply.sentences += [PARAGRAPH + each for each in context[:1]] + context[1:]
    return teller.reply


def _verb(change: float) -> str:
    return "fell" if change < 0 else "rose"


class _Teller(Figures):
    def moved(self, what: str, move: Move) -> str:
        """As in "fell by $20 (10%)"."""
        if move.is_flat:
            return "did not change"
        words = f"{_verb(move.change)} by {self.gap(f'change in {what}', move.change)}"
        if move.relative is None or self.names.unit == "%":
            return words
        return f"{words} ({self.percent(f'relative change in {what}', move.relative)})"

    def headline(self, found: Explanation, premise: int) -> None:
        whole, subject = found.whole, self.subject
        before, after = self.words(found.before.when), self.words(found.after.when)
        was, now = (
            self.value("the earlier figure", whole.before.value),
            self.value("the later figure", whole.after.value),
        )
        if whole.is_flat:
            self.say(f"{subject} did not change: it was {was} {before} and {after}.")
        else:
            denial = f"did not {'fall' if premise < 0 else 'rise'}: it " if premise * whole.change < 0 else ""
            before, after = (each.replace("from ", "over ", 1) for each in (before, after))
            self.say(f"{subject} {denial}{self.moved('the whole', whole)}, from {was} {before} to {now} {after}.")
        if found.cut:
            self.reply.notice(f"{found.cut}, so the same part of each period is compared.")
        for cell, span in ((whole.before, found.before), (whole.after, found.after)):
            if not cell.rows:
                self.say(f"There are no such rows at all {span.when}, so check that the data is complete.")

    def parts(self, found: Explanation, split: Split) -> None:
        whole, by = found.whole, self.words(split.dimension.words)
        if whole.is_flat:
            moves = [f"{self.named(line.name)} {self.moved(line.name, line.part.move)}" for line in found.lines[:2]]
            if not found.lines[0].part.move.is_flat:
                self.say(f"{PARAGRAPH}By {by}, changes cancel out: {listed(moves)}.")
            return
        if split.leaders:
            self.say(f"{PARAGRAPH}By {by}, {self.accounting(split, whole, split.leaders, 'the')}.")
            if (inner := found.inner) is not None:
                leader = found.lines[0]
                told = self.accounting(inner, leader.part.move, inner.leaders, "that")
                self.say(f"Within {self.named(leader.name)}, by {self.words(inner.dimension.words)}, {told}.")
        else:
            self.say(f"{PARAGRAPH}No {'one group' if found.chosen else by} stands out from the rest.")
            self.say(f"By {by}, {self.accounting(split, whole, _NAMED, 'the')}.")
        against = min(found.lines, key=lambda line: line.part.effect / whole.change if line.part.member else 0)
        if -against.part.effect / whole.change >= _WORTH_SAYING:
            size = self.gap(f"effect of {against.name}", against.part.effect)
            self.say(f"{self.named(against.name)} went the other way, by {size}.")

    def accounting(self, split: Split, whole: Move, count: int, which: str) -> str:
        lines = [each for each in lines_of(split, whole) if each.part.member and each.part.effect * whole.change > 0][
            :count
        ]
        if not lines:
            return "it is made up of many small changes"
        noun, names = "fall" if whole.change < 0 else "rise", listed([each.name for each in lines])
        share = sum(each.part.effect for each in lines) / whole.change
        if abs(share - 1) < 1e-9:
            portion = f"all of {which} {noun}"
        elif share > 1:
            portion = f"more than all of {which} {noun}"
        else:
            portion = f"{self.percent(f'share of the change from {names}', share)} of {which} {noun}"
        details = []
        for line in lines:
            move, name = line.part.move, "it" if len(lines) == 1 else self.named(line.name)
            if whole.before.weight is None:
                details.append(f"{name} {self.moved(line.name, move)}")
            elif abs(line.part.mix) > abs(line.part.effect) / 2:
                was, now = (
                    self.percent(f"weight of {line.name}", (cell.weight or 0) / (total.weight or 1))
                    for cell, total in ((move.before, whole.before), (move.after, whole.after))
                )
                details.append(f"{name} went from {was} to {now} of the mix")
            else:
                was, now = (self.value(f"figure for {line.name}", cell.value) for cell in (move.before, move.after))
                details.append(f"{name} went from {was} to {now}")
        who = (
            self.named(lines[0].name) + " accounts"
            if len(lines) == 1
            else f"{('two', 'three')[len(lines) - 2]} account"
        )
        return f"{who} for {portion}: {listed(details)}"

    def named(self, name: str) -> str:
        return self.words(mention(name))

    def side_by_side(self, found: Explanation, split: Split) -> None:
        by = self.words(split.dimension.words)
        self.say(f"{PARAGRAPH}This figure's parts by {by} do not add up to it, so none has a share of the change.")
        if moves := [
            f"{self.named(line.name)} {self.moved(line.name, line.part.move)}" for line in found.lines[:_NAMED]
        ]:
            self.say(f"Each taken alone, {listed(moves)}.")

    def makeup(self, found: Explanation) -> list[str]:
        """Whether it was more rows or larger ones, rates or mix, arrivals or departures."""
        whole, split = found.whole, found.split
        if found.turnover is not None:
            lost, gained = map(self.count, ("only in the earlier period", "only in the later period"), found.turnover)
            return [f"Of those counted, {lost} appear only in the earlier period and {gained} only in the later."]
        if whole.is_flat:
            return []
        if whole.before.weight is not None and split is not None and split.adds_up:
            mix = sum(part.mix for part in split.parts)
            rate, by = whole.change - mix, split.dimension.words
            effects = [
                f"{'took off' if effect < 0 else 'added'} {self.gap(f'{name} effect', effect)}"
                if abs(effect / whole.change) > 1e-9
                else "made no difference"
                for name, effect in (("rate", rate), ("mix", mix))
            ]
            return [f"Changes within each {by} {effects[0]}, and the shift in mix between them {effects[1]}."]
        counts = (whole.before.rows, whole.after.rows)
        if not found.form.adds or counts == (whole.before.value, whole.after.value) or counts[0] == counts[1]:
            return []
        if not min(counts) or min(whole.before.amount, whole.after.amount) <= 0:
            return []
        number, size = counts[1] / counts[0], whole.after.amount / whole.before.amount * counts[0] / counts[1]
        sized = (
            f"{_verb(size - 1)} {self.percent('change in the average row', size - 1)}"
            if abs(size - 1) > 1e-9
            else "held"
        )
        rows = f"{_verb(number - 1)} {self.percent('change in the number of rows', number - 1)}"
        return [f"The number of {self.words(plural(found.noun))} {rows}, and the average for each {sized}."]

    def calendar(self, found: Explanation) -> list[str]:
        whole, before, after, sentences = found.whole, found.before, found.after, []
        longer = after.days / before.days
        if found.daily and found.form.adds and whole.relative and abs((longer - 1) / whole.relative) >= _WORTH_SAYING:
            daily = ((whole.after.amount / longer) - whole.before.amount) / abs(whole.before.amount)
            days = [self.count("days in the period", span.days) for span in (after, before)]
            change = (
                f"{_verb(daily)} {self.percent('change per day', daily)}" if abs(daily) > 1e-9 else "did not change"
            )
            sentences.append(
                f"{capital(after.words)} has {days[0]} days against {days[1]}; per day, the figure {change}."
            )
        if (earlier := found.year_earlier) is not None:
            sentences.append(f"Between the same periods a year earlier, it {self.moved('the year before', earlier)}.")
        return sentences
