"""Settle which joins a finished query goes through."""

from dataclasses import replace

from tieout.language.lexicon import look_up
from tieout.parser.scene import Scene
from tieout.semantic import query as q

_ROLE_CUES = {
    ("origin", "source", "from", "departure", "sender", "start"): ("from", "depart", "leave", "departure", "origin"),
    ("destination", "to", "arrival", "receiver", "recipient", "end"): (
        "to",
        "arrive",
        "land",
        "arrival",
        "into",
        "destination",
    ),
}


def with_roles(scene: Scene, query: q.Query) -> q.Query:
    """Where two columns point to one table, as origin and destination do, say which one each use goes through."""
    graph, roles = scene.schema.graph, {}
    for column in dict.fromkeys(
        node
        for node in q.walk(query, stop=(q.Exists, q.Among, q.Subquery))
        if isinstance(node, q.Column) and node.via is None
    ):
        path = graph.path(query.table, column.table, None, query.through) or ()
        hop = next((hop for hop in path if len(scene.schema.twins(hop.relationship)) > 1), None)
        if hop is not None and hop.relationship.name not in query.through:
            said = set(scene.all_words) | {base for token in scene.tokens for base in look_up(token.word).bases}
            options = []
            for link in scene.schema.twins(hop.relationship):
                words = set(scene.schema.model.field(link.table, link.columns[0]).words.split())
                cues = {cue for role, cues in _ROLE_CUES.items() if words & set(role) for cue in cues}
                options.append((link.name, {"role_said": float(bool(cues & said))}))
            roles[column] = replace(column, via=scene.trail.pick(options))
    return q.rewritten(query, lambda node: roles.get(node) if isinstance(node, q.Column) else None) if roles else query


def without_idle_routes(scene: Scene, query: q.Query) -> q.Query:
    """A preference among joins is kept only if it changes one."""
    graph = scene.schema.graph

    def change(node: q.Node) -> q.Node | None:
        if not isinstance(node, q.Query):
            return node if isinstance(node, q.Column | q.Value) else None
        if any(isinstance(each, q.Query) for each in q.walk((node.where, node.having))):
            node = replace(node, where=q.rewritten(node.where, change), having=q.rewritten(node.having, change))
        if not node.through:
            return node
        ends = {
            (each.table, getattr(each, "via", None))
            for each in q.walk(node)
            if isinstance(each, q.Column | q.Aggregate | q.Exists)
        }
        starts = {node.table, *(table for table, _ in ends)}
        matters = any(
            graph.path(start, *end, node.through) != graph.path(start, *end) for start in starts for end in ends
        )
        return node if matters else replace(node, through=())

    return q.rewritten(query, change) if len(scene.schema.model.relationships) > 1 else query
