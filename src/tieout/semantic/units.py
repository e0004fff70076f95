"""The unit that an expression's values are in, as `Field.unit` writes it."""

from tieout.semantic import query as q
from tieout.semantic.kinds import field_of, kind_of, metric_of, unnamed
from tieout.semantic.model import SemanticModel


def is_flag(value: q.Expression, model: SemanticModel) -> bool:
    value = unnamed(value)
    return kind_of(value, model) == "boolean" or (isinstance(value, q.Column) and field_of(value, model).role == "flag")


def unit_of(value: q.Expression, model: SemanticModel) -> str | None:
    match value:
        case q.Named(of, _, unit):
            return unit or unit_of(of, model)
        case q.Column():
            return field_of(value, model).unit
        case q.Metric():
            return metric_of(value, model).unit
        case q.DateDiff(unit):
            return f"{unit}s"
        case q.Share() | q.Change(relative=True):
            return "%"
        case q.Change(of) | q.Running(of):
            return unit_of(of, model)
        case q.Subquery(query):
            return unit_of(query.select[0], model)
        case q.Arithmetic():
            return _unit_of_arithmetic(value, model)
        case q.Aggregate() | q.Rollup() | q.Across() if value.of is not None:
            if value.function in ("count", "variance", "correlation"):
                return None
            return "%" if value.function == "avg" and is_flag(value.of, model) else unit_of(value.of, model)
    return None


def _is_money(unit: str | None) -> bool:
    return unit is not None and unit != "%" and (unit == "money" or not unit.islower())


def _unit_of_arithmetic(value: q.Arithmetic, model: SemanticModel) -> str | None:
    left, right = unit_of(value.left, model), unit_of(value.right, model)
    if value.operator in "+-":
        return left or right if left == right or None in (left, right) else None
    if value.operator == "*":
        if "%" in (left, right) and q.Value(100) in (value.left, value.right):
            return None
        units = [unit for unit in (left, right) if unit not in (None, "%")]
        money = [unit for unit in units if _is_money(unit)]
        return money[0] if len(money) == 1 else units[0] if len(units) == 1 else None
    if is_part_of(unnamed(value.left), unnamed(value.right)):
        return "%"
    return left if right in (None, "%") or (_is_money(left) and not _is_money(right)) else None


def is_part_of(part: q.Expression, whole: q.Expression) -> bool:
    if not isinstance(part, q.Aggregate) or not isinstance(whole, q.Aggregate) or part.function not in ("count", "sum"):
        return False
    same = (part.function, part.table, part.of, part.distinct) == (
        whole.function,
        whole.table,
        whole.of,
        whole.distinct,
    )
    return same and set(q.conjuncts(whole.where)) < set(q.conjuncts(part.where))
