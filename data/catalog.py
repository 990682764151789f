"""The databases behind a set of examples, found by `db_id`."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from sketchsql.data.database import Database
from sketchsql.data.errors import InputError
from sketchsql.data.hiding import hide
from sketchsql.data.source import open_source
from sketchsql.data.sources.schema_only import SchemaOnly
from sketchsql.data.sources.spider import overlay, read_tables_json
from sketchsql.data.sources.sqlite import SQLiteDatabase
from sketchsql.data.structure import Hidden
from sketchsql.data.suggest import did_you_mean


class Catalog:
    """One source for every example (`db`), or Spider's folder (`db_dir`), its `tables`, or the last two."""

    def __init__(
        self,
        db: str | Path | None = None,
        db_dir: str | Path | None = None,
        tables: str | Path | None = None,
        hidden: Hidden = frozenset(),
    ) -> None:
        if db is None and db_dir is None and tables is None:
            raise InputError("Say where the databases are, with --db, --db-dir or --tables.")
        if db is not None and (db_dir is not None or tables is not None):
            raise InputError("--db names the one source of every question: leave out --db-dir and --tables.")
        if db_dir is not None and not Path(db_dir).is_dir():
            raise InputError(f"{db_dir} is not a folder. --db-dir takes one with DIR/<db_id>/<db_id>.sqlite.")
        self._folder = None if db_dir is None else Path(db_dir)
        self._tables = tables
        self._listed = {} if tables is None else read_tables_json(tables)
        self._hidden = hidden
        self._only = None if db is None else open_source(db, hidden)
        self._opened: dict[str, Database] = {}
        self._lock = threading.Lock()

    @property
    def has_rows(self) -> bool:
        return self._only.has_rows if self._only else self._folder is not None

    def db_ids(self) -> list[str]:
        if self._only:
            return [self._only.schema.name]
        if self._folder is None or self._tables is not None:
            return list(self._listed)
        return sorted(f.stem for f in self._folder.glob("*/*.sqlite") if f.stem == f.parent.name)

    def database(self, db_id: str | None = None) -> Database:
        if self._only:
            return self._only
        if db_id is None:
            if len(known := self.db_ids()) != 1:
                raise InputError('A question has no "db_id". Add one, or name a single source with --db.')
            db_id = known[0]
        with self._lock:
            if db_id not in self._opened:
                self._opened[db_id] = self._open(db_id)
            return self._opened[db_id]

    def _open(self, db_id: str) -> Database:
        if self._tables is not None and db_id not in self._listed:
            raise _unknown(db_id, f"it is not in {self._tables}", self._listed)
        if self._folder is None:
            schema, _ = hide(self._listed[db_id], self._hidden)
            return SchemaOnly(schema, identity=f"{self._tables}#{db_id}")
        path = self._folder / db_id / f"{db_id}.sqlite"
        if Path(db_id).name != db_id or not os.path.isfile(path):  # noqa: PTH113 (never raises)
            raise _unknown(db_id, f"there is no {path}", self.db_ids())
        database = SQLiteDatabase(db_id, path, self._hidden)
        if self._tables is not None:
            database.declared = overlay(self._listed[db_id], database.declared)
        return database

    def close(self) -> None:
        for database in filter(None, (self._only, *self._opened.values())):
            database.close()
        self._opened.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _unknown(db_id: str, cause: str, known: Iterable[str]) -> InputError:
    near = did_you_mean(db_id, (name for name in known if name != db_id))
    return InputError(f"Unknown db_id {db_id!r}: {cause}.{near}")
