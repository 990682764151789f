"""Opening whatever a user names as a source."""

from __future__ import annotations

from pathlib import Path

from sketchsql.data.database import Database
from sketchsql.data.errors import SourceError
from sketchsql.data.sources.sqlite import SQLiteDatabase
from sketchsql.data.structure import Hidden

DEMO = "demo"


def open_source(source: str | Path, hidden: Hidden = frozenset()) -> Database:
    if source == DEMO:
        script = Path(__file__).with_name("demo.sql").read_text(encoding="utf-8")
        return SQLiteDatabase.from_script(DEMO, script, hidden)
    path = Path(source)
    if not path.is_file():
        raise SourceError(f"{path} does not exist.")
    return SQLiteDatabase(path.stem, path, hidden)


def open_script(name: str, sql_text: str) -> Database:
    """A read-only SQLite database in memory, built by running a trusted script of CREATE and INSERT."""
    return SQLiteDatabase.from_script(name, sql_text)
