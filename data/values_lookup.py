"""Finding a value in one column: in the index where that can be trusted, and otherwise in the database."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property

from rapidfuzz import fuzz, process

from sketchsql.data.database import Database
from sketchsql.data.errors import QueryFailed
from sketchsql.data.quoting import quote, quote_table
from sketchsql.data.schema import Table
from sketchsql.data.values import ValueIndex
from sketchsql.data.values_scan import plain_value
from sketchsql.data.values_snapshot import Entry
from sketchsql.data.values_text import fold, index_key, same_value, squash

LOOKUP_SECONDS = 10.0
_MOST_COMPARED = 20_000
_MOST_LOOKED_UP = 200_000
_NEAR_ENOUGH = 60
_SHORT_LIST = 8
# Vowels, c and n are left out of a LIKE pattern, because the cell may have them with accents.
_SURE_CHARACTERS = re.compile(r"[bdfghj-mp-tv-xz0-9]")


class ColumnSearch:
    """Searches of one column, for one question."""

    def __init__(self, database: Database, index: ValueIndex, table: Table, column: str) -> None:
        self._database = database
        (self._snapshot,) = index.snapshots([table.name])
        self._table = table
        self._name = quote(column, database.dialect)
        self._indexed = self._snapshot.column(table.name, column)
        self._is_trusted = bool(self._indexed and self._indexed.complete and index.is_fresh(self._snapshot))
        self._is_small = bool(self._indexed and self._indexed.in_small_table)
        self._looked_up: dict[str, list[str]] = {}
        self.size = self._indexed.size if self._indexed else 0
        self.is_thorough = True
        """False once a look-up has failed or run out of time, so that finding nothing proves nothing."""

    def spellings(self, text: str) -> list[str]:
        """Every way in which the column stores the value."""
        if self._is_trusted and ((found := self.indexed_spellings(text)) or not self._is_small):
            return found
        found = [cell for cell in self._from_database(text) if same_value(cell, text)]
        return found if self.is_thorough else found or self.indexed_spellings(text)

    def indexed_spellings(self, text: str) -> list[str]:
        return sorted({str(entry.value) for entry in self._entries(text) if entry.column == self._indexed})

    def other_holders(self, text: str) -> list[tuple[str, str]]:
        """The other columns that have the value, those of the same table first."""
        columns = dict.fromkeys(
            entry.column[:2] for entry in self._entries(text) if entry.column != self._indexed
        )
        return sorted(columns, key=lambda column: column[0] != self._table.name)

    def _entries(self, text: str) -> list[Entry]:
        entries = self._snapshot.find([index_key(squash(text))])
        return [entry for entry in entries if entry.whole and same_value(str(entry.value), text)]

    def containing(self, text: str) -> list[str]:
        """Cells that have the text in them, or its stem, whatever the case, accents and punctuation."""
        key = index_key(squash(text))
        if self._is_small or not self._is_trusted or not self._indexed:
            cells = self._from_database(text if self._is_small else key)
        else:
            cells = list(map(str, self._snapshot.cells_with(self._indexed, [key], _MOST_COMPARED)))
            self.is_thorough &= len(cells) < _MOST_COMPARED
        return [cell for cell in cells if key in squash(cell)]

    def nearest(self, text: str, count: int = 3) -> tuple[str, ...]:
        """The cells most like the text. A column of few values offers them all."""
        if self._indexed is None:  # it may hold secrets
            return ()
        cells: Sequence[str]
        if self._is_small:
            cells = self._all_cells
        else:
            key = index_key(squash(text))
            halves = [""] if self.size <= _MOST_COMPARED else [key[: len(key) // 2], key[len(key) // 2 :]]
            cells = list(map(str, self._snapshot.cells_with(self._indexed, halves, _MOST_COMPARED)))
        cells = [cell for cell in cells if cell.strip()]
        count, cutoff = (_SHORT_LIST, 0) if len(cells) <= _SHORT_LIST else (count, _NEAR_ENOUGH)
        ranked = process.extract(
            text, cells, scorer=fuzz.WRatio, processor=fold, limit=count, score_cutoff=cutoff
        )
        return tuple(cell for cell, _, _ in ranked)

    def _from_database(self, text: str) -> list[str]:
        """Cells among which are all that hold the text."""
        if self._is_small:
            return self._all_cells
        if text not in self._looked_up:
            pattern = "%".join(
                _SURE_CHARACTERS.findall(text.lower())[:12]
            )  # letters and digits: nothing to escape
            as_text = f"CAST({self._name} AS {'CHAR' if self._database.dialect == 'mysql' else 'TEXT'})"
            self._looked_up[text] = self._read(f"LOWER({as_text}) LIKE '%{pattern}%'")
        return self._looked_up[text]

    @cached_property
    def _all_cells(self) -> list[str]:
        return self._read(f"{self._name} IS NOT NULL")

    def _read(self, condition: str) -> list[str]:
        table = quote_table(self._table, self._database.dialect)
        sql = f"SELECT DISTINCT {self._name} FROM {table} WHERE {condition}"
        try:
            result = self._database.run(sql, max_rows=_MOST_LOOKED_UP, timeout=LOOKUP_SECONDS)
        except QueryFailed:
            self.is_thorough = False
            return []
        self.is_thorough &= not result.truncated
        return sorted({str(value) for (cell,) in result.rows if (value := plain_value(cell)) is not None})
