"""What a database holds: tables, typed columns and keys."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property


class ColumnType(StrEnum):
    """What a column's cells mean, however they are stored."""

    TEXT = "text"
    NUMBER = "number"
    DATE = "date"
    TIMESTAMP = "timestamp"
    BOOLEAN = "boolean"
    OTHER = "other"

    @property
    def is_temporal(self) -> bool:
        return self in (ColumnType.DATE, ColumnType.TIMESTAMP)


@dataclass(frozen=True)
class Column:
    name: str
    type: ColumnType = ColumnType.TEXT
    declared_type: str = ""
    nullable: bool = True
    unique: bool = False
    stored_as_text: bool = False
    """Numbers or dates that the engine holds as text, so comparing them takes a conversion."""
    date_format: str | None = None
    """How a date is stored, if neither natively nor as ISO text: a strptime pattern, or "unix"."""
    zoned: bool = False
    """A timestamp that denotes an instant, so its day depends on the time zone."""
    flag_values: tuple[tuple[str | int, ...], tuple[str | int, ...]] | None = None
    """The stored spellings of yes and of no, for a BOOLEAN column that is not natively one."""
    label: str | None = None
    """The readable name that Spider's tables.json gives. Users' databases have none."""
    synonyms: tuple[str, ...] = ()
    definition: str | None = None
    """The SQL of a named measure (NUMBER) or filter (BOOLEAN). Such a column is not in the database."""
    has_placeholders: bool = False
    """Some cells of a column of ISO dates hold no date, such as "" or "n/a"."""


@dataclass(frozen=True)
class Table:
    name: str
    """Unique in its schema. Queries and keys refer to the table by it."""
    columns: tuple[Column, ...]
    primary_key: tuple[str, ...] = ()
    stored_name: str | None = None
    """The name in the database, where it differs: for a role, or a name that two namespaces share."""
    namespace: str | None = None
    is_view: bool = False
    role_of: str | None = None
    """The table that this one is a named copy of, as "manager" is of "employee"."""
    label: str | None = None
    synonyms: tuple[str, ...] = ()
    primary_key_inferred: bool = False

    @cached_property
    def _columns_by_name(self) -> dict[str, Column]:
        return {c.name.lower(): c for c in self.columns} | {c.name: c for c in self.columns}

    def find(self, name: str) -> Column | None:
        """The column of that name, in any letter case; the exact spelling wins."""
        return self._columns_by_name.get(name) or self._columns_by_name.get(name.lower())

    def column(self, name: str) -> Column:
        if (column := self.find(name)) is None:
            raise KeyError(f"{self.name}.{name}")
        return column


@dataclass(frozen=True)
class ForeignKey:
    """`table.columns` refers to `target.target_columns`: many rows to one."""

    table: str
    columns: tuple[str, ...]
    target: str
    target_columns: tuple[str, ...]
    inferred: bool = False
    target_repeats: bool = field(default=False, compare=False)
    """The target's columns turn out not to be unique, which SQLite and MySQL allow."""

    def to_json(self) -> dict[str, object]:
        return {
            "table": self.table,
            "columns": list(self.columns),
            "target": self.target,
            "target_columns": list(self.target_columns),
            "inferred": self.inferred,
        }


@dataclass(frozen=True)
class Schema:
    name: str
    tables: tuple[Table, ...]
    foreign_keys: tuple[ForeignKey, ...] = ()

    @cached_property
    def _tables_by_name(self) -> dict[str, Table]:
        return {t.name.lower(): t for t in self.tables} | {t.name: t for t in self.tables}

    def find(self, name: str) -> Table | None:
        """The table of that name, in any letter case; the exact spelling wins."""
        return self._tables_by_name.get(name) or self._tables_by_name.get(name.lower())

    def table(self, name: str) -> Table:
        if (table := self.find(name)) is None:
            raise KeyError(name)
        return table

    def column(self, table: str, name: str) -> Column:
        return self.table(table).column(name)

    def columns(self) -> Iterator[tuple[Table, Column]]:
        return ((table, column) for table in self.tables for column in table.columns)
