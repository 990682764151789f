"""Cutting and questioning join trees."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from sketchsql.join import JoinStep, JoinTree
from sketchsql.query import tree as q


def key_columns(step: JoinStep) -> tuple[tuple[q.Column, ...], tuple[q.Column, ...]]:
    """The parent's columns, and those of the step's table that equal them."""
    pairs = step.column_pairs
    return (
        tuple(q.Column(step.parent, name) for name, _ in pairs),
        tuple(q.Column(step.table, name) for _, name in pairs),
    )


def branch(tree: JoinTree, step: JoinStep) -> JoinTree:
    """The step's table and all that is joined through it."""
    return JoinTree.grow(step.table, (other for other in tree.steps if other != step))


def without(tree: JoinTree, tables: Collection[str]) -> JoinTree:
    return JoinTree(tree.root, tuple(step for step in tree.steps if step.table not in tables))


def spanning(tree: JoinTree, tables: Iterable[str]) -> set[str]:
    """The root, these tables, and those between."""
    needed = {tree.root, *tables}
    for step in reversed(tree.steps):
        if step.table in needed:
            needed.add(step.parent)
    return needed


def fixed_by(tree: JoinTree, tables: Iterable[str]) -> set[str]:
    """The tables whose row is known once the rows of these are."""
    to_one = [edge for step in tree.steps for edge in (step, step.reversed()) if not edge.to_many]
    fixed = list(tables)
    for table in fixed:
        fixed += [edge.table for edge in to_one if edge.parent == table and edge.table not in fixed]
    return set(fixed)
