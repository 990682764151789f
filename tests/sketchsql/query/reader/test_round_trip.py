"""Saved pairs come back as SQL, so reading what `plain_sql` wrote must give the same Query."""

from datetime import date, timedelta

from hypothesis import given, settings
from hypothesis import strategies as st

from sketchsql.query import tree as q
from sketchsql.query.plain import plain_sql
from sketchsql.query.reader import read_sql


def columns(*names):
    return [q.Column(*name.split(".")) for name in names]


# All of these lie on the "one" side of orders, so the rows that a block counts are orders.
TEXTS = columns("orders.status", "customers.last_name", "cities.country", "manager.name")
NUMBERS = columns("orders.total", "employees.salary")
DATES = columns("orders.ordered_at", "orders.shipped_date", "customers.signup_date")
COUNT = q.Aggregate(q.Function.COUNT, q.Rows("orders"))
ORDERED = [q.Comparator.LT, q.Comparator.LE, q.Comparator.GT, q.Comparator.GE]


class Maker:
    """Random queries in canonical form."""

    def __init__(self, rng):
        self.rng = rng

    def one(self, *makers):
        return self.rng.choice(makers)()

    def maybe(self, maker):
        return maker() if self.rng.random() < 0.5 else None

    def text(self):
        return q.Text(self.rng.choice(["Oslo", "O'Neil", 'say "hi"', "é; --", "a_b"]))

    def number(self):
        return q.Number(self.rng.choice([2, 7, -3, 0.25, 10**9]))

    def period(self, longest=400):
        first = date(2024, 1, 1) + timedelta(self.rng.randrange(900))
        return q.Period(first, first + timedelta(self.rng.randint(0, longest)))

    def key(self):
        pick = self.rng.choice
        return self.one(
            lambda: pick(TEXTS),
            lambda: q.DateBucket(pick(list(q.Unit)), pick(DATES)),
            lambda: q.DatePart(pick(list(q.Part)), pick(DATES)),
        )

    def amount(self):
        pick, days = self.rng.choice, q.Operation.SUBTRACT
        return self.one(
            lambda: pick(NUMBERS),
            lambda: pick(NUMBERS),
            lambda: q.Arithmetic(
                pick(list(q.Operation)), self.amount(), self.one(self.number, lambda: pick(NUMBERS))
            ),
            lambda: q.Arithmetic(days, *self.rng.sample([*DATES, self.period(0)], 2)),
        )

    def test(self, kind):
        pick, sample = self.rng.choice, self.rng.sample
        negated = pick([q.Not, lambda test: test])
        average = q.Select((q.Aggregate(q.Function.AVG, q.Column("products", "price")),))
        later = q.Arithmetic(pick([q.Operation.ADD, q.Operation.SUBTRACT]), pick(DATES), q.Number(30))
        cheap = q.Comparison(q.Column("products", "price"), q.Comparator.LT, self.number())
        return [
            lambda: q.Comparison(self.amount(), pick(ORDERED), pick([self.number(), average])),
            lambda: q.Comparison(pick(TEXTS[:2]), pick([q.Comparator.EQ, q.Comparator.NE]), self.text()),
            lambda: q.Comparison(
                q.Column("customers", "is_member"), q.Comparator.EQ, q.Flag(pick([True, False]))
            ),
            lambda: q.Comparison(
                q.Column("employees", "hire_date"), pick([q.Comparator.GE, q.Comparator.LT]), self.period(0)
            ),
            lambda: q.Comparison(pick(DATES), pick(ORDERED), later),
            lambda: q.Comparison(
                q.DatePart(pick([q.Part.WEEKDAY, q.Part.HOUR]), DATES[0]), pick(ORDERED), q.Number(6)
            ),
            lambda: negated(q.Between(self.amount(), self.number(), self.number())),
            lambda: negated(q.TextMatch(pick(TEXTS), pick(list(q.Position)), self.text())),
            lambda: negated(q.InList(pick(TEXTS[2:]), tuple(map(q.Text, sample("abcd", 3))))),
            lambda: negated(q.InQuery(pick(NUMBERS), q.Select((q.Column("products", "price"),), cheap))),
            lambda: negated(q.Missing(pick(DATES + TEXTS))),
            lambda: negated(q.Within(pick(DATES), self.period())),
            lambda: negated(q.Related("orders", "order_items")),
            lambda: negated(q.Related("orders", "products", cheap)),
        ][kind]()

    def condition(self):
        """Its tests are of different kinds, so none merges with another."""
        a, b, c = map(self.test, self.rng.sample(range(14), 3))
        return self.rng.choice(
            [a, a, q.And((a, b)), q.Or((a, b)), q.And((q.Or((a, b)), c)), q.Or((a, q.And((b, c))))]
        )

    def aggregate(self, where=None):
        function = self.rng.choice(list(q.Function))
        if function is q.Function.COUNT:
            argument = self.rng.choice([q.Rows("orders"), *TEXTS])
            return q.Aggregate(function, argument, isinstance(argument, q.Column), where)
        return q.Aggregate(function, self.amount(), self.rng.random() < 0.15, where)

    def share(self, part, whole):
        return q.Arithmetic(
            q.Operation.DIVIDE, q.Arithmetic(q.Operation.MULTIPLY, q.Number(100), part), whole
        )

    def ranking(self, value, per):
        order = (q.SortKey(value, self.rng.random() < 0.5),)
        count = self.rng.randint(1, 3)
        return self.rng.choice(
            [
                {},
                {"order_by": order},
                *({"order_by": order, "limit": q.Limit(count, key)} for key in (None, per)),
            ]
        )

    def listing(self):
        items = (self.key(), NUMBERS[0])
        return q.Select(items, self.maybe(self.condition), **self.ranking(self.amount(), self.key()))

    def totals(self):
        some = q.Aggregate(q.Function.COUNT, q.Rows("orders"), where=self.condition())
        item = self.one(lambda: self.aggregate(self.maybe(self.condition)), lambda: self.share(some, COUNT))
        return q.Select((item, COUNT), self.maybe(self.condition))

    def groups(self):
        keys = tuple(dict.fromkeys([self.key(), self.key()]))
        whole = q.Aggregate(q.Function.COUNT, q.Rows("orders"), overall=True)
        value = self.one(lambda: self.aggregate(self.maybe(self.condition)), lambda: self.share(COUNT, whole))
        having = self.maybe(lambda: q.Comparison(self.aggregate(), q.Comparator.GT, self.number()))
        where = self.maybe(self.condition)
        return q.Select((COUNT, *keys, value), where, keys, having, **self.ranking(value, keys[0]))

    def arm(self):
        order, limit = self.rng.choice([((), None), ((q.SortKey(NUMBERS[1]),), q.Limit(2))])
        return q.Select((self.key(), NUMBERS[0]), self.maybe(self.condition), order_by=order, limit=limit)

    def compound(self):
        return q.Compound(
            self.rng.choice(list(q.SetOperator)), self.arm(), self.one(self.arm, self.arm, self.compound)
        )

    def summary(self):
        functions = self.rng.sample(list(q.Function), self.rng.randint(1, 2))
        return q.Summary(tuple(functions), self.one(self.groups, self.groups, self.listing, self.compound))

    def query(self):
        return self.one(self.listing, self.totals, self.groups, self.compound, self.summary)


@settings(max_examples=150)
@given(st.randoms(use_true_random=True))
def test_reading_undoes_writing(shop_graph, outline, rng):
    query = Maker(rng).query()
    sql = plain_sql(query, shop_graph)
    assert outline(read_sql(sql, shop_graph, exact_joins=True)) == outline(query), sql
