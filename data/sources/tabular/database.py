"""A file or folder of tabular files, queried through a read-only DuckDB copy that follows their changes."""

from __future__ import annotations

import json
import os
import shutil
import threading
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from sketchsql.data.cache import cache_dir, digest
from sketchsql.data.database import DEFAULT_TIMEOUT, Database, RowStream
from sketchsql.data.date_forms import ORDER_VARIABLE
from sketchsql.data.errors import SourceError
from sketchsql.data.files import file_stamp
from sketchsql.data.sources.duck import DuckDatabase
from sketchsql.data.sources.tabular import DECIMAL_VARIABLE, SUFFIXES
from sketchsql.data.structure import Hidden

COPY_FORMAT = 2
"""Raise it when files come to be read differently, so that cached copies are made again."""
MAX_NOTES = 20


class TabularDatabase(Database):
    dialect = "duckdb"

    def __init__(self, path: Path, hidden: Hidden = frozenset()) -> None:
        self._path = path.resolve()
        self._hidden = hidden
        self._lock = threading.Lock()
        self._scratch = TemporaryDirectory(prefix="sketchsql-", ignore_cleanup_errors=True)
        try:
            self._loaded = self.version()
            self._copy = self._open_copy(self._loaded)
            self.schema = self._copy.schema
        except BaseException:
            self._scratch.cleanup()
            raise
        self.notes += self._copy.notes

    @property
    def identity(self) -> str:
        return str(self._path)

    def version(self) -> str:
        settings = [os.environ.get(name) for name in (ORDER_VARIABLE, DECIMAL_VARIABLE)]
        return digest(COPY_FORMAT, settings, [(path.name, file_stamp(path)) for path in self._files()[0]])

    def stream(
        self, sql: str, *, timeout: float | None = DEFAULT_TIMEOUT, cancel: threading.Event | None = None
    ) -> AbstractContextManager[RowStream]:
        with self._lock:
            if (version := self.version()) != self._loaded:
                # The old copy closes when the last query on it lets go of it.
                self._copy, self._loaded = self._open_copy(version), version
            return self._copy.stream(sql, timeout=timeout, cancel=cancel)

    def close(self) -> None:
        self._copy.close()
        self._scratch.cleanup()

    def _files(self) -> tuple[list[Path], list[str]]:
        """The files to read, and the names of the others."""
        if not self._path.is_dir():
            return [self._path], []
        try:
            entries = sorted(path for path in self._path.iterdir() if not path.name.startswith((".", "~$")))
        except OSError as error:
            raise SourceError(f"Cannot read {self._path}: {error.strerror}.") from None
        files = dict.fromkeys(path for path in entries if path.suffix.lower() in SUFFIXES and path.is_file())
        return list(files), [path.name for path in entries if path not in files]

    def _open_copy(self, version: str) -> DuckDatabase:
        files, others = self._files()
        folder, prefix = cache_dir() or Path(self._scratch.name), f"files-{digest(self.identity)}"
        copy = folder / f"{prefix}-{digest(version, sorted(self._hidden))}"
        if copy.exists():
            with suppress(SourceError, OSError, ValueError):  # a damaged copy is made again
                return self._open(copy, others)
        for stale in folder.glob(f"{prefix}-*"):  # which may hold columns that have since been hidden
            shutil.rmtree(stale, ignore_errors=True)
        try:
            self._make_copy(files, copy)
            return self._open(copy, others)
        except OSError as error:
            raise SourceError(
                f"Cannot keep a working copy of {self._path} in {folder}: {error.strerror}."
            ) from None

    def _make_copy(self, files: list[Path], copy: Path) -> None:
        from sketchsql.data.sources.tabular.loading import load

        with TemporaryDirectory(prefix="draft-", dir=copy.parent) as work:
            draft = Path(work, "copy")
            draft.mkdir()
            notes = load(files, draft / "tables.duckdb", self._hidden, self._path.stem or "rows")
            (draft / "notes.json").write_text(json.dumps(notes))
            with suppress(OSError):  # another process made the same copy first
                draft.rename(copy)

    def _open(self, copy: Path, others: list[str]) -> DuckDatabase:
        notes = json.loads((copy / "notes.json").read_text())
        if len(notes) > MAX_NOTES:
            notes[MAX_NOTES:] = [f"There are {len(notes) - MAX_NOTES:,} more notes like these."]
        if others:
            listed = ", ".join(others[:100]) + (
                f" and {len(others) - 100:,} more" if len(others) > 100 else ""
            )
            notes.append(f"Not read, as they are not CSV, Excel (.xlsx) or Parquet files: {listed}.")
        self.notes = tuple(notes)
        return DuckDatabase(self._path.stem, copy / "tables.duckdb")
