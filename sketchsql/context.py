"""Everything that is worked out once for a database."""

from __future__ import annotations

import threading
from datetime import date

from sketchsql.data.database import Database
from sketchsql.data.hints import Hints
from sketchsql.join import KeyGraph, complete_schema
from sketchsql.linking.linker import Linker, check_schema_size
from sketchsql.query import tree as q
from sketchsql.query.named import check_definitions, expand


class Context:
    """A database with its completed schema, key graph and linker. Safe to share between threads.

    With `use_labels`, the readable names of Spider's tables.json replace the split identifiers.
    """

    def __init__(self, database: Database, hints: Hints | None = None, *, use_labels: bool = False) -> None:
        self.database = database
        self.hints = hints or Hints()
        check_schema_size(getattr(database, "declared", None) or database.schema)  # before any cell is read
        self.schema = complete_schema(database, hints)
        self.graph = KeyGraph(self.schema)
        self.has_definitions = bool(self.hints.measures or self.hints.filters)
        if self.has_definitions:
            check_definitions(self.graph, database.dialect)
        self._use_labels = use_labels
        self._linker: Linker | None = None
        self._lock = threading.Lock()

    @property
    def linker(self) -> Linker:
        with self._lock:
            if self._linker is None:
                self._linker = Linker(self.database, self.graph, self.hints, use_labels=self._use_labels)
            return self._linker

    def expanded(self, query: q.Query, today: date) -> q.Query:
        """With the hints' measures and filters spelled out. Raises MisusedName."""
        return expand(query, self.graph, today, self.database.dialect) if self.has_definitions else query
