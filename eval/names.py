"""What the metrics need of a schema."""

from __future__ import annotations

from functools import lru_cache

from sketchsql.data.schema import Schema
from sketchsql.eval.blocks import Column


class Names:
    """Hashed by identity, which makes it a cheap cache key: get one from `names_of`."""

    def __init__(self, schema: Schema) -> None:
        self.columns = {t.name.lower(): frozenset(c.name.lower() for c in t.columns) for t in schema.tables}
        self.representatives = _representatives(schema)


@lru_cache(maxsize=512)
def names_of(schema: Schema) -> Names:
    return Names(schema)


def _representatives(schema: Schema) -> dict[Column, Column]:
    """Maps each key column to the first of its group.

    As in Spider's scorer, a pair joins the first group that holds either end, and groups never unite.
    """
    position = {Column(t.name.lower(), c.name.lower()): i for i, (t, c) in enumerate(schema.columns())}
    groups: list[set[Column]] = []
    for key in schema.foreign_keys:
        for name, target in zip(key.columns, key.target_columns, strict=True):
            pair = {Column(key.table.lower(), name.lower()), Column(key.target.lower(), target.lower())}
            if group := next((group for group in groups if group & pair), None):
                group.update(pair)
            else:
                groups.append(pair)
    return {
        column: min(group, key=lambda member: position.get(member, len(position)))
        for group in groups
        for column in group
    }
