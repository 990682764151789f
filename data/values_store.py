"""The SQLite tables in which cell values are indexed, and how they are filled."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable

from sketchsql.data.values_scan import ColumnValues, Value
from sketchsql.data.values_text import index_key, squash, words_of

FORMAT = 1
LONGEST_PART = 3
"""Words. A longer run of a cell's words is found only if it is the whole cell."""
SHORTEST_CORRECTED = 4
BACKWARDS = "<"
_MOST_VALUES_WITH_LONG_PARTS = 20_000
_MOST_PARTS = 1_500_000

_TABLES = """
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA cache_size = -64000;
CREATE TABLE about (version TEXT, seconds REAL, built REAL);
CREATE TABLE columns (id INTEGER PRIMARY KEY, owner TEXT, name TEXT, complete INT, size INT, fractions INT);
CREATE TABLE cells (key TEXT, col INT, value, PRIMARY KEY (key, col, value)) WITHOUT ROWID;
CREATE TABLE parts (key TEXT, col INT, value, several INT, PRIMARY KEY (key, col)) WITHOUT ROWID;
CREATE TABLE words (size INT, word TEXT, PRIMARY KEY (size, word)) WITHOUT ROWID;
"""


def fill(store: sqlite3.Connection, columns: Iterable[ColumnValues]) -> None:
    """Index whole cells, the runs of words inside them, and each word forwards and backwards for typos."""
    store.executescript(_TABLES)
    vocabulary: set[str] = set()
    for number, column in enumerate(columns):
        about = (
            column.table,
            column.column,
            column.complete,
            len(column.values),
            _are_fractions(column.values),
        )
        store.execute("INSERT INTO columns VALUES (?, ?, ?, ?, ?, ?)", (number, *about))
        values = sorted(column.values, key=str)
        cells = ((index_key(squash(str(value))), number, value) for value in values)
        store.executemany("INSERT OR IGNORE INTO cells VALUES (?, ?, ?)", cells)
        parts, shared = _parts([value for value in values if isinstance(value, str)], vocabulary)
        rows = ((key, number, parts[key], key in shared) for key in sorted(parts))
        store.executemany("INSERT INTO parts VALUES (?, ?, ?, ?)", rows)
    correctable = [word for word in vocabulary if len(word) >= SHORTEST_CORRECTED and word.isalpha()]
    insert = "INSERT INTO words VALUES (?, ?)"
    store.executemany(insert, ((len(word), word) for word in sorted(correctable)))
    store.executemany(insert, ((len(w), BACKWARDS + w) for w in sorted(word[::-1] for word in correctable)))
    store.commit()


def _parts(texts: list[str], vocabulary: set[str]) -> tuple[dict[str, str], set[str]]:
    """A cell for each run of words, and the runs that several cells share. Adds the words to `vocabulary`."""
    longest = LONGEST_PART if len(texts) <= _MOST_VALUES_WITH_LONG_PARTS else 1
    parts: dict[str, str] = {}
    shared: set[str] = set()
    for text in texts:
        words = words_of(text)
        vocabulary.update(words)
        for size in range(1, min(longest, len(words) - 1) + 1):
            for start in range(len(words) - size + 1):
                run = "".join(words[start : start + size])
                if not run.isdigit():
                    key = index_key(run if run.isalnum() else squash(run))
                    if parts.setdefault(key, text) is not text:
                        shared.add(key)
        if len(parts) > _MOST_PARTS:
            break
    return parts, shared


def _are_fractions(values: list[Value]) -> bool:
    """Whether a column holds shares of one, in which ten percent is 0.1."""
    try:
        numbers = [float(value) for value in values if value != ""]
    except ValueError:
        return False
    return all(abs(number) <= 1 for number in numbers) and any(not number.is_integer() for number in numbers)
