"""A small random database with every awkward shape, and random queries on it."""

import random
from datetime import date, timedelta

from sketchsql.query import tree as q

SCHEMA = """
CREATE TABLE regions (region_id INT PRIMARY KEY, name VARCHAR(20) NOT NULL, area INT);
CREATE TABLE shops (
    shop_id INT PRIMARY KEY, name VARCHAR(20) NOT NULL, region_id INT, tier VARCHAR(20), rent INT,
    opened DATE, is_open BOOLEAN, FOREIGN KEY (region_id) REFERENCES regions (region_id));
CREATE TABLE products (product_id INT PRIMARY KEY, name VARCHAR(20) NOT NULL, price DECIMAL(6, 2));
CREATE TABLE sales (
    sale_id INT PRIMARY KEY, shop_id INT, status VARCHAR(20), amount INT, sold_at DATETIME NOT NULL,
    FOREIGN KEY (shop_id) REFERENCES shops (shop_id));
CREATE TABLE sale_lines (
    sale_id INT NOT NULL, line_no INT NOT NULL, product_id INT NOT NULL, quantity INT NOT NULL,
    PRIMARY KEY (sale_id, line_no), FOREIGN KEY (sale_id) REFERENCES sales (sale_id),
    FOREIGN KEY (product_id) REFERENCES products (product_id));
CREATE TABLE refunds (
    refund_id INT PRIMARY KEY, sale_id INT, line_no INT, loss INT,
    FOREIGN KEY (sale_id, line_no) REFERENCES sale_lines (sale_id, line_no));
CREATE TABLE repairs (
    shop_id INT, kind VARCHAR(20), cost INT, FOREIGN KEY (shop_id) REFERENCES shops (shop_id));
"""
WORDS = ("ash", "birch", "cedar")
FIRST_DAY = date(2024, 12, 20)
TEXTS = {
    "regions": ["name"],
    "shops": ["name", "tier"],
    "products": ["name"],
    "sales": ["status"],
    "repairs": ["kind"],
}
NUMBERS = {"regions": "area", "shops": "rent", "products": "price", "sales": "amount"}
NUMBERS |= {"sale_lines": "quantity", "refunds": "loss", "repairs": "cost"}
DATES = {"shops": "opened", "sales": "sold_at"}
TABLES = tuple(NUMBERS)


def script(seed):
    """Few distinct values, so that NULLs, ties, namesakes, twin rows and childless rows all abound."""
    rng = random.Random(seed)

    def maybe(value):
        return None if rng.random() < 0.2 else value

    def word():
        return rng.choice(WORDS)

    def number():
        return maybe(rng.choice((0, 2, 2, 3, 7)))

    def day():
        return str(FIRST_DAY + timedelta(rng.randrange(24)))

    lines = rng.sample([(sale, line) for sale in range(1, 13) for line in (1, 2, 3)], 20)
    rows = {
        "regions": [(n, word(), number()) for n in range(1, 5)],
        "shops": [
            (
                n,
                word(),
                maybe(rng.randint(1, 3)),
                maybe(word()),
                number(),
                maybe(day()),
                maybe(rng.random() < 0.5),
            )
            for n in range(1, 10)
        ],
        "products": [(n, word(), number()) for n in range(1, 7)],
        "sales": [
            (
                n,
                maybe(rng.randint(1, 6)),
                maybe(word()),
                number(),
                f"{day()} {rng.choice(('00', '06', '18'))}:00:00",
            )
            for n in range(1, 17)
        ],
        "sale_lines": [(*line, rng.randint(1, 5), rng.randint(2, 4)) for line in lines],
        "refunds": [(n, *(maybe(rng.choice(lines[:8])) or (None, None)), number()) for n in range(1, 11)],
        "repairs": [(maybe(rng.randint(4, 7)), maybe(word()), number()) for _ in range(8)] * 2,
    }
    inserts = (f"INSERT INTO {table} VALUES {', '.join(map(repr, rows[table]))};" for table in rows)
    return SCHEMA + "\n".join(inserts).replace("None", "NULL")


