"""What a Query means, in plain Python over lists of rows. It shares no logic with the SQL writer."""

import operator
import statistics
from datetime import date, datetime, timedelta
from decimal import Decimal

from sketchsql.query import tree as q
from sketchsql.query.walk import named_tables

OPERATORS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt}
OPERATORS |= {
    ">=": operator.ge,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}
FUNCTIONS = {"sum": sum, "avg": statistics.mean, "min": min, "max": max, "median": statistics.median}


def day_of(moment):
    return moment.date() if isinstance(moment, datetime) else moment


def all_hold(truths):
    return False if False in truths else None if None in truths else True


def negated(truth):
    return None if truth is None else not truth


def bucket(unit, day):
    monday = day - timedelta(day.weekday())
    quarter = f"{day.year}-Q{(day.month + 2) // 3}"
    return {"year": day.year, "quarter": quarter, "month": f"{day:%Y-%m}", "week": monday, "day": day}[unit]


class Combination(dict):
    """A row, or None, for each table of a tree."""

    def __init__(self, tree, rows):
        super().__init__(rows)
        self.tree = tree

    def lacks_a_child_row(self, table):
        return any(step.to_many and not self[step.table] for step in self.tree.path(self.tree.root, table))


class Evaluation:
    def __init__(self, database, graph):
        self.graph = graph
        self.rows = {table.name: self._read(database, table) for table in database.schema.tables}
        self._combinations = {}

    @staticmethod
    def _read(database, table):
        def typed(column, cell):
            if cell is not None and column.type.is_temporal:
                return (date if column.type == "date" else datetime).fromisoformat(str(cell))
            return float(cell) if isinstance(cell, Decimal) else cell

        rows = database.run(f"SELECT * FROM {table.name}").rows
        return [{c.name: typed(c, cell) for c, cell in zip(table.columns, row, strict=True)} for row in rows]

    def combinations(self, *tables):
        """Each row of the first table, with every choice of the rows related to it."""
        tree = self.graph.join_tree(tables)
        if tree not in self._combinations:
            found = [{tree.root: row} for row in self.rows[tree.root]]
            for step in tree.steps:
                found = [
                    {**each, step.table: row}
                    for each in found
                    for row in self.related(each[step.parent], step) or [None]
                ]
            self._combinations[tree] = [Combination(tree, each) for each in found]
        return self._combinations[tree]

    def related(self, row, step):
        if row is None or any(row[own] is None for own, _ in step.column_pairs):
            return []
        return [
            other for other in self.rows[step.table] if all(row[a] == other[b] for a, b in step.column_pairs)
        ]

    def matching(self, subject, node, where, tables=()):
        named = (*named_tables(node), *(named_tables(where) if where else ()))
        found = self.combinations(subject, *named, *tables)
        return [each for each in found if all(each[table] for table in tables) and self.holds(where, each)]

    def value(self, node, rows):
        match node:
            case q.Column(table, name):
                return rows[table] and rows[table][name]
            case q.Number(value) | q.Text(value) | q.Flag(value):
                return value
            case q.Period(first):
                return first
            case q.DateBucket(unit, column):
                return (moment := self.value(column, rows)) and bucket(unit, day_of(moment))
            case q.DatePart(part, column):
                moment = self.value(column, rows)
                return (
                    moment
                    and {
                        "month": moment.month,
                        "weekday": moment.isoweekday(),
                        "hour": getattr(moment, "hour", 0),
                    }[part]
                )
            case q.Arithmetic(operation, left, right):
                left, right = self.value(left, rows), self.value(right, rows)
                if left is None or right is None or (operation == "/" and right == 0):
                    return None
                return (
                    (day_of(left) - right).days
                    if isinstance(left, date)
                    else OPERATORS[operation](left, right)
                )

    def holds(self, node, rows):
        """True, False, or None for unknown."""
        match node:
            case None:
                return True
            case q.And(parts):
                return all_hold([self.holds(part, rows) for part in parts])
            case q.Or(parts):
                return negated(all_hold([negated(self.holds(part, rows)) for part in parts]))
        if any(map(rows.lacks_a_child_row, named_tables(node))):
            return None
        return (
            negated(self.passes(node.condition, rows)) if isinstance(node, q.Not) else self.passes(node, rows)
        )

    def passes(self, test, rows):
        if isinstance(test, q.Related):
            return self.has_related(test, rows[test.owner])
        left = self.value(test.left, rows)
        match test:
            case q.Missing():
                return left is None
            case q.InQuery(_, query):
                return left in self.known_values(query)
            case _ if left is None:
                return None
            case q.Between(_, low, high):
                return low.value <= left <= high.value
            case q.InList(_, values):
                return left in [value.value for value in values]
            case q.TextMatch(_, position, text):
                check = {
                    "contains": str.__contains__,
                    "starts with": str.startswith,
                    "ends with": str.endswith,
                }
                return check[position](left.lower(), text.value.lower())
            case q.Within(_, period):
                return period.first <= day_of(left) <= period.last
            case q.Comparison(_, comparator, q.Period(first, last)):
                side = -1 if day_of(left) < first else int(day_of(left) > last)
                return OPERATORS[comparator](side, 0)
            case q.Comparison(_, comparator, q.Select((item,)) as query):
                values = self.known_values(query)
                if comparator in ("=", "!=") and not isinstance(item, q.Aggregate):
                    return (left in values) == (comparator == "=")
                return all(OPERATORS[comparator](left, value) for value in values) if values else None
            case q.Comparison(_, comparator, right):
                return OPERATORS[comparator](left, self.value(right, rows))

    def has_related(self, related, row):
        path = self.graph.join_tree((related.owner, related.table))
        near = self.related(row, path.steps[0]) if path.steps else [row]
        first = path.tables[bool(path.steps)]
        found = self.matching(first, q.Rows(first), related.where, (related.table,))
        return any(each[first] is other for each in found for other in near)

    def known_values(self, select):
        (item,) = select.items
        if isinstance(item, q.Aggregate):
            values = [self.total(item, select.where)]
        else:
            values = [self.value(item, each) for each in self.matching(item.table, item, select.where)]
        return [value for value in values if value is not None]

    def total(self, aggregate, where):
        (table,) = named_tables(aggregate.argument)
        return self.aggregate(aggregate, self.matching(table, aggregate, where))

    def aggregate(self, aggregate, combinations):
        """Over each row of the aggregate's table once."""
        (table,) = named_tables(aggregate.argument)
        chosen = {
            id(each[table]): each
            for each in combinations
            if each[table] and self.holds(aggregate.where, each)
        }
        if isinstance(aggregate.argument, q.Rows):
            return len(chosen)
        values = [self.value(aggregate.argument, each) for each in chosen.values()]
        values = [value for value in (set(values) if aggregate.distinct else values) if value is not None]
        if aggregate.function == "count":
            return len(values)
        if not values:
            return 0 if aggregate.function == "sum" and aggregate.where else None
        return FUNCTIONS[aggregate.function](values)
