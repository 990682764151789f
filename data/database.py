"""The read-only view that the rest of the project has of any source."""

from __future__ import annotations

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import islice
from typing import Any, Self

from sketchsql.data.schema import Schema

DEFAULT_TIMEOUT = 30.0
Row = tuple[Any, ...]


@dataclass(frozen=True)
class Result:
    columns: tuple[str, ...]
    rows: list[Row]
    truncated: bool = False


@dataclass(frozen=True)
class RowStream:
    columns: tuple[str, ...]
    rows: Iterator[Row]


class Database(ABC):
    """A source that can be read and never written. Safe to share between threads."""

    schema: Schema
    """As the source declares it, with types refined from the cells. No inferred keys, no roles."""
    dialect: str
    """sqlglot's name for the SQL that `run` takes."""
    has_rows: bool = True
    """False for a schema with no database behind it, on which nothing runs."""
    notes: tuple[str, ...] = ()
    """What the user should know about how the source was read, such as files left out."""

    @abstractmethod
    def stream(
        self, sql: str, *, timeout: float | None = DEFAULT_TIMEOUT, cancel: threading.Event | None = None
    ) -> AbstractContextManager[RowStream]:
        """Run one query and hand over its rows as they come. Raises QueryFailed or QueryTimeout."""

    def run(
        self,
        sql: str,
        *,
        max_rows: int | None = None,
        timeout: float | None = DEFAULT_TIMEOUT,
        cancel: threading.Event | None = None,
    ) -> Result:
        with self.stream(sql, timeout=timeout, cancel=cancel) as stream:
            rows = list(islice(stream.rows, max_rows))
            return Result(stream.columns, rows, truncated=next(stream.rows, None) is not None)

    @property
    @abstractmethod
    def identity(self) -> str:
        """Names this source in caches and messages. Holds no password."""

    @abstractmethod
    def version(self) -> str:
        """A cheap token that changes when the data does, as far as the engine can tell."""

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
