"""Rules for order: "sorted by name", "largest first"."""

from dataclasses import replace

from tieout.linking.meanings import Operator, Table, Term
from tieout.parser.grammar.superlatives import GENERAL_SCALES, earlier_figure
from tieout.parser.phrases import Order, Rank
from tieout.parser.scene import Scene
from tieout.parser.schema import rises_with
from tieout.parser.search import Unfit


def sorting(scene: Scene) -> None:
    words = scene.operators("sort", "direction")
    if not words:
        return
    key = _key_after(scene, words) or _key_elsewhere(scene, words[0])
    way = next((word.variant for word in words if word.kind == "direction"), None)
    scale = next((word.scale for word in words if word.scale), {"oldest": "old", "newest": "young"}.get(way or ""))
    if scale is not None and scene.every(Rank):
        order = Order(None, True)
    elif scale is not None:
        key = key or _key_on_scale(scene, scale)
        by = key or _field_on_scale(scene, words[0], scale)
        order = Order(by, rises_with(scale, by) != (way == "against_scale"))
    elif way is None:
        order = Order(key, _downward_unsaid(scene, words, key))
    else:
        descending = way in ("descending", "reverse_alphabetical")
        by_text = any("alphabetical" in word.variant for word in words)
        descending = descending or (by_text and any(word.variant == "descending" for word in words))
        order = Order(key, descending, features={"alphabetical": float(by_text)})
    later = _later_keys(scene, key) if key is not None and key.start > words[0].start else []
    if later and len({word.variant for word in words if word.kind == "direction"}) > 1:
        raise Unfit
    scene.remove(key)
    scene.put(order, *words)
    for term in later:
        scene.put(replace(order, by=term), term)


def _later_keys(scene: Scene, key: Term) -> list[Term]:
    """The amount of "sorted by region and amount"."""
    following = scene.next(key)
    if isinstance(following, Term) and scene.lead(following) and scene.led_only_by(following, "and", "then", "by", ","):
        return [following, *_later_keys(scene, following)]
    return []


def _key_after(scene: Scene, words: list[Operator]) -> Term | None:
    """As in "sorted by price" and "sort customers by name"."""
    for word in words:
        following = scene.next(word)
        if following is None:
            continue
        joined = not scene.lead(following) or scene.led_by(following, "of", "by", "on", "according", "based")
        if word.kind != "sort" and not joined:
            continue
        after = scene.next(following)
        if isinstance(following, Table) and isinstance(after, Term) and scene.led_by(after, "by"):
            following = after
        if isinstance(following, Term) and not scene.new_sentence(following):
            introduced = scene.said(word).lower().endswith(" by") or scene.lead(following) or word.kind == "direction"
            if introduced or scene.before(word):
                return following
    return None


def _key_elsewhere(scene: Scene, word: Operator) -> Term | None:
    """As in "price descending" and "by name, in order"."""
    last = scene.last(word)
    if word.kind == "direction" and isinstance(last, Term) and last.role in ("measure", "total"):
        return last
    for term in scene.every(Term):
        groups = term.role == "attribute" and scene.terms("total", "measure") and term.start <= word.start
        if scene.led_by(term, "by") and not groups:
            return term
    return None


def _key_on_scale(scene: Scene, scale: str) -> Term | None:
    """What "largest first" sorts by: the last amount said, in this question or the one before."""
    amounts = scene.terms("total", "measure")
    return amounts[-1] if amounts and scale in GENERAL_SCALES else earlier_figure(scene, scale)


def _field_on_scale(scene: Scene, word: Operator, scale: str) -> Term:
    fields = scene.schema.on_scale(scale, scene.tables_around(word)[0])
    return scene.one_of("sorted_by_age", [(term, why) for term, _, why in fields])


def _downward_unsaid(scene: Scene, words: list[Operator], key: Term | None) -> bool:
    """With no direction given, only a ranking or a total may go from high to low."""
    ranked = any(scene.said(word).lower().startswith("rank") for word in words)
    high_first = ranked or (key is not None and key.role == "total")
    return high_first and scene.trail.which("direction", ["down", "up"], f"ranked:{ranked}") == "down"
