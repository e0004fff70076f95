"""Find the columns that give the target away, so that a model that used them would be right only in hindsight.

A strong predictor is not a leak: a job title says much about a salary. Each test looks for a mark that honest
causes do not leave: a copy, a value that exists for only one outcome, an exact sum, or a date from after the event.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from tieout.language.lexicon import look_up
from tieout.language.vocabulary import name_words
from tieout.predictions.association import binned, outcomes, ranks, skill, skill_of_number
from tieout.predictions.identities import terms_of_identity
from tieout.predictions.inputs import Columns, Floats, Positions, coded, numbers
from tieout.predictions.target import Target, is_adverse, vocabulary
from tieout.semantic.model import Entity

Found = Iterator[tuple[str, str]]
"""Columns, each with the words that follow "leaks the target:"."""

_COPY_OF_NUMBER = 0.985
_COPY_OF_TWO_CLASSES, _COPY_OF_CLASSES = 0.86, 0.93
_SAME_ORDER = 0.993
_SECOND_FLAG = 0.7
"""Two flags that agree on 92% of balanced rows are two records of one event."""
_SUSPECT_NUMBER, _SUSPECT_CLASS = 0.9, 0.3
"""Enough for a column whose name also says that it is about the outcome."""
_STRONG = 0.6
_REPEATED = 0.8
_PURE = 0.97
_MIN_ROWS = 8
_MAX_PAIRED = 12


@dataclass(frozen=True)
class Suspects:
    """A sample of labelled rows, with the columns that could be inputs."""

    entity: Entity
    target: Target
    columns: Columns
    values: Floats

    @cached_property
    def outcome(self) -> Floats:
        return outcomes(self.values, len(self.target.classes))

    @cached_property
    def numeric(self) -> dict[str, Floats]:
        return {name: numbers(array) for name, array in self.columns.items() if array.kind != "text"}

    @cached_property
    def dates(self) -> list[str]:
        return [name for name, array in self.columns.items() if array.kind in ("date", "timestamp")]

    @cached_property
    def amounts(self) -> dict[str, Floats]:
        return {name: self.numeric[name] for name, each in self.columns.items() if each.kind in ("integer", "decimal")}

    @cached_property
    def groups(self) -> dict[str, Positions]:
        """Each column's categories or bins; 0 is for the missing."""
        return {
            name: binned(self.numeric[name]) if name in self.numeric else coded(array)[0] + 1
            for name, array in self.columns.items()
        }

    @cached_property
    def skills(self) -> dict[str, float]:
        return {
            name: skill_of_number(self.numeric[name], self.outcome)
            if name in self.numeric
            else skill(groups, self.outcome)
            for name, groups in self.groups.items()
        }

    @cached_property
    def events(self) -> Floats:
        """A column of zeros and ones for each class. For a number that is often zero, whether it is."""
        if self.target.classes:
            return self.outcome
        zero = self.values == 0
        return outcomes(zero.astype(float), 2) if 0.1 < zero.mean() < 0.995 else np.empty((len(zero), 0))

    @property
    def certain(self) -> float:
        return {0: _COPY_OF_NUMBER, 2: _COPY_OF_TWO_CLASSES}.get(len(self.target.classes), _COPY_OF_CLASSES)

    def words(self, name: str) -> set[str]:
        return set(self.entity.fields[name].words.split())


def find_leaks(suspects: Suspects) -> dict[str, str]:
    found: dict[str, str] = {}
    for test in (_copies, _repeats, _left_by_one_outcome, _bands, _named_for_the_outcome, _closing_date):
        for name, reason in test(suspects):
            found.setdefault(name, reason)
    for combined in (_sums, _differences, _worked_out_from_leaks):
        for name, reason in list(combined(suspects, found)):
            found.setdefault(name, reason)
    return {name: f"leaks the target: {reason}" for name, reason in found.items()}


def nearly_leaks(suspects: Suspects, kept: list[str]) -> list[str]:
    """Columns that are kept, though so telling that someone should confirm when they become known."""
    return [name for name in kept if suspects.skills.get(name, 0) >= (_STRONG if suspects.target.classes else 0.9)]


