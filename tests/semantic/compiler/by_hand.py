"""What a Query means, worked out by brute force in Python. It shares only the choice of join paths with the compiler.

A row's *scenes* are all the ways to pick one related row, or nobody, at each step that leads to many. A row meets a
filter if it does in some scene, and belongs to each group that such a scene shows.
"""

import operator
import statistics
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from functools import cmp_to_key

from tieout.semantic import query as q
from tieout.semantic.joins import Hop, JoinGraph

from .random_worlds import linked

NOBODY = "nobody"
COMPARE = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
CALCULATE = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": lambda a, b: a / b if b else None}
WEEKDAYS = [(date(2024, 1, 1) + timedelta(days=n)).strftime("%A") for n in range(7)]
MONTHS = [date(2024, month, 1).strftime("%B") for month in range(1, 13)]
TOTALS = (q.Aggregate, q.Metric, q.Rollup)


@dataclass(frozen=True)
class Sql:
    """A condition of the model's, on the row that a column comes from."""

    of: q.Column
    sql: str


def day_of(value):
    return value.date() if isinstance(value, datetime) else value


def moment_of(value):
    return value if isinstance(value, datetime) else datetime.combine(value, time())


def summarise(function, values, fraction=None):
    values = [value for value in values if value is not None]
    if function == "count":
        return len(values)
    if len(values) < (2 if function in ("stddev", "variance") else 1):
        return None
    if function == "percentile":
        values, place = sorted(values), fraction * (len(values) - 1)
        low, high = values[int(place)], values[min(int(place) + 1, len(values) - 1)]
        return low + (high - low) * (place - int(place))
    named = {"sum": sum, "min": min, "max": max, "avg": statistics.fmean, "stddev": statistics.stdev}
    return (named.get(function) or getattr(statistics, function))(values)


class Point:
    """Somewhere that expressions have values: a row's scene, or a result."""

    def __init__(self, hand):
        self.hand = hand
        self.model = hand.model

    def number(self, node):
        value = self.value(node)
        return int(value in ("Y", True)) if isinstance(value, str | bool) else value

    def value(self, node):
        match node:
            case q.Value(value):
                return value
            case q.Named(of):
                return self.value(of)
            case q.Arithmetic(sign, left, right):
                a, b = self.term(left), self.term(right)
                return None if None in (a, b) else CALCULATE[sign](a, b)
            case q.Joined(parts):
                return " ".join(str(value) for value in map(self.value, parts) if value is not None) or None
            case q.TimeBucket(grain, of):
                return self.value(of) and self.hand.bucket(grain, day_of(self.value(of)))
            case q.DatePart(part, of) if (at := self.value(of)) is not None:
                named = {
                    "weekday": WEEKDAYS[at.weekday()],
                    "month": MONTHS[at.month - 1],
                    "quarter": (at.month + 2) // 3,
                }
                return named[part] if part in named else getattr(at, part)
            case q.DateDiff(unit, start, end) if (a := self.value(start)) and (b := self.value(end)):
                if seconds := {"second": 1, "minute": 60, "hour": 3600}.get(unit):
                    return (moment_of(b) - moment_of(a)).total_seconds() / seconds
                return (day_of(b) - day_of(a)).days / {"day": 1, "week": 7, "month": 30.4375, "year": 365.25}[unit]
            case q.DatePart() | q.DateDiff():
                return None
            case q.Band(_, ranges):
                return next((label for label, test in ranges if self.holds(test)), None)
            case q.Subquery(query):
                return self.hand.run(query)[0][0]
        raise AssertionError(node)

    def term(self, node):
        return self.number(node)

    def holds(self, test, wanted=True):
        match test:
            case q.Not(of):
                return self.holds(of, not wanted)
            case q.All(parts) | q.Either(parts):
                return (all if isinstance(test, q.All) == wanted else any)(self.holds(part, wanted) for part in parts)
        return self.can_see(test) and bool(self.leaf(test)) == wanted

    def can_see(self, node):
        return True

    def leaf(self, test):
        match test:
            case q.Compare(sign, left, right):
                a, b = self.value(left), self.value(right)
                if isinstance(a, datetime) != isinstance(b, datetime):
                    a, b = day_of(a), day_of(b)
                return None not in (a, b) and COMPARE[sign](a, b)
            case q.Missing(of):
                return self.value(of) in (None, "")
            case q.OpenAt(opened, closed, day):
                start, end = day_of(self.value(opened)), day_of(self.value(closed))
                return start and start <= day and not (end and end <= day)
        value = self.value(test.of)
        match test:
            case _ if value is None:
                return False
            case q.OneOf(_, values):
                return value in values
            case q.Matches(_, text, where):
                check = {
                    "anywhere": str.__contains__,
                    "start": str.startswith,
                    "end": str.endswith,
                    "whole": str.__eq__,
                }
                return check[where](value.lower(), text.lower())
            case q.During(_, start, end):
                return (start or date.min) <= day_of(value) < (end or date.max)
        return (value,) in self.hand.run(test.query)


