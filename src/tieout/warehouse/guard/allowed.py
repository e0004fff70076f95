"""The syntax and functions that a query may use. Whatever is not listed is refused."""

from importlib.resources import files

from sqlglot import exp

from tieout.errors import QueryRefused
from tieout.warehouse.guard.closest import did_you_mean

FUNCTIONS = frozenset(
    name
    for line in files(__package__).joinpath("functions.txt").read_text("utf-8").splitlines()
    for name in line.partition("#")[0].split()
)
TABLE_FUNCTIONS = frozenset({"generate_series", "json_each", "range", "unnest"})

_SYNTAX = """
    Select Union Intersect Except Subquery With CTE From Join Lateral Table TableAlias TableSample Values Unnest
    Where Group Cube Rollup GroupingSets Having Qualify Order Ordered Limit LimitOptions Fetch Offset Distinct
    Pivot PivotAlias UnpivotColumns Window WindowSpec Filter WithinGroup IgnoreNulls RespectNulls
    Alias Aliases Column PositionalColumn Star Identifier Var Dot Paren Tuple Lambda Kwarg PropertyEQ
    Literal RawString ByteString HexString BitString Boolean Null Interval DataType DataTypeParam ColumnDef
    Array Struct ToMap Bracket Slice Comprehension JSONExtract JSONExtractScalar
    And Or Not EQ NEQ GT GTE LT LTE NullSafeEQ NullSafeNEQ Is In Between Exists Any All Case If
    Like ILike Glob SimilarTo Escape RegexpLike RegexpILike RegexpFullMatch StartsWith Collate DPipe
    Add Sub Mul Div IntDiv Mod Pow Neg Abs BitwiseAnd BitwiseOr BitwiseNot BitwiseLeftShift BitwiseRightShift
    ArrayOverlaps ArrayContainsAll ArrayContainedBy
    Anonymous Cast TryCast Extract Overlay StrPosition Substring Trim Concat AtTimeZone
    CurrentDate CurrentTime CurrentTimestamp Localtime Localtimestamp
"""
_NODES = frozenset(getattr(exp, name) for name in _SYNTAX.split())


def require_allowed(tree: exp.Expr) -> None:
    for node in tree.walk():
        if type(node) not in _NODES:
            raise QueryRefused(f"Only a read-only SELECT can run, and {_describe(node)} is not allowed in one.")
        if isinstance(node, exp.Anonymous):
            _require_function(node)


def _require_function(call: exp.Anonymous) -> None:
    name = call.name.lower()
    if isinstance(call.parent, exp.Table | exp.Lateral):
        if name not in TABLE_FUNCTIONS:
            raise QueryRefused(f"The table function {name}() is not allowed. Query the workspace's tables by name.")
    elif name not in FUNCTIONS:
        closest = did_you_mean(name, FUNCTIONS, cutoff=75)
        raise QueryRefused(f"The function {name}() is unknown or not allowed.{closest}")


def _describe(node: exp.Expr) -> str:
    return node.sql_name() if isinstance(node, exp.Func) else node.key.upper()
