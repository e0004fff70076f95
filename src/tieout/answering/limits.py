"""Say what a result leaves out, or what it cannot be taken to show."""

from collections.abc import Iterator
from datetime import date, timedelta

from tieout.answer import MAX_ROWS
from tieout.answering.terms import Terms
from tieout.answering.wording import counted, listed, plain
from tieout.semantic.naming import plural
from tieout.semantic.query import TimeBucket, walk
from tieout.semantic.reading.constants import period
from tieout.steps.periods import Days, bucket_days
from tieout.steps.shortfalls import Shortfall


def of_the_result(terms: Terms) -> Iterator[str]:
    digest = terms.digest
    yield from _currencies(terms)
    if tied := digest.tied_beyond:
        yield f"{counted(tied, 'more ' + terms.noun())} {'ties' if tied == 1 else 'tie'} with the last one shown."
    if digest.more:
        yield "There are more, which were not counted."
    elif terms.result.table.truncated:
        yield f"The table shows the first {MAX_ROWS:,} of {digest.count:,} rows."


def of_the_periods(terms: Terms) -> Iterator[str]:
    """These rest on the columns' profiles and on the filter, and not on the result's cells."""
    at, names = terms.shape.period, {}
    bucket = None if at is None else terms.selected[at]
    if at is not None and isinstance(bucket, TimeBucket):
        start = terms.model.fiscal_year_start
        names = {bucket_days(each, bucket.grain, start): terms.label(at, each) for each in terms.digest.partial}
    for shortfall in terms.digest.shortfalls:
        partial = [names.pop(days, "") or _name(days, terms) for days in shortfall.partial]
        covered = [f"only part of {listed(partial, 'and of')}"] if partial else []
        if shortfall.absent:
            covered.append(f"none of {listed([_name(days, terms) for days in shortfall.absent], 'or')}")
        yield f"The data {'covers' if shortfall.certain else 'may cover'} {listed(covered)}{_extent(shortfall, terms)}."
    if names and isinstance(bucket, TimeBucket):
        cause = "dates asked for cover" if bucket.of in walk(terms.query.where) else "data covers"
        yield f"The {cause} only part of {listed(list(names.values()), 'and of')}."


def _name(days: Days, terms: Terms) -> str:
    first, last = days
    words = period(first, last + timedelta(days=1) if last < date.max else last, terms.model.fiscal_year_start)
    return f"the period {words}" if words.startswith("from ") else words.partition(" ")[2]


def _extent(shortfall: Shortfall, terms: Terms) -> str:
    starts, ends, of = shortfall.starts, shortfall.ends, shortfall.of
    if not shortfall.certain or terms.field(of).sensitive:
        return ""
    going_by = "" if terms.is_own_date(of) else f"by {terms.speaker.value(of)}, "
    if starts and ends:
        return f": {going_by}it runs from {plain(starts)} to {plain(ends)}"
    return f": {going_by}it {'starts' if starts else 'ends'} on {plain(starts or ends)}"


def _currencies(terms: Terms) -> Iterator[str]:
    shape, digest = terms.shape, terms.digest
    mixed = [column for column in shape.columns if column.currency]
    if not terms.rows or not mixed or not (currency := mixed[0].currency):
        return
    several = f"The {plural(terms.model.entities[currency.table].words)} are in several currencies"
    if blended := [terms.words(at) for at, column in enumerate(shape.columns) if column.blends]:
        are = "may be" if terms.query.where or terms.query.group_by else "are"  # Its rows may happen to share one.
        yield f"{several}, and these {are} mixed, with no conversion, in the {listed(blended)}."
    elif shape.mixed and shape.ranked and terms.limited and currency not in terms.query.per:
        yield f"{several}, and are ranked by the number alone, with no conversion."
    elif shape.mixed and digest.count > 1 and len(digest.currencies) != 1:
        yield "Amounts in different currencies are not added or compared."