class Scene(Point):
    def __init__(self, hand, anchors, picked):
        super().__init__(hand)
        self.anchors = anchors
        self.picked = picked

    def path(self, table, via=None):
        options = []
        for nearness, (anchor, before) in enumerate(reversed(self.anchors)):
            if (path := self.hand.graph.path(anchor, table, via)) is not None:
                many = sum(hop.to_many for hop in path)
                options.append((many, len(path) if many else min(len(path), 1), nearness, before + path))
        return min(options)[-1]

    def paths(self, node):
        if isinstance(node, tuple | q.All | q.Either):
            return [path for part in getattr(node, "of", node) for path in self.paths(part)]
        places = []
        for each in q.walk(node.of if isinstance(node, Sql) else node, stop=(q.Query, q.Exists)):
            if isinstance(each, q.Column):
                places.append((each.table, each.via))
            elif isinstance(each, q.Exists | q.Meets):
                places.append((getattr(each, "subject", None) or self.model.rules[each.rule].table, None))
        return [self.path(*place) for place in places]

    def row(self, path):
        if path in self.picked:
            return self.picked[path]
        before = self.row(path[:-1])
        assert not path[-1].to_many
        return NOBODY if before is NOBODY else next(iter(self.hand.related(before, path[-1])), None)

    def scenes(self, nodes):
        steps = {path[:n] for path in self.paths(nodes) for n in range(1, len(path) + 1) if path[n - 1].to_many}
        scenes = [self]
        for step in sorted(steps - set(self.picked), key=len):
            scenes = [
                Scene(self.hand, self.anchors, scene.picked | {step: row})
                for scene in scenes
                for row in (*self.hand.related(scene.row(step[:-1]), step[-1]), NOBODY)
            ]
        return scenes

    def can_see(self, node):
        return all(self.row(path) is not NOBODY for path in self.paths(node))

    def value(self, node):
        if not isinstance(node, q.Column):
            return super().value(node)
        row, sql = self.row(self.path(node.table, node.via)), self.model.field(node.table, node.name).sql
        return None if row is None else self.hand.twins[sql](row) if sql else row[node.name]

    def leaf(self, test):
        if isinstance(test, q.Meets):
            rule = self.model.rules[test.rule]
            test = Sql(q.Column(rule.table, "id"), rule.where)
        if isinstance(test, Sql):
            row = self.row(self.path(test.of.table, test.of.via))
            return row and self.hand.twins[test.sql](row)
        return self.exists(test) if isinstance(test, q.Exists) else super().leaf(test)

    def exists(self, test):
        path = self.hand.graph.path(test.subject, test.table, test.via)
        if test.via and test.subject == test.table:
            path = (Hop(path[0].relationship, forward=False, to_many=True),)
        subject = self.row(self.path(test.subject))
        chains, anchors = [{(): subject}] if subject else [], [(test.subject, ())]
        for n, hop in enumerate(path, 1):
            anchors.append((hop.end, path[:n]))
            chains = [each | {path[:n]: row} for each in chains for row in self.hand.related(each[path[: n - 1]], hop)]
        where = q.All(q.conjuncts(test.where))
        return any(scene.holds(where) for each in chains for scene in Scene(self.hand, anchors, each).scenes(where))


