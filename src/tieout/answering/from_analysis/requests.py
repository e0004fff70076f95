"""Tell whether a question asks for an explanation or a forecast, and take it apart."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Literal, cast

from tieout.analysis.spans import UNITS, Unit
from tieout.analysis.subject import CannotAnalyse
from tieout.answering.from_analysis.sentence import Sentence, glue
from tieout.language.vocabulary import section
from tieout.linking.meanings import Period

_SIGNS = {"fall": -1, "rise": 1, "either": 0}
_COMING = ("next", "coming", "upcoming", "following", "another", "further")
_AUXILIARIES = ("did", "has", "have", "is", "are", "was", "were")


@dataclass(frozen=True)
class Why:
    figure: str
    """The words that are left for the parser. None are, when it is about the last answer."""
    sign: int = 0
    """The way that the question says the figure went."""
    period: Period | None = None
    baseline: Period | Unit | None = None
    """A unit is that much earlier."""
    unit: Unit | None = None
    sure: bool = True
    """The wording leaves no room for a question of policy."""


@dataclass(frozen=True)
class Ahead:
    figure: str
    count: tuple[int, Unit] | None = None
    period: Period | None = None
    reach: Literal["whole", "rest", "until"] = "whole"
    unit: Unit | None = None
    """What the forecast is to be by."""
    sure: bool = True
    """The wording leaves no room for a question about dates that are stored."""


def why_asked(sentence: Sentence) -> Why | None:
    words = section("analysis", "why")
    alone, asks = sentence.find(words["asks_alone"]), sentence.find(words["asks"])
    asks = [each for each in (*alone, *asks) if not sentence.is_in_longer_name(each)]
    if not asks:
        return None
    first = min(asks, key=lambda each: each.start)
    if any(each.start > first.start for each in sentence.find(words["policy"]) if not sentence.names_data(each)):
        return None
    habitual = sentence.word(first.stop) in ("do", "does")
    sentence.strike(*asks)
    grouping = (
        range(1, first.start)
        if sentence.word(0) in ("which", "what") and sentence.word(1) not in glue("edges")
        else range(0)
    )
    sentence.strike(grouping)
    dated = bool(sentence.periods() or sentence.operators("earlier"))
    moved = _movement(sentence, "movement") or _movement(sentence, "level", needed=dated or not _has_subject(sentence))
    if moved is None and not (alone and dated) and _has_subject(sentence):
        return None
    if habitual and not dated:
        return None
    place, sign = moved or (range(first.stop, first.stop), 0)
    negations = [
        each
        for each in sentence.find(["not"])
        if each.stop == place.start or (sentence.word(each.start - 1) in _AUXILIARIES and each.start < first.stop + 2)
    ]
    sentence.strike(place, *negations)
    _strike_degree(sentence, place)
    why = _compared(sentence, place.start)
    if sentence.find(glue("rivals")) and not sentence.operators("compare")[1:] and not sentence.numbers():
        raise CannotAnalyse(
            "I can explain how a figure changed between two periods, but not how it differs from another figure or "
            'group. Ask why it changed in a period, as in "why did it fall last month?".'
        )
    figure = " ".join(filter(None, (sentence.rest(), (grouping and f"by {sentence.said(grouping)}") or "")))
    return replace(why, figure=figure, sign=0 if negations else sign, sure=bool(why.period or why.baseline))


def why_varied(sentence: Sentence) -> Why:
    """A short question after an explanation: "and in April?", "by region"."""
    why = _compared(sentence, 0)
    return replace(why, figure=sentence.rest())


def forecast_asked(sentence: Sentence, today: date) -> Ahead | None:
    words = section("analysis", "forecast")
    asks, hints = sentence.find(words["asks"]), sentence.find(words["hints"])
    hints = [each for each in hints if not sentence.names_data(each) or (each.start == 0 and len(hints) == 1)]
    stored = [each for each in asks if sentence.names_data(each)]
    commands = [each for each in asks if all(word in glue("edges") for word in sentence.words[: each.start])]
    if stored and (stored != commands or sentence.word(stored[0].start - 1) in ("the", "our", "a", "my")):
        asks = []
    if not asks and (not hints or stored or sentence.word(0) in ("which", "who", "when", "where", "why", "list")):
        return None
    if asks and sentence.find(("was", "were", "did", "accurate", "accuracy")) and not commands:
        return None
    sentence.strike(*asks, *hints)
    ahead = forecast_varied(sentence, today)
    sure = bool(asks) and not stored
    if not sure and not (ahead.count or (ahead.period and _may_be_future(ahead.period, today))):
        return None
    if stored and not ahead.figure:
        return None
    return replace(ahead, sure=sure)


def forecast_varied(sentence: Sentence, today: date) -> Ahead:
    words = section("analysis", "forecast")
    unit, count = _grain(sentence), _count(sentence)
    ahead = Ahead("", count, unit=unit)
    coming = [(place, period) for place, period in sentence.periods() if _may_be_future(period, today)]
    if count is None and (periods := coming or sentence.periods()):
        place, period = periods[-1]
        lead = sentence.widened(
            place, ("the", "of", "end", "rest", "remainder", "by", "to", "up", "out", *words["until"])
        )
        said = set(sentence.words[lead.start : place.start])
        until = said & {"until", "till", "through", "thru", "to", "by"}
        reach: Literal["whole", "rest", "until"] = (
            "rest" if said & {"rest", "remainder"} else "until" if until else "whole"
        )
        sentence.strike(sentence.widened(lead, glue("leads")))
        ahead = replace(ahead, period=period, reach=reach)
    elif count is None:
        for place, grain in sentence.operators("grain"):
            lead = sentence.before(place, words["rest"]) or sentence.after(place, ["end", "- end"])
            if lead and grain.variant in UNITS:
                sentence.strike(sentence.widened(range(min(lead.start, place.start), place.stop), glue("leads")), lead)
                ahead = replace(ahead, count=(0, cast(Unit, grain.variant)), reach="rest")
    frame = [each for each in sentence.find(words["frame"]) if not sentence.names_data(each)]
    sentence.strike(*(each for each in frame if _at_an_edge(sentence, each)))
    return replace(ahead, figure=sentence.rest())


def continues(sentence: Sentence) -> bool:
    """Whether it is a fragment that varies the last question, and then strikes out the words that say so."""
    opening = next(
        (each for each in sentence.find(glue("continuing")) if each.start <= (sentence.word(0) == "and")), None
    )
    openings = [each for each in sentence.find(glue("continuing")) if each.start <= 1 and opening]
    dated = any(place.start <= 1 for place, _ in sentence.periods())
    rest = sentence.words[max((each.stop for each in openings), default=0) :]
    if not (openings or dated) or not set(rest).isdisjoint(glue("new_question")) or sentence.operators("chart"):
        return False
    sentence.strike(*(each for each in openings if sentence.said(each).lower() in glue("idle_openings")))
    return True


def _may_be_future(period: Period, today: date) -> bool:
    return period.yearless or period.after > today


def _has_subject(sentence: Sentence) -> bool:
    """Whether it names anything but periods and pronouns."""
    named = {at for place, _ in sentence.periods() for at in place} | sentence.struck
    small = (*glue("edges"), *glue("degree"), *glue("leads"), *glue("compared"), ",")
    small += tuple(word for words in section("analysis", "level").values() for word in words)
    return any(at not in named and word not in small for at, word in enumerate(sentence.words))


def _movement(sentence: Sentence, kind: str, *, needed: bool = True) -> tuple[range, int] | None:
    """The last such word that the data has no use for."""
    signs = {word: _SIGNS[way] for way, words in section("analysis", kind).items() for word in words}
    places = [each for each in sentence.find(signs) if needed and not sentence.names_data(each)]
    places = [
        each
        for each in places
        if not any(number.start == each.stop and kind == "level" for number, _ in sentence.numbers())
    ]
    return (places[-1], signs[" ".join(sentence.words[places[-1].start : places[-1].stop])]) if places else None


def _strike_degree(sentence: Sentence, place: range) -> None:
    """How far the question says it moved is not a condition, and the answer gives the true figure."""
    sentence.strike(sentence.widened(place, glue("degree")))
    for degree in sentence.find(glue("degree")):
        if degree.start >= place.stop and _at_an_edge(sentence, degree):
            sentence.strike(degree)
    for number, link in sentence.numbers():
        by = sentence.word(number.start - 1) == "by"
        if (link.unit in ("%", "money") or by) and (number.start - by == place.stop or number.stop == place.start):
            sentence.strike(range(number.start - by, number.stop))


def _at_an_edge(sentence: Sentence, place: range) -> bool:
    """Whether only small words stand between it and an end of the question, or something struck out after it."""

    def is_clear(at: int, step: int) -> bool:
        while at not in sentence.struck and sentence.word(at) in glue("edges"):
            at += step
        return not 0 <= at < len(sentence.words) or at in sentence.struck

    return is_clear(place.stop, 1) or all(word in glue("edges") for word in sentence.words[: place.start])


def _compared(sentence: Sentence, movement: int) -> Why:
    """Strikes out the period asked about, and the one that it is set against."""
    period: Period | None = None
    baseline: Period | Unit | None = None
    leads = (*glue("leads"), *glue("compared"), "a", ",")
    for place, word in sentence.operators("earlier", "growth"):
        others = [each for each, _ in sentence.periods() if each.stop <= place.start or each.start >= place.stop]
        set_against = sentence.before(sentence.widened(place, ["the"]), glue("compared"))
        if word.variant in UNITS and (word.kind == "growth" or others or set_against):
            baseline = cast(Unit, word.variant)
            sentence.strike(sentence.widened(place, leads))
    unit = _grain(sentence)
    periods = sentence.periods()
    for at, (place, each) in reversed(list(enumerate(periods))):
        lead = sentence.before(sentence.widened(place, ["the", "in", "during"]), glue("compared"))
        lead_word = sentence.word(lead.start) if lead else sentence.word(place.start)
        is_last_or_first = at > 0 or len(periods) == 1
        if each.ends and lead_word in ("from", "between") and len(periods) == 1 and each.ends[0].grain != "day":
            baseline, period = each.ends
        elif (
            lead
            and baseline is None
            and _sets_against(lead_word, each, second=at > 0)
            and (is_last_or_first or lead_word in glue("rivals") or place.start > movement)
        ):
            baseline = each
        elif period is None:
            period = each
        else:
            continue  # It narrows the figure, as in "from customers who joined in 2023".
        sentence.strike(sentence.widened(place, leads))
    return Why("", 0, period, baseline, unit)


def _sets_against(lead: str, period: Period, *, second: bool) -> bool:
    """A figure falls "on Monday" and "over the last month", but is down "on last year"."""
    if lead == "over":
        return second
    return lead != "on" or period.grain != "day"


def _grain(sentence: Sentence) -> Unit | None:
    """Strikes out "weekly" or "by week", except in "average weekly sales", where it is part of the figure."""
    averaged = min(
        (place.start for place, word in sentence.operators("aggregate", "most") if word.variant != "sum"), default=999
    )
    for place, word in sentence.operators("every", "grain"):
        lead = sentence.before(place, ("by", "per", "each", "for each", "every")) if word.kind == "grain" else None
        if (word.variant in UNITS and (lead or word.kind == "every") and not sentence.names_data(place)) or (
            lead and word.variant in UNITS
        ):
            if place.start < averaged or (lead and sentence.word(lead.start) == "by"):
                sentence.strike(place, lead)
                return cast(Unit, word.variant)
    return None


def _count(sentence: Sentence) -> tuple[int, Unit] | None:
    """Strikes out "the next 6 months", "12 weeks ahead", "3-month" or "the coming quarter"."""
    numbers = {place.stop: (place, link.value) for place, link in sentence.numbers()}
    for place, word in sentence.operators("grain"):
        if word.variant not in UNITS:
            continue
        start = place.start - (sentence.word(place.start - 1) == "-")
        vague = sentence.before(place, ("few", "several", "couple of", "couple"))
        counted, count = numbers.get(start) or (
            vague or range(start, start),
            2 if vague and "couple" in sentence.said(vague) else 3,
        )
        whole = range(counted.start, place.stop)
        lead, tail = sentence.before(whole, _COMING), sentence.after(whole, ("ahead", "out", "forward", "from now"))
        plural = sentence.word(place.start).endswith("s")
        if not counted and not plural:
            if not lead or sentence.word(lead.start) == "next":
                continue  # "Next month" is a period of the calendar.
            count = 1
        bare = (counted and sentence.word(whole.start - 1) in ("for", "a", "and", "", "it", "that", "about")) or (
            counted and whole.start - 1 in sentence.struck
        )
        if (
            lead
            or tail
            or (bare and (whole.stop in sentence.struck or whole.stop == len(sentence.words) or not plural))
        ):
            if count < 1 or count != int(count):
                raise CannotAnalyse(f'Ask for a whole number of {word.variant}s, such as "the next 3 {word.variant}s".')
            sentence.strike(
                sentence.widened(range(lead.start if lead else whole.start, whole.stop), glue("leads")), tail
            )
            return int(count), cast(Unit, word.variant)
    return None
