"""Opening whatever a user names as a source. Each engine is imported only when it is needed."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from itertools import islice
from pathlib import Path

from sketchsql.data.database import Database
from sketchsql.data.errors import SourceError
from sketchsql.data.files import read_text
from sketchsql.data.sources import tabular
from sketchsql.data.sources.pooled import PooledDatabase
from sketchsql.data.sources.sqlite import NotSQLite, SQLiteDatabase
from sketchsql.data.sources.urls import parse_url, without_password
from sketchsql.data.structure import Hidden
from sketchsql.data.suggest import did_you_mean

DEMO = "demo"
_URL = re.compile(r"([A-Za-z]\w+)(?:\+\w+)?://(.*)", re.DOTALL)


def open_source(source: str | Path, hidden: Hidden = frozenset()) -> Database:
    """Open a database URL, a file, a folder of tabular files, or "demo", leaving out the hidden columns."""
    if source == DEMO:
        return SQLiteDatabase.from_script(DEMO, read_text(Path(__file__).with_name("demo.sql")), hidden)
    if source == "":
        raise SourceError(f"The source is empty. Name a file, a folder, a database URL or {DEMO}.")
    url = _URL.fullmatch(str(source))
    database = _open_url(url, hidden) if url else _open_path(Path(source), hidden)
    if not (database.declared if isinstance(database, PooledDatabase) else database.schema).tables:
        database.close()
        raise SourceError(
            " ".join((f"{database.identity} holds no tables that can be read.", *database.notes))
        )
    return database


def open_script(name: str, sql_text: str) -> Database:
    """A read-only SQLite database in memory, built by running a trusted script of CREATE and INSERT."""
    return SQLiteDatabase.from_script(name, sql_text)


def _open_url(url: re.Match[str], hidden: Hidden) -> Database:
    scheme = url[1].lower()
    if scheme in ("sqlite", "duckdb"):
        return _open_path(Path(url[2].removeprefix("/")), hidden)
    if scheme in ("postgres", "postgresql"):
        from sketchsql.data.sources.postgres import PostgresDatabase

        return PostgresDatabase(parse_url(url[0]), hidden)
    if scheme in ("mysql", "mariadb"):
        from sketchsql.data.sources.mysql import MySQLDatabase

        return MySQLDatabase(parse_url(url[0]), hidden)
    raise SourceError(
        f"Cannot open a {scheme}:// URL. The URLs that work start with postgresql://, mysql://, mariadb://, "
        "sqlite:/// or duckdb:///. For another engine, give its schema as a .sql file."
    )


def _open_path(path: Path, hidden: Hidden) -> Database:
    path = Path(os.path.expanduser(path))  # noqa: PTH111 (leaves "~$book.xlsx" alone, where pathlib raises)
    _check_readable(path)
    suffix = path.suffix.lower()
    if path.is_dir() or suffix in (*tabular.SUFFIXES, ".txt"):
        from sketchsql.data.sources.tabular.database import TabularDatabase

        return TabularDatabase(path, hidden)
    # The engines look first: closing a file that we had opened would drop the locks this process holds on it.
    if suffix != ".duckdb":
        with suppress(NotSQLite):
            return SQLiteDatabase(path.stem, path, hidden)
    if suffix in (".sql", ".ddl"):
        from sketchsql.data.sources.ddl import read_ddl

        return read_ddl(path, hidden)
    if suffix == ".duckdb" or _is_duckdb(path):
        from sketchsql.data.sources.duck import DuckDatabase

        return DuckDatabase(path.stem, path, hidden)
    if suffix in (".xls", ".ods", ".numbers"):
        raise SourceError(f"{path} is a kind of spreadsheet that cannot be read. Save it as .xlsx or .csv.")
    raise SourceError(
        f"{path} is not a database, or is damaged or encrypted. "
        "A source file is SQLite, DuckDB, .csv, .tsv, .parquet, .xlsx or .sql."
    )


def _is_duckdb(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(12).endswith(b"DUCK")


def _check_readable(path: Path) -> None:
    shown = without_password(str(path))
    try:
        size = path.stat().st_size
    except FileNotFoundError:
        beside = [other.name for other in islice(path.parent.glob("*"), 2000)] if shown == str(path) else []
        raise SourceError(f"{shown} does not exist.{did_you_mean(path.name, beside)}") from None
    except (OSError, ValueError) as error:
        raise SourceError(f"Cannot read {shown}: {getattr(error, 'strerror', error)}.") from None
    if not os.access(path, os.R_OK):
        raise SourceError(f"Cannot read {shown}: Permission denied.")
    if not path.is_dir() and not path.is_file():
        raise SourceError(f"{shown} is a pipe or a device. Save it as a file first.")
    if path.is_file() and not size:
        raise SourceError(f"{shown} is empty.")