def _copies(suspects: Suspects) -> Found:
    classes = len(suspects.target.classes)
    for name, alone in suspects.skills.items():
        same_shape = classes and len(np.unique(suspects.groups[name])) <= classes + 1
        if alone >= (_SECOND_FLAG if same_shape else suspects.certain):
            yield name, "alone, it all but gives the answer"
        elif not classes and name in suspects.amounts and alone > 0.1:
            # Ranks see through a long tail, and the filled-in rows through a copy that is often missing.
            known = ~suspects.columns[name].missing
            if skill_of_number(suspects.amounts[name][known], ranks(suspects.values[known])[:, None]) >= _SAME_ORDER:
                yield name, "it puts the rows in the same order"


def _repeats(suspects: Suspects) -> Found:
    """An amount paid is the amount billed, but for the rows that are still to be paid."""
    for name, amounts in () if suspects.target.classes else suspects.amounts.items():
        filled = np.nan_to_num(amounts) != 0
        same = amounts[filled] == suspects.values[filled]
        often = len(np.unique(amounts[filled][same])) >= 3 * _MIN_ROWS and same.mean() >= _REPEATED
        if often and not suspects.words(name) & vocabulary("beforehand"):
            yield name, "it is the very same number in most rows"


def _left_by_one_outcome(suspects: Suspects) -> Found:
    """A cancellation reason is filled in only for the cancelled, and a refund is zero for the rest."""
    events = suspects.events
    for name, array in suspects.columns.items():
        blank = array.missing | (suspects.amounts[name] == 0 if name in suspects.amounts else False)
        if _betrays(array.missing.astype(np.intp), events, share=0.1):
            yield name, "whether it is filled in depends on the outcome"
        elif name in suspects.amounts and _betrays(blank.astype(np.intp), events, share=0.3):
            yield name, "whether it is zero depends on the outcome"
        elif array.kind in ("text", "boolean") and _betrays(suspects.groups[name], events, share=0.5):
            yield name, "some of its values occur with only one outcome"


def _betrays(groups: Positions, events: Floats, share: float) -> bool:
    """Whether groups that hold only one outcome, too large to do so by chance, hold this share of its rows."""
    sizes = np.bincount(groups)
    for event in events.T:
        rate, hits = event.mean(), np.bincount(groups, event)
        pure = (hits >= max(_PURE, 1 - (1 - rate) / 10) * sizes) & (sizes >= _MIN_ROWS) & (rate**hits < 1e-4)
        # Many honest columns have a value under which a rare event never happens.
        if hits[pure].sum() >= max(1, (share if rate < 0.55 else rate) * event.sum()):
            return True
    return False


def _bands(suspects: Suspects) -> Found:
    """Categories cut from the target, such as a pay band: their ranges of it do not overlap."""
    if suspects.target.classes:
        return
    for name, groups in suspects.groups.items():
        sizes = np.bincount(groups)
        common = [group for group in np.flatnonzero(sizes >= _MIN_ROWS) if group]
        if suspects.skills[name] < 0.05 or not 2 <= len(common) <= 20 or sizes[common].sum() < 0.9 * len(groups):
            continue
        ranges = np.array(
            sorted(np.quantile(suspects.values[groups == each], [0.01, 0.99]).tolist() for each in common)
        )
        gaps, widths = ranges[1:, 0] - ranges[:-1, 1], ranges[:, 1] - ranges[:, 0]
        # Groups that lie far apart, like two products' prices, were not cut from one scale.
        if (gaps >= 0).all() and np.median(gaps / np.maximum(widths[1:] + widths[:-1], 1e-12)) <= 0.25:
            yield name, "its values are bands of the target"


def _named_for_the_outcome(suspects: Suspects) -> Found:
    field, classes = suspects.target.field, suspects.target.classes
    own = set(f"{field.words} {suspects.target.positive or ''}".lower().split()) - vocabulary("general")
    own -= set(suspects.entity.words.split())
    kin = {form for word in own for form in (*look_up(word).bases, *look_up(word).derived)}
    for name, alone in suspects.skills.items():
        words = {form for word in suspects.words(name) for form in look_up(word).bases}
        telling = alone >= (_SUSPECT_CLASS if classes else _SUSPECT_NUMBER)
        spoken = suspects.entity.fields[name].words
        both_bad = is_adverse(spoken) and any(map(is_adverse, (field.words, *map(str, classes))))
        earlier = vocabulary("beforehand") & set(spoken.replace("past due", "").split())
        if telling and (both_bad or words & (kin | vocabulary("afterwards"))) and not earlier:
            yield name, "it follows the outcome closely, and is named like a record of it"


