"""What the cells say about keys. Every query is bounded in rows or in time."""

from __future__ import annotations

import time
from collections.abc import Sequence
from decimal import Decimal
from itertools import islice
from typing import TypeAlias

from sqlglot import exp

from sketchsql.data.database import Database, Row
from sketchsql.data.errors import QueryFailed
from sketchsql.data.findings import Findings
from sketchsql.data.quoting import quote, quote_table
from sketchsql.data.schema import Table

GLANCE_ROWS = 40
FEWEST_SAMPLE_ROWS, MOST_SAMPLE_ROWS = 100, 1000
SAMPLE_BUDGET = 100_000
"""Rows, shared among the tables."""
PROBED_VALUES = 100
UNIQUE_ROWS = 1_000_000
"""How many rows are checked for repeats, on engines that cannot check them all in a moment."""
TABLE_SECONDS, VIEW_SECONDS = 10.0, 0.5
SCAN_SECONDS = 20.0
"""For all the checks that go beyond a sample. Once it is spent, the remaining keys are judged by name."""

Value: TypeAlias = tuple[str, ...]
"""The cells of a key, spelt so that 7, 7.0 and "7" are equal."""


class Evidence:
    """An answer is None where there are no rows to tell by."""

    def __init__(self, database: Database) -> None:
        self.dialect = database.dialect
        self._database = database
        share = SAMPLE_BUDGET // max(len(database.schema.tables), 1)
        self.sample_rows = min(MOST_SAMPLE_ROWS, max(FEWEST_SAMPLE_ROWS, share))
        self._scan_seconds_left = SCAN_SECONDS
        self.findings = Findings(database)
        self._samples: dict[tuple[str, tuple[str, ...]], list[Row]] = {}
        self._values: dict[tuple[str, tuple[str, ...]], dict[Value, Row]] = {}
        self._unreadable: set[str] = set()

    def glance(self, table: Table, columns: Sequence[str]) -> dict[str, set[Value]]:
        """A few values of each column, for the price of one query."""
        rows = self._run(table, f"{self._select(table, columns)} LIMIT {GLANCE_ROWS}") or ()
        return {name: {(_spelling(row[i]),) for row in rows} for i, name in enumerate(columns)}

    def values(self, table: Table, columns: tuple[str, ...]) -> dict[Value, Row]:
        """The distinct values in the table's first rows, with the cells that hold them."""
        if (table.name, columns) not in self._values:
            rows = filter(_is_present, self._sample(table, columns))
            self._values[table.name, columns] = {tuple(map(_spelling, row)): row for row in rows}
        return self._values[table.name, columns]

    def has_missing(self, table: Table, columns: tuple[str, ...]) -> bool:
        return not all(map(_is_present, self._sample(table, columns)))

    def is_unique(self, table: Table, columns: tuple[str, ...]) -> bool | None:
        """Whether no value occurs twice. Missing values do not count."""
        sample = self._sample(table, columns)
        unique = len(self.values(table, columns)) == sum(map(_is_present, sample))
        if not unique or len(sample) < self.sample_rows:
            return unique if sample else None
        names = [quote(name, self.dialect) for name in columns]
        limit = "" if self.dialect == "duckdb" else f" LIMIT {UNIQUE_ROWS}"
        sql = (
            f"SELECT 1 FROM ({self._select(table, columns)}{limit}) AS cells"
            f" WHERE {' AND '.join(f'{name} IS NOT NULL' for name in names)}"
            f" GROUP BY {', '.join(names)} HAVING count(*) > 1 LIMIT 1"
        )
        return self.findings.recall(
            sql, lambda: None if (rows := self._scan(table, sql)) is None else not rows
        )

    def containment(
        self, table: Table, columns: tuple[str, ...], target: Table, target_columns: tuple[str, ...]
    ) -> float | None:
        """The share of a sample of the columns' distinct values that the target holds."""
        values = self.values(table, columns)
        if not values or not self._sample(target, target_columns):
            return None
        stride = -(-len(values) // PROBED_VALUES)
        probes = dict(islice(values.items(), 0, None, stride))
        absent = self.absent(target, target_columns, probes)
        return None if absent is None else 1 - len(absent) / len(probes)

    def absent(self, table: Table, columns: tuple[str, ...], probes: dict[Value, Row]) -> list[Value] | None:
        """Those of the probes that no row holds. The table is searched only for what its sample lacks."""
        unseen = sorted(probes.keys() - self.values(table, columns).keys())
        if not unseen or len(self._sample(table, columns)) < self.sample_rows:
            return unseen
        lists = (", ".join(self._literal(probes[value][i]) for value in unseen) for i in range(len(columns)))
        tests = (f"{quote(name, self.dialect)} IN ({own})" for name, own in zip(columns, lists, strict=True))
        sql = f"{self._select(table, columns, 'SELECT DISTINCT')} WHERE {' AND '.join(tests)}"

        def search() -> list[bool] | None:
            if (rows := self._scan(table, sql)) is None:
                return None
            held = {tuple(map(_spelling, row)) for row in rows}
            return [value in held for value in unseen]

        found = self.findings.recall(sql, search)
        return (
            None if found is None else [value for value, held in zip(unseen, found, strict=True) if not held]
        )

    def _sample(self, table: Table, columns: tuple[str, ...]) -> list[Row]:
        if (table.name, columns) not in self._samples:
            rows = self._run(table, f"{self._select(table, columns)} LIMIT {self.sample_rows}")
            self._samples[table.name, columns] = rows or []
        return self._samples[table.name, columns]

    def _select(self, table: Table, columns: Sequence[str], verb: str = "SELECT") -> str:
        names = ", ".join(quote(name, self.dialect) for name in columns)
        return f"{verb} {names} FROM {quote_table(table, self.dialect)}"

    def _literal(self, cell: object) -> str:
        return _spelling(cell) if _is_number(cell) else exp.Literal.string(str(cell)).sql(self.dialect)

    def _scan(self, table: Table, sql: str) -> list[Row] | None:
        start = time.monotonic()
        rows = self._run(table, sql) if self._scan_seconds_left > 0 else None
        self._scan_seconds_left -= time.monotonic() - start
        return rows

    def _run(self, table: Table, sql: str) -> list[Row] | None:
        if not self._database.has_rows or table.name in self._unreadable:
            return None
        try:
            return self._database.run(sql, timeout=VIEW_SECONDS if table.is_view else TABLE_SECONDS).rows
        except QueryFailed:
            # A slow view, or a table that this user may not read, is judged by its names from here on.
            self._unreadable.add(table.name)
            return None


def _is_present(row: Row) -> bool:
    return None not in row and "" not in row


def _is_number(cell: object) -> bool:
    return isinstance(cell, int) or (isinstance(cell, float | Decimal) and Decimal(cell).is_finite())


def _spelling(cell: object) -> str:
    if isinstance(cell, float | Decimal) and _is_number(cell) and cell == int(cell):
        return str(int(cell))
    return str(cell)
