"""Reading the distinct values of a source's columns, within limits of size and time."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice

from sketchsql.data.database import Database, Row
from sketchsql.data.errors import QueryFailed, QueryTimeout
from sketchsql.data.names import split_identifier
from sketchsql.data.quoting import quote, quote_table
from sketchsql.data.schema import Column, ColumnType, Table

Value = str | int | float
LONGEST_CELL = 250
_BATCH = 1_000
_SECRET_WORDS = frozenset(
    {"password", "passwords", "passwd", "pwd", "passphrase", "passcode", "secret", "token"}
)


@dataclass(frozen=True)
class Limits:
    small_table: int = 5_000
    """Rows. A table within this is read by one query; a larger one takes a query for each column."""
    texts_per_column: int = 1_500_000
    numbers_per_column: int = 2_000
    values: int = 2_500_000
    seconds: float = 35.0
    is_outline: bool = False
    """Read only text, and only the first rows of large tables."""


@dataclass(frozen=True)
class ColumnValues:
    table: str
    column: str
    values: list[Value]
    complete: bool
    in_small_table: bool


def is_indexed(column: Column) -> bool:
    is_stored = column.type in (ColumnType.TEXT, ColumnType.NUMBER) and column.definition is None
    return is_stored and _SECRET_WORDS.isdisjoint(split_identifier(column.name))


def scan(
    database: Database, tables: Iterable[Table], limits: Limits, on_timeout: Callable[[Table], None]
) -> Iterator[ColumnValues]:
    """The values of each text and number column. Small tables come first, so that limits cut only large ones.

    What cannot be read, for a broken view or lack of permission or time, is looked up when asked for.
    """
    deadline = time.monotonic() + limits.seconds
    room = limits.values

    def rows(table: Table, selected: str, most: int | None) -> Generator[Row]:
        sql = f"SELECT {selected} FROM {quote_table(table, database.dialect)}"
        # A view may be any amount of work, and mostly repeats what the tables hold.
        seconds = min(deadline - time.monotonic(), limits.seconds / 30 if table.is_view else math.inf)
        if room <= 0:
            raise QueryFailed("The index is out of room.")
        try:
            if seconds <= 0:
                raise QueryTimeout("The index is out of time.")
            with database.stream(
                sql if most is None else f"{sql} LIMIT {most + 1}", timeout=seconds
            ) as stream:
                yield from stream.rows
        except QueryTimeout:
            on_timeout(table)
            raise

    sampled: list[tuple[Table, Column, ColumnValues]] = []
    for table in sorted(tables, key=lambda table: table.is_view):
        columns = [column for column in table.columns if is_indexed(column)]
        if limits.is_outline:
            columns = [column for column in columns if column.type is ColumnType.TEXT]
        names = ", ".join(quote(column.name, database.dialect) for column in columns)
        most = min(limits.small_table, room)
        try:
            sample = list(rows(table, names, most)) if columns else []
        except QueryFailed:
            continue
        is_small = len(sample) <= most
        for position, column in enumerate(columns):
            found = _distinct(
                table, column, (row[position] for row in sample), complete=is_small, small=is_small
            )
            is_measurement = (
                column.type is ColumnType.NUMBER and len(found.values) > limits.numbers_per_column
            )
            room -= len(found.values)
            if is_small or is_measurement or limits.is_outline:
                yield found
            else:
                sampled.append((table, column, found))

    for table, column, found in sorted(sampled, key=lambda sample: _urgency(*sample)):
        room += len(found.values)
        most = min(
            room, limits.texts_per_column if column.type is ColumnType.TEXT else limits.numbers_per_column
        )
        name = quote(column.name, database.dialect)
        # SQLite's DISTINCT over many values spills to disk, and takes three times as long as a set does.
        is_set_faster = database.dialect == "sqlite" and len(found.values) > limits.small_table // 5
        source = rows(table, name, None) if is_set_faster else rows(table, f"DISTINCT {name}", most)
        found = _read_on(table, column, found.values, source, most)
        room -= len(found.values)
        yield found


def _read_on(
    table: Table, column: Column, sample: list[Value], rows: Generator[Row], most: int
) -> ColumnValues:
    """The sample's values and those of the rows, as far as they can be read."""
    cells: set[object] = set(sample)
    complete = False
    with suppress(QueryFailed, TypeError), closing(rows):  # a driver's list or dict fits in no set
        while not complete and len(cells) <= most:
            batch = [cell for (cell,) in islice(rows, _BATCH)]
            cells.update(batch)
            complete = len(batch) < _BATCH
    return _distinct(table, column, cells, complete=complete and len(cells) <= most, small=False)


def _urgency(table: Table, column: Column, sample: ColumnValues) -> tuple[bool, bool, bool, int]:
    """Categories and names go first: questions name those most."""
    is_wanted = len(sample.values) <= 100 or not {"name", "title"}.isdisjoint(split_identifier(column.name))
    return table.is_view, column.type is ColumnType.NUMBER, not is_wanted, len(sample.values)


def _distinct(
    table: Table, column: Column, cells: Iterable[object], *, complete: bool, small: bool
) -> ColumnValues:
    values = {
        value for cell in cells if (value := cell if type(cell) is str else plain_value(cell)) is not None
    }
    kept = [value for value in values if not isinstance(value, str) or len(value) <= LONGEST_CELL]
    return ColumnValues(table.name, column.name, kept, complete and len(kept) == len(values), small)


def plain_value(cell: object) -> Value | None:
    """A driver's cell as text or a number, or None if a question could not name it."""
    if isinstance(cell, str | int):
        return cell if isinstance(cell, str) or abs(cell) < 2**63 else None
    if isinstance(cell, float | Decimal):
        number = float(cell)
        return (
            int(number)
            if number.is_integer() and abs(number) < 2**53
            else number
            if math.isfinite(number)
            else None
        )
    return None if cell is None or isinstance(cell, bytes | memoryview | list | dict) else str(cell)
