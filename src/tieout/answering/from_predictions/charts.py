"""Draw one prediction's contributions, or a ranking, as a Vega-Lite spec."""

from typing import Any

from tieout.answering.chart import MAX_BARS, SCHEMA
from tieout.answering.wording import capital, plain
from tieout.steps.predict import Predicted
from tieout.steps.predict_tables import CONTRIBUTIONS


def chart(evidence: Predicted) -> dict[str, Any] | None:
    is_chance = bool(evidence.step.card.report.classes)
    if len(evidence.listing.names) > 1:
        names, groups = evidence.listing.names, evidence.listing.groups
        labels = map(", ".join, zip(groups, names, strict=True)) if groups else names
        bars = list(zip(labels, evidence.listing.figures, strict=True))
        if weight := evidence.step.weight:
            return _bars(bars, f"Expected {evidence.entity.fields[weight].words}", is_chance=False)
        return _bars(bars, capital(evidence.what), is_chance)
    if not evidence.tables or evidence.tables[-1].columns != CONTRIBUTIONS:
        return None
    effects = [
        (str(name) if value is None else f"{name}: {plain(value)}", effect)
        for _, name, value, effect in evidence.tables[-1].rows
    ]
    spec = _bars(effects, f"Effect on {evidence.what}", is_chance)
    spec["encoding"]["color"] = {"field": "way", "type": "nominal", "title": None, "scale": {"domain": ["Down", "Up"]}}
    return spec


def _bars(bars: list[tuple[str, Any]], title: str, is_chance: bool) -> dict[str, Any]:
    # Vega-Lite writes titles into expressions, and escapes neither of these.
    size = {"field": "figure", "type": "quantitative", "title": title.replace("\\", "/").replace('"', "”")}
    label = {"field": "label", "type": "nominal", "title": None}
    encoding = {
        "y": label | {"sort": None, "axis": {"labelLimit": 260}},
        "x": size | ({"axis": {"format": "~%"}} if is_chance else {}),
        "tooltip": [label | {"title": "For"}, size | {"format": ".1%" if is_chance else ",.2f"}],
    }
    values = [{"label": name, "figure": at, "way": "Down" if at < 0 else "Up"} for name, at in bars[:MAX_BARS]]
    return {"$schema": SCHEMA, "mark": {"type": "bar"}, "encoding": encoding, "data": {"values": values}, "width": 520}
