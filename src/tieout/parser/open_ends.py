"""A date such as 9999-12-31 says that a row has not ended, and is read as no date."""

from dataclasses import replace
from datetime import date

from tieout.parser.scene import Scene
from tieout.semantic import query as q
from tieout.semantic.inference.fields import open_end


def without_open_ends(scene: Scene, query: q.Query) -> q.Query:
    ends: dict[q.Expression, date] = {
        node: end
        for node in q.walk(query)
        if isinstance(node, q.Column) and (end := open_end(scene.schema.field_of(node)))
    }
    if not ends:
        return query
    scene.notes += [f"A date in {end.year} is read as no date." for end in ends.values()]

    def real(part: object) -> list[q.Filter]:
        found = (node for node in q.walk(part, stop=(q.Query, q.Aggregate)) if isinstance(node, q.Column))
        return [q.During(column, None, ends[column]) for column in found if column in ends]

    def change(node: q.Node) -> q.Node | None:
        match node:
            case q.Not(q.Missing(of)) if of in ends:
                return real(of)[0]
            case q.Missing(of) if of in ends:
                return q.Not(real(of)[0])
            case q.During(of, _, None) if of in ends:
                return replace(node, end=ends[of])
            case q.Compare() if tests := real(node):
                return q.all_of(*tests, node)
            case q.Aggregate():
                return replace(node, where=q.all_of(q.rewritten(node.where, change), *real(node.of)))
            case q.Query():
                select, where, having, order = q.rewritten((node.select, node.where, node.having, node.order), change)
                lengths = [each for each in node.select if isinstance(each, q.DateDiff)]
                where = q.all_of(where, *real((node.group_by, lengths, node.order if node.limit else ())))
                return replace(node, select=select, where=where, having=having, order=order)
        return None

    return q.rewritten(query, change)