class Result(Point):
    """One group, or one row, among its peers."""

    def __init__(self, hand, query, peers, known, scene=None):
        super().__init__(hand)
        self.query, self.peers, self.known, self.scene = query, peers, known, scene

    def like(self, values):
        return [peer for peer in self.peers if all(peer.value(each) == self.value(each) for each in values)]

    def term(self, node):
        origins = {self.hand.origin(total) for total in self.known if isinstance(total, TOTALS)}
        sums = self.query.group_by and isinstance(node, q.Aggregate) and node.function == "sum"
        return self.number(node) or 0 if sums and (node.where or len(origins) > 1) else self.number(node)

    def value(self, node):
        if node in self.known:
            return self.known[node]
        match node:
            case q.Column():
                return self.scene.value(node)
            case q.Across(function, of, within):
                return summarise(function, [peer.value(of) for peer in self.like(within)])
            case q.Share(of, within):
                whole = summarise("sum", [peer.value(of) for peer in self.like(within)])
                return self.value(of) / whole if whole and self.value(of) is not None else None
            case q.Running() | q.Change():
                bucket = next(group for group in self.query.group_by if isinstance(group, q.TimeBucket))
                others = [group for group in self.query.group_by if group != bucket]
                return (self.running if isinstance(node, q.Running) else self.change)(node, bucket, others)
        return super().value(node)

    def running(self, node, bucket, others):
        so_far = [peer for peer in self.like(others) if self.hand.compare(peer, self, [q.Sort(bucket)]) <= 0]
        return summarise("sum", [peer.value(node.of) for peer in so_far])

    def change(self, node, bucket, others):
        if self.value(bucket) is None or self.value(node.of) is None:
            return None
        days = (date(2022, 1, 1) + timedelta(days=n) for n in range(1100))
        labels = list(dict.fromkeys(self.hand.bucket(bucket.grain, day) for day in days))
        wanted = [labels[labels.index(self.value(bucket)) - node.periods], *map(self.value, others)]
        where = [
            test for test in q.conjuncts(self.query.where) if not isinstance(test, q.During) or test.of != bucket.of
        ]
        for earlier in self.hand.groups(replace(self.query, where=q.all_of(*where)), node.of):
            if list(map(earlier.value, (bucket, *others))) == wanted and (before := earlier.value(node.of)) is not None:
                change = self.value(node.of) - before
                return CALCULATE["/"](change, abs(before)) if node.relative else change
        return None


