"""A Query in plain English, so that someone who reads no SQL can check what was asked."""

from __future__ import annotations

from calendar import day_name, month_name, monthrange
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date

from sketchsql.data.names import singular, split_identifier
from sketchsql.data.schema import ColumnType, Schema
from sketchsql.query import tree as q
from sketchsql.query.calendar import DEFAULT_CALENDAR, Calendar
from sketchsql.query.walk import has_aggregate, named_tables, walk
from sketchsql.query.wanted_rows import with_counts_above_zero
from sketchsql.query.writer.facts import type_of

_FUNCTIONS = {
    q.Function.COUNT: "number",
    q.Function.SUM: "total",
    q.Function.AVG: "average",
    q.Function.MIN: "lowest",
    q.Function.MAX: "highest",
    q.Function.MEDIAN: "median",
}
_FOR_DATES = {"lowest": "earliest", "highest": "latest"}
_OPERATIONS = {"+": "plus", "-": "minus", "*": "times", "/": "divided by"}
_COMPARATORS = {
    "=": "is",
    "!=": "is not",
    "<": "is below",
    "<=": "is at most",
    ">": "is above",
    ">=": "is at least",
}
_DATE_COMPARATORS = {"<": "is before", "<=": "is no later than", ">": "is after", ">=": "is no earlier than"}
_PARTS = {q.Part.MONTH: "month of the year", q.Part.WEEKDAY: "weekday", q.Part.HOUR: "hour"}
_NOT_AT = {
    q.Position.CONTAINS: "does not contain",
    q.Position.STARTS: "does not start with",
    q.Position.ENDS: "does not end with",
}
_SET_OPERATORS = {"union": "together with", "intersect": "that are also among", "except": "except"}


def describe(query: q.Query, schema: Schema, calendar: Calendar = DEFAULT_CALENDAR) -> str:
    """Give it the query before named measures and filters are expanded, so that it calls them by name."""
    nodes = list(walk(query))
    remarks = []
    if any(isinstance(node, q.Column) and schema.column(node.table, node.name).zoned for node in nodes):
        remarks.append(f"times are in {calendar.zone_name}")
    if any(isinstance(node, q.DateBucket) and node.unit is q.Unit.WEEK for node in nodes):
        remarks.append(f"weeks start on {day_name[calendar.week_start - 1]}")
    text = _Reader(schema).query(query)
    return f"{text} ({'; '.join(remarks)})" if remarks else text