class Queries:
    """Draws well-typed trees, sensible or not."""

    def __init__(self, rng):
        self.rng = rng

    def pick(self, *options):
        return self.rng.choice(options)

    def chance(self, odds):
        return self.rng.random() < odds

    def some(self, draw, most):
        return tuple(dict.fromkeys(draw() for _ in range(self.rng.randint(1, most))))

    def number(self, table):
        return q.Column(table, NUMBERS[table])

    def text(self, table):
        return q.Column(table, self.pick(*TEXTS[table])) if table in TEXTS else self.number(table)

    def key(self, table):
        if table in DATES and self.chance(0.4):
            when = q.Column(table, DATES[table])
            return self.pick(q.DateBucket(self.pick(*q.Unit), when), q.DatePart(self.pick(*q.Part), when))
        return self.text(table)

    def period(self):
        first = FIRST_DAY + timedelta(self.rng.randrange(20))
        return q.Period(first, first + timedelta(self.pick(0, 3, 12)))

    def measure(self, table):
        value = self.number(table)
        if table in DATES and self.chance(0.15):
            day = self.period().first
            return q.Arithmetic(q.Operation.SUBTRACT, q.Column(table, DATES[table]), q.Period(day, day))
        if self.chance(0.2):
            return q.Arithmetic(self.pick(*q.Operation), self.pick(value, q.Number(3)), value)
        return value

    def test(self, table, depth=1):
        number, text, word = self.number(table), self.text(table), q.Text(self.pick(*WORDS))
        tests = [q.Missing(number), q.Between(number, q.Number(2), q.Number(3))]
        comparisons = [q.Comparison(self.measure(table), self.pick(*q.Comparator), q.Number(2))]
        if table in TEXTS:
            tests += [
                q.InList(text, (word, q.Text("ash"))),
                q.TextMatch(text, self.pick(*q.Position), q.Text(self.pick("H", "c"))),
            ]
            comparisons.append(q.Comparison(text, self.pick(q.Comparator.EQ, q.Comparator.NE), word))
        if table in DATES:
            when = q.Column(table, DATES[table])
            tests.append(q.Within(when, self.period()))
            comparisons.append(q.Comparison(when, self.pick(*q.Comparator), self.period()))
        if table == "shops":
            comparisons.append(
                q.Comparison(q.Column(table, "is_open"), q.Comparator.EQ, q.Flag(self.chance(0.5)))
            )
        if depth:
            other = self.pick(*TABLES)
            where = self.test(other, depth - 1) if self.chance(0.6) else None
            tests += [
                q.Related(table, other, where),
                q.InQuery(number, q.Select((self.number(other),), where)),
            ]
            values = self.pick(self.number(other), q.Aggregate(q.Function.AVG, self.number(other)))
            comparisons.append(q.Comparison(number, self.pick(*q.Comparator), q.Select((values,), where)))
        return self.pick(*comparisons, *tests, *map(q.Not, tests))

    def condition(self, tables, mixed=True):
        """Unless `mixed`, each OR stays within one table."""

        def part():
            table = self.pick(*tables)
            if self.chance(0.8):
                return self.test(table)
            return q.Or((self.test(table), self.test(self.pick(*tables) if mixed else table)))

        return q.And((part(), part())) if self.chance(0.3) else part()

    def aggregate(self, table, asking=()):
        where = self.test(self.pick(table, *asking), 0) if self.chance(0.2) else None
        if self.chance(0.35):
            return q.Aggregate(q.Function.COUNT, q.Rows(table), where=where)
        return q.Aggregate(self.pick(*q.Function), self.measure(table), self.chance(0.15), where)

    def wild_block(self, width=None, depth=1):
        tables = self.some(lambda: self.pick(*TABLES), 3)
        aggregating = self.pick(0, 0.5, 0.5, 1)

        def table():
            return self.pick(*tables)

        def figure():
            value = self.aggregate(table(), tables) if self.chance(aggregating) else self.measure(table())
            if self.chance(0.1):
                whole = q.Aggregate(q.Function.SUM, self.number(table()), overall=True)
                return q.Arithmetic(self.pick(*q.Operation), value, self.pick(whole, self.aggregate(table())))
            return value

        def item():
            return self.pick(
                figure(), figure(), self.key(table()), self.pick(q.Rows(table()), self.text(table()))
            )

        def group_test():
            if depth and self.chance(0.4):
                member = q.InQuery(figure(), self.wild(1, depth - 1))
                return self.pick(
                    member, q.Not(member), q.Comparison(figure(), self.pick(*q.Comparator), member.query)
                )
            counted = q.Comparison(self.aggregate(table()), self.pick(*q.Comparator), q.Number(2))
            return self.pick(counted, counted, q.Or((counted, self.test(table()))))

        where = self.condition(tables) if self.chance(0.5) else None
        if depth and self.chance(0.15):
            member = q.InQuery(self.number(table()), self.wild(1, depth - 1))
            where = self.pick(
                member, q.Not(member), q.Comparison(member.left, self.pick(*q.Comparator), member.query)
            )
        return q.Select(
            items=tuple(figure() for _ in range(width)) if width else self.some(item, 3),
            where=where,
            group_by=self.some(lambda: self.key(table()), 2) if self.chance(0.4) else (),
            having=group_test() if self.chance(0.15) else None,
            order_by=self.some(lambda: q.SortKey(self.pick(figure(), self.key(table())), self.chance(0.5)), 2)
            if self.chance(0.4)
            else (),
            limit=q.Limit(self.pick(1, 1, 1000), self.pick(None, None, self.key(table())))
            if self.chance(0.3)
            else None,
            distinct=self.chance(0.15),
            tables=(self.pick(*TABLES),) if self.chance(0.15) else (),
        )

    def wild(self, width=None, depth=1):
        if self.chance(0.8):
            return self.wild_block(width, depth)
        if self.chance(0.4):
            functions = self.some(lambda: self.pick(*q.Function), width or 2)
            return q.Summary(functions, self.wild_block(self.pick(1, 2), depth))
        width = width or self.pick(1, 2)
        query = self.wild_block(width, 0)
        for _ in range(self.pick(1, 1, 2)):
            query = q.Compound(self.pick(*q.SetOperator), self.wild_block(width, 0), query)
        return query
