"""Tell whether a question asks for an explanation or a forecast, and take it apart."""

from dataclasses import dataclass, replace
from datetime import date

from tieout.analysis.spans import UNITS, Unit
from tieout.analysis.subject import CannotAnalyse
from tieout.answering.from_analysis.sentence import Sentence, glue
from tieout.language.vocabulary import section
from tieout.linking.meanings import Period
from tieout.linking.periods import Clock, read_period

_SIGNS = {"fall": -1, "rise": 1, "either": 0}


@dataclass(frozen=True, kw_only=True)
class Request:
    figure: str = ""
    """The words that are left for the parser."""
    period: Period | None = None
    unit: Unit | None = None
    """What it is to be by, as in "weekly"."""
    sure: bool = True
    """The wording leaves no room for a question about policy, or about dates that are stored."""
    follows: bool = False
    """The figure is the last answer's, or a variation of it."""
    fragment: bool = False
    """It asks for nothing by itself, and only varies the last request."""


@dataclass(frozen=True, kw_only=True)
class Why(Request):
    sign: int = 0
    """The way that the question says the figure went."""
    baseline: Period | Unit | None = None
    """A unit is that much earlier."""
    rival: bool = False
    """It sets the figure against something that is not a period."""


@dataclass(frozen=True, kw_only=True)
class Ahead(Request):
    count: tuple[int, Unit] | None = None
    from_now: bool = False
    """It asks for everything from the end of the data to the end of the period."""


def why_asked(sentence: Sentence) -> Why | None:
    words = section("analysis", "why")
    alone = sentence.find(words["asks_alone"])
    asks = [each for each in (*alone, *sentence.find(words["asks"])) if not sentence.is_in_longer_name(each)]
    if not asks:
        return None
    first = min(asks, key=lambda each: each.start)
    sentence.strike(*asks)
    grouping = _grouping(sentence, first)
    dated, named = bool(sentence.periods() or sentence.operators("earlier")), _has_subject(sentence)
    rivals = sentence.find(glue("rivals"))
    moved = _movement(sentence, "movement") or (_movement(sentence, "level") if dated or rivals or not named else None)
    place, sign = moved or (range(first.stop, first.stop), 0)
    if (moved is None and named and not (alone and dated)) or _is_about_practice(sentence, first, place, dated=dated):
        return None
    negations = [each for each in sentence.find(["not"]) if each.stop == place.start or each.start == first.stop + 1]
    sentence.strike(place, *negations)
    _strike_degree(sentence, place)
    why, figure = _compared(sentence, place.start), sentence.rest()
    if figure.isalpha() and f"we {figure.lower()}" in " ".join(sentence.words):
        figure = f"how much did we {figure}"
    bounds = {each.start for each, _ in sentence.numbers()}
    rival = any(bounds.isdisjoint((each.stop, each.stop + 1)) for each in sentence.find(glue("rivals")))
    figure = f"{figure} by {grouping}".strip() if grouping else figure
    return replace(why, figure=figure, sign=0 if negations else sign, sure=dated, rival=rival)


def _grouping(sentence: Sentence, asking: range) -> str:
    """Strikes out the "which products" of "which products drove the fall?"."""
    if sentence.word(0) not in ("which", "what") or sentence.word(1) in glue("edges"):
        return ""
    place = range(1, sentence.widened(asking, (*glue("edges"), *glue("degree"))).start)
    sentence.strike(place)
    return "" if sentence.text(place) in section("analysis", "why")["causes"] else sentence.said(place)


def _is_about_practice(sentence: Sentence, asking: range, movement: range, *, dated: bool) -> bool:
    """As in "why would it rise?", "why do fees rise?", "why did we change the terms?" or "why was it increased?"."""
    policy = sentence.find(section("analysis", "why")["policy"])
    verb, before, after = (sentence.word(at) for at in (asking.stop, movement.start - 1, movement.stop))
    return (
        any(each.start > asking.start and not sentence.names_data(each) for each in policy)
        or (verb in ("do", "does") and not dated)
        or (before in ("we", "you", "i") and after in ("the", "our", "my", "their"))
        or ((verb in ("was", "were") or before == "been") and sentence.text(movement).endswith("ed"))
    )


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
    if sure and sentence.find(words["suppositions"]):
        raise CannotAnalyse(
            "A forecast carries the past forward, and cannot say what a change would do. Ask without one."
        )
    if stored and not ahead.figure:
        return None
    return replace(ahead, sure=sure)


