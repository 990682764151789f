"""Hints: what a user knows about a database that it does not say itself."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from sketchsql.data.schema import ForeignKey

ColumnName: TypeAlias = tuple[str, str]
"""A table and one of its columns."""
ALL_COLUMNS = "*"


@dataclass(frozen=True)
class Definition:
    """A named measure or filter: SQL that is offered as one more column of `table`."""

    table: str
    name: str
    sql: str
    synonyms: tuple[str, ...] = ()


@dataclass(frozen=True)
class Hints:
    """Names are as the user wrote them, in any letter case: look them up with `Schema.find`."""

    table_synonyms: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    column_synonyms: Mapping[ColumnName, tuple[str, ...]] = field(default_factory=dict)
    value_synonyms: Mapping[ColumnName, Mapping[str, tuple[str, ...]]] = field(default_factory=dict)
    """For each column, the stored value and the other things that people call it."""
    added_keys: tuple[ForeignKey, ...] = ()
    """With no target columns, a key refers to the target's primary key."""
    forbidden_keys: tuple[ForeignKey, ...] = ()
    """With an empty target, every key from those columns is forbidden."""
    hidden: frozenset[ColumnName] = frozenset()
    """ALL_COLUMNS hides a whole table."""
    measures: tuple[Definition, ...] = ()
    filters: tuple[Definition, ...] = ()
    time_zone: str | None = None
    """An IANA name. None is the machine's zone."""
    week_start: int = 1
    """1 for Monday to 7 for Sunday."""
    origin: str = "the hints"
    """Names these hints in messages."""


def read_hints(path: str | Path) -> Hints:
    """Read a hints file. Whether its names exist is checked when it is applied to a schema."""
    from sketchsql.data.hints_file import parse_hints

    return parse_hints(Path(path))
