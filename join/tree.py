"""A join tree: which tables a FROM clause holds, and the key that brings in each."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from sketchsql.data.schema import ForeignKey


@dataclass(frozen=True)
class JoinStep:
    """Brings in `table` along `key`, which links it to an earlier table in one direction or the other."""

    table: str
    key: ForeignKey
    one_to_one: bool = False
    """The key's own columns are unique, so no two rows refer to the same one."""

    @property
    def follows_key(self) -> bool:
        """The earlier table holds the key and `table` is its target."""
        return self.key.target == self.table

    @property
    def parent(self) -> str:
        """The earlier table that this one joins to."""
        return self.key.table if self.follows_key else self.key.target

    @property
    def to_many(self) -> bool:
        """A row of `parent` may meet several rows of `table`."""
        return self.key.target_repeats if self.follows_key else not self.one_to_one

    @property
    def column_pairs(self) -> tuple[tuple[str, str], ...]:
        """The columns to equate, each as (column of `parent`, column of `table`)."""
        sides = (self.key.columns, self.key.target_columns)
        return tuple(zip(*(sides if self.follows_key else sides[::-1]), strict=True))

    def reversed(self) -> JoinStep:
        return JoinStep(self.parent, self.key, self.one_to_one)


@dataclass(frozen=True)
class JoinTree:
    """Each step's parent is the root or the table of an earlier step."""

    root: str
    steps: tuple[JoinStep, ...] = ()

    @classmethod
    def grow(cls, root: str, steps: Iterable[JoinStep]) -> JoinTree:
        """Turn and order the edges of a tree so that they lead away from `root`, breadth first."""
        edges = [edge for step in steps for edge in (step, step.reversed())]
        reached, ordered = [root], []
        for table in reached:
            for edge in edges:
                if edge.parent == table and edge.table not in reached:
                    reached.append(edge.table)
                    ordered.append(edge)
        return cls(root, tuple(ordered))

    @cached_property
    def tables(self) -> tuple[str, ...]:
        return (self.root, *(step.table for step in self.steps))

    @property
    def keys(self) -> frozenset[ForeignKey]:
        return frozenset(step.key for step in self.steps)

    def rooted_at(self, table: str) -> JoinTree:
        """The same joins, starting from another of the tree's tables."""
        if table not in self.tables:
            raise KeyError(table)
        return self if table == self.root else JoinTree.grow(table, self.steps)

    def path(self, start: str, end: str) -> tuple[JoinStep, ...]:
        """The steps that lead from one of the tree's tables to another."""
        step_to = {step.table: step for step in self.rooted_at(start).steps}
        steps = []
        while end != start:
            steps.append(step_to[end])
            end = steps[-1].parent
        return tuple(reversed(steps))

    def repeats(self, table: str) -> bool:
        """Whether one row of `table` may appear in several rows of the join."""
        return any(step.to_many for step in self.rooted_at(table).steps)
