"""What SQL calls each table."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

_RESERVED_SCHEMAS = frozenset({"main", "memory", "temp", "system", "information_schema", "pg_catalog"})


class Naming(NamedTuple):
    name: str
    qualifiers: tuple[str, ...]
    """What could tell it from a namesake, shortest first. An empty one leaves the name bare."""


@lru_cache(maxsize=4096)
def snake_case(text: str) -> str:
    """
    >>> [snake_case(stem) for stem in ("Q3 Sales", "OrderDetails", "Umsätze (2024)", "売上")]
    ['q3_sales', 'order_details', 'umsätze_2024', '売上']
    """
    text = re.sub(r"(?<=[a-z])(?=[A-Z][A-Za-z])", " ", unicodedata.normalize("NFC", text))
    kept = (sign if sign.isalnum() or unicodedata.category(sign).startswith("M") else " " for sign in text)
    return "_".join("".join(kept).lower().split())


def naming(file: str, name: str, *, in_database: bool = False, schema: str = "") -> Naming:
    path = PurePosixPath(file)
    homes = [*path.parent.parts, *([path.stem] if in_database else []), *([schema] if schema else [])]
    qualifiers = [" ".join(homes[-depth:]) for depth in range(1, len(homes) + 1)] or [""]
    qualifiers.append(f"{qualifiers[-1]} {path.suffix}")
    return Naming(name.replace(".", "_").strip() or "data", tuple(map(snake_case, qualifiers)))


def assign_paths(namings: Sequence[Naming]) -> list[tuple[str, ...]]:
    """Bare names where they are unique, and otherwise the shortest qualifier that tells namesakes apart.

    >>> assign_paths([naming("retail/orders.csv", "orders"), naming("wholesale.db", "Orders", in_database=True)])
    [('retail', 'orders'), ('wholesale', 'Orders')]
    """
    paths: list[tuple[str, ...]] = [(entry.name,) for entry in namings]
    for depth in range(max((len(entry.qualifiers) for entry in namings), default=0)):
        counts = Counter(map(_folded, paths))
        for at, (name, qualifiers) in enumerate(namings):
            if counts[_folded(paths[at])] > 1 and (qualifier := qualifiers[min(depth, len(qualifiers) - 1)]):
                paths[at] = (f"{qualifier}_files" if qualifier in _RESERVED_SCHEMAS else qualifier, name)
    written, taken = set(map(_folded, paths)), set()
    for at, path in enumerate(paths):
        count = 1
        while _folded(paths[at]) in taken or (count > 1 and _folded(paths[at]) in written):
            count += 1
            paths[at] = (*path[:-1], f"{path[-1]}_{count}")
        taken.add(_folded(paths[at]))
    return paths


def _folded(path: tuple[str, ...]) -> str:
    return ".".join(path).casefold()