def forecast_varied(sentence: Sentence, today: date) -> Ahead:
    """Strikes out how far ahead, and by what periods."""
    ahead = Ahead(unit=_grain(sentence), count=_count(sentence))
    if ahead.count is None:
        ahead = _until(sentence, ahead, today)
    frame = [each for each in sentence.find(section("analysis", "forecast")["frame"]) if not sentence.names_data(each)]
    sentence.strike(*(each for each in frame if _at_an_edge(sentence, each)))
    return replace(ahead, figure=sentence.rest())


def _until(sentence: Sentence, ahead: Ahead, today: date) -> Ahead:
    """A period of the calendar: "for Q3", "through December", "for the rest of the year", "by year end"."""
    words = section("analysis", "forecast")
    periods = sentence.periods()
    if periods := [each for each in periods if _may_be_future(each[1], today)] or periods:
        place, period = periods[-1]
        lead = sentence.widened(place, ("the", "of", "end", *words["rest"], *words["until"]))
        open_ended = any(
            each.start >= lead.start and each.stop <= place.start
            for each in sentence.find((*words["rest"], *words["until"]))
        )
        sentence.strike(sentence.widened(lead, glue("leads")))
        return replace(ahead, period=period, from_now=open_ended)
    for place, grain in sentence.operators("grain"):
        side = sentence.before(place, words["rest"]) or sentence.after(place, ("end", "- end"))
        if side and grain.variant in UNITS:
            whole = range(min(side.start, place.start), max(side.stop, place.stop))
            sentence.strike(sentence.widened(whole, (*glue("leads"), *words["until"])))
            return replace(ahead, period=read_period(f"this {grain.variant}", Clock(today))[0], from_now=True)
    return ahead


def continues(sentence: Sentence) -> bool:
    """Whether it is a fragment that varies the last question. If so, the words that only say that are struck out."""
    start = int(sentence.word(0) == "and")
    opening = next((each for each in sentence.find(glue("continuing")) if each.start == start), range(start, start))
    opens_with_period = any(place.start <= start + 1 for place, _ in sentence.periods())
    if not (opening.stop or opens_with_period) or sentence.operators("chart"):
        return False
    if not set(sentence.words[opening.stop :]).isdisjoint(glue("new_question")):
        return False
    sentence.strike(range(start), opening if sentence.text(opening) in glue("idle_openings") else None)
    return True


def _may_be_future(period: Period, today: date) -> bool:
    return period.yearless or period.after > today


def _has_subject(sentence: Sentence) -> bool:
    """Whether it names anything but periods and pronouns."""
    named = {at for place, _ in sentence.periods() for at in place} | sentence.struck
    small = (*glue("edges"), *glue("degree"), *glue("leads"), *glue("compared"), ",")
    small += tuple(word for words in section("analysis", "level").values() for word in words)
    return any(at not in named and word not in small for at, word in enumerate(sentence.words))


def _movement(sentence: Sentence, kind: str) -> tuple[range, int] | None:
    """The last such word that the data has no use for, and that sets no bound as in "more than 5"."""
    signs = {word: _SIGNS[way] for way, words in section("analysis", kind).items() for word in words}
    periods = {place.start for place, _ in sentence.periods()}
    bounds = {place.start for place, _ in sentence.numbers() if kind == "level"} - periods
    places = [
        each
        for each in sentence.find(signs)
        if (sentence.word(each.start - 1) in ("so", "too") or not sentence.names_data(each))
        and each.stop + (sentence.word(each.stop) == "than") not in bounds
    ]
    return (places[-1], signs[sentence.text(places[-1])]) if places else None


