"""What the cells say about keys. Every query is bounded in rows or in time."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal
from itertools import islice

from sqlglot import exp

from sketchsql.data.database import Database, Row
from sketchsql.data.errors import QueryFailed
from sketchsql.data.schema import Table

SAMPLE_ROWS = 1000
PROBED_VALUES = 100
UNIQUE_ROWS = 1_000_000
"""How many rows are checked for repeats, on engines that cannot check them all in a moment."""
TABLE_SECONDS = 10.0
VIEW_SECONDS = 1.0

Value = tuple[str, ...]


class Evidence:
    """Each answer is None where there are no rows to tell by."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.dialect = database.dialect
        self._samples: dict[tuple[str, tuple[str, ...]], list[Row]] = {}
        self._values: dict[tuple[str, tuple[str, ...]], dict[Value, Row]] = {}
        self._unique: dict[tuple[str, tuple[str, ...]], bool | None] = {}
        self._unreadable: set[str] = set()

    def values(self, table: Table, columns: tuple[str, ...]) -> dict[Value, Row]:
        """The distinct values in the sample, each under a spelling that ignores how it is stored."""
        if (table.name, columns) not in self._values:
            rows = (row for row in self._sample(table, columns) if "" not in row)
            self._values[table.name, columns] = {tuple(map(_spelling, row)): row for row in rows}
        return self._values[table.name, columns]

    def is_unique(self, table: Table, columns: tuple[str, ...]) -> bool | None:
        """Whether no value occurs twice. Missing values are not looked at."""
        if (table.name, columns) not in self._unique:
            self._unique[table.name, columns] = self._check_unique(table, columns)
        return self._unique[table.name, columns]

    def has_missing(self, table: Table, column: str) -> bool:
        first_rows = _select(table, (column,)).limit(SAMPLE_ROWS).subquery("sample")
        query = exp.select("1").from_(first_rows).where(_column(column).is_(exp.null())).limit(1)
        return bool(self._run(table, query))

    def containment(
        self, table: Table, columns: tuple[str, ...], target: Table, target_columns: tuple[str, ...]
    ) -> float | None:
        """The share of a sample of the columns' distinct values that the target holds."""
        values = self.values(table, columns)
        if not values or not self.values(target, target_columns):
            return None
        stride = -(-len(values) // PROBED_VALUES)
        probes = dict(islice(values.items(), 0, None, stride))
        absent = self.absent(target, target_columns, probes)
        return None if absent is None else 1 - len(absent) / len(probes)

    def absent(self, table: Table, columns: tuple[str, ...], probes: dict[Value, Row]) -> set[Value] | None:
        """Those of the probes that no row holds. The table is searched only for what its sample lacks."""
        absent = probes.keys() - self.values(table, columns).keys()
        if absent and len(self._sample(table, columns)) == SAMPLE_ROWS:
            cells = zip(*(probes[value] for value in sorted(absent)), strict=True)
            tests = [
                _column(name).isin(*map(_literal, own)) for name, own in zip(columns, cells, strict=True)
            ]
            rows = self._run(table, _select(table, columns).distinct().where(*tests))
            return None if rows is None else absent - {tuple(map(_spelling, row)) for row in rows}
        return None if table.name in self._unreadable or not self._database.has_rows else absent

    def _check_unique(self, table: Table, columns: tuple[str, ...]) -> bool | None:
        sample = self._sample(table, columns)
        if len(sample) < SAMPLE_ROWS or len(self.values(table, columns)) < len(sample):
            return len(self.values(table, columns)) == len(sample) if sample else None
        rows = _present(table, columns)
        rows = rows if self._database.dialect == "duckdb" else rows.limit(UNIQUE_ROWS)
        repeats = exp.select("1").from_(rows.subquery("sample")).group_by(*map(_column, columns))
        return not self._run(table, repeats.having("count(*) > 1").limit(1))

    def _sample(self, table: Table, columns: tuple[str, ...]) -> list[Row]:
        if (table.name, columns) not in self._samples:
            rows = self._database.has_rows and self._run(table, _present(table, columns).limit(SAMPLE_ROWS))
            self._samples[table.name, columns] = rows or []
        return self._samples[table.name, columns]

    def _run(self, table: Table, query: exp.Select) -> list[Row] | None:
        if table.name in self._unreadable:
            return None
        try:
            seconds = VIEW_SECONDS if table.is_view else TABLE_SECONDS
            return self._database.run(query.sql(self._database.dialect, copy=False), timeout=seconds).rows
        except QueryFailed:
            # A slow view, or a table that this user may not read, is judged by its names alone.
            self._unreadable.add(table.name)
            return None


def _column(name: str) -> exp.Column:
    return exp.column(name, quoted=True)


def _select(table: Table, columns: Sequence[str]) -> exp.Select:
    source = exp.table_(table.stored_name or table.name, db=table.namespace, quoted=True)
    return exp.select(*map(_column, columns)).from_(source, copy=False)


def _present(table: Table, columns: Sequence[str]) -> exp.Select:
    tests = (_column(name).is_(exp.null()).not_(copy=False) for name in columns)
    return _select(table, columns).where(*tests, copy=False)


def _literal(cell: object) -> exp.Expression:
    is_number = isinstance(cell, int | float | Decimal) and Decimal(cell).is_finite()
    return exp.Literal.number(_spelling(cell)) if is_number else exp.Literal.string(str(cell))


def _spelling(cell: object) -> str:
    if isinstance(cell, float | Decimal) and Decimal(cell).is_finite() and cell == int(cell):
        return str(int(cell))
    return str(cell)
