"""The index of a source's cell values, kept up with the data."""

from __future__ import annotations

import hashlib
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from sketchsql.data.cache import cache_dir
from sketchsql.data.database import Database
from sketchsql.data.errors import SketchSQLError
from sketchsql.data.schema import Table
from sketchsql.data.values_scan import Limits, is_indexed, scan
from sketchsql.data.values_snapshot import Snapshot
from sketchsql.data.values_store import FORMAT, fill

Result = TypeVar("Result")
CACHED_FROM_VALUES = 10_000
CACHED_FROM_SECONDS = 0.5
QUICK_SECONDS = 2.0
"""An index that is built within this is rebuilt as soon as the data changes."""
REST_FACTOR = 20
"""Any other rests this many times as long as it took, so that a busy database is not read without pause."""


class ValueIndex:
    """Hands out the latest Snapshot of a source's values. Safe to share between threads.

    A large index is kept in the private cache, and later processes open it from there.
    """

    def __init__(self, database: Database, tables: Iterable[Table], limits: Limits | None = None) -> None:
        self._database = database
        self._tables = list(tables) if database.has_rows else []
        self._limits = limits or Limits()
        wanted = [
            (t.name, [(c.name, c.type.value) for c in t.columns if is_indexed(c)]) for t in self._tables
        ]
        self._layout = _digest(repr((FORMAT, self._limits, wanted)))
        self._lock = threading.RLock()
        self._rebuilding: threading.Thread | None = None
        self._next_check = 0.0
        self._version = self._read_version()
        cached = Snapshot.load(path) if (path := self._path()) else None
        if cached and cached.layout == self._layout and not self._is_due(cached):
            self._snapshot = cached
        else:
            self._snapshot = self._build()

    def search(self, task: Callable[[Snapshot], Result]) -> Result:
        """Run `task` on the latest snapshot, rebuilding it first if it turns out to be damaged."""
        snapshot = self._latest()
        try:
            return task(snapshot)
        except sqlite3.DatabaseError:
            with self._lock:
                if self._snapshot is snapshot:
                    self._snapshot = self._build()
            return task(self._snapshot)

    def is_fresh(self, snapshot: Snapshot) -> bool:
        """Whether the data was as the snapshot has it, when last checked."""
        return snapshot.version == self._version

    def wait(self) -> None:
        """Wait for a rebuild that is going on in the background."""
        if self._rebuilding:
            self._rebuilding.join()

    def _latest(self) -> Snapshot:
        with self._lock:
            if self._tables and time.monotonic() >= self._next_check:
                self._version = self._read_version()
                if self._is_due(self._snapshot):
                    self._refresh()
            return self._snapshot

    def _refresh(self) -> None:
        def rebuild() -> None:
            with suppress(SketchSQLError):  # the next query meets the same fault and reports it
                self._snapshot = self._build()

        if self._snapshot.seconds <= QUICK_SECONDS:
            self._snapshot = self._build()
        elif not (self._rebuilding and self._rebuilding.is_alive()):
            self._rebuilding = threading.Thread(target=rebuild, name="sketchsql values", daemon=True)
            self._rebuilding.start()

    def _read_version(self) -> str:
        started = time.monotonic()
        version = _digest(self._database.version()) if self._tables else ""
        # Asking a server costs a round trip, so checks are spaced to take a small share of the time.
        self._next_check = started + min(1.0, 10 * (time.monotonic() - started))
        return version

    def _is_due(self, snapshot: Snapshot) -> bool:
        has_rested = abs(time.time() - snapshot.built) >= REST_FACTOR * snapshot.seconds
        return not self.is_fresh(snapshot) and (snapshot.seconds <= QUICK_SECONDS or has_rested)

    def _build(self) -> Snapshot:
        version, started = self._version, time.monotonic()
        store = sqlite3.connect(":memory:", check_same_thread=False)
        fill(store, scan(self._database, self._tables, self._limits))
        seconds = time.monotonic() - started
        with store:
            store.execute(
                "INSERT INTO about VALUES (?, ?, ?, ?)", (self._layout, version, time.time(), seconds)
            )
        snapshot = Snapshot(store)
        if path := self._path():
            size = sum(column.size for column in snapshot.columns)
            if (size >= CACHED_FROM_VALUES or seconds >= CACHED_FROM_SECONDS) and snapshot.save(path):
                saved = Snapshot.load(path)  # frees the memory
                return saved if saved and saved.layout == self._layout else snapshot
            with suppress(OSError):  # an older index may hold columns that are now hidden
                path.unlink(missing_ok=True)
        return snapshot

    def _path(self) -> Path | None:
        folder = cache_dir() if self._database.has_rows else None
        return folder and folder / f"{_digest(self._database.identity)}.values.sqlite"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]
