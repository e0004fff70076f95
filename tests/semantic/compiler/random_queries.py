"""Random valid queries over every kind of node."""

from datetime import date, datetime, timedelta
from typing import get_args

from tieout.semantic import query as q
from tieout.semantic.joins import JoinGraph

from .random_worlds import TEXTS

OPERATORS = get_args(q.Operator)


class Queries:
    def __init__(self, rng, model):
        self.rng = rng
        self.model = model
        self.graph = JoinGraph(model)
        self.tables = list(model.entities)

    def one_of(self, *makers):
        return self.rng.choice(makers)()

    def maybe(self, chance, make):
        return make() if self.rng.random() < chance else None

    def some(self, counts, make):
        return tuple(dict.fromkeys(make() for _ in range(self.rng.choice(counts))))

    def places(self, *homes, single=False):
        """Each (table, via) that all these tables can reach, or with `single` reach one row of."""
        vias = [(each.to_table, each.name) for each in self.model.relationships]
        found = []
        for table, via in [(table, None) for table in (*self.tables, *self.tables, *homes)] + vias:
            paths = [self.graph.path(home, table, via) for home in homes]
            if None not in paths and not (single and any(hop.to_many for path in paths for hop in path)):
                found.append((table, via))
        return found

    def column(self, places, *names):
        table, via = self.rng.choice(places)
        fields = [name for name in self.model.entities[table].fields if name.startswith(names)]
        return q.Column(table, self.rng.choice(fields), via)

    def day(self):
        return date(2023, 11, 1) + timedelta(days=self.rng.randrange(200))

    def time(self, places):
        return self.column(places, "date", "end")

    def exact(self, places):
        """A number that binary fractions hold exactly, so that ties are ties in both evaluations."""
        names = ("amount", "qty", "net", "twice", "owed", "scaled")
        return self.one_of(
            *[lambda: self.column(places, *names)] * 4,
            lambda: q.Arithmetic(self.rng.choice("+-*"), self.exact(places), self.column(places, *names)),
            lambda: q.Arithmetic("-", q.Value(-2), self.column(places, *names)),
            lambda: q.DateDiff("day", self.time(places), self.time(places)),
        )

    def number(self, places):
        return self.one_of(
            *[lambda: self.exact(places)] * 3,
            lambda: q.Arithmetic("/", self.exact(places), self.exact(places)),
            lambda: q.DateDiff(self.rng.choice(get_args(q.TimeUnit)), self.time(places), self.time(places)),
        )

    def category(self, places):
        def band():
            of = self.exact(places)
            return q.Band(of, (("low", q.Compare("<", of, q.Value(2))), ("high", q.Compare("<", of, q.Value(7)))))

        return self.one_of(
            *[lambda: self.column(places, "name", "size", "is ok", "paid", "qty", "age", "id", "owed")] * 5,
            lambda: q.TimeBucket(self.rng.choice(get_args(q.Grain)), self.time(places)),
            lambda: q.DatePart(self.rng.choice(get_args(q.Part)), self.column(places, "end")),
            lambda: q.Joined((self.column(places, "name"), self.column(places, "size", "qty"))),
            band,
        )

    def filter(self, places, depth=2):
        rng = self.rng
        leaves = [
            lambda: q.Compare(rng.choice(OPERATORS), self.exact(places), q.Value(rng.randrange(5))),
            lambda: q.Compare(rng.choice(OPERATORS), self.exact(places), self.exact(places)),
            lambda: q.Compare(rng.choice(OPERATORS), self.time(places), self.time(places)),
            lambda: q.Compare(rng.choice(OPERATORS), self.time(places), q.Value(self.day())),
            lambda: q.Compare(">", self.column(places, "end"), q.Value(datetime(2024, 1, 20, 9, 30))),
            lambda: q.Compare(rng.choice(["=", "!="]), self.column(places, "name"), q.Value(rng.choice(TEXTS))),
            lambda: q.OneOf(self.column(places, "name"), tuple(rng.sample(TEXTS, 4))),
            lambda: q.Matches(
                self.column(places, "name"),
                rng.choice(["AN", "_", "%", "e", "'", "\\", "ant"]),
                rng.choice(["anywhere", "start", "end", "whole"]),
            ),
            lambda: q.Missing(self.column(places, "name", "amount", "date")),
            lambda: q.During(self.time(places), *rng.choice([(self.day(), None), sorted([self.day(), self.day()])])),
            lambda: q.OpenAt(self.column(places, "date"), self.column(places, "end"), self.day()),
            lambda: q.Meets(rng.choice(list(self.model.rules))),
        ]
        if not depth:
            return self.one_of(*leaves)
        return self.one_of(
            *leaves,
            *[lambda: q.All(self.some([2, 3], lambda: self.filter(places, depth - 1)))] * 3,
            *[lambda: q.Either(self.some([2, 3], lambda: self.filter(places, depth - 1)))] * 3,
            *[lambda: q.Not(self.filter(places, depth - 1))] * 4,
            *[lambda: self.exists(depth)] * 2,
            lambda: q.Not(self.exists(depth)),
            lambda: q.All(tuple(q.Either((self.filter(places, 0), self.filter(places, 0))) for _ in range(2))),
            lambda: q.Among(self.column(places, "qty", "amount"), self.standing_alone(many=True)),
            lambda: q.Compare(rng.choice(OPERATORS), self.exact(places), q.Subquery(self.standing_alone(many=False))),
        )

    def exists(self, depth):
        subject, table, via = self.rng.choice(self.tables), self.rng.choice(self.tables), None
        if self.model.relationships and self.rng.random() < 0.4:
            link = self.rng.choice(self.model.relationships)
            subject, table, via = link.to_table, link.table, link.name
        places = [(each, None) for each in (*self.tables, table, table)]
        return q.Exists(subject, table, self.maybe(0.8, lambda: self.filter(places, depth - 1)), via)

    def standing_alone(self, *, many):
        table = self.rng.choice(self.tables)
        of = self.column([(table, None)], "amount", "qty")
        value = of if many else q.Aggregate(self.rng.choice(["median", "max", "min"]), table, of)
        return q.Query(table, (value,), self.maybe(0.5, lambda: self.filter(self.places(table), 0)))

    def total(self, homes, *, exact):
        table = self.rng.choice(homes)
        near, rng = self.places(table, single=True), self.rng
        where = self.maybe(0.3, lambda: self.filter(self.places(table), 1))
        makers = [
            lambda: q.Aggregate("count", table, where=where),
            lambda: q.Aggregate("count", table, self.category(near), where, distinct=rng.random() < 0.7),
            lambda: q.Aggregate(rng.choice(["sum", "sum", "min", "max"]), table, self.exact(near), where),
            lambda: q.Aggregate("sum", table, self.column(near, "is ok", "paid"), where),
            lambda: q.Metric(f"{table} busy", where),
        ]
        if not exact:
            makers += [
                lambda: q.Aggregate(
                    rng.choice(["avg", "median", "stddev", "variance"]), table, self.number(near), where
                ),
                lambda: q.Aggregate("avg", table, self.column(near, "is ok", "paid"), where),
                lambda: q.Aggregate("percentile", table, self.exact(near), where, fraction=rng.choice([0.1, 0.75])),
                lambda: q.Aggregate("correlation", table, self.exact(near), where, against=self.exact(near)),
                lambda: q.Metric(f"{table} rate", where),
            ]
        return self.one_of(*makers)

    def measure(self, homes, groups, *, exact=False):
        def total():
            return self.total(homes, exact=True)

        def within():
            return tuple(group for group in groups if self.rng.random() < 0.3)

        def rollup():
            function = self.rng.choice(["max", "sum", "count"] if exact else ["avg", "median"])
            return q.Rollup(function, total(), (self.category(self.places(*homes)),))

        makers = [
            *[lambda: self.total(homes, exact=exact)] * 6,
            lambda: q.Arithmetic(self.rng.choice("+-" if exact else "-/"), total(), total()),
            lambda: q.Named(total(), "named thing"),
            rollup,
        ]
        if groups:
            makers += [
                lambda: q.Share(total(), within()),
                lambda: q.Across("max", q.Share(total()), within()),
                lambda: q.Across(self.rng.choice(["median", "sum", "min", "count"]), total(), within()),
            ]
        if sum(isinstance(group, q.TimeBucket) for group in groups) == 1:
            makers += [
                *[lambda: q.Change(total(), self.rng.random() < 0.5, self.rng.choice([1, 1, 2]))] * 3,
                *[lambda: q.Running(total())] * 2,
            ]
        return self.one_of(*makers)

    def query(self):
        table = self.rng.choice(self.tables)
        return self.grouped(table) if self.rng.random() < 0.65 else self.listing(table)

    def grouped(self, table):
        homes = [table, *self.some([0, 0, 1], lambda: self.rng.choice(self.tables))]
        places = self.places(*homes)
        groups = self.some([0, 1, 1, 1, 2], lambda: self.category(places))
        where = self.maybe(0.6, lambda: self.filter(places))
        if self.rng.random() < 0.2:
            time = self.time(places)
            groups = (q.TimeBucket(self.rng.choice(["week", "month", "month", "fiscal_quarter"]), time), *groups[:1])
            groups, where = tuple(dict.fromkeys(groups)), q.During(time, self.day(), None)
        measures = self.some([0, 1, 1, 1, 2, 3] if groups else [1, 2], lambda: self.measure(homes, groups))
        shown = groups[:1] if self.rng.random() < 0.2 else groups

        def exact():
            return self.measure(homes, groups, exact=True)

        having = self.maybe(0.25, lambda: q.Compare(self.rng.choice(OPERATORS), exact(), q.Value(1)))
        sortable = [exact, exact, lambda: self.rng.choice(groups)] if groups else [exact]
        return self.finish(table, (*shown, *measures), where, groups, having, sortable, shown, distinct=not measures)

    def listing(self, table):
        near = self.places(table, single=True)
        categories = self.some([1, 2], lambda: self.category(near))

        def across():
            return q.Across(self.rng.choice(["median", "max"]), self.exact(near), categories[: self.rng.randrange(2)])

        select = (*categories, *self.some([0, 0, 1], lambda: self.one_of(lambda: self.exact(near), across)))
        having = self.maybe(0.2, lambda: q.Compare(">=", self.exact(near), across()))
        sortable = [lambda: self.exact(near), lambda: self.category(near), lambda: self.rng.choice(select)]
        where = self.maybe(0.8, lambda: self.filter(self.places(table)))
        return self.finish(table, select, where, (), having, sortable, categories, distinct=True)

    def finish(self, table, select, where, groups, having, sortable, categories, *, distinct):
        order = self.some([0, 1, 1, 2], lambda: q.Sort(self.one_of(*sortable), self.rng.random() < 0.5))
        limit = self.maybe(0.4, lambda: self.rng.randrange(1, 4))
        return q.Query(
            table,
            select,
            where,
            groups,
            having,
            order,
            limit,
            per=categories[:1] if limit and self.rng.random() < 0.3 else (),
            ties=bool(limit and order) and self.rng.random() < 0.3,
            distinct=distinct and self.rng.random() < 0.3,
        )
