"""SQLite files, and databases built in memory from a script, on the standard library alone."""

from __future__ import annotations

import hashlib
import math
import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from pathlib import Path
from typing import cast

from sketchsql.data.database import DEFAULT_TIMEOUT, RowStream
from sketchsql.data.errors import QueryFailed, SourceError
from sketchsql.data.files import file_stamp
from sketchsql.data.lineage import Definitions, generated_columns
from sketchsql.data.schema import ForeignKey, Schema, Table
from sketchsql.data.sources.pooled import NOT_A_QUERY, PooledDatabase, stopped_error
from sketchsql.data.structure import Hidden, build_schema
from sketchsql.data.types import declared_column

LOCK_WAIT_SECONDS = 3.0
MAX_CELL_BYTES = 250_000_000
_STEPS_BETWEEN_CHECKS = 20_000
# Reading a full-text table prepares writes, which `query_only` would stop, and asks two pragmas.
_ALLOWED_ACTIONS = (
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
    sqlite3.SQLITE_INSERT,
    sqlite3.SQLITE_UPDATE,
    sqlite3.SQLITE_DELETE,
)
_ALLOWED_PRAGMAS = (("data_version", None), ("page_size", None))
_SHADOW_TABLES = (
    "data",
    "idx",
    "content",
    "docsize",
    "config",
    "segments",
    "segdir",
    "stat",
    "node",
    "parent",
    "rowid",
)
_FILE_FAULTS = {
    sqlite3.SQLITE_BUSY: "is locked by another program. Try again when it has finished writing",
    sqlite3.SQLITE_CORRUPT: "is damaged",
    sqlite3.SQLITE_NOTADB: "is not a SQLite database, or is damaged or encrypted",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened",
    sqlite3.SQLITE_IOERR: "cannot be read from its disk",
}


class NotSQLite(SourceError):
    """The file is of another kind."""


class _Connection(sqlite3.Connection):
    stamp: str


class SQLiteDatabase(PooledDatabase[sqlite3.Connection]):
    dialect = "sqlite"

    def __init__(self, name: str, content: Path | bytes, hidden: Hidden = frozenset()) -> None:
        """`content` is a file, or a serialised database to hold in memory."""
        super().__init__()
        self._name = name
        self._content = content.resolve() if isinstance(content, Path) else content
        self._hidden = {(table.lower(), column.lower()) for table, column in hidden}
        try:
            with closing(self._open()) as connection:
                self._declare(self._read_schema(connection), hidden)
        except sqlite3.Error as error:
            raise self._file_fault(error) or SourceError(f"Cannot read {self.identity}: {error}.") from None

    @classmethod
    def from_script(cls, name: str, script: str, hidden: Hidden = frozenset()) -> SQLiteDatabase:
        with closing(sqlite3.connect(":memory:")) as connection:
            connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # so a script can touch no file
            try:
                connection.executescript(script)
                connection.execute("PRAGMA user_version = 1")  # a database with no pages cannot be serialised
                return cls(name, connection.serialize(), hidden)
            except (sqlite3.Error, ValueError) as error:
                raise SourceError(f"The script of {name} does not run: {error}.") from None

    @property
    def identity(self) -> str:
        return str(self._content) if isinstance(self._content, Path) else self._name

    def version(self) -> str:
        if isinstance(self._content, bytes):
            return hashlib.sha256(self._content).hexdigest()
        return file_stamp(self._content, Path(f"{self._content}-wal"))

    @contextmanager
    def stream(
        self, sql: str, *, timeout: float | None = DEFAULT_TIMEOUT, cancel: threading.Event | None = None
    ) -> Iterator[RowStream]:
        deadline = math.inf if timeout is None else time.monotonic() + timeout

        def must_stop() -> bool:
            return time.monotonic() > deadline or (cancel is not None and cancel.is_set())

        def failure(error: Exception) -> BaseException:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_INTERRUPT:
                # sqlite3 swallows the KeyboardInterrupt that Ctrl-C raises inside the progress handler.
                return stopped_error(timeout, cancel) if must_stop() else KeyboardInterrupt()
            return self._file_fault(error) or QueryFailed(f"SQLite rejected the query: {error}")

        def rows(cursor: sqlite3.Cursor) -> Iterator[tuple[object, ...]]:
            try:
                while (row := cursor.fetchone()) is not None:
                    yield row
            except (sqlite3.Error, MemoryError) as error:
                raise failure(error) from None

        with self._borrow() as connection, closing(connection.cursor()) as cursor:
            connection.set_progress_handler(must_stop, _STEPS_BETWEEN_CHECKS)
            try:
                cursor.execute(sql)
            except (sqlite3.Error, MemoryError, ValueError) as error:
                raise failure(error) from None
            if cursor.description is None:
                raise QueryFailed(NOT_A_QUERY)
            yield RowStream(tuple(column[0] for column in cursor.description), rows(cursor))

    def _definitions(self) -> Definitions:
        listed = self.run(
            "SELECT name, sql, rootpage FROM sqlite_master WHERE type IN ('table', 'view')"
        ).rows
        # A virtual table has no page either, and may show another table's content as a view does.
        views = [(None, name, sql) for name, sql, page in listed if not page]
        generated = [
            (None, name, *column)
            for name, sql, page in listed
            if page
            for column in generated_columns(sql, self.dialect)
        ]
        return Definitions(self.dialect, views, generated=generated)

    def _is_usable(self, connection: sqlite3.Connection) -> bool:
        """An open connection would go on reading a file that has since been replaced."""
        return cast(_Connection, connection).stamp == self._stamp()

    def _stamp(self) -> str:
        return file_stamp(self._content) if isinstance(self._content, Path) else ""

    def _open(self) -> sqlite3.Connection:
        stamp = self._stamp()
        uri = _read_only_uri(self._content) if isinstance(self._content, Path) else ":memory:"
        connection = sqlite3.connect(
            uri,
            timeout=LOCK_WAIT_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            factory=_Connection,
            uri=True,
        )
        connection.stamp = stamp
        if isinstance(self._content, bytes):
            connection.deserialize(self._content)
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_CELL_BYTES)
        connection.text_factory = lambda raw: raw.decode(errors="replace")
        connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        connection.execute("PRAGMA query_only = ON")
        return connection

    def _connect(self) -> sqlite3.Connection:
        try:
            connection = self._open()
        except sqlite3.Error as error:
            raise self._file_fault(error) or SourceError(f"Cannot read {self.identity}: {error}.") from None
        connection.set_authorizer(self._authorize)
        return connection

    def _authorize(self, action: int, table: str | None, column: str | None, *_: str | None) -> int:
        if action == sqlite3.SQLITE_READ and self._hidden and table:
            names = {(table.lower(), (column or "").lower()), (table.lower(), "*")}
            return sqlite3.SQLITE_DENY if names & self._hidden else sqlite3.SQLITE_OK
        is_harmless = action == sqlite3.SQLITE_PRAGMA and (table, column) in _ALLOWED_PRAGMAS
        return sqlite3.SQLITE_OK if is_harmless or action in _ALLOWED_ACTIONS else sqlite3.SQLITE_DENY

    def _file_fault(self, error: Exception) -> SourceError | None:
        cause = _FILE_FAULTS.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
        kind = NotSQLite if cause == _FILE_FAULTS[sqlite3.SQLITE_NOTADB] else SourceError
        return kind(f"{self.identity} {cause} ({error}).") if cause else None

    def _read_schema(self, connection: sqlite3.Connection) -> Schema:
        listed = connection.execute(
            "SELECT name, type, rootpage FROM sqlite_master"
            " WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite!_%' ESCAPE '!' ORDER BY rowid"
        ).fetchall()
        tables, keys = [], list[ForeignKey]()
        virtual = {name for name, kind, page in listed if kind == "table" and not page}
        internal = {f"{name}_{part}" for name in virtual for part in _SHADOW_TABLES}
        for name, kind, _ in (entry for entry in listed if entry[0] not in internal):
            try:
                tables.append(_read_table(connection, name, is_view=kind == "view"))
                keys += _read_keys(connection, name)
            except sqlite3.OperationalError as error:
                if self._file_fault(error):
                    raise
                self.notes += (f"The {kind} {name} was left out: {error}.",)
        return build_schema(self._name, tables, keys)


