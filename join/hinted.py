"""Applying hints to a schema, and checking that everything they name is real."""

from __future__ import annotations

from dataclasses import replace
from typing import NoReturn

import sqlglot
from sqlglot import exp

from sketchsql.data.errors import InputError
from sketchsql.data.hints import ALL_COLUMNS, Definition, Hints
from sketchsql.data.schema import Column, ColumnType, ForeignKey, Schema, Table
from sketchsql.data.suggest import did_you_mean
from sketchsql.join.evidence import Evidence
from sketchsql.join.roles import with_roles


class HintedSchema:
    """The steps are separate because inference and roles come between them."""

    def __init__(self, schema: Schema, hints: Hints, evidence: Evidence) -> None:
        self._evidence = evidence
        self._hints = hints
        self._schema = schema

    def with_added_keys(self, schema: Schema) -> Schema:
        added = (self._added_key(key) for key in self._hints.added_keys)
        return replace(schema, foreign_keys=tuple(dict.fromkeys((*schema.foreign_keys, *added))))

    def without_forbidden_keys(self, schema: Schema) -> Schema:
        keys = schema.foreign_keys
        for hint in self._hints.forbidden_keys:
            table = self._table(hint.table, "forbid_keys")
            columns = self._columns(table, hint.columns, "forbid_keys")
            target = self._table(hint.target, "forbid_keys") if hint.target else None
            target_columns = self._columns(target, hint.target_columns, "forbid_keys") if target else ()
            keys = tuple(
                key
                for key in keys
                if (key.table, set(key.columns)) != (table.name, set(columns))
                or (target and key.target != target.name)
                or (target_columns and set(key.target_columns) != set(target_columns))
            )
        return replace(schema, foreign_keys=keys)

    def with_columns(self, schema: Schema) -> Schema:
        """Adds the synonyms of columns, and a column for each measure and filter."""
        if not (self._hints.measures or self._hints.filters or self._hints.column_synonyms):
            return schema
        columns = {table.name: {c.name: c for c in table.columns} for table in schema.tables}
        kinds = ((self._hints.measures, ColumnType.NUMBER), (self._hints.filters, ColumnType.BOOLEAN))
        for definitions, kind in kinds:
            for named in definitions:
                table = self._table(named.table, f'"{named.name}"')
                if named.name.lower() in map(str.lower, columns[table.name]):
                    self._fail(f'"{named.name}"', f'"{table.name}" already has a column of that name.')
                columns[table.name][named.name] = Column(
                    named.name, kind, synonyms=named.synonyms, definition=named.sql
                )
        self._schema = _with_columns(schema, columns)
        for named in (*self._hints.measures, *self._hints.filters):
            self._check_definition(named)
        for (table_name, name), synonyms in self._hints.column_synonyms.items():
            table = self._table(table_name, "columns")
            column = columns[table.name][self._columns(table, (name,), "columns")[0]]
            columns[table.name][column.name] = replace(column, synonyms=(*column.synonyms, *synonyms))
        return _with_columns(schema, columns)

    def with_table_synonyms(self, schema: Schema) -> Schema:
        """Roles may have synonyms too, so this comes last."""
        self._schema = schema
        synonyms = {self._table(name, "tables").name: own for name, own in self._hints.table_synonyms.items()}
        tables = (
            replace(table, synonyms=(*table.synonyms, *own)) if (own := synonyms.get(table.name)) else table
            for table in schema.tables
        )
        return replace(schema, tables=tuple(tables))

    def check_values(self) -> None:
        for (table_name, name), values in self._hints.value_synonyms.items():
            table = self._table(table_name, "values")
            columns = self._columns(table, (name,), "values")
            sample = [cell for (cell,) in self._evidence.values(table, columns)]
            # Flags and numbers have no one spelling to look for.
            if sample and table.column(name).type is ColumnType.TEXT:
                absent = self._evidence.absent(table, columns, {(value,): (value,) for value in values})
                for (value,) in absent or ():
                    cause = f'no row has "{value}" in {table.name}.{columns[0]}.'
                    self._fail("values", cause + did_you_mean(value, sample))

    def _added_key(self, hint: ForeignKey) -> ForeignKey:
        table, target = self._table(hint.table, "add_keys"), self._table(hint.target, "add_keys")
        columns = self._columns(table, hint.columns, "add_keys")
        target_columns = self._columns(target, hint.target_columns, "add_keys") or target.primary_key
        place = f'add_keys of "{table.name}"'
        if not target_columns:
            self._fail(place, f'"{target.name}" has no primary key, so name its column with `to`.')
        if len(columns) != len(target_columns):
            self._fail(place, f"({', '.join(columns)}) and ({', '.join(target_columns)}) differ in number.")
        if (table, columns) == (target, target_columns):
            self._fail(place, "a column cannot refer to itself.")
        return ForeignKey(table.name, columns, target.name, target_columns)

    def _check_definition(self, named: Definition) -> None:
        place = f'"{named.name}"'
        try:
            tree = sqlglot.parse_one(named.sql, read=self._evidence.dialect, into=exp.Condition)
        except (sqlglot.errors.SqlglotError, RecursionError):
            self._fail(place, f"cannot read this as one SQL expression: {named.sql}")
        own = self._table(named.table, place)
        sources = {t.alias_or_name.lower(): self._table(t.name, place) for t in tree.find_all(exp.Table)}
        for column in tree.find_all(exp.Column):
            if column.table:
                tables = [sources.get(column.table.lower()) or self._table(column.table, place)]
            else:
                tables = [own, *sources.values()]
            if not column.is_star and not any(table.find(column.name) for table in tables):
                self._columns(tables[0], (column.name,), place)

    def _table(self, name: str, place: str) -> Table:
        if (table := self._schema.find(name)) is None:
            self._fail_if_hidden(name, ALL_COLUMNS, place)
            if role := with_roles(self._schema).find(name):
                self._fail(place, f'"{name}" is a role, so put this hint under "{role.role_of}".')
            known = (table.name for table in self._schema.tables)
            self._fail(place, f'there is no table "{name}".{did_you_mean(name, known)}')
        return table

    def _columns(self, table: Table, names: tuple[str, ...], place: str) -> tuple[str, ...]:
        for name in names:
            if table.find(name) is None:
                self._fail_if_hidden(table.name, name, place)
                known = (column.name for column in table.columns)
                self._fail(place, f'"{table.name}" has no column "{name}".{did_you_mean(name, known)}')
        return tuple(table.column(name).name for name in names)

    def _fail_if_hidden(self, table: str, column: str, place: str) -> None:
        if (table.lower(), column.lower()) in {(t.lower(), c.lower()) for t, c in self._hints.hidden}:
            name = table if column == ALL_COLUMNS else f"{table}.{column}"
            self._fail(place, f'"{name}" is hidden, so no other hint can use it.')

    def _fail(self, place: str, cause: str) -> NoReturn:
        raise InputError(f"{self._hints.origin}, {place}: {cause}")


def _with_columns(schema: Schema, columns: dict[str, dict[str, Column]]) -> Schema:
    tables = (replace(table, columns=tuple(columns[table.name].values())) for table in schema.tables)
    return replace(schema, tables=tuple(tables))
