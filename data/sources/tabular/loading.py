"""Decides which tables a set of files makes, and copies them into a DuckDB file."""

from __future__ import annotations

import csv
import glob
import re
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import duckdb

from sketchsql.data.errors import SourceError
from sketchsql.data.hiding import check_hidden_names
from sketchsql.data.quoting import quote, quote_text
from sketchsql.data.sources.duck import NO_DOWNLOADS, Config, first_line
from sketchsql.data.sources.tabular.conversions import Staged, conversions
from sketchsql.data.sources.tabular.grids import MAX_CELL_CHARACTERS, csv_grid, workbook_grids
from sketchsql.data.sources.tabular.layout import Layout, NoTable, claim_name, find_layout
from sketchsql.data.structure import Hidden

FILE_COLUMN = "file_name"
MEMORY_LIMIT = "512MB"
_MONTH = (
    "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?"
    "|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?"
)
_DATE_OR_NUMBER = re.compile(rf"(?i)(?<![a-z])({_MONTH}|(q|h|fy|w|week|part)[-_ ]?\d+)(?![a-z])|\d+(t\d+z?)?")
_UNNAMED_SHEET = re.compile(r"(?i)(sheet|tabelle|feuil|hoja|foglio|blad) ?\d*")


@dataclass(frozen=True)
class _Part:
    """One file or sheet. A Parquet file has no layout."""

    path: Path
    name: str
    columns: tuple[str, ...]
    layout: Layout | None = None


def load(files: list[Path], target: Path, hidden: Hidden, fallback_name: str) -> list[str]:
    """Write the files' tables, less the hidden columns, to `target`. Returns notes on what was left out."""
    notes: list[str] = []
    with ExitStack() as cleanup:
        config: Config = {**NO_DOWNLOADS, "memory_limit": MEMORY_LIMIT, "threads": 2}
        connection = cleanup.enter_context(duckdb.connect(target, config=config))
        connection.execute("SET enable_progress_bar = false")
        parts = [part for path in files for part in _parts(path, connection, cleanup, notes)]
        tables = _group(parts, fallback_name)
        check_hidden_names({name: _columns(group) for name, group in tables.items()}, hidden)
        lowered = {(table.lower(), column.lower()) for table, column in hidden}
        for name, group in tables.items():
            shown = [
                c
                for c in _columns(group)
                if lowered.isdisjoint({(name.lower(), c.lower()), (name.lower(), "*")})
            ]
            if not shown:
                continue
            try:
                select = (
                    _stage(group, shown, connection, target.parent, notes)
                    if group[0].layout
                    else _read_parquet(group, shown)
                )
                connection.execute(f"CREATE TABLE main.{quote(name, 'duckdb')} AS {select}")
                connection.execute("DROP TABLE IF EXISTS temp.staged")
            except duckdb.Error as error:
                raise SourceError(f"Cannot read {group[0].path}: {first_line(error)}") from None
    return notes


def _parts(
    path: Path, connection: duckdb.DuckDBPyConnection, cleanup: ExitStack, notes: list[str]
) -> list[_Part]:
    if path.suffix.lower() == ".parquet":
        try:
            described = connection.execute(f"DESCRIBE FROM {_parquet_sql(path)}").fetchall()
        except duckdb.Error as error:
            raise SourceError(f"{path} is not a Parquet file, or is damaged: {first_line(error)}") from None
        return [_Part(path, path.stem, tuple(row[0] for row in described))]
    layouts = []
    for grid in (
        workbook_grids(path, cleanup, notes) if path.suffix.lower().startswith(".xls") else [csv_grid(path)]
    ):
        try:
            layouts.append(find_layout(grid))
        except NoTable as error:
            notes.append(f"Not read: {error}")
    parts = []
    for layout in layouts:
        sheet = layout.grid.sheet
        name = sheet if sheet and not (len(layouts) == 1 and _UNNAMED_SHEET.fullmatch(sheet)) else path.stem
        parts.append(_Part(path, name, tuple(layout.columns), layout))
    return parts


