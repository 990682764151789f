"""The key graph and its join trees. Needs no model."""

from sketchsql.join.clause import from_clause
from sketchsql.join.complete import complete_schema
from sketchsql.join.graph import KeyGraph, NoJoinPath
from sketchsql.join.tree import JoinStep, JoinTree

__all__ = ["JoinStep", "JoinTree", "KeyGraph", "NoJoinPath", "complete_schema", "from_clause"]
