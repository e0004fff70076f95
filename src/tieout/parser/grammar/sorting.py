"""Rules for order: "sorted by name", "largest first"."""

from tieout.linking.meanings import Table, Term
from tieout.parser.grammar.superlatives import GENERAL_SCALES, earlier_figure
from tieout.parser.phrases import Order, Rank
from tieout.parser.scene import Scene
from tieout.parser.schema import rises_with


def sorting(scene: Scene) -> None:
    words = scene.operators("sort", "direction")
    if not words:
        return
    key: Term | None = None
    for word in words:
        following = scene.next(word)
        keyed = following is not None and (
            word.kind == "sort"
            or scene.led_by(following, "of", "by", "on", "according", "based")
            or not scene.lead(following)
        )
        if (
            keyed
            and isinstance(following, Table)
            and isinstance(after := scene.next(following), Term)
            and scene.led_by(after, "by")
        ):
            following = after
        if key is None and keyed and isinstance(following, Term) and not scene.new_sentence(following):
            by_word = scene.said(word).lower().endswith(" by") or scene.lead(following) or word.kind == "direction"
            key = following if by_word or scene.before(word) else None
    if (
        key is None
        and words[0].kind == "direction"
        and isinstance(last := scene.last(words[0]), Term)
        and last.role in ("measure", "total")
    ):
        key = last
    if key is None:
        key = next(
            (
                t
                for t in scene.every(Term)
                if scene.led_by(t, "by")
                and (t.role != "attribute" or not scene.terms("total", "measure") or t.start > words[0].start)
            ),
            None,
        )
    way = next((word.variant for word in words if word.kind == "direction"), None)
    scale = next((word.scale for word in words if word.scale), {"oldest": "old", "newest": "young"}.get(way or ""))
    if scale is not None and scene.every(Rank):
        order = Order(None, True)
    elif scale is not None:
        key = (
            key
            or next((term for term in scene.terms("total", "measure")[::-1] if scale in GENERAL_SCALES), None)
            or earlier_figure(scene, scale)
        )
        by = key or scene.one_of(
            "sorted_by_age", [(t, why) for t, _, why in scene.schema.on_scale(scale, scene.tables_around(words[0])[0])]
        )
        order = Order(by, rises_with(scale, by) != (way == "against_scale"))
    elif way is None:
        ranked = any(scene.said(word).lower().startswith("rank") for word in words)
        high_first = ranked or (key is not None and key.role == "total")
        order = Order(
            key,
            scene.trail.which("direction", ["down", "up"] if high_first else ["up", "down"], f"ranked:{ranked}")
            == "down"
            if high_first
            else False,
        )
    else:
        order = Order(
            key, way in ("descending", "reverse_alphabetical"), features={"alphabetical": float("alphabetical" in way)}
        )
    scene.remove(key)
    scene.put(order, *words)
