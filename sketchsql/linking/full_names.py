"""People's names that a table holds in two columns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from sqlglot import exp

from sketchsql.data.database import Database
from sketchsql.data.errors import QueryFailed
from sketchsql.data.names import split_identifier
from sketchsql.data.quoting import quote, quote_table
from sketchsql.data.schema import ColumnType, Table
from sketchsql.data.values_lookup import LOOKUP_SECONDS

_GIVEN = frozenset({"first", "given", "personal", "forename", "fore", "f"})
_FAMILY = frozenset({"last", "family", "surname", "sur", "l"})
_MOST_WORDS = 6


def name_columns(table: Table, column: str) -> tuple[str, str] | None:
    """The columns of given and family name that `column` is one of, with the same prefix if any."""
    pairs: dict[frozenset[str], dict[bool, str]] = {}
    for other in table.columns:
        words = frozenset(split_identifier(other.name))
        is_name = not words.isdisjoint({"name", "surname", "forename"}) or len(words) == 1
        if is_name and other.type is ColumnType.TEXT and words & (_GIVEN | _FAMILY):
            pairs.setdefault(words - _GIVEN - _FAMILY - {"name"}, {})[words.isdisjoint(_FAMILY)] = other.name
    for pair in pairs.values():
        if len(pair) == 2 and column in pair.values():
            return pair[True], pair[False]
    return None


def splits(name: str) -> Iterator[tuple[str, str]]:
    """Each way to read a name as a given and a family name, the usual order first."""
    if "," in name:
        family, given = name.split(",", 1)
        yield given.strip(), family.strip()
    elif len(words := name.split()) <= _MOST_WORDS:
        cuts = [(" ".join(words[:cut]), " ".join(words[cut:])) for cut in range(1, len(words))]
        yield from cuts
        yield from ((given, family) for family, given in cuts)


def share_a_row(database: Database, table: Table, values: dict[str, Sequence[str]]) -> bool:
    """Whether one row has one of the values in each column. True if the database cannot tell in time."""
    dialect = database.dialect
    tests = " AND ".join(
        f"{quote(column, dialect)} IN ({', '.join(exp.Literal.string(cell).sql(dialect) for cell in cells)})"
        for column, cells in values.items()
    )
    try:
        sql = f"SELECT 1 FROM {quote_table(table, dialect)} WHERE {tests} LIMIT 1"
        return bool(database.run(sql, timeout=LOOKUP_SECONDS).rows)
    except QueryFailed:
        return True
