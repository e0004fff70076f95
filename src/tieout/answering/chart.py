"""Choose a chart from a result's shape, or draw the kind asked for, as a Vega-Lite spec."""

from operator import itemgetter
from typing import Any

from tieout.answer import Cell
from tieout.answering.wording import capital, listed, period, plain
from tieout.parser.outcome import ChartKind
from tieout.semantic.kinds import unnamed
from tieout.semantic.query import Aggregate, Band, During, Grain, Running, Share, TimeBucket, walk
from tieout.steps.evidence import Result
from tieout.steps.periods import bucket_days

Spec = dict[str, Any]

SCHEMA = "https://vega.github.io/schema/vega-lite/v6.json"
WIDTH = 520
MAX_BARS = 30
MAX_SERIES = 10
MAX_SLICES = 10
_FEW_SLICES = 6
_FEW_PERIODS = 4
_MARKED_POINTS = 40
_ONE_SCALE = 10
"""Figures share an axis when their peaks are within this many times of each other."""
_TICKS = {"day": "%d %b %Y", "week": "%d %b %Y", "month": "%b %Y"}


def chart(result: Result, asked: ChartKind | None = None) -> tuple[Spec | None, str | None]:
    """The spec, if any, and why it is not the kind asked for, if it is not."""
    if asked == "none" or not result.rows.rows:
        return None, None
    canvas = _Canvas(result)
    obstacle = canvas.obstacle(asked) if asked else None
    kind = asked if asked and not obstacle else canvas.natural_kind()
    note = f"{'An' if asked == 'area' else 'A'} {asked} chart would need {obstacle}." if obstacle else None
    return (None if kind == "none" else canvas.draw(kind)), note


