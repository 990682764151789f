"""From the schema that a source declares to the one that questions are asked of."""

from __future__ import annotations

from dataclasses import replace

from sketchsql.data.database import Database
from sketchsql.data.hints import ALL_COLUMNS, Hints
from sketchsql.data.schema import ForeignKey, Schema
from sketchsql.data.structure import without_hidden
from sketchsql.join.evidence import Evidence
from sketchsql.join.hinted import HintedSchema
from sketchsql.join.identity import with_identities
from sketchsql.join.inference import with_inferred_keys
from sketchsql.join.keys import is_unique
from sketchsql.join.roles import with_roles


def complete_schema(database: Database, hints: Hints | None = None) -> Schema:
    """The declared schema with the hints applied, undeclared keys inferred, and roles added."""
    evidence = Evidence(database)
    hints = hints or Hints()
    schema = with_identities(_visible(database.schema, hints), evidence)
    hinted = HintedSchema(schema, hints, evidence)
    hinted.check_values()
    schema = _with_repeats_marked(hinted.with_added_keys(schema), evidence)
    schema = hinted.without_forbidden_keys(with_inferred_keys(schema, evidence))
    evidence.findings.save()
    return hinted.with_table_synonyms(with_roles(hinted.with_columns(schema)))


def _with_repeats_marked(schema: Schema, evidence: Evidence) -> Schema:
    """A sum is multiplied by a key whose target repeats, unless the SQL is written for it."""

    def checked(key: ForeignKey) -> ForeignKey:
        target = schema.table(key.target)
        if is_unique(target, key.target_columns):
            return key
        return replace(key, target_repeats=evidence.is_unique(target, key.target_columns) is False)

    return replace(schema, foreign_keys=tuple(map(checked, schema.foreign_keys)))


def _visible(schema: Schema, hints: Hints) -> Schema:
    """A source is normally opened without its hidden columns. This covers one that was not."""
    present = frozenset(
        (name, column)
        for name, column in hints.hidden
        if (table := schema.find(name)) and (column == ALL_COLUMNS or table.find(column))
    )
    return without_hidden(schema, present)
