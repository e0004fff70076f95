"""Composition rules: a pattern over the types of neighbouring phrases, and a function that joins them."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import wraps
from itertools import count

from tieout.linking.meanings import Phrase
from tieout.parser.scene import Scene

Step = Callable[[Scene], None]
Rewrite = Callable[..., Phrase | list[Phrase] | None]

_CLASSES = {
    "field": "attribute|measure|time|event|flag",
    "amount": "measure|total",
    "date": "time|event",
    "thing": "table|attribute",
}
_codes = count(0x100)
_LETTERS: dict[str, str] = defaultdict(lambda: chr(next(_codes)))


def rule(pattern: str) -> Callable[[Rewrite], Step]:
    """Make a step that calls the function wherever the pattern matches, from left to right.

    A pattern is tags separated by spaces, with | for alternatives and ?, * or + after. The function gets the scene,
    then a phrase (or None) for each element, or a list for * and +. It returns one phrase to stand for them all,
    a list of phrases to take their place, or None to leave them be.
    """
    elements = [(element.rstrip("?*+"), element[len(element.rstrip("?*+")) :]) for element in pattern.split()]
    regex = re.compile("".join(f"([{_letters(tags)}]{repeat})" for tags, repeat in elements))

    def decorate(rewrite: Rewrite) -> Step:
        @wraps(rewrite)
        def step(scene: Scene) -> None:
            at = 0
            while match := regex.search(_spelling(scene), at):
                groups = [scene.phrases[slice(*match.span(n))] for n in range(1, len(elements) + 1)]
                parts = [
                    g if repeat in ("*", "+") else g[0] if g else None
                    for g, (_, repeat) in zip(groups, elements, strict=True)
                ]
                before = len(scene.phrases)
                result = rewrite(scene, *parts)
                if isinstance(result, list):
                    scene.phrases[match.start() : match.end()] = result
                elif result is not None:
                    scene.put(result, *scene.phrases[match.start() : match.end()])
                at = match.start() + (len(scene.phrases) >= before)

        return step

    return decorate


def _spelling(scene: Scene) -> str:
    """The phrases as one letter each. Most rules change nothing, so the last spelling usually still holds."""
    if scene.phrases != scene.spelled[0]:
        scene.spelled = (list(scene.phrases), "".join([_LETTERS[phrase.tag] for phrase in scene.phrases]))
    return scene.spelled[1]


def _letters(tags: str) -> str:
    return "".join(_LETTERS[tag] for name in tags.split("|") for tag in _CLASSES.get(name, name).split("|"))
