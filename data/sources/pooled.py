"""What every engine shares: a connection for each running query, and a schema refined from its cells."""

from __future__ import annotations

import threading
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Generic, Protocol, TypeVar

from sketchsql.data.database import Database
from sketchsql.data.errors import QueryTimeout
from sketchsql.data.hiding import hide
from sketchsql.data.lineage import Definitions
from sketchsql.data.refine import refine_types
from sketchsql.data.schema import Schema
from sketchsql.data.structure import Hidden

MAX_IDLE_CONNECTIONS = 4
NOT_A_QUERY = "Only a single query that reads can run here."


class Closable(Protocol):
    def close(self) -> None: ...


Connection = TypeVar("Connection", bound=Closable)


class PooledDatabase(Database, Generic[Connection]):
    """Lends each query a connection of its own, so that a slow one holds up no other."""

    declared: Schema
    """The schema before any cell is read."""

    def __init__(self) -> None:
        self._idle: list[Connection] = []
        self._lock = threading.Lock()
        self._closed = False

    @cached_property
    def schema(self) -> Schema:  # type: ignore[override]
        schema, notes = refine_types(self, self.declared)
        self.notes += tuple(notes)
        return schema

    def _declare(self, schema: Schema, hidden: Hidden) -> None:
        self.declared, notes = hide(schema, hidden, self._definitions)
        self.notes += notes

    @abstractmethod
    def _definitions(self) -> Definitions: ...

    @abstractmethod
    def _connect(self) -> Connection: ...

    def _is_usable(self, connection: Connection) -> bool:
        return True

    @contextmanager
    def _borrow(self) -> Iterator[Connection]:
        connection = self._take()
        try:
            yield connection
        finally:
            with self._lock:
                if keep := not self._closed and len(self._idle) < MAX_IDLE_CONNECTIONS:
                    self._idle.append(connection)
            if not keep:
                connection.close()

    def _take(self) -> Connection:
        while True:
            with self._lock:
                if not self._idle:
                    break
                connection = self._idle.pop()
            if self._is_usable(connection):
                return connection
            connection.close()
        return self._connect()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            while self._idle:
                self._idle.pop().close()


def stopped_error(timeout: float | None, cancel: threading.Event | None) -> QueryTimeout:
    if cancel is not None and cancel.is_set():
        return QueryTimeout("The query was cancelled.")
    return QueryTimeout(f"The query was stopped at its time limit of {timeout:g} seconds.")
