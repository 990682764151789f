"""What a declared SQL type says of a column."""

from __future__ import annotations

import re
from functools import lru_cache

from sketchsql.data.schema import Column, ColumnType

_PATTERNS = (
    (
        ColumnType.OTHER,
        r".*\[\d*\]|.*(blob|binary|bytea|json|interval|array|struct|geometry|geography|range)|map\b",
    ),
    (ColumnType.BOOLEAN, r"bool|bit(\(1\))?$"),
    (ColumnType.TIMESTAMP, r"timestamp|(small)?datetime"),
    (ColumnType.DATE, r"date"),
    (ColumnType.OTHER, r"(other|point|polygon|line|xml|image|tsvector|vector|bit|union)\b"),
    (ColumnType.NUMBER, r"(unsigned )?u?(tiny|small|medium|big|huge)? ?(int(eger)?|serial|money)\d*\b"),
    (ColumnType.NUMBER, r"(real|float|double|numeric|number|num|decimal|dec|year)\d*\b"),
)


@lru_cache(maxsize=4096)
def column_type(declared: str) -> ColumnType:
    declared = declared.strip().lower()
    if declared.startswith(("enum", "set")):
        return ColumnType.TEXT
    return next((kind for kind, pattern in _PATTERNS if re.match(pattern, declared)), ColumnType.TEXT)


def declared_column(name: str, declared: str, *, nullable: bool = True, unique: bool = False) -> Column:
    zoned = declared.lower().startswith("timestamp") and bool(
        re.search(r"(?i)tz|with (local )?time", declared)
    )
    return Column(name, column_type(declared), declared, nullable, unique, zoned=zoned)
