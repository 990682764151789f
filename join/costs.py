"""What a join costs. Whole numbers, so that ties are exact and break the same way everywhere."""

from __future__ import annotations

from typing import TypeAlias

from sketchsql.join.tree import JoinStep

JOIN = 100

# Surcharges. Together they stay below JOIN, so they choose between paths and never beat a direct key.
INFERRED = 30
HAS_ROLE = 10
"""Joining the table itself on a key that one of its roles stands for."""
BORROWED = 15
"""Joining a role on one of its table's keys, as a manager to a department."""

SHARED_LOOKUP = 250
"""Going up one key and down another, which pairs rows that only have a country or a status in common."""

Edges: TypeAlias = dict[str, dict[str, dict[JoinStep, int]]]
"""From a table, to a neighbour, the steps between them with their costs, cheapest first."""
