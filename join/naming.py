"""What the names of tables and columns say about keys."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TypeAlias

from sketchsql.data.names import singular, split_identifier
from sketchsql.data.schema import Table

Stems: TypeAlias = tuple[str, ...]

ID_WORDS = frozenset({"id", "identifier", "key", "fk", "pk", "sk", "uuid", "guid"})
KEY_WORDS = ID_WORDS | {"code", "cd", "number", "no", "num", "nr", "ref", "reference"}
_TABLE_AFFIXES = frozenset(
    {"tbl", "tb", "t", "table", "ref", "reference", "lookup", "lkp", "lu", "dim", "dimension", "fact", "fct"}
    | {"stg", "raw", "master", "list", "data", "info", "information", "v", "vw", "view"}
)
_LONGEST_COLUMN_PREFIX = 2
_SHORT_PLURAL = re.compile(r"^([aeiou][^aeiosu])s$")


@lru_cache(maxsize=65536)
def stems(name: str) -> Stems:
    # `singular` leaves words as short as "ads" alone.
    return tuple(_SHORT_PLURAL.sub(r"\1", singular(word)) for word in split_identifier(name))


def table_stems(table: Table) -> Stems:
    """What a table is a table of: "dim_customers" gives ("customer",)."""
    words = stems(table.stored_name or table.name)
    while len(words) > 1 and words[0] in _TABLE_AFFIXES:
        words = words[1:]
    while len(words) > 1 and words[-1] in _TABLE_AFFIXES:
        words = words[:-1]
    return words


def column_stems(table: Table) -> dict[str, Stems]:
    """The words of each column, without a prefix that all of them carry, as in "o_custkey"."""
    names = [column.name for column in table.columns]
    prefix = names[0].partition("_")[0] + "_" if names else ""
    shared = 1 < len(prefix) <= _LONGEST_COLUMN_PREFIX + 1 and all(name.startswith(prefix) for name in names)
    return {name: stems(name.removeprefix(prefix) if shared and len(names) > 2 else name) for name in names}


def subject(words: Stems) -> tuple[Stems, str | None]:
    """What a column is about, and the word that marks it as a key: ("home", "team") and "id"."""
    while len(words) > 1 and words[-1].isdigit():
        words = words[:-1]
    marker = None
    if len(words) > 1 and words[0] in ("id", "fk", "pk"):
        marker, words = "id", words[1:]
    while words and words[-1] in (ID_WORDS if marker else KEY_WORDS):
        marker, words = marker or words[-1], words[:-1]
    while len(words) > 1 and words[-1].isdigit():
        words = words[:-1]
    return words, marker


def abbreviates(word: str, table: Table) -> bool:
    """Whether the word is one of the table's, or the start or end of one."""
    return any(own.startswith(word) or own.endswith(word) for own in table_stems(table))
