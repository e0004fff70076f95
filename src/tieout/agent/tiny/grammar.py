"""A pattern that lets a tiny model write only a plain SELECT over what the question names.

Left free, it wraps SQL in quotes, invents filters and loses its way in subqueries.
"""

import re
from collections.abc import Callable, Iterable

from tieout.agent.tiny.clues import Clues, hints_for
from tieout.agent.tiny.prompt import column_name, table_name
from tieout.linking.meanings import Grounded, Number, Table
from tieout.semantic.model import SemanticModel

ANY_SELECT = r'SELECT ([^{};"\\\x00-\x1f]|\\")+'
SEARCH_TEXT = "[a-z][a-z0-9 ]{2,60}"

_MEANINGS = 3
_TESTS = ("stored", "condition", "flag", "period")


def plain_select(clues: Clues, model: SemanticModel, mask: Callable[[str], str]) -> str | None:
    """None when the question names no table."""
    pieces: dict[str, list[str]] = {"test": [], "amount": [], "label": []}
    tables = [each.table for slot in clues.slots for each in slot.meanings if isinstance(each, Grounded)]
    for slot in clues.slots:
        for meaning in slot.meanings[:_MEANINGS]:
            said = list(hints_for(meaning, slot, clues, model))
            if isinstance(meaning, Table):
                entity = model.entities[meaning.table]
                pieces["label"] += [column_name(model, entity.name, name) for name in (*entity.label, *entity.key)]
                pieces["amount"] += [column_name(model, entity.name, entity.measure)] if entity.measure else []
            else:
                is_test = slot.tag in _TESTS or any(each.endswith("NULL") for each in said)
                pieces["test" if is_test else "amount" if slot.tag in ("measure", "total") else "label"] += said
    if not tables:
        return None
    numbers = [str(each.value) for slot in clues.slots if isinstance(each := slot.meanings[0], Number)]

    def one_of(texts: Iterable[str]) -> list[str]:
        escaped = [
            re.sub(r"([.()\[\]{}|*+?^$])", r"[\1]", mask(each)) for each in dict.fromkeys(texts) if "\\" not in each
        ]
        return (
            [f"({'|'.join(escaped)})".replace('"', r'\\"').replace("[]]", r"\]").replace("[^]", r"\^")]
            if escaped
            else []
        )

    amount, label, number = one_of(pieces["amount"]), one_of(pieces["label"]), one_of(numbers)
    totals = ["COUNT[(][*][)]", *(f"(SUM|AVG|MAX|MIN|MEDIAN)[(]{each}[)]" for each in amount)]
    totals += [f"COUNT[(]DISTINCT {each}[)]" for each in label]
    total, shown = f"({'|'.join(totals)})", f"({'|'.join([*totals, *amount, *label])})"
    tests = [*one_of(pieces["test"]), *(f"{c} (>|>=|<|<=|=) {n}" for c in (*amount, *label) for n in number)]
    sources = one_of(table_name(model.entities[each]) for each in tables)
    return "".join(
        [
            f"SELECT (DISTINCT )?{shown}(, {shown}){{0,3}} FROM {sources[0]}",
            *(f"( WHERE ({each})( AND ({each})){{0,3}})?" for each in ["|".join(tests)] if each),
            *(f"( GROUP BY {each}(, {each}){{0,2}})?" for each in label),
            *(f"( HAVING {total} (>|>=|<|<=|=) {each})?" for each in number),
            f"( ORDER BY {shown}( DESC| ASC)?)?( LIMIT {one_of(['1', *numbers])[0]})?",
        ]
    )
