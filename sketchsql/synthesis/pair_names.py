"""From the names in a written pair, which are a blueprint's, to those of one styled database."""

from __future__ import annotations

import re
from typing import Any

from sketchsql.data.schema import Schema
from sketchsql.query import tree as q
from sketchsql.synthesis.blueprints import PRIMARY_KEY
from sketchsql.synthesis.schemas import Business


class PairNames:
    """A source is a blueprint's table, or a role called after its key: "manager" for `manager_id`."""

    def __init__(self, business: Business, schema: Schema, shorthand: str) -> None:
        self._business = business
        self._style = style = business.style
        tables = business.blueprint.tables
        self._sources = {name: (plan, style.table_name(plan)) for name, plan in tables.items()}
        roles = {
            (k.table, *k.columns): k.target for k in schema.foreign_keys if schema.table(k.target).role_of
        }
        for plan in tables.values():
            for column in plan.columns.values():
                if column.kind == "key" and (
                    role := roles.get((style.table_name(plan), style.column_name(plan, column.name)))
                ):
                    self._sources[column.name.removesuffix("_id")] = tables[column.arguments[0]], role
        hints = business.hints
        self._measures = {q.Column(d.table, d.name) for d in hints.measures} if hints else set()
        self._defined = {d.name: d.table for d in (*hints.measures, *hints.filters)} if hints else {}
        words = re.findall(r"(?<![.\w])\w+", re.sub(r"'.*?'", "", shorthand))
        self._mentioned = {w for w in words if w in tables} | {
            h[0] for w in words if len(h := self._holders(w)) == 1
        }

    def table(self, source: str) -> str:
        return self._sources[source][1]

    def column(self, name: str, source: str) -> q.Column:
        plan, table = self._sources[source]
        return q.Column(table, self._style.column_name(plan, plan.columns[name].name))

    def resolve(self, name: str, source: str = "") -> q.Column | q.Rows:
        if source:
            return q.Rows(self.table(source)) if name == "*" else self.column(name, source)
        if name in self._sources:
            return q.Rows(self.table(name))
        if name in self._defined:
            return q.Column(self._defined[name], name)
        holders = self._holders(name)
        meant = holders if len(holders) == 1 else [table for table in holders if table in self._mentioned]
        if len(meant) != 1:
            raise ValueError(f"{name} must name one column, and is in {holders or 'no table'}.")
        return self.column(name, meant[0])

    def display(self, source: str) -> tuple[q.Column, ...]:
        return tuple(self.column(name, source) for name in self._sources[source][0].display_columns)

    def label(self, source: str) -> tuple[q.Column, ...]:
        """The display columns, or else a reference such as a plate, or else the primary key."""
        codes = (column.name for column in self._sources[source][0].columns.values() if column.kind == "code")
        return self.display(source) or (self.column(next(codes, PRIMARY_KEY), source),)

    def is_measure(self, expression: q.Expression) -> bool:
        return expression in self._measures

    def cells(self, column: q.Column) -> list[Any]:
        plan = next(plan for plan, table in self._sources.values() if table == column.table)
        name = next(name for name in plan.columns if self._style.column_name(plan, name) == column.name)
        return self._business.cells[plan.name][name]

    def _holders(self, column: str) -> list[str]:
        return [name for name, plan in self._business.blueprint.tables.items() if column in plan.columns]
