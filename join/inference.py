"""Keys that were never declared, inferred from names, types, uniqueness and containment."""

from __future__ import annotations

from dataclasses import replace

from sketchsql.data.schema import Schema
from sketchsql.join.by_name import composite_keys, keys_by_name
from sketchsql.join.by_value import keys_by_value
from sketchsql.join.candidates import NameIndex
from sketchsql.join.evidence import Evidence

SEARCHES = (composite_keys, keys_by_name, keys_by_value)
"""Surest first. Each looks only at what the earlier ones left."""


def with_inferred_keys(schema: Schema, evidence: Evidence) -> Schema:
    """The schema with the foreign keys that it lacks, after those that it has."""
    names = NameIndex(schema)
    for search in SEARCHES:
        schema = replace(schema, foreign_keys=(*schema.foreign_keys, *search(schema, names, evidence)))
    return schema
