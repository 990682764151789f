"""The index of a source's cell values."""

from __future__ import annotations

import json
import sqlite3
import threading
from collections.abc import Iterable
from typing import Any, NamedTuple

from sketchsql.data.database import Database
from sketchsql.data.schema import Table
from sketchsql.data.values_scan import Limits, Value, scan
from sketchsql.data.values_store import BACKWARDS, fill

_AFTER_EVERY_LETTER = "\U0010ffff"


class IndexedColumn(NamedTuple):
    table: str
    name: str
    complete: bool
    size: int
    fractions: bool


class Entry(NamedTuple):
    key: str
    column: IndexedColumn
    value: Value
    whole: bool
    """Whether the key is of the whole cell, or of some of its words."""
    several: bool
    """Whether other cells of the column have those words too."""


class ValueIndex:
    """Finds cells by `index_key`. Safe to share between threads."""

    def __init__(self, database: Database, tables: Iterable[Table], limits: Limits | None = None) -> None:
        self._lock = threading.RLock()
        self._store = sqlite3.connect(":memory:", check_same_thread=False)
        fill(self._store, scan(database, tables if database.has_rows else (), limits or Limits()))
        self.columns = [IndexedColumn(*row[1:]) for row in self._select("SELECT * FROM columns ORDER BY id")]

    def find(self, keys: Iterable[str]) -> list[Entry]:
        rows = self._select(
            "SELECT cells.*, 1, 0 FROM json_each(?1) wanted CROSS JOIN cells ON cells.key = wanted.value UNION ALL "
            "SELECT parts.key, col, parts.value, 0, several "
            "FROM json_each(?1) wanted CROSS JOIN parts ON parts.key = wanted.value",
            json.dumps(list(keys)),
        )
        return [
            Entry(key, self.columns[column], value, whole, several)
            for key, column, value, whole, several in rows
        ]

    def words_near(self, word: str) -> list[str]:
        """Words of cells, among them all that are one edit from `word`: such an edit spares one of its halves."""
        middle = (len(word) - 1) // 2
        head, tail = word[:middle], BACKWARDS + word[:middle:-1]
        within = (
            "SELECT word FROM words WHERE size IN (?1 - 1, ?1, ?1 + 1) AND word BETWEEN ?{0} AND ?{0} || ?4"
        )
        sql = f"{within.format(2)} UNION ALL {within.format(3)}"
        rows = self._select(sql, len(word), head, tail, _AFTER_EVERY_LETTER)
        return sorted({found[:0:-1] if found[0] == BACKWARDS else found for (found,) in rows})

    def _select(self, sql: str, *parameters: object) -> list[Any]:
        with self._lock:
            return self._store.execute(sql, parameters).fetchall()
