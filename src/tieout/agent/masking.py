"""Swap personal details for placeholders on their way to a hosted model, and back again on their return."""

import re
import threading
from collections.abc import Callable
from typing import Any

from stdnum import iban, luhn

_PLACEHOLDER = re.compile(r"\[?\b((?:EMAIL|IBAN|CARD|PHONE|HIDDEN)_\d+)\b\]?")
_DETAIL = re.compile(
    r"""(?P<EMAIL>(?<![\w.+-])[\w.+-]+(?:'[\w.+-]+)?@[\w-]+(?:\.[\w-]+)+)
    | (?P<IBAN>(?<![A-Za-z\d])[A-Za-z]{2}\d\d(?:\ ?[A-Za-z\d]){11,30})
    | (?P<CARD>(?<!\d)(?<!\d\.)(?:[2-6]\d{12,18}|[2-6]\d{3}[ -]\d{4,6}[ -]\d{4,5}(?:[ -]\d{4})?)(?!\d))
    | (?P<PHONE>(?<![\w+])(?<!\d[.,-])(?:
          \+\d{1,3}(?:[ .-]?\(\d{1,4}\))?(?:[ .-]?\d){6,12}
        | \(\d{1,5}\)\ ?\d(?:[ .-]?\d){5,9}
        | (?:1[ .-])?\d{3}(?:[.-]\d{3}[.-]|\ \d{3}[ -])\d{4}
        | 0\d{1,4}[ -]\d{3,4}[ -]?\d{3,4} | 0\d(?:[ .]\d\d){4} | 0[1-9]\d{8,9}
      )(?!\w|[.,]\d))""",
    re.VERBOSE,
)
_SQL_PIECE = re.compile(rf"'(?:[^']|'')*'|{_PLACEHOLDER.pattern}")
_SHORTEST_REMEMBERED = 4


class Mask:
    """Serves one turn. A value keeps its placeholder, so that the model can filter by it and name it.

    >>> mask = Mask(on=True)
    >>> mask.text("Call +44 20 7946 0958 about 4111 1111 1111 1111, not 1234567890123 on 2024-01-05.")
    'Call [PHONE_1] about [CARD_2], not 1234567890123 on 2024-01-05.'
    >>> mask.restore_sql(f"name = {mask.hide('O' + chr(39) + 'Neil')}")
    "name = 'O''Neil'"
    """

    def __init__(self, *, on: bool) -> None:
        self.on = on
        self._names: dict[str, str] = {}
        self._values: dict[str, str] = {}
        self._lock = threading.Lock()

    def hide(self, value: object, kind: str = "HIDDEN", *, same_as: object = None) -> Any:
        """`same_as` is the stored value that it is another spelling of."""
        if not self.on or value is None:
            return value
        with self._lock:
            name = self._names.setdefault(str(value), f"{kind}_{len(self._names) + 1}")
            self._values.setdefault(name, str(value if same_as is None else same_as))
        return f"[{name}]"

    def has_hidden(self, value: str) -> bool:
        return value in self._values.copy().values()

    def text(self, text: str) -> str:
        """Masks what has a telling pattern, and any value that was hidden before."""
        if not self.on:
            return text
        text = _DETAIL.sub(self._detail, text)
        for value in sorted((each for each in self._names.copy() if each in text), key=len, reverse=True):
            if len(value) >= _SHORTEST_REMEMBERED:
                text = re.sub(rf"(?<!\w){re.escape(value)}(?!\w)", self.hide(value), text)
        return text

    def data(self, value: Any) -> Any:
        """Masks every text within a JSON value."""
        if isinstance(value, dict):
            return {self.text(key): self.data(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [self.data(each) for each in value]
        if isinstance(value, int | float) and abs(value) >= 1e12 and value == int(value):
            masked = self.text(str(int(value)))
            return masked if masked.startswith("[") else value
        return self.text(value) if isinstance(value, str) else value

    def restore(self, text: str) -> str:
        return _PLACEHOLDER.sub(lambda found: self._values.get(found[1], found[0]), text)

    def kinds_in(self, text: str) -> set[str]:
        """The kinds of the placeholders that it holds, such as EMAIL."""
        return {name.rpartition("_")[0] for name in _PLACEHOLDER.findall(text) if name in self._values}

    def restore_sql(self, sql: str) -> str:
        """A restored value is always a string literal, whatever it holds."""
        return self._as_literals(sql, self.restore)

    def quote_sql(self, sql: str) -> str:
        """The SQL in the shape that it will run in, with its placeholders still in place."""
        return self._as_literals(sql, str)

    def _as_literals(self, sql: str, filled: Callable[[str], str]) -> str:
        def literal(found: re.Match[str]) -> str:
            if found[1] and found[1] not in self._values:
                return found[0]
            text = found[0] if found[1] else found[0][1:-1].replace("''", "'")
            return "'" + filled(text).replace("'", "''") + "'"

        return _SQL_PIECE.sub(literal, sql)

    def _detail(self, found: re.Match[str]) -> str:
        text, kind = found[0], found.lastgroup or ""
        if kind == "IBAN":  # The match may have run on into the words after it.
            end = next((end for end in range(len(text), 14, -1) if iban.is_valid(text[:end], check_country=False)), 0)
            lead = self.hide(text[:end].rstrip(), kind) if end else text[:4]
            return f"{lead}{_DETAIL.sub(self._detail, text[len(text[:end].rstrip()) or 4 :])}"
        if kind == "CARD" and text.isdigit() and not luhn.is_valid(text):
            return text
        return str(self.hide(text, kind))
