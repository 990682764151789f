"""Keys that only the cells give away, such as flights.origin holding the codes of airports."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from sketchsql.data.schema import ForeignKey, Schema, Table
from sketchsql.join.candidates import Match, NameIndex
from sketchsql.join.evidence import Evidence, Value
from sketchsql.join.keys import is_text, joined_pairs, keyless_columns, may_be_key

FEWEST_TELLING_VALUES = 3
MAX_TABLES = 200
"""This reads the first rows of every table, so a larger schema goes by names."""


def keys_by_value(schema: Schema, names: NameIndex, evidence: Evidence) -> Iterator[ForeignKey]:
    """Columns whose values all come from one primary key's, where those are too odd for a coincidence."""
    holders = _holders(schema, evidence) if len(schema.tables) <= MAX_TABLES else {}
    joined = joined_pairs(schema.foreign_keys)
    for table, columns in keyless_columns(schema) if holders else ():
        for name, seen in evidence.glance(table, [column.name for column in columns]).items():
            near = {target.name: target for value in seen for target in holders.get(value, ())}
            if not near or table.primary_key == (name,):
                continue
            if any(c.match is Match.WHOLE_NAME for c in names.candidates(table, table.column(name))):
                continue
            targets = [target for target in near.values() if _holds_all(target, table, name, evidence)]
            if len(targets) == 1 and frozenset((table.name, targets[0].name)) not in joined:
                yield ForeignKey(table.name, (name,), targets[0].name, targets[0].primary_key, inferred=True)


def _holders(schema: Schema, evidence: Evidence) -> dict[Value, list[Table]]:
    referring = {(key.table, key.columns) for key in schema.foreign_keys}
    holders = defaultdict(list)
    for table in schema.tables:
        key = table.primary_key
        is_own = len(key) == 1 and (table.name, key) not in referring and not table.is_view
        if is_own and may_be_key(table.column(key[0])):
            values = evidence.values(table, key)
            is_whole = len(values) < evidence.sample_rows
            for value in values if _are_distinctive([cell for (cell,) in values], is_whole) else ():
                holders[value].append(table)
    return holders


def _holds_all(target: Table, table: Table, name: str, evidence: Evidence) -> bool:
    return (
        is_text(table.column(name)) == is_text(target.column(target.primary_key[0]))
        and len(evidence.values(table, (name,))) >= FEWEST_TELLING_VALUES
        and not (target is table and evidence.is_unique(table, (name,)))
        and evidence.containment(table, (name,), target, target.primary_key) == 1
    )


def _are_distinctive(cells: Sequence[str], is_whole: bool) -> bool:
    """Letters turn up in any column of grades, and small numbers or a long run of them in any of amounts."""
    if not all(cell.removeprefix("-").isdecimal() and len(cell) < 20 for cell in cells):
        return sum(map(len, cells)) > 1.5 * len(cells)
    if not (cells and is_whole):
        return False
    low, high = min(map(int, cells)), max(map(int, cells))
    are_years = 1900 <= low <= high <= 2100
    return low >= 1000 and not are_years and (high < 1.5 * low or high - low > 20 * len(cells))
