"""The rules of functions.toml, by name."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from tieout.warehouse.translation.values import DAYS, NUMBERS, Dialect, Value

_SIGNATURE = re.compile(r"(.+)\((.*)\) (\w+)")
_ALSO_TAKES = {
    "integer": ("boolean",),
    "decimal": ("integer",),
    "double": NUMBERS,
    "number": (*NUMBERS, "boolean"),
    "timestamp": DAYS,
    "day": DAYS,
}


@dataclass(frozen=True)
class Rule:
    takes: tuple[str, ...]
    gives: str
    forms: dict[str, str]
    aggregates: bool

    def native(self, dialect: Dialect) -> str | None:
        names = (dialect.name, "mysql" if dialect.is_mysql else "", "all")
        return next((self.forms[name] for name in names if name in self.forms), None)

    def fits(self, arguments: Sequence[Value]) -> bool:
        return len(arguments) == len(self.takes) and all(
            wanted in ("any", value.type) or value.type in ("null", *_ALSO_TAKES.get(wanted, ()))
            for wanted, value in zip(self.takes, arguments, strict=True)
        )


@cache
def rules() -> dict[str, list[Rule]]:
    written = tomllib.loads(files(__package__).joinpath("functions.toml").read_text("utf-8"))
    aggregates = written.pop("aggregates")
    found: dict[str, list[Rule]] = {}
    for signature, forms in (written | aggregates).items():
        [(names, takes, gives)] = _SIGNATURE.findall(signature)
        forms = {"means": forms} if isinstance(forms, str) else forms
        for name in names.split():
            rule = Rule(tuple(re.findall(r"\w+", takes)), gives, forms, signature in aggregates)
            found.setdefault(name, []).append(rule)
    return found
