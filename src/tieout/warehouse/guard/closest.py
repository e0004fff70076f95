"""Hints for a name that is not known."""

from collections.abc import Iterable

from rapidfuzz import fuzz, process


def did_you_mean(name: str, known: Iterable[str], cutoff: int = 60) -> str:
    """A sentence to append to an error, or nothing when no name is close.

    >>> did_you_mean("overdue", ["amount", "days_overdue"])
    ' Did you mean "days_overdue"?'
    """
    matches = process.extract(name, sorted(set(known)), scorer=_likeness, processor=str.lower, score_cutoff=cutoff)
    close = [f'"{match}"' for match, score, _ in matches[:3] if score >= matches[0][1] - 10]
    return f" Did you mean {' or '.join(close)}?" if close else ""


def _likeness(name: str, other: str, **_: object) -> float:
    contained = min(len(name), len(other)) > 3 and (name in other or other in name)
    return max(fuzz.ratio(name, other), 75 * contained)
