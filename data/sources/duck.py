"""DuckDB files."""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import duckdb

from sketchsql.data.database import DEFAULT_TIMEOUT, Row, RowStream
from sketchsql.data.errors import QueryFailed, SourceError
from sketchsql.data.files import file_stamp
from sketchsql.data.lineage import Definitions, generated_columns
from sketchsql.data.schema import Schema, Table
from sketchsql.data.sources.pooled import NOT_A_QUERY, PooledDatabase, stopped_error
from sketchsql.data.sources.watchdog import POLL_SECONDS, Watchdog
from sketchsql.data.structure import Hidden, StoredKey, merge_namespaces
from sketchsql.data.types import declared_column

Config = dict[str, str | bool | int | float | list[str]]
NO_DOWNLOADS: Config = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
}
# With no folder to spill into, DuckDB leaves nothing beside the user's file.
_SEALED: Config = {
    **NO_DOWNLOADS,
    "temp_directory": "",
    "enable_external_access": False,
    "lock_configuration": True,
}
_HERE = "database_name = current_database()"
T = TypeVar("T")


class DuckDatabase(PooledDatabase[duckdb.DuckDBPyConnection]):
    dialect = "duckdb"

    def __init__(self, name: str, path: Path, hidden: Hidden = frozenset()) -> None:
        super().__init__()
        self._path = path.resolve()
        self._root = self._open()
        self._declare(self._read_catalogue(name), hidden)

    @property
    def identity(self) -> str:
        return str(self._path)

    def version(self) -> str:
        return file_stamp(self._path, Path(f"{self._path}.wal"))

    @contextmanager
    def stream(
        self, sql: str, *, timeout: float | None = DEFAULT_TIMEOUT, cancel: threading.Event | None = None
    ) -> Iterator[RowStream]:
        def call(function: Callable[[Any], T], argument: object) -> T:
            """On another thread, since DuckDB can be deaf to Ctrl-C for as long as a query runs."""
            work = worker.submit(function, argument)
            try:
                return work.result()
            finally:
                while not work.done():
                    connection.interrupt()
                    wait([work], POLL_SECONDS)

        def rows() -> Iterator[Row]:
            while batch := call(connection.fetchmany, 2048):
                yield from batch

        with (
            self._connect() as connection,
            ThreadPoolExecutor(1) as worker,
            Watchdog(connection.interrupt, timeout, cancel) as watchdog,
        ):
            try:
                statements = connection.extract_statements(sql.encode(errors="replace").decode())
                if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
                    raise QueryFailed(NOT_A_QUERY)
                call(connection.execute, statements[0])
                yield RowStream(tuple(column[0] for column in connection.description), rows())
            except duckdb.Error as error:
                if watchdog.fired:
                    raise stopped_error(timeout, cancel) from None
                if isinstance(error, duckdb.IOException):
                    raise self._file_fault(error) from None
                raise QueryFailed(f"DuckDB rejected the query: {first_line(error)}") from None

    def close(self) -> None:
        super().close()
        self._root.close()

    def _definitions(self) -> Definitions:
        def listed(kind: str, items: str) -> list[Row]:
            return self.run(f"SELECT {items} FROM duckdb_{kind}() WHERE {_HERE} AND NOT internal").rows

        generated = [
            (namespace, table, *column)
            for namespace, table, sql in listed("tables", "nullif(schema_name, 'main'), table_name, sql")
            for column in generated_columns(sql, self.dialect)
        ]
        views = listed("views", "nullif(schema_name, 'main'), view_name, sql")
        macros = listed("functions", "function_name, macro_definition")
        return Definitions(self.dialect, views, macros, generated)

    def _open(self) -> duckdb.DuckDBPyConnection:
        try:
            return duckdb.connect(self._path, read_only=True, config=_SEALED)
        except duckdb.Error as error:
            raise self._file_fault(error) from None

    def _connect(self) -> duckdb.DuckDBPyConnection:
        with self._lock:
            if self._closed:
                raise SourceError(f"{self.identity} has been closed.")
            return self._root.cursor()

    def _file_fault(self, error: duckdb.Error) -> SourceError:
        if "set lock" in str(error) or isinstance(error, duckdb.ConnectionException):
            return SourceError(f"{self.identity} is locked: another connection has it open for writing.")
        return SourceError(
            f"{self.identity} is damaged, or cannot be read by this DuckDB: {first_line(error)}"
        )

    def _read_catalogue(self, name: str) -> Schema:
        constraints = self.run(
            "SELECT schema_name, table_name, constraint_type, constraint_column_names,"
            f" referenced_table, referenced_column_names FROM duckdb_constraints() WHERE {_HERE}"
        )
        primary_keys, unique, keys = {}, set(), []
        for namespace, table, kind, names, target, target_names in constraints.rows:
            if kind == "FOREIGN KEY":
                keys.append(
                    StoredKey((namespace, table), tuple(names), (namespace, target), tuple(target_names))
                )
            if kind == "PRIMARY KEY":
                primary_keys[namespace, table] = tuple(names)
            if kind in ("PRIMARY KEY", "UNIQUE"):
                unique.add((namespace, table, *names))
        described = self.run(
            "SELECT schema_name, table_name, table_oid IN (SELECT view_oid FROM duckdb_views()), column_name,"
            f" data_type, is_nullable FROM duckdb_columns() WHERE {_HERE} AND NOT internal"
            " ORDER BY schema_name, table_name, column_index"
        )
        columns = defaultdict(list)
        for namespace, table, is_view, column, declared, nullable in described.rows:
            is_unique = (namespace, table, column) in unique
            declared = "enum" if declared.startswith("ENUM(") and declared.endswith(")") else declared
            columns[namespace, table, is_view].append(
                declared_column(column, declared, nullable=nullable, unique=is_unique)
            )
        tables = [
            Table(table, tuple(own), primary_keys.get((namespace, table), ()), None, namespace, is_view)
            for (namespace, table, is_view), own in columns.items()
        ]
        return merge_namespaces(name, tables, keys, "main")


def first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]
