"""Put an explanation into words."""

from tieout.analysis.attribution import Move, Split, merged
from tieout.analysis.spans import Span
from tieout.answering.from_analysis.charts import waterfall
from tieout.answering.from_analysis.teller import Teller
from tieout.answering.reply import PARAGRAPH, Reply
from tieout.answering.wording import capital, listed
from tieout.semantic.naming import plural
from tieout.steps.cells import mention
from tieout.steps.explain import Explanation
from tieout.steps.explain_tables import Line, lines_of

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
        teller.say("The data has no grouping that this can be split by.")
    elif not found.split.adds_up:
        teller.side_by_side(found, found.split)
    else:
        teller.parts(found, found.split)
        teller.reply.chart = waterfall(found)
    context = [*teller.makeup(found), *teller.calendar(found)]
    teller.reply.sentences += [PARAGRAPH + each for each in context[:1]] + context[1:]
    if found.strays:
        teller.reply.notice(found.strays)
    return teller.reply


def _verb(change: float) -> str:
    return "fell" if change < 0 else "rose"


def _when(span: Span) -> str:
    return f"({span.words})" if span.when.startswith("from") else span.when


def _is_bare(split: Split, line: Line) -> bool:
    """A number, or a yes, says nothing without its column."""
    return isinstance(line.part.member[0], int | float) or split.dimension.yes is not None


class _Teller(Teller):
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
        before, after = (self.words(_when(each)) for each in (found.before, found.after))
        was, now = (
            self.value("the earlier figure", whole.before.value),
            self.value("the later figure", whole.after.value),
        )
        if whole.is_flat:
            self.say(f"{subject} did not change: it was {was} {before} and {after}.")
        else:
            denial = f"did not {'fall' if premise < 0 else 'rise'}: it " if premise * whole.change < 0 else ""
            self.say(f"{subject} {denial}{self.moved('the whole', whole)}, from {was} {before} to {now} {after}.")
        if found.cut:
            self.reply.notice(f"{found.cut}, so the same part of each period is compared.")
        empty = [span for cell, span in ((whole.before, found.before), (whole.after, found.after)) if not cell.rows]
        if spans := empty or found.silences[:_NAMED]:
            when = listed([self.words(span.when) for span in spans])
            self.say(f"There are no such rows at all {when}, so check that the data is complete.")

    def parts(self, found: Explanation, split: Split) -> None:
        whole, by = found.whole, self.words(split.dimension.words)
        if whole.is_flat:
            if not found.lines[0].part.move.is_flat:
                largest = [self.member(split, line) for line in found.lines[:2]]
                self.say(f"{PARAGRAPH}By {by}, changes cancel out. The largest are {listed(largest)}.")
            return
        if split.leaders:
            self.say(f"{PARAGRAPH}{capital(self.accounting(split, whole, 'the'))}.")
            if (inner := found.inner) is not None:
                leader = found.lines[0]
                told = self.accounting(inner, leader.part.move, "that")
                self.say(f"Within {self.named(split, leader)}, {told}.")
        else:
            self.say(f"{PARAGRAPH}No {'one group' if found.chosen else by} stands out for its size.")
            self.say(f"{capital(self.accounting(split, whole, 'the'))}.")
        against = min(found.lines, key=lambda line: line.part.effect / whole.change if line.part.member else 0)
        if -against.part.effect / whole.change >= _WORTH_SAYING:
            self.say(f"Going the other way was {self.member(split, against)}.")

    def accounting(self, split: Split, whole: Move, which: str) -> str:
        lines = [each for each in lines_of(split) if each.part.member and each.part.effect * whole.change > 0]
        if not (lines := lines[: split.leaders or _NAMED]):
            return "it is made up of many small changes"
        lines = [each for each in lines if split.leaders or each.part.effect / lines[0].part.effect >= _WORTH_SAYING]
        share = sum(each.part.effect for each in lines) / whole.change
        if share > 1 - 1e-9:
            portion = "all" if share < 1 + 1e-9 else "more than all"
        else:
            portion = self.percent(f"share of the change from {listed([each.name for each in lines])}", share)
        who = listed([self.member(split, each) for each in lines])
        who = who if _is_bare(split, lines[0]) else f"by {self.words(split.dimension.words)}, {who}"
        return (
            f"{who} account{'s' * (len(lines) == 1)} for {portion} of {which} {'fall' if whole.change < 0 else 'rise'}"
        )

    def member(self, split: Split, line: Line) -> str:
        """A member's name, and what it did."""
        part, move = line.part, line.part.move
        if move.before.weight is None or not split.adds_up:
            did = f"{'down' if move.change < 0 else 'up'} {self.gap(f'change in {line.name}', move.change)}"
            if move.relative is not None and self.names.unit != "%":
                did += f", or {self.percent(f'relative change in {line.name}', move.relative)}"
        elif abs(part.mix) > abs(part.effect) / 2:
            totals = merged([each.move for each in split.parts])
            cells = ((move.before, totals.before), (move.after, totals.after))
            was, now = (
                self.percent(f"weight of {line.name}", (c.weight or 0) / (total.weight or 1)) for c, total in cells
            )
            did = f"from {was} to {now} of the mix"
        else:
            was, now = (self.value(f"figure for {line.name}", cell.value) for cell in (move.before, move.after))
            did = f"from {was} to {now}"
        return f"{self.named(split, line)} ({did})"

    def named(self, split: Split, line: Line) -> str:
        return self.words(f"{split.dimension.words} = " * _is_bare(split, line) + mention(line.name))

    def side_by_side(self, found: Explanation, split: Split) -> None:
        by = self.words(split.dimension.words)
        self.say(f"{PARAGRAPH}This figure's parts by {by} do not add up to it, so none has a share of the change.")
        if moves := [self.member(split, line) for line in found.lines[:_NAMED] if not line.part.move.is_flat]:
            self.say(f"Taken alone, the most marked {'moves are' if moves[1:] else 'move is'} in {listed(moves)}.")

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
            return [f"Changes within the groups by {by} {effects[0]}, and the shift in mix between them {effects[1]}."]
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
        whole, sentences = found.whole, []
        unit, was, now = found.lengths or ("day", 0, 0)
        if was and now and whole.relative and abs((now / was - 1) / whole.relative) >= _WORTH_SAYING:
            each = (whole.after.amount * was / now - whole.before.amount) / abs(whole.before.amount)
            counts = [self.count(f"{unit}s in the period", count) for count in (now, was)]
            change = (
                f"{_verb(each)} {self.percent(f'change per {unit}', each)}" if abs(each) > 1e-9 else "did not change"
            )
            sentences.append(
                f"{capital(found.after.words)} has {counts[0]} {unit}s against {counts[1]}; "
                f"per {unit}, the figure {change}."
            )
        if (earlier := found.year_earlier) is not None:
            sentences.append(f"Between the same periods a year earlier, it {self.moved('the year before', earlier)}.")
        return sentences
