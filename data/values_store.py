"""The SQLite tables in which cell values are indexed, and how they are filled."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable
from functools import lru_cache

from sketchsql.data.values_scan import ColumnValues, Value
from sketchsql.data.values_text import index_key, squash, words_of

FORMAT = 4
"""Raise it when the tables or `index_key` change, so that cached indexes are built again."""
BACKWARDS = "<"
_LONGEST_PART = 3
_SHORTEST_CORRECTED = 4
_MOST_VALUES_WITH_LONG_PARTS = 20_000
_MOST_PARTS = 1_000_000

_TABLES = """
PRAGMA journal_mode = OFF;
PRAGMA temp_store = MEMORY;
CREATE TABLE about (version TEXT, built REAL, seconds REAL, times_cut_short INT);
CREATE TABLE columns (id INTEGER PRIMARY KEY, owner, name, complete, in_small_table, size, fractions);
CREATE TABLE cells (key TEXT, col INT, value, PRIMARY KEY (key, col, value)) WITHOUT ROWID;
CREATE TABLE parts (key TEXT, col INT, value, several INT, PRIMARY KEY (key, col)) WITHOUT ROWID;
CREATE TABLE words (size INT, word TEXT, PRIMARY KEY (size, word)) WITHOUT ROWID;
"""


def fill(
    store: sqlite3.Connection, columns: Iterable[ColumnValues], *, whole_cells_only: bool = False
) -> None:
    """Index whole cells, the runs of words inside them, and each word forwards and backwards for typos."""
    store.executescript(_TABLES)
    vocabulary: set[str] = set()

    @lru_cache(maxsize=1 << 15)  # columns repeat each other's values
    def analyse(text: str, longest: int) -> tuple[str, list[str]]:
        if whole_cells_only:
            return index_key(squash(text)), []
        words = words_of(text)
        vocabulary.update(word for word in words if len(word) >= _SHORTEST_CORRECTED and word.isalpha())
        return _key("".join(words)), _part_keys(words, longest)

    for number, column in enumerate(columns):
        size = len(column.values)
        about = (column.table, column.column, column.complete, column.in_small_table, size)
        store.execute(
            "INSERT INTO columns VALUES (?, ?, ?, ?, ?, ?, ?)",
            (number, *about, _are_fractions(column.values)),
        )
        longest = _LONGEST_PART if size <= _MOST_VALUES_WITH_LONG_PARTS else 1
        cells = [(_key(str(value)), number, value) for value in column.values if not isinstance(value, str)]
        store.executemany("INSERT OR IGNORE INTO cells VALUES (?, ?, ?)", cells)
        texts = sorted(value for value in column.values if isinstance(value, str))
        keys: list[str] = []
        parts: dict[str, str] = {}
        shared: set[str] = set()
        for text in texts:
            key, part_keys = analyse(text, longest)
            keys.append(key)
            for part in part_keys if len(parts) < _MOST_PARTS else ():
                if parts.setdefault(part, text) is not text:
                    shared.add(part)
        store.executemany(
            f"INSERT OR IGNORE INTO cells VALUES (?, {number}, ?)", zip(keys, texts, strict=True)
        )
        rows = ((key, number, text, key in shared) for key, text in parts.items())
        store.executemany("INSERT INTO parts VALUES (?, ?, ?, ?)", rows)
    insert = "INSERT INTO words VALUES (?, ?)"
    store.executemany(insert, ((len(word), word) for word in sorted(vocabulary)))
    store.executemany(insert, ((len(w), BACKWARDS + w) for w in sorted(word[::-1] for word in vocabulary)))


def _key(folded: str) -> str:
    return folded if folded.isdigit() else index_key(folded if folded.isalnum() else squash(folded))


def _part_keys(words: list[str], longest: int) -> list[str]:
    sizes = range(2, min(longest, len(words) - 1) + 1)
    runs = ["".join(words[at : at + size]) for size in sizes for at in range(len(words) - size + 1)]
    return [_key(run) for run in (words + runs if len(words) > 1 else ()) if not run.isdigit()]


def _are_fractions(values: list[Value]) -> bool:
    """Whether a column holds shares of one, in which ten percent is 0.1."""
    try:
        numbers = [float(value) for value in values if value != ""]
    except ValueError:
        return False
    return all(abs(number) <= 1 for number in numbers) and any(not number.is_integer() for number in numbers)
