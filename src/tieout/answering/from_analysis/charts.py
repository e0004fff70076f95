"""The waterfall of an explanation and the fan of a forecast, as layered Vega-Lite specs.

`usermeta.column` is the column of the answer's first table that a terminal draws as bars.
"""

from tieout.analysis.spans import Span
from tieout.answering.chart import SCHEMA, WIDTH, Spec, quantity_channel
from tieout.answering.wording import plain
from tieout.steps.explain import Explanation
from tieout.steps.forecast import Forecast

_COLOURS = {"Total": "#7a8699", "Rise": "#2a9d8f", "Fall": "#d1495b"}
_LEAST_HISTORY_SHOWN = 36


def waterfall(found: Explanation) -> Spec:
    """Totals are drawn as marks and not as bars, so that the axis need not start at zero."""
    assert found.split is not None
    level = found.whole.before.value or 0.0
    steps = [(found.before.words, level, level, level, "Total")]
    for line in found.lines:
        effect = line.part.effect
        steps.append((plain(line.name), level, level := level + effect, effect, "Fall" if effect < 0 else "Rise"))
    steps.append((found.after.words, level, level, found.whole.after.value or 0.0, "Total"))
    values = [
        {"position": at, "name": name, "start": start, "end": end, "top": max(start, end), "value": value, "kind": kind}
        for at, (name, start, end, value, kind) in enumerate(steps)
    ]
    for at, value in enumerate(values):
        if [each["name"] for each in values[:at]].count(value["name"]):  # Two of one name would share a row.
            value["name"] = f"{value['name']} ({at})"
    unit = found.names.unit
    tip = quantity_channel("value", found.names.measure, unit, tip=True)
    along = quantity_channel("start", found.names.measure, unit) | {"scale": {"zero": False, "padding": 50}}
    short = ".2~%" if unit == "%" else ".3~s" if max(abs(step[3]) for step in steps) >= 10_000 else ",.3~r"
    totals, changes = ([{"filter": f"datum.kind {test} 'Total'"}] for test in ("==", "!="))
    colour = {"field": "kind", "type": "nominal", "legend": None}
    colour |= {"scale": {"domain": list(_COLOURS), "range": list(_COLOURS.values())}}  # type: ignore[dict-item]

    def labels(rows: list[dict[str, str]], sign: str) -> Spec:
        text = {"field": "value", "type": "quantitative", "format": sign + short}
        mark = {"type": "text", "align": "left", "dx": 6}
        return {"transform": rows, "mark": mark, "encoding": {"x": along | {"field": "top"}, "text": text}}

    columns = found.tables[0].columns
    return {
        "$schema": SCHEMA,
        "width": WIDTH,
        "usermeta": {"column": len(columns) - 1 - (not found.whole.is_flat)},
        "data": {"values": values},
        "encoding": {
            "y": {"field": "name", "type": "nominal", "title": None, "axis": {"labelLimit": 260}}
            | {"scale": {"domain": [each["name"] for each in values]}},
            "color": colour,
            "tooltip": [{"field": "name", "type": "nominal", "title": "Part"}, tip],
        },
        "layer": [
            {"transform": changes, "mark": {"type": "bar"}, "encoding": {"x": along, "x2": {"field": "end"}}},
            {"transform": totals, "mark": {"type": "tick", "thickness": 4, "opacity": 1}, "encoding": {"x": along}},
            labels(changes, "+"),
            labels(totals, ""),
        ],
    }


def fan(found: Forecast) -> Spec:
    values: list[Spec] = []
    for outlook in found.outlooks:
        history, group = outlook.history, plain(outlook.name) if found.by else None
        shown = list(enumerate(history.values, history.first))[-max(_LEAST_HISTORY_SHOWN, 3 * len(outlook.estimates)) :]
        points: list[tuple[int, str, Spec]] = [
            (number, "Actual", {"value": None if number in history.estimated else value}) for number, value in shown
        ]
        # The fan opens from the last actual value.
        points.append((shown[-1][0], "Forecast", dict.fromkeys(("value", "low", "high"), shown[-1][1])))
        for number, estimate in outlook.estimates.items():
            # The rest of a period is drawn with what it has had so far, like the whole periods on either side.
            had = (outlook.so_far or 0) if found.rest_from and number == found.asked.start else 0
            points.append((number, "Forecast", {name: each + had for name, each in vars(estimate).items()}))
        values += [
            {"day": span.first.isoformat(), "period": span.words, "kind": kind, "group": group, **figures}
            for number, kind, figures in points
            for span in [Span.numbered(number, found.unit)]
        ]
    words, unit = found.names.measure, found.names.unit
    ticks = {"day": "%d %b %Y", "week": "%d %b %Y", "year": "%Y"}.get(found.unit, "%b %Y")
    x = {"field": "day", "type": "temporal", "title": None, "scale": {"type": "utc"}}
    colour = (
        {"color": {"field": "group", "type": "nominal", "legend": {"title": None, "symbolOpacity": 1}}}
        if found.by
        else {}
    )
    y = quantity_channel("value", words, unit)
    dashes = {"domain": ["Actual", "Forecast"], "range": [[1, 0], [5, 3]]}
    titles = {"value": words, "low": "low", "high": "high"}
    tips = [quantity_channel(field, title, unit, tip=True) for field, title in titles.items()]
    return {
        "$schema": SCHEMA,
        "width": WIDTH,
        "title": "Forecast, with its 80% interval",
        "usermeta": {"column": found.tables[0].columns.index("forecast", 1)},
        "data": {"values": values},
        "encoding": {"x": x | {"axis": {"format": ticks, "tickCount": 5, "labelOverlap": True}}, **colour},
        "layer": [
            {
                "transform": [{"filter": "datum.kind == 'Forecast'"}],
                "mark": {"type": "area", "opacity": 0.2},
                "encoding": {"y": y | {"field": "low"}, "y2": {"field": "high"}},
            },
            {
                "mark": {"type": "line"},
                "encoding": {
                    "y": y,
                    "strokeDash": {"field": "kind", "type": "nominal", "title": None, "scale": dashes},
                },
            },
            {
                "mark": {"type": "circle", "size": 20, "opacity": 1},
                "encoding": {"y": y, "tooltip": [{"field": "period", "type": "nominal", "title": "Period"}, *tips]},
            },
        ],
    }
