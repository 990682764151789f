"""From the schema that a source declares to the one that questions are asked of."""

from __future__ import annotations

from sketchsql.data.database import Database
from sketchsql.data.hints import ALL_COLUMNS, Hints
from sketchsql.data.schema import Schema
from sketchsql.data.structure import without_hidden
from sketchsql.join.evidence import Evidence
from sketchsql.join.hinted import HintedSchema
from sketchsql.join.identity import with_identities
from sketchsql.join.inference import with_inferred_keys
from sketchsql.join.roles import with_roles


def complete_schema(database: Database, hints: Hints | None = None) -> Schema:
    """The declared schema with the hints applied, undeclared keys inferred, and roles added."""
    evidence = Evidence(database)
    if hints is None:
        return with_roles(with_inferred_keys(with_identities(database.schema, evidence), evidence))
    schema = with_identities(_visible(database.schema, hints), evidence)
    hinted = HintedSchema(schema, hints, evidence)
    hinted.check_values()
    schema = hinted.without_forbidden_keys(with_inferred_keys(hinted.with_added_keys(schema), evidence))
    return hinted.with_table_synonyms(with_roles(hinted.with_columns(schema)))


def _visible(schema: Schema, hints: Hints) -> Schema:
    """A source is normally opened without its hidden columns. This covers one that was not."""
    present = frozenset(
        (name, column)
        for name, column in hints.hidden
        if (table := schema.find(name)) and (column == ALL_COLUMNS or table.find(column))
    )
    return without_hidden(schema, present)