class _Canvas:
    """Fields are named by position, since Vega-Lite reads dots, brackets and quotes in a name as a path."""

    def __init__(self, result: Result) -> None:
        self.result, self.shape, self.rows = result, result.shape, result.table.rows
        self.selected = [unnamed(each) for each in result.query.select]
        columns, labels = self.shape.columns, self.shape.labels
        self.measures = [
            at
            for at, column in enumerate(columns)
            if column.kind == "measure" and at not in labels and any(_plotted(row[at]) is not None for row in self.rows)
        ]
        self.measure = self.shape.measure if self.shape.measure in self.measures else None
        self.axis = self.shape.period if self.shape.period is not None else next(iter(labels), None)
        if not self.shape.grouped:
            self.axis = next((at for at in labels if self.distinct(at) == len(self.rows)), self.axis)
        if self.shape.mixed and self.shape.period is None and self.shape.currency in labels:
            self.axis = self.shape.currency
        others = [at for at in labels if at != self.axis] if self.shape.grouped else []
        self.repeats = self.axis is not None and (self.distinct(self.axis) < len(self.rows) or bool(result.query.per))
        # One line must not run from one currency to another.
        self.repeats |= self.shape.mixed and self.shape.period is not None and self.shape.currency is not None
        self.series = next(
            (at for at in others if self.repeats and self.tells_apart(at) and not result.query.per), None
        )

    def distinct(self, *positions: int) -> int:
        return len(set(map(itemgetter(*positions), self.rows)))

    def tells_apart(self, at: int) -> bool:
        return (
            self.axis is not None and self.distinct(at) <= MAX_SERIES and self.distinct(self.axis, at) == len(self.rows)
        )

    def obstacle(self, kind: ChartKind) -> str | None:
        if self.hides_currencies() or (self.shape.mixed and kind in ("pie", "scatter")):
            return "amounts in one currency"
        if kind == "scatter":
            return None if len(self.measures) > 1 else "two numeric columns"
        if self.measure is None or self.axis is None:
            return "a figure for each of several groups"
        if kind in ("line", "area") and self.repeats and self.series is None:
            return "fewer series to be readable"
        if kind in ("line", "area") and self.shape.mixed and self.series != self.shape.currency:
            return "amounts in one currency"
        if kind == "pie" and not (self.shape.adds_up or self.are_shares()):
            return "figures that add up to a whole"
        if kind == "pie" and (len(self.rows) > MAX_SLICES or self.repeats):
            return "fewer slices to be readable"
        if kind == "pie" and any((_plotted(row[self.measure]) or 0) < 0 for row in self.rows):
            return "values that are not negative"
        return None

    def hides_currencies(self) -> bool:
        """Amounts in several currencies can be drawn only side by side, each under the name of its own."""
        return self.shape.mixed and not (self.shape.grouped and self.result.digest.currencies)

    def are_shares(self) -> bool:
        measure = None if self.measure is None else self.selected[self.measure]
        return isinstance(measure, Share) and not measure.within

    def natural_kind(self) -> ChartKind:
        if len(self.rows) < 2 or self.measure is None or self.hides_currencies():
            return "none"
        query, measure = self.result.query, self.selected[self.measure]
        if not self.shape.grouped:
            if len(self.measures) == 2 and len(self.shape.labels) < 2 and len(self.rows) > MAX_BARS:
                return "scatter"
            return "bar" if self.axis is not None and not self.repeats and self.shape.ranked else "none"
        if self.axis is None:
            return "none"
        if self.shape.period is not None and not self.shape.ranked and not self.obstacle("line"):
            if isinstance(measure, Running):
                return "area"
            return "line" if self.distinct(self.axis) > _FEW_PERIODS else "bar"
        shares = any(isinstance(node, Share) and not node.within for node in walk(query.select))
        whole = query.limit is None and query.having is None
        if shares and whole and len(self.rows) <= _FEW_SLICES and not self.obstacle("pie"):
            return "pie"
        many = len(self.measures) == 2 and len(self.rows) > MAX_BARS and not self.shape.ranked
        return "scatter" if many and not self.obstacle("scatter") else "bar"

    def draw(self, kind: ChartKind) -> Spec:
        shown = self.rows
        if kind == "scatter":
            mark, encoding = self.scatter()
        elif kind == "pie":
            mark, encoding = self.pie()
        elif kind == "bar" and (
            self.shape.period is None or self.shape.ranked or (self.repeats and self.series is None)
        ):
            shown = self.first_bars()
            mark, encoding = self.bars()
        else:
            mark, encoding = self.along_axis(kind)
        tips = dict.fromkeys([*self.shape.labels[:3], *self.measures[:3]])
        encoding["tooltip"] = [self.quantity(at, tip=True) if at in self.measures else self.category(at) for at in tips]
        if self.series is not None and kind not in ("pie", "scatter"):
            encoding["color"] = self.category(self.series)
        values = self.values(shown, tips)
        spec = {"$schema": SCHEMA, "mark": mark, "encoding": encoding, "data": {"values": values}}
        if kind in ("bar", "line") and len(shown) == len(self.rows) and len(figures := self.comparable()) > 1:
            spec |= self.together(figures, kind, encoding, values)
        if self.result.digest.more:
            spec["title"] = f"First {len(shown):,} rows"
        elif len(shown) < self.result.digest.count:
            spec["title"] = f"First {len(shown):,} of {self.result.digest.count:,} rows"
        elif partial := self.result.digest.partial or self.partial_bands():
            spec["title"] = f"Incomplete: {listed([period(each) for each in partial])}"
        return spec | ({} if kind == "pie" else {"width": WIDTH})

    def comparable(self) -> list[int]:
        """The figures that are of one kind and size with the main one, as a budget is with what was spent."""
        if self.measure is None or self.repeats or self.shape.mixed or self.measure not in self.measures[:3]:
            return []
        kinds = {
            at: (each.function, self.shape.columns[at].unit)
            for at in self.measures[:3]
            if isinstance(each := self.selected[at], Aggregate)
        }
        peaks = {at: max(abs(_plotted(row[at]) or 0) for row in self.rows) for at in (self.measure, *kinds)}
        own, peak = kinds.get(self.measure), peaks[self.measure]
        return [at for at in kinds if kinds[at] == own and peak / _ONE_SCALE <= peaks[at] <= peak * _ONE_SCALE]

    def together(self, figures: list[int], kind: ChartKind, encoding: Spec, values: list[Spec]) -> Spec:
        along, across = ("x", "y") if encoding["y"]["type"] == "quantitative" else ("y", "x")
        figure = {"field": "figure", "type": "nominal", "sort": None, "title": None}
        channels = {across: encoding[across] | {"field": "value", "title": None}, "color": figure}
        channels |= {f"{along}Offset": figure} if kind == "bar" else {}
        points = [each | {"figure": self.title(at), "value": each[f"c{at}"]} for each in values for at in figures]
        return {"encoding": encoding | channels, "data": {"values": points}, "usermeta": {"column": self.measure}}

    def partial_bands(self) -> list[str]:
        short = {(each.of, first) for each in self.result.digest.shortfalls for first, _ in each.partial}
        ranges = (each for band in self.selected if isinstance(band, Band) for each in band.ranges)
        return [name for name, test in ranges if isinstance(test, During) and (test.of, test.start) in short]

    def first_bars(self) -> list[list[Cell]]:
        if self.series is None or self.axis is None:
            return self.rows[:MAX_BARS]
        kept = list(dict.fromkeys(row[self.axis] for row in self.rows))[: MAX_BARS // 2]
        return [row for row in self.rows if row[self.axis] in kept]

    def values(self, shown: list[list[Cell]], tips: dict[int, None]) -> list[Spec]:
        used = {*tips, *(at for at in (self.axis, self.series, self.measure) if at is not None)}
        values: list[Spec] = []
        seen: dict[str, int] = {}
        for position, row in enumerate(shown):
            value: Spec = {
                f"c{at}": _plotted(row[at]) if at in self.measures else plain(row[at]) for at in sorted(used)
            }
            if self.repeats and self.series is None:
                # Two rows with one label would be drawn as one bar.
                label = " / ".join(plain(row[at]) for at in self.shape.labels[:3])
                seen[label] = seen.get(label, 0) + 1
                value["label"] = label if seen[label] == 1 else f"{label} ({seen[label]})"
            if grain := self.dated_grain():
                days = bucket_days(row[self.axis or 0], grain)
                value["day"] = days and days[0].isoformat()
            values.append(value | {"position": position})
        return values

    def dated_grain(self) -> Grain | None:
        bucket = None if self.shape.period is None else self.selected[self.shape.period]
        return bucket.grain if isinstance(bucket, TimeBucket) and bucket.grain in _TICKS else None

    def bars(self) -> tuple[Spec, Spec]:
        assert self.axis is not None and self.measure is not None
        names = self.category(self.axis) | {"sort": None, "axis": {"labelLimit": 220}}
        if self.repeats and self.series is None:
            names |= {"field": "label", "title": None}
        upright = self.shape.columns[self.axis].ordered and not self.shape.ranked and len(self.rows) <= MAX_BARS
        along, across = ("x", "y") if upright and not self.repeats else ("y", "x")
        if along == "x":
            names["axis"] = {"labelAngle": 0 if len(self.rows) < 8 or isinstance(self.rows[0][self.axis], int) else -45}
        return {"type": "bar"}, {along: names, across: self.height(self.measure), **self.side_by_side(along)}

    def along_axis(self, kind: ChartKind) -> tuple[Spec, Spec]:
        assert self.axis is not None and self.measure is not None
        periods = self.distinct(self.axis)
        x = self.category(self.axis) | {"type": "ordinal", "sort": None}
        x["axis"] = {"labelAngle": 0 if periods < 8 else -45, "labelOverlap": True}
        if self.shape.period is not None:
            x["sort"] = "ascending"
        if (grain := self.dated_grain()) and kind != "bar":
            # An ISO date is read as midnight UTC, so a local scale would show the day before, west of Greenwich.
            x |= {"field": "day", "type": "temporal", "scale": {"type": "utc"}}
            x["axis"] = {"format": _TICKS[grain], "tickCount": min(periods, 7), "labelOverlap": True}
        y = self.quantity(self.measure) if kind == "line" else self.height(self.measure)
        looks: dict[str, Spec] = {"line": {"point": periods <= _MARKED_POINTS}, "area": {"opacity": 0.7}}
        mark = {"type": kind, **looks.get(kind, {})}
        return mark, {"x": x, "y": y, **(self.side_by_side("x") if kind == "bar" else {})}

    def height(self, at: int) -> Spec:
        """Series are stacked only when they add up."""
        return self.quantity(at) | ({} if self.series is not None and self.shape.adds_up else {"stack": None})

    def side_by_side(self, along: str) -> Spec:
        return {} if self.series is None or self.shape.adds_up else {f"{along}Offset": {"field": f"c{self.series}"}}

    def pie(self) -> tuple[Spec, Spec]:
        assert self.axis is not None and self.measure is not None
        theta = {"field": f"c{self.measure}", "type": "quantitative", "title": self.title(self.measure)}
        order = {"field": "position", "type": "quantitative"}
        return {"type": "arc"}, {"theta": theta, "color": self.category(self.axis) | {"sort": None}, "order": order}

    def scatter(self) -> tuple[Spec, Spec]:
        x, y = (self.quantity(at) | {"scale": {"zero": False}} for at in self.measures[:2])
        return {"type": "point", "filled": True}, {"x": x, "y": y}

    def category(self, at: int) -> Spec:
        return {"field": f"c{at}", "type": "nominal", "title": self.title(at)}

    def quantity(self, at: int, *, tip: bool = False) -> Spec:
        column = self.shape.columns[at]
        return quantity_channel(f"c{at}", column.words, column.unit, tip=tip)

    def title(self, at: int) -> str:
        column = self.shape.columns[at]
        return _title(column.words, column.unit if at in self.measures else None)


def quantity_channel(field: str, words: str, unit: str | None, *, tip: bool = False) -> Spec:
    channel = {"field": field, "type": "quantitative", "title": _title(words, unit)}
    if tip:
        return channel | {"format": ".2~%" if unit == "%" else ",.4~f"}
    return channel | ({"axis": {"format": "~%"}} if unit == "%" else {})


def _title(words: str, unit: str | None) -> str:
    title = capital(words) + (f" ({unit})" if unit and unit not in ("%", "money") and unit not in words else "")
    # Vega-Lite writes titles into expressions for tooltips, and escapes neither of these.
    return " ".join(title.replace("\\", "/").replace('"', "”").split())


def _plotted(cell: Cell) -> float | None:
    try:
        return cell if isinstance(cell, int | float) or cell is None else float(cell)
    except ValueError:
        return None