def _undated(name: str) -> str:
    return re.sub(r"[-_ .()]{2,}", "_", _DATE_OR_NUMBER.sub("", name)).strip("-_ .()")


def _group(parts: list[_Part], fallback_name: str) -> dict[str, list[_Part]]:
    """Files with the same columns, whose names differ only by a date or a number, are one table."""
    alike = defaultdict(list)
    for part in parts:
        columns = frozenset(map(str.lower, part.columns))
        alike[
            _undated(part.path.stem).lower(), _undated(part.name).lower(), part.path.suffix.lower(), columns
        ].append(part)
    taken: set[str] = set()
    tables = {}
    for group in alike.values():
        if len({part.path for part in group}) == len(group) > 1:
            tables[claim_name(_undated(group[0].name) or fallback_name, taken)] = group
        else:
            tables |= {claim_name(part.name, taken): [part] for part in group}
    return tables


def _file_column(group: list[_Part]) -> str:
    return claim_name(FILE_COLUMN, set(map(str.lower, group[0].columns)))


def _columns(group: list[_Part]) -> list[str]:
    return [*group[0].columns, _file_column(group)] if len(group) > 1 else list(group[0].columns)


def _parquet_sql(path: Path) -> str:
    return f"read_parquet({quote_text(glob.escape(str(path.resolve())))}, hive_partitioning = false)"


def _read_parquet(group: list[_Part], shown: list[str]) -> str:
    file_column = quote(_file_column(group), "duckdb")
    every = " UNION ALL BY NAME ".join(
        f"SELECT *, {quote_text(part.path.name)} AS {file_column} FROM {_parquet_sql(part.path)}"
        for part in group
    )
    return f"SELECT {', '.join(quote(name, 'duckdb') for name in shown)} FROM ({every})"


def _stage(
    group: list[_Part],
    shown: list[str],
    connection: duckdb.DuckDBPyConnection,
    folder: Path,
    notes: list[str],
) -> str:
    """Put the cells in a table of text, by way of a plain CSV file, and return the query that types them."""
    layouts = [part.layout for part in group if part.layout]
    names = [name for name in shown if name in group[0].columns]
    plain = folder / "staged.csv"
    with plain.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file)
        for index, layout in enumerate(layouts):
            positions = {name.lower(): position for name, position in layout.columns.items()}
            wanted = [positions[name.lower()] for name in names]
            is_whole = wanted == list(range(len(layout.header)))
            writer.writerows(
                (index, line, *(row if is_whole else [row[p] for p in wanted]))
                for line, row in layout.body(notes)
            )
    types = {"part": "INTEGER", "line": "BIGINT"} | {f"c{index}": "VARCHAR" for index in range(len(names))}
    connection.execute(
        f"CREATE TEMP TABLE staged AS FROM read_csv({quote_text(glob.escape(str(plain)))}, "
        f"columns = {types}, header = false, auto_detect = false, "
        """delim = ',', quote = '"', escape = '"', new_line = '\\r\\n', """
        f"max_line_size = {8 * MAX_CELL_CHARACTERS}, buffer_size = {16 * MAX_CELL_CHARACTERS})"
    )
    plain.unlink()

    def locate(condition: str) -> str:
        [(index, line)] = connection.execute(
            f"SELECT part, line FROM staged WHERE {condition} LIMIT 1"
        ).fetchall()
        return layouts[int(index)].grid.place(line)

    expressions = conversions(Staged(connection, names, layouts[0].grid.delimiter, locate), notes)
    if len(names) < len(shown):
        expressions.append(f"[{', '.join(quote_text(part.path.name) for part in group)}][part + 1]")
    # Named outside the query, where a column called "c1" cannot be taken for ours.
    aliases = ", ".join(quote(name, "duckdb") for name in shown)
    return f"FROM (SELECT {', '.join(expressions)} FROM temp.staged) AS typed({aliases})"
