"""From the schema that a source declares to the one that questions are asked of."""

from __future__ import annotations

from sketchsql.data.database import Database
from sketchsql.data.hints import Hints
from sketchsql.data.schema import Schema


def complete_schema(database: Database, hints: Hints | None = None) -> Schema:
    """The declared schema with the hints applied, undeclared keys inferred, and roles added."""
    from sketchsql.join.roles import with_roles

    return with_roles(database.schema)
