"""The index of a source's values at one moment: searching it, and keeping it on disk."""

from __future__ import annotations

import json
import os
import sqlite3
import tempfile
import threading
import time
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from sketchsql.data.values_scan import Value
from sketchsql.data.values_store import BACKWARDS
from sketchsql.data.values_text import squash

_AFTER_EVERY_LETTER = "\U0010ffff"
_ABANDONED_AFTER_SECONDS = 3600


class IndexedColumn(NamedTuple):
    table: str
    name: str
    complete: bool
    in_small_table: bool
    size: int
    fractions: bool
    """Whether it holds shares of one."""


class Entry(NamedTuple):
    key: str
    column: IndexedColumn
    value: Value
    whole: bool
    """Whether the key is of the whole cell, or of some of its words."""
    several: bool
    """Whether other cells of the column have those words too."""


class Snapshot:
    """Finds cells by `index_key`. Never changes, and is safe to share between threads."""

    def __init__(self, store: sqlite3.Connection) -> None:
        self._store = store
        self._lock = threading.Lock()
        (about,) = self._select("SELECT * FROM about")
        self.version: str = about[0]
        self.built: float = about[1]
        self.seconds: float = about[2]
        self.times_cut_short: int = about[3]
        """How many builds in a row, up to this one, ran out of time."""
        self.columns = [IndexedColumn(*row[1:]) for row in self._select("SELECT * FROM columns ORDER BY id")]
        self._numbers = {column[:2]: number for number, column in enumerate(self.columns)}

    @classmethod
    def load(cls, path: Path) -> Snapshot | None:
        """None if the file is missing or damaged."""
        with suppress(sqlite3.Error, ValueError, TypeError):
            # A new index replaces the file and never writes to it.
            uri = f"{path.absolute().as_uri()}?immutable=1"
            return cls(sqlite3.connect(f"{uri}&mode=ro", uri=True, check_same_thread=False))
        return None

    def save(self, path: Path) -> bool:
        """Put the index at `path`, whole or not at all, readable by its owner alone."""
        with suppress(OSError, sqlite3.Error):
            for old in path.parent.glob("*.values.draft"):
                if time.time() - old.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                    old.unlink(missing_ok=True)
            handle, draft = tempfile.mkstemp(".values.draft", dir=path.parent)
            os.close(handle)
            try:
                with closing(sqlite3.connect(draft)) as copy, self._lock:
                    copy.execute("PRAGMA journal_mode = OFF")
                    self._store.backup(copy)
                Path(draft).replace(path)
                return True
            finally:
                Path(draft).unlink(missing_ok=True)
        return False

    def column(self, table: str, name: str) -> IndexedColumn | None:
        number = self._numbers.get((table, name))
        return None if number is None else self.columns[number]

    def find(self, keys: Iterable[str]) -> list[Entry]:
        """The cells, and the runs of words in cells, that have one of these keys."""
        rows = self._select(
            "SELECT cells.*, 1, 0 FROM json_each(?1) wanted CROSS JOIN cells ON cells.key = wanted.value"
            " UNION ALL SELECT parts.key, col, parts.value, 0, several"
            " FROM json_each(?1) wanted CROSS JOIN parts ON parts.key = wanted.value",
            json.dumps(list(keys)),
        )
        return [Entry(key, self.columns[number], *rest) for key, number, *rest in rows]

    def tables_holding(self, keys: Iterable[str], most: int) -> dict[str, list[str]]:
        """For each key that at most `most` whole cells have, their tables."""
        rows = self._select(
            "SELECT value,"
            " (SELECT json_group_array(col) FROM (SELECT col FROM cells WHERE key = wanted.value LIMIT ?2))"
            " FROM json_each(?1) wanted WHERE EXISTS (SELECT 1 FROM cells WHERE key = wanted.value)",
            json.dumps(list(keys)),
            most + 1,
        )
        found = {key: json.loads(numbers) for key, numbers in rows}
        return {
            key: [self.columns[n].table for n in numbers]
            for key, numbers in found.items()
            if len(numbers) <= most
        }

    def words_near(self, word: str) -> list[str]:
        """Words of cells, among them all that are one edit from `word`: an edit spares one half."""
        middle = (len(word) - 1) // 2
        head, tail = word[:middle], BACKWARDS + word[:middle:-1]
        within = (
            "SELECT word FROM words WHERE size IN (?1 - 1, ?1, ?1 + 1) AND word BETWEEN ?{0} AND ?{0} || ?4"
        )
        sql = f"{within.format(2)} UNION ALL {within.format(3)}"
        rows = self._select(sql, len(word), head, tail, _AFTER_EVERY_LETTER)
        return sorted({found[:0:-1] if found[0] == BACKWARDS else found for (found,) in rows})

    def texts_starting_with(self, squashed: str, most: int) -> list[str]:
        # A key lacks its cell's ending, so it may also be shorter than what was typed.
        shorter = self.find(squashed[:size] for size in range(1, len(squashed)))
        sql = "SELECT DISTINCT value FROM cells WHERE key BETWEEN ?1 AND ?1 || ?2 LIMIT ?3"
        cells = [entry.value for entry in shorter if entry.whole]
        cells += [value for (value,) in self._select(sql, squashed, _AFTER_EVERY_LETTER, most)]
        return sorted(
            {cell for cell in cells if isinstance(cell, str) and squash(cell).startswith(squashed)}
        )[:most]

    def cells_with(self, column: IndexedColumn, pieces: Sequence[str], most: int) -> list[Value]:
        """Cells whose key or text has one of the pieces in it. This reads the whole index."""
        tests = " OR ".join(
            f"instr(key, ?{n}) OR instr(lower(value), ?{n})" for n in range(3, len(pieces) + 3)
        )
        sql = f"SELECT value FROM cells WHERE col = ?1 AND ({tests}) LIMIT ?2"
        return [value for (value,) in self._select(sql, self._numbers[column[:2]], most, *pieces)]

    def _select(self, sql: str, *parameters: object) -> list[Any]:
        with self._lock:
            return self._store.execute(sql, parameters).fetchall()
