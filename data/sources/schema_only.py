"""A schema with no database behind it."""

from __future__ import annotations

import hashlib
import threading
from typing import NoReturn

from sketchsql.data.database import DEFAULT_TIMEOUT, Database
from sketchsql.data.errors import QueryFailed
from sketchsql.data.schema import Schema


class SchemaOnly(Database):
    has_rows = False

    def __init__(self, schema: Schema, dialect: str = "sqlite", identity: str | None = None) -> None:
        self.schema = schema
        self.dialect = dialect
        self._identity = identity or schema.name

    def stream(
        self, sql: str, *, timeout: float | None = DEFAULT_TIMEOUT, cancel: threading.Event | None = None
    ) -> NoReturn:
        raise QueryFailed(f"{self.identity} is a schema with no rows, so no query can run on it.")

    @property
    def identity(self) -> str:
        return self._identity

    def version(self) -> str:
        return hashlib.sha256(repr(self.schema).encode()).hexdigest()

    def close(self) -> None:
        pass
