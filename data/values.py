"""The index of a source's cell values, kept up with the data."""

from __future__ import annotations

import hashlib
import sqlite3
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from sketchsql.data.cache import cache_dir
from sketchsql.data.database import Database
from sketchsql.data.errors import SketchSQLError
from sketchsql.data.schema import Table
from sketchsql.data.values_scan import Limits, scan
from sketchsql.data.values_snapshot import Snapshot
from sketchsql.data.values_store import FORMAT, fill

Result = TypeVar("Result")
CACHED_FROM_VALUES = 10_000
CACHED_FROM_SECONDS = 0.5
OUTLINE_SECONDS = 3.0
QUICK_SECONDS = 1.0
"""An index that is built within this is rebuilt as soon as the data changes."""
CHECK_FACTOR = 10
"""Asking a server for its version costs a round trip, so checks wait this many times as long as they take."""
REST_FACTOR = 20
"""A slower index rests this many times as long as it took, so that a busy database gets some peace."""
RETRY_FACTOR = 4
"""An index that ran out of time is built again after its rest, which grows by this with each such build."""


class ValueIndex:
    """Hands out the latest Snapshot of each group of tables. Safe to share between threads.

    A group is indexed when it is first asked for. A large index is kept in the private cache, and later
    processes open it from there.
    """

    def __init__(
        self, database: Database, groups: Sequence[Sequence[Table]], limits: Limits | None = None
    ) -> None:
        limits = limits or Limits()
        self._version = _Version(database)
        layout = [[(t.name, [(c.name, c.type.value) for c in t.columns]) for t in group] for group in groups]
        prefix = _claim_cache(database, repr((FORMAT, limits, layout)))

        def keeper(name: object, tables: Sequence[Table], limits: Limits) -> _Keeper:
            path = Path(f"{prefix}.{name}.sqlite") if prefix else None
            return _Keeper(database, tables if database.has_rows else (), limits, self._version, path)

        keepers = [keeper(number, group, limits) for number, group in enumerate(groups)]
        self._keepers = {
            table.name: kept for kept, group in zip(keepers, groups, strict=True) for table in group
        }
        tables = [table for group in groups for table in group]
        self._outline = keeper("outline", tables, replace(limits, seconds=OUTLINE_SECONDS, is_outline=True))

    def snapshots(self, tables: Sequence[str] | None = None) -> list[Snapshot]:
        """Those of the groups that hold these tables, or of all. Names of no stored table are passed over."""
        keepers = self._keepers.values() if tables is None else filter(None, map(self._keepers.get, tables))
        return [keeper.latest() for keeper in dict.fromkeys(keepers)]

    def outline(self) -> Snapshot:
        """As many whole text cells of all the tables as a few seconds allow: enough to tell where to look."""
        return self._outline.latest()

    def is_fresh(self, snapshot: Snapshot) -> bool:
        return snapshot.version == self._version.read()

    def mending(self, task: Callable[[], Result]) -> Result:
        """Run a task that reads snapshots, and once more on new ones if a cached file proves damaged."""
        try:
            return task()
        except sqlite3.DatabaseError:
            for keeper in {*self._keepers.values(), self._outline}:
                keeper.discard()
            return task()


class _Version:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._token = ""
        self._next_check = 0.0

    def read(self) -> str:
        if (started := time.monotonic()) >= self._next_check and self._database.has_rows:
            self._token = _digest(self._database.version())
            self._next_check = time.monotonic() + min(1.0, CHECK_FACTOR * (time.monotonic() - started))
        return self._token


class _Keeper:
    """Builds, caches and refreshes one snapshot."""

    def __init__(
        self,
        database: Database,
        tables: Sequence[Table],
        limits: Limits,
        version: _Version,
        path: Path | None,
    ) -> None:
        self._database = database
        self._tables = tables
        self._limits = limits
        self._version = version
        self._path = path
        self._lock = threading.Lock()
        self._snapshot: Snapshot | None = None
        self._rebuilding: threading.Thread | None = None

    def latest(self) -> Snapshot:
        with self._lock:
            if self._snapshot is None:  # the process may end before a thread could finish
                cached = Snapshot.load(self._path) if self._path else None
                self._snapshot = cached if cached and not self._is_due(cached) else self._build(cached)
            elif self._is_due(self._snapshot):
                if self._is_quick(self._snapshot):
                    self._snapshot = self._build(self._snapshot)
                elif not (self._rebuilding and self._rebuilding.is_alive()):
                    self._rebuilding = threading.Thread(
                        target=self._rebuild, name="sketchsql values", daemon=True
                    )
                    self._rebuilding.start()
            return self._snapshot

    def discard(self) -> None:
        with self._lock:
            if self._snapshot:
                self._snapshot = self._build(None)

    def _is_quick(self, snapshot: Snapshot) -> bool:
        return snapshot.seconds <= (QUICK_SECONDS / 10 if self._limits.is_outline else QUICK_SECONDS)

    def _is_due(self, snapshot: Snapshot) -> bool:
        age, rest = abs(time.time() - snapshot.built), REST_FACTOR * snapshot.seconds
        if snapshot.version != self._version.read():
            return self._is_quick(snapshot) or age >= rest
        return snapshot.times_cut_short > 0 and age >= rest * RETRY_FACTOR ** (snapshot.times_cut_short - 1)

    def _rebuild(self) -> None:
        with suppress(SketchSQLError):  # the next query meets the same fault and reports it
            self._snapshot = self._build(self._snapshot)

    def _build(self, former: Snapshot | None) -> Snapshot:
        version, started = self._version.read(), time.monotonic()
        store = sqlite3.connect(":memory:", check_same_thread=False)
        unfinished: list[Table] = []
        columns = scan(self._database, self._tables, self._limits, on_timeout=unfinished.append)
        fill(store, columns, whole_cells_only=self._limits.is_outline)
        earlier_cuts = former.times_cut_short if former and former.version == version else 0
        cuts = earlier_cuts + 1 if unfinished else 0
        seconds = time.monotonic() - started
        with store:
            store.execute("INSERT INTO about VALUES (?, ?, ?, ?)", (version, time.time(), seconds, cuts))
        snapshot = Snapshot(store)
        if self._path:
            size = sum(column.size for column in snapshot.columns)
            if (size >= CACHED_FROM_VALUES or seconds >= CACHED_FROM_SECONDS) and snapshot.save(self._path):
                return Snapshot.load(self._path) or snapshot  # frees the memory
            with suppress(OSError):
                self._path.unlink(missing_ok=True)
        return snapshot


def _claim_cache(database: Database, layout: str) -> Path | None:
    """The start of this source's file names. Files of its other layouts go: they may hold hidden columns."""
    if not database.has_rows or not (folder := cache_dir()):
        return None
    source = f"{_digest(database.identity)}.values"
    prefix = f"{source}.{_digest(layout)}"
    with suppress(OSError):
        for file in folder.glob(f"{source}.*"):
            if not file.name.startswith(prefix):
                file.unlink(missing_ok=True)
    return folder / prefix


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]