class ByHand:
    def __init__(self, world):
        self.model, self.rows, self.twins = world.model, world.rows, world.twins
        self.graph = JoinGraph(world.model)
        self.done = {}

    def related(self, row, hop):
        near, far = zip(*hop.pairs, strict=True)
        return [] if row in (None, NOBODY) else [each for each in self.rows[hop.end] if linked(row, near, each, far)]

    def bucket(self, grain, day):
        start = self.model.fiscal_year_start
        fiscal_year = day.year + (1 < start <= day.month)
        return {
            "day": day,
            "week": day - timedelta(days=day.weekday()),
            "month": f"{day.year}-{day.month:02}",
            "quarter": f"{day.year}-Q{(day.month + 2) // 3}",
            "year": day.year,
            "fiscal_year": f"FY{fiscal_year}",
            "fiscal_quarter": f"FY{fiscal_year}-Q{(day.month - start) % 12 // 3 + 1}",
        }[grain]

    def members(self, table, tests, groups):
        """Each group's rows."""
        for column in q.walk(groups):
            if isinstance(column, q.Column) and (sql := self.model.field(column.table, column.name).applies_to):
                tests = (*tests, Sql(column, sql))
        found = {} if groups else {(): []}
        for row in self.rows[table]:
            own = Scene(self, [(table, ())], {(): row})
            scenes = [
                each for each in own.scenes((*tests, *groups)) if each.can_see(groups) and each.holds(q.All(tests))
            ]
            for key in {tuple(map(scene.value, groups)) for scene in scenes}:
                found.setdefault(key, []).append(own)
        return found

    def origin(self, total):
        if isinstance(total, q.Metric):
            return self.model.metrics[total.name].table, self.model.metrics[total.name].where
        return (total.table, None) if isinstance(total, q.Aggregate) else total

    def totals(self, total, query):
        """A total's value for each group that its table has."""
        if isinstance(total, q.Rollup):
            found = {} if query.group_by else {(): []}
            for each in self.groups(replace(query, group_by=(*query.group_by, *total.per), having=None), total.of):
                found.setdefault(tuple(map(each.value, query.group_by)), []).append(each.value(total.of))
            return {key: summarise(total.function, values) for key, values in found.items()}
        table, sql = self.origin(total)
        tests = (*q.conjuncts(query.where), *([Sql(q.Column(table, "id"), sql)] if sql else []))
        counted = self.members(table, (*tests, *q.conjuncts(total.where)), query.group_by)
        return {key: self.total(total, counted.get(key, [])) for key in self.members(table, tests, query.group_by)}

    def total(self, total, scenes):
        if isinstance(total, q.Metric):
            return self.twins[self.model.metrics[total.name].sql]([scene.row(()) for scene in scenes])
        if total.of is None:
            return len(scenes)
        if total.function == "correlation":
            pairs = [(each.number(total.of), each.number(total.against)) for each in scenes]
            sides = list(zip(*(pair for pair in pairs if None not in pair), strict=True))
            return statistics.correlation(*sides) if sides and all(len(set(side)) > 1 for side in sides) else None
        values = [scene.value(total.of) if total.function == "count" else scene.number(total.of) for scene in scenes]
        return summarise(total.function, set(values) if total.distinct else values, total.fraction)

    def keeps_a_count_of_none(self, query):
        own = {node.table for node in q.walk(query.group_by) if isinstance(node, q.Column)} == {query.table}
        total = query.having and (query.having.left.of if isinstance(query.having.left, q.Named) else query.having.left)
        counts = isinstance(total, q.Aggregate) and total.function == "count"
        return own and counts and COMPARE[query.having.operator](0, query.having.right.value)

    def groups(self, query, needs):
        totals = {each: self.totals(each, query) for each in q.walk(needs, stop=TOTALS) if isinstance(each, TOTALS)}
        sources = list(totals.values())
        if not sources or self.keeps_a_count_of_none(query):
            sources.append(self.members(query.table, q.conjuncts(query.where), query.group_by))
        results = []
        for key in {key for source in sources for key in source}:
            known = dict(zip(query.group_by, key, strict=True))
            for total, values in totals.items():
                counts = getattr(total, "function", None) == "count" or getattr(total, "name", "").endswith("busy")
                known[total] = values.get(key, 0 if counts else None)
            results.append(Result(self, query, results, known))
        return results

    def compare(self, first, second, order):
        for sort in order:
            labels = self.labels(sort.by)
            a, b = first.value(sort.by), second.value(sort.by)
            ranks = [labels.index(value) if value in labels else None for value in (a, b)]
            for x, y in (ranks, (a, b)):
                if x != y:
                    return 1 if x is None else -1 if y is None else (1 if (x > y) != sort.descending else -1)
        return 0

    def labels(self, node):
        match node:
            case q.Column(table, name):
                return list(self.model.field(table, name).values)
            case q.Band(_, ranges):
                return [label for label, _ in ranges]
            case q.DatePart(part):
                return {"weekday": WEEKDAYS, "month": MONTHS}.get(part, [])
        return []

    def run(self, query):
        if query not in self.done:
            self.done[query] = [tuple(map(result.value, query.select)) for result in self.results(query)]
        return self.done[query]

    def results(self, query):
        needs = (query.select, query.having, query.order)
        if query.group_by or any(isinstance(node, TOTALS) for node in q.walk(needs)):
            results = self.groups(query, needs)
        else:
            results = []
            for scene in self.members(query.table, q.conjuncts(query.where), ())[()]:
                results.append(Result(self, query, results, {}, scene))
        kept = [result for result in results if result.holds(q.All(q.conjuncts(query.having)))]
        if query.limit and query.order:
            kept = [result for result in kept if result.value(query.order[0].by) is not None]
        rest = query.select
        if query.group_by and not query.distinct:
            rest = (*(value for value in query.select if value in query.group_by), *query.group_by)
        order = [*map(q.Sort, query.per), *query.order, *map(q.Sort, rest)]
        kept.sort(key=cmp_to_key(lambda a, b: self.compare(a, b, order)))
        if query.distinct:
            firsts = {}
            for result in kept:
                firsts.setdefault(tuple(map(result.value, query.select)), result)
            kept = list(firsts.values())
        return [result for place, result in enumerate(kept) if self.within_limit(query, result, kept[:place])]

    def within_limit(self, query, result, before):
        ahead = [each for each in before if all(each.value(value) == result.value(value) for value in query.per)]
        if query.ties:
            ahead = [each for each in ahead if self.compare(each, result, query.order)]
        return query.limit is None or len(ahead) < query.limit