def _closing_date(suspects: Suspects) -> Found:
    for name in suspects.dates:
        words = suspects.words(name)
        closes = bool(words & vocabulary("over")) or (
            suspects.entity.span is not None
            and name == suspects.entity.span[1]
            and suspects.columns[name].missing.any()
        )
        if closes and name != suspects.entity.time and not words & (vocabulary("beforehand") | name_words("deadline")):
            yield name, "it is a closing date, known only afterwards"


def _sums(suspects: Suspects, found: dict[str, str]) -> Found:
    amounts = {} if suspects.target.classes else {k: v for k, v in suspects.amounts.items() if k not in found}
    while first := terms_of_identity(amounts, suspects.values):
        # A subtotal gives a second way to the same figure, which shares a term with the first.
        without_each = ({name: values for name, values in amounts.items() if name != term} for term in first)
        for terms in (first, *(terms_of_identity(rest, suspects.values) for rest in list(without_each))):
            for name in terms:
                amounts.pop(name, None)
                yield name, f"the target can be worked out exactly from {', '.join(terms)}"


def _differences(suspects: Suspects, found: dict[str, str]) -> Found:
    """The days between two dates; and for a class, whether one amount exceeds another."""
    for pair in combinations(suspects.dates[:_MAX_PAIRED], 2):
        gap = suspects.numeric[pair[0]] - suspects.numeric[pair[1]]
        if not np.isnan(gap).all() and skill_of_number(gap, suspects.outcome) >= suspects.certain:
            # Of a deadline and the day that it was met, the second is the news, whichever comes first.
            first, second = pair if np.nanmean(gap) < 0 else pair[::-1]
            late, other = (first, second) if suspects.words(second) & name_words("deadline") else (second, first)
            if other not in found:
                yield late, f"its distance from {other} all but gives the answer"
    if len(suspects.target.classes) == 2:
        amounts = sorted(suspects.amounts.keys() - found.keys(), key=lambda name: (-suspects.skills[name], name))
        for one, other in combinations(amounts[: 3 * _MAX_PAIRED], 2):
            above = suspects.amounts[one] > suspects.amounts[other]
            level = above | (suspects.amounts[one] == suspects.amounts[other])
            if max(skill(each.astype(np.intp), suspects.values[:, None]) for each in (above, level)) >= 0.98:
                planned = [name for name in (one, other) if suspects.words(name) & vocabulary("beforehand")]
                for name in {one, other} - set(planned[:1]):
                    yield name, f"the outcome follows from comparing {one} with {other}"


def _worked_out_from_leaks(suspects: Suspects, found: dict[str, str]) -> Found:
    """A duration that ends on a leaking date is no more known beforehand than the date is."""
    for late in (name for name in suspects.dates[:_MAX_PAIRED] if name in found):
        for other in (name for name in suspects.dates[:_MAX_PAIRED] if name != late):
            gap = suspects.numeric[late] - suspects.numeric[other]
            for name, values in suspects.amounts.items():
                known = ~np.isnan(gap + values)
                if name in found or known.sum() < 3 * _MIN_ROWS or not np.ptp(values[known]):
                    continue
                # A count of days since `other` follows the gap too, when the leaking date hardly varies.
                by_gap, by_other = (
                    max(_fit(each, values[known]) for each in (days[known], np.maximum(days[known], 0)))
                    for days in (gap, suspects.numeric[other])
                )
                if by_gap >= 0.9 and by_gap > by_other:
                    yield name, f"it is worked out from {late}, which does"


def _fit(x: Floats, y: Floats) -> float:
    return float(np.corrcoef(x, y)[0, 1] ** 2) if np.ptp(x) else 0.0