def _read_only_uri(path: Path) -> str:
    """Where its helper files cannot be made, a write-ahead database at rest opens only as immutable."""
    uri = f"{path.as_uri()}?mode=ro"
    if os.access(path.parent, os.W_OK) or not os.access(path, os.R_OK) or Path(f"{path}-wal").exists():
        return uri
    with path.open("rb") as file:
        return f"{uri}&immutable=1" if file.read(19).endswith(b"\x02") else uri


def _read_table(connection: sqlite3.Connection, name: str, *, is_view: bool) -> Table:
    described = connection.execute(
        'SELECT name, type, "notnull", pk FROM pragma_table_xinfo(?) WHERE hidden != 1', (name,)
    ).fetchall()
    primary_key = tuple(column for _, column in sorted((pk, column) for column, _, _, pk in described if pk))
    indexed = connection.execute(
        "SELECT min(part.name) FROM pragma_index_list(?) AS list, pragma_index_info(list.name) AS part"
        ' WHERE list."unique" AND NOT list.partial GROUP BY list.name HAVING count(*) = 1',
        (name,),
    )
    unique = {primary_key, *indexed}
    # SQLite lets a primary key be NULL, unless it is the row's own number.
    numbered = {(column,) for column, declared, *_ in described if declared.upper() == "INTEGER"} & {
        primary_key
    }
    columns = tuple(
        declared_column(
            column, declared, nullable=not (required or (column,) in numbered), unique=(column,) in unique
        )
        for column, declared, required, _ in described
    )
    return Table(name, columns, primary_key, is_view=is_view)


def _read_keys(connection: sqlite3.Connection, name: str) -> Iterator[ForeignKey]:
    parts = connection.execute(
        'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq', (name,)
    ).fetchall()
    for _, group in groupby(parts, key=lambda part: part[0]):
        _, targets, columns, target_columns = zip(*group, strict=True)
        yield ForeignKey(name, columns, targets[0], tuple(filter(None, target_columns)))
