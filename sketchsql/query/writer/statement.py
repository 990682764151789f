"""A whole statement: set operations, summaries, and the aliases that are unique over it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from sketchsql.query import tree as q
from sketchsql.query.walk import named_tables
from sketchsql.query.writer.block import Block
from sketchsql.query.writer.labels import column_names
from sketchsql.query.writer.legal import make_legal
from sketchsql.query.writer.names import identifier, unused
from sketchsql.query.writer.plan import Plan, Setting
from sketchsql.query.writer.render import find_dialect, render
from sketchsql.query.writer.summaries import write_summary
from sketchsql.query.writer.syntax import Sql, literal

_SET_OPERATORS = {
    q.SetOperator.UNION: exp.Union,
    q.SetOperator.INTERSECT: exp.Intersect,
    q.SetOperator.EXCEPT: exp.Except,
}


def write_statement(query: q.Query, setting: Setting) -> str:
    return render(Statement(setting).write(query, is_result=True), setting.dialect)


class Statement:
    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self._aliases: set[str] = set()

    def write(self, query: q.Query, names: Sequence[str] | None = None, is_result: bool = False) -> Sql:
        """`names`, if given, are those of the query's columns."""
        query = self.setting.rewritten(query)
        match query:
            case q.Select():
                joins = self.setting.graph.join_tree(named_tables(query))
                return self.write_plan(Plan(query, joins, is_result=is_result), names)
            case q.Compound():
                return self._compound(query, names)
        return write_summary(query, self, names)

    def write_plan(self, plan: Plan, names: Sequence[str] | None = None) -> Sql:
        for rewrite in (make_legal, *self.setting.plan_rewrites):
            plan = rewrite(plan, self.setting)
        return Block(plan, self).write_select(names)

    def write_rollup(self, plan: Plan) -> Sql:
        """Its plan is cut from one that has been rewritten already."""
        return Block(plan, self).write_select(self.rollup_names(plan))

    def rollup_names(self, plan: Plan) -> list[str]:
        return column_names(plan.select, self.setting)

    def write_unordered(self, query: q.Query, names: Sequence[str] | None = None) -> Sql:
        """For a query whose order nobody sees. Some engines refuse one there."""
        sql = self.write(query, names)
        if not self.setting.spider_form and not sql.args.get("limit"):
            sql.set("order", None)
        return sql

    def subquery(self, query: q.Query) -> Sql:
        sql = self.write_unordered(query)
        limit_needs_a_table = self.setting.dialect == "mysql" and sql.args.get("limit")
        return exp.Subquery(this=self.enclosed(sql) if limit_needs_a_table else sql)

    def _compound(self, compound: q.Compound, names: Sequence[str] | None) -> Sql:
        result, previous = self._arm(compound.left, names), compound.operator
        while True:
            right = compound.right
            arm = right.left if isinstance(right, q.Compound) else right
            operator = compound.operator
            # Only SQLite reads a chain from the left. Elsewhere INTERSECT binds first.
            if operator is q.SetOperator.INTERSECT is not previous and self.setting.dialect != "sqlite":
                result = self.enclosed(result)
            written = self._arm(arm, None)
            result = _SET_OPERATORS[operator](this=result, expression=written, distinct=True)
            if not isinstance(right, q.Compound):
                result.set("order", self._final_order(arm, written))
                return result
            compound, previous = right, operator

    def _arm(self, arm: q.Select, names: Sequence[str] | None) -> Sql:
        if arm.limit:
            return self.enclosed(self.write_unordered(arm, names or self.distinct_names(arm)))
        select = self.write(replace(arm, order_by=()), names)
        select.set("order", None)
        return select

    def _final_order(self, last: q.Select, written: Sql) -> Sql | None:
        """The last arm's order, if it has no limit, is that of the whole result."""
        items = self.setting.spelled_out(last.items)
        if last.limit or not last.order_by or any(key.expression not in items for key in last.order_by):
            return None
        keys = []
        for key in last.order_by:
            place = items.index(key.expression)
            by_name = (
                self.setting.spider_form and isinstance(key.expression, q.Column) and items == last.items
            )
            value = written.expressions[place].copy() if by_name else literal(place + 1)
            keys.append(self.ordered(value, key.descending))
        return exp.Order(expressions=keys)

    def distinct_names(self, query: q.Select | q.Compound) -> list[str]:
        """A name for each column, as a derived table needs."""
        return column_names(query if isinstance(query, q.Select) else query.left, self.setting)

    def alias(self, table: str) -> str:
        if self.setting.spider_form:
            stem, number = "T", len(self._aliases) + 1
            while self.setting.schema.find(f"T{number}") or f"t{number}" in self._aliases:
                number += 1
            alias = f"{stem}{number}"
        else:
            stem = next((letter for letter in table.lower() if "a" <= letter <= "z"), "t")
            while self.setting.schema.find(alias := unused(stem, self._aliases)):
                self._aliases.add(alias)
        self._aliases.add(alias.lower())
        return alias

    def name(self, name: str) -> Sql:
        return identifier(name, self.setting.dialect)

    def column(self, name: str, table: str | None = None) -> Sql:
        return exp.Column(this=self.name(name), table=self.name(table) if table else None)

    def named(self, value: Sql, name: str) -> Sql:
        if isinstance(value, exp.Column) and value.name == name:
            return value
        return exp.Alias(this=value, alias=self.name(name))

    def derived(self, query: Sql, alias: str) -> Sql:
        return exp.Subquery(this=query, alias=exp.TableAlias(this=self.name(alias)))

    def enclosed(self, query: Sql) -> Sql:
        """The same rows, from a SELECT that has no clause but FROM."""
        return exp.Select(expressions=[exp.Star()], from_=exp.From(this=self.derived(query, self.alias("q"))))

    def ordered(self, value: Sql, descending: bool = False) -> Sql:
        """A sort key that leaves missing values where the engine puts them."""
        ordering = find_dialect(self.setting.dialect).NULL_ORDERING
        nulls_first = ordering == ("nulls_are_large" if descending else "nulls_are_small")
        return exp.Ordered(this=value, desc=descending or None, nulls_first=nulls_first)