@dataclass(frozen=True)
class _Reader:
    schema: Schema
    subject: str | None = None
    """The table whose columns need no table's name before them."""

    def query(self, query: q.Query) -> str:
        match query:
            case q.Select():
                tables = named_tables(replace(query, tables=()))
                return replace(self, subject=tables[0] if len(tables) == 1 else None).block(query)
            case q.Compound(operator, left, right):
                return f"{self.query(left)}; {_SET_OPERATORS[operator]} {self.query(right)}"
            case q.Summary(functions, source):
                return f"{_listed(_FUNCTIONS[function] for function in functions)} of ({self.query(source)})"

    def shown(self, select: q.Select) -> str:
        figures = [item for item in select.items if has_aggregate(item) or self._is_named(item)]
        labels = [item for item in select.items if item not in figures]
        # A thing's name says what its figures are per, so its key need not.
        named = {table for item in labels for table in named_tables(item)}
        keys = [key for key in select.group_by if key not in labels]
        keys = [key for key in keys if not (self._is_key(key) and named.issuperset(named_tables(key)))]
        items, groups = (
            (figures, labels + keys) if figures and select.group_by else (list(select.items), keys)
        )

        text = "different " * select.distinct + _listed(map(self.value, items))
        names_rows = any(isinstance(node, q.Rows) for item in items for node in walk(item))
        if self.subject and not names_rows and not all(map(self._is_named, items)):
            text += f" of {_words(self.subject)}"
        if select.tables:
            text += f" with {_listed(map(_words, select.tables))}"
        return f"{text} per {_listed(map(self.group, groups))}" if groups else text

    def block(self, select: q.Select) -> str:
        select = with_counts_above_zero(select)
        clauses = [self.shown(select)]
        if select.where:
            clauses.append(f"where {self.condition(select.where)}")
        if select.having:
            clauses.append(f"keeping those where {self.condition(select.having)}")
        return ", ".join([*clauses, *self.order(select)])

    def order(self, select: q.Select) -> list[str]:
        keys, limit = select.order_by, select.limit
        sorts = [f"{self.value(key.expression)} ({self._end(key)} first)" for key in keys]
        if not limit:
            return [f"sorted by {', then '.join(sorts)}"] if keys else []
        each = f" for each {self.group(limit.per)}" if limit.per else ""
        if not keys:
            return [f"first {limit.count}{each}"]
        if self._end(keys[0]) in "AZ":
            return [f"first {limit.count} by {', then '.join(sorts)}{each}"]
        by = ", then ".join([self.value(keys[0].expression), *sorts[1:]])
        if limit.count == 1:
            return [f"with the {self._end(keys[0])} {by}{each}"]
        is_evident = [key.expression for key in keys] == list(filter(has_aggregate, select.items))
        return [f"{self._end(keys[0])} {limit.count}{'' if is_evident else f' by {by}'}{each}"]

    def _end(self, key: q.SortKey) -> str:
        if type_of(key.expression, self.schema) is ColumnType.TEXT and isinstance(key.expression, q.Column):
            return "Z" if key.descending else "A"
        return self._extreme("highest" if key.descending else "lowest", key.expression)

    def _extreme(self, word: str, of: q.Expression) -> str:
        is_date = isinstance(of, q.DateBucket) or type_of(of, self.schema).is_temporal
        return _FOR_DATES.get(word, word) if is_date else word

    def _is_key(self, node: q.Node) -> bool:
        return isinstance(node, q.Column) and (node.name,) == self.schema.table(node.table).primary_key

    def _is_named(self, node: q.Node) -> bool:
        node = node.argument if isinstance(node, q.Aggregate) else node
        return isinstance(node, q.Column) and bool(self.schema.column(node.table, node.name).definition)

    def group(self, key: q.Expression) -> str:
        return _one(key.table) if isinstance(key, q.Column) and self._is_key(key) else self.value(key)

    def value(self, node: q.Expression | q.Literal | q.Query) -> str:
        match node:
            case q.Column(table, name):
                if self._is_named(node):
                    return name
                words, owner = _words(name), _one(table)
                return words if table == self.subject or owner in words else f"{owner} {words}"
            case q.Rows(table):
                return _words(table)
            case q.DateBucket(unit, column):
                return f"{unit} of {self.value(column)}"
            case q.DatePart(part, column):
                return f"{_PARTS[part]} of {self.value(column)}"
            case q.Aggregate():
                return self.aggregate(node)
            case q.Arithmetic():
                return self.arithmetic(node)
            case q.Text(text, others):
                return f'"{text}"' + (f" (in {len(others) + 1} spellings)" if others else "")
            case q.Flag(yes):
                return "yes" if yes else "no"
            case q.Number(number):
                return f"{number:,}" if abs(number) >= 10_000 else str(number)
            case q.Period(first, last):
                return _period(first, last)
        return f"({self.query(node)})"

    def aggregate(self, node: q.Aggregate) -> str:
        argument, word = self._operand(node.argument), self._extreme(_FUNCTIONS[node.function], node.argument)
        if node.function is q.Function.COUNT:
            values = "" if isinstance(node.argument, q.Rows) else " values"
            text = f"number of {'different ' * node.distinct}{argument}{values}"
        elif node.function is q.Function.SUM and (self._is_named(node) or "total" in argument.split()):
            text = argument if self._is_named(node) else f"sum of {argument}"
        else:
            text = f"{word} {'of different ' * node.distinct}{argument}"
        text = f"overall {text}" if node.overall else text
        return f"{text} (where {self.condition(node.where)})" if node.where else text

    def arithmetic(self, node: q.Arithmetic) -> str:
        match node:
            case q.Arithmetic(
                q.Operation.DIVIDE, q.Arithmetic(q.Operation.MULTIPLY, q.Number(100), part), whole
            ):
                return f"{self._operand(part)} as a percentage of {self._operand(whole)}"
        left, right = self._operand(node.left), self._operand(node.right)
        dated = [type_of(side, self.schema).is_temporal for side in (node.left, node.right)]
        if all(dated) and node.operation is q.Operation.SUBTRACT:
            return f"days from {right} to {left}"
        return f"{left} {_OPERATIONS[node.operation]} {right}" + " days" * (dated == [True, False])

    def _operand(self, node: q.Expression) -> str:
        return f"({self.value(node)})" if isinstance(node, q.Arithmetic) else self.value(node)

    def condition(self, node: q.Condition) -> str:
        match node:
            case q.And(parts) | q.Or(parts):
                texts = (
                    f"({self.condition(p)})" if isinstance(p, q.And | q.Or) else self.condition(p)
                    for p in parts
                )
                return (" and " if isinstance(node, q.And) else " or ").join(texts)
            case q.Not(test):
                return self.test(test, negated=True)
        return self.test(node, negated=False)

    def test(self, node: q.Test, negated: bool) -> str:
        if isinstance(node, q.Related):
            inside = replace(self, subject=node.table)
            meeting = f" (where {inside.condition(node.where)})" if node.where else ""
            return f"the {_one(node.owner)} has {'no ' * negated}{_words(node.table)}{meeting}"
        left, verb = self.value(node.left), "is not" if negated else "is"
        match node:
            case q.Comparison():
                return self.comparison(node)
            case q.Between(_, low, high):
                return (
                    f"{left} {verb} from {self._against(node.left, low)} to {self._against(node.left, high)}"
                )
            case q.TextMatch(_, position, text):
                return f'{left} {_NOT_AT[position] if negated else position} "{text.value}"'
            case q.InList(_, values):
                return f"{left} {verb} {_listed((self._against(node.left, value) for value in values), 'or')}"
            case q.InQuery(_, query):
                return f"{left} {verb} among {self.value(query)}"
            case q.Missing():
                return f"{left} {verb} missing"
            case q.Within(_, period):
                return f"{left} {verb} {'on' if period.first == period.last else 'in'} {self.value(period)}"

    def comparison(self, node: q.Comparison) -> str:
        left, comparator, right = node.left, node.comparator, node.right
        if comparator in (q.Comparator.EQ, q.Comparator.NE):
            negated = comparator is q.Comparator.NE
            if isinstance(right, q.Period):
                return self.test(q.Within(left, right), negated)
            if isinstance(right, q.Flag) and self._is_named(left):
                return f"it is {'not ' * (negated == right.value)}{self.value(left)}"
        if isinstance(right, q.Period) and comparator in (q.Comparator.GE, q.Comparator.LE):
            within = self.test(q.Within(left, right), negated=False)
            return f"{within} or {'later' if comparator is q.Comparator.GE else 'earlier'}"
        is_date = isinstance(right, q.Period) or type_of(left, self.schema).is_temporal
        verb = (_COMPARATORS | _DATE_COMPARATORS if is_date else _COMPARATORS)[comparator]
        return f"{self.value(left)} {verb} {self._against(left, right)}"

    def _against(self, left: q.Expression, right: q.Literal | q.Expression | q.Query) -> str:
        match left, right:
            case q.DatePart(q.Part.MONTH), q.Number(int(number)) if 1 <= number <= 12:
                return month_name[number]
            case q.DatePart(q.Part.WEEKDAY), q.Number(int(number)) if 1 <= number <= 7:
                return day_name[number - 1]
        return self.value(right)


def _period(first: date, last: date) -> str:
    if first == last:
        return first.isoformat()
    if first.year == last.year and first.day == 1 and last.day == monthrange(last.year, last.month)[1]:
        months = last.month - first.month + 1
        if months == 12:
            return str(first.year)
        if months == 3 and last.month % 3 == 0:
            return f"Q{last.month // 3} {first.year}"
        if months == 1:
            return f"{month_name[first.month]} {first.year}"
    return f"{first} to {last}"


def _words(name: str) -> str:
    return " ".join(split_identifier(name)) or name


def _one(table: str) -> str:
    *others, last = _words(table).split(" ")
    return " ".join([*others, singular(last)])


def _listed(texts: Iterable[str], connector: str = "and") -> str:
    *others, last = texts
    return f"{', '.join(others)} {connector} {last}" if others else last