def _strike_degree(sentence: Sentence, place: range) -> None:
    """How far the question says it moved is not a condition, and the answer gives the true figure."""
    place = sentence.widened(place, glue("degree"))
    while degree := sentence.after(place, glue("degree")):
        place = range(place.start, degree.stop)
    sentence.strike(place, *(each for each in sentence.find(glue("lately")) if not sentence.names_data(each)))
    for number, link in sentence.numbers():
        by = sentence.word(number.start - 1) == "by"
        leads = number.stop == place.start and sentence.word(number.start - 1) in ("the", "a", "an", "that", "this")
        if (link.unit in ("%", "money") or by) and (leads or number.start - by == place.stop):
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
        if word.variant in UNITS and (word.kind == "growth" or others or _lead(sentence, place)):
            baseline = word.variant
            sentence.strike(sentence.widened(place, leads))
    unit, periods = _grain(sentence), sentence.periods()
    for at, (place, each) in reversed(list(enumerate(periods))):
        lead = _lead(sentence, place) or sentence.word(place.start)
        # A figure falls "on Monday" and "over the last month", but is down "on last year".
        sets_against = (
            at > 0 if lead == "over" else each.grain != "day" if lead == "on" else bool(_lead(sentence, place))
        )
        narrows = at == 0 < len(periods) - 1 and place.start < movement and lead not in glue("rivals")
        if each.ends and lead in ("from", "between") and len(periods) == 1 and each.ends[0].grain != "day":
            baseline, period = each.ends
        elif sets_against and baseline is None and not narrows:
            baseline = each
        elif period is None:
            period = each
            if baseline is None and sentence.text(place).replace(" - ", " ").endswith(("ytd", "year to date")):
                baseline = "year"
        else:
            continue  # It is a condition, as in "from customers who joined in 2023".
        sentence.strike(sentence.widened(place, leads))
    return Why(period=period, baseline=baseline, unit=unit)


def _lead(sentence: Sentence, place: range) -> str | None:
    """The words of comparison before a period, if any."""
    place = sentence.widened(place, ("the", "in", "during", "it was", "they were"))
    if sentence.word(place.start - 1) in ("below", "above"):
        return "than"
    lead = sentence.before(place, glue("compared"))
    return sentence.text(lead) if lead else None


def _grain(sentence: Sentence) -> Unit | None:
    """Strikes out "weekly" or "by week", except in "average weekly sales", where it is part of the figure."""
    averages = [place for place, word in sentence.operators("aggregate", "most") if word.variant != "sum"]
    for place, word in sentence.operators("every", "grain"):
        lead = sentence.before(place, ("by", "per", "each", "for each", "every"))
        if sentence.after(place, ("end", "- end")):
            continue
        if word.variant not in UNITS or not (lead if word.kind == "grain" else not sentence.names_data(place)):
            continue
        if all(place.start < each.start for each in averages) or sentence.word(place.start - 1) == "by":
            sentence.strike(place, lead)
            return word.variant
    return None


def _count(sentence: Sentence) -> tuple[int, Unit] | None:
    """Strikes out "the next 6 months", "12 weeks ahead", "a 3-month" or "the coming quarter"."""
    words = section("analysis", "forecast")
    numbers = {place.stop: (place, link.value) for place, link in sentence.numbers()}
    for place, grain in sentence.operators("grain"):
        start, plural = place.start - (sentence.word(place.start - 1) == "-"), sentence.word(place.start).endswith("s")
        vague = sentence.before(place, words["few"]) or range(start, start)
        counted, count = numbers.get(start) or (vague, 2 if "couple" in sentence.text(vague) else 3 if plural else 1)
        whole = range(counted.start, place.stop)
        lead, tail = sentence.before(whole, words["coming"]), sentence.after(whole, words["ahead"])
        if counted:
            last = whole.stop in sentence.struck or whole.stop == len(sentence.words)
            opens = whole.start - 1 in sentence.struck or sentence.word(whole.start - 1) in ("", *glue("edges"))
            fits = bool(lead or tail or (opens and (last or not plural)))
        else:  # "Next month" is a period of the calendar.
            fits = bool(lead and (plural or sentence.text(lead) != "next"))
        if fits and grain.variant in UNITS:
            if count < 1 or count != int(count):
                raise CannotAnalyse(f'Ask for a whole number of {grain.variant}s, as in "the next 3 {grain.variant}s".')
            sentence.strike(sentence.widened(range((lead or whole).start, whole.stop), glue("leads")), tail)
            return int(count), grain.variant
    return None
