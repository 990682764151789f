"""The key graph: a node for each table and an edge for each way to join two of them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from sketchsql.data.errors import InputError, SketchSQLError
from sketchsql.data.schema import ForeignKey, Schema
from sketchsql.data.suggest import did_you_mean
from sketchsql.join.costs import BORROWED, HAS_ROLE, INFERRED, JOIN, Edges
from sketchsql.join.keys import is_unique
from sketchsql.join.tree import JoinStep, JoinTree

if TYPE_CHECKING:
    from sketchsql.join.search import TreeSearch

METHODS = ("steiner", "bfs")
REMEMBERED_TREES = 4096


class NoJoinPath(SketchSQLError):
    """No chain of keys links the tables, and a cross join would be a wrong answer."""

    def __init__(self, groups: Sequence[Sequence[str]]) -> None:
        super().__init__(groups)
        self.groups = tuple(tuple(group) for group in groups)

    def __str__(self) -> str:
        first, *others = (", ".join(f'"{name}"' for name in group) for group in self.groups)
        return (
            f"No chain of keys joins {first} to {' or to '.join(others)}. "
            "If they are related, add the key in a hints file."
        )


class KeyGraph:
    """Finds join trees in a schema. A role takes part in a tree only when it is asked for."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self._position = {table.name: position for position, table in enumerate(schema.tables)}
        self._edges: Edges = {table.name: {} for table in schema.tables}
        for key, cost in sorted(_priced_keys(schema), key=lambda priced: priced[1]):
            step = JoinStep(key.target, key, is_unique(schema.table(key.table), key.columns))
            for edge in (step, step.reversed()):
                self._edges[edge.parent].setdefault(edge.table, {}).setdefault(edge, cost)
        self._remembered_tree = lru_cache(REMEMBERED_TREES)(self._find_tree)

    def neighbours(self, table: str) -> tuple[str, ...]:
        """The tables and roles that are one join away."""
        return tuple(self._edges[self._resolve(table)])

    def steps_between(self, parent: str, table: str) -> tuple[JoinStep, ...]:
        """Every way to join `table` straight to `parent`, the preferred one first."""
        return tuple(self._edges[self._resolve(parent)].get(self._resolve(table), ()))

    def roles(self, table: str) -> tuple[str, ...]:
        """The named copies of a table."""
        name = self._resolve(table)
        return tuple(role.name for role in self.schema.tables if role.role_of == name)

    def role_keys(self, role: str) -> tuple[ForeignKey, ...]:
        """The keys that give a role its meaning. A row plays the role when one of them refers to it."""
        table = self.schema.table(role)
        return tuple(key for key in self.schema.foreign_keys if table.role_of and key.target == table.name)

    def component(self, table: str) -> int:
        """A number that two tables share exactly when they can be joined."""
        return self._components[self._resolve(table)]

    def join_tree(self, tables: Iterable[str], method: str = "steiner") -> JoinTree:
        """A tree that holds all of `tables`, rooted at the first. Raises NoJoinPath.

        A Steiner tree's keys depend on the set of tables alone, not on their order.
        """
        terminals = tuple(dict.fromkeys(map(self._resolve, tables)))
        if not terminals:
            raise InputError("Name at least one table to join.")
        if method not in METHODS:
            raise InputError(f'Unknown join method "{method}". Choose {" or ".join(METHODS)}.')
        return self._remembered_tree(terminals, method)

    def _find_tree(self, terminals: tuple[str, ...], method: str) -> JoinTree:
        root = terminals[0]
        if len(terminals) == 1:
            return JoinTree(root)
        groups: dict[int, list[str]] = {}
        for table in terminals:
            groups.setdefault(self._components[table], []).append(table)
        if len(groups) > 1:
            raise NoJoinPath(list(groups.values()))
        # No detour is as cheap as one join, so the commonest case needs no search, nor networkx.
        if len(terminals) == 2 and (direct := self.steps_between(*terminals)):
            return JoinTree(root, direct[:1])
        if method == "bfs":
            return JoinTree.grow(root, self._search.breadth_first(terminals))
        return JoinTree.grow(root, self._search.steiner(sorted(terminals, key=self._position.__getitem__)))

    @cached_property
    def _search(self) -> TreeSearch:
        from sketchsql.join.search import TreeSearch

        return TreeSearch(self._edges, {t.name: t.role_of for t in self.schema.tables if t.role_of})

    @cached_property
    def _components(self) -> dict[str, int]:
        components: dict[str, int] = {}
        for start, number in self._position.items():
            pending = [start]
            while pending:
                if (table := pending.pop()) not in components:
                    components[table] = number
                    pending.extend(self._edges[table])
        return components

    def _resolve(self, name: str) -> str:
        if (table := self.schema.find(name)) is None:
            raise InputError(f'There is no table "{name}".{did_you_mean(name, self._position)}')
        return table.name


def _priced_keys(schema: Schema) -> Iterator[tuple[ForeignKey, int]]:
    """The schema's keys, and those that each role borrows from its table, each with its cost."""
    roles_of: dict[str, list[str]] = {}
    for table in schema.tables:
        if table.role_of:
            roles_of.setdefault(table.role_of, []).append(table.name)
    with_role = {
        replace(key, target=original)
        for key in schema.foreign_keys
        if (original := schema.table(key.target).role_of)
    }
    self_referring = {key.table for key in with_role if key.table == key.target}
    owners = {(key.table, key.target) for key in schema.foreign_keys}

    for key in schema.foreign_keys:
        if key.table == key.target:
            continue
        cost = JOIN + INFERRED * key.inferred + HAS_ROLE * (key in with_role)
        yield key, cost
        if schema.table(key.target).role_of:
            continue
        for role in roles_of.get(key.table, ()):
            if (key.target, role) not in owners:
                yield replace(key, table=role), cost + BORROWED
        for role in roles_of.get(key.target, ()):
            # A manager's orders are those of the people managed, so that path goes through the table itself.
            is_hierarchy = key.target in self_referring and (key.target, role) in owners
            if (key.table, role) not in owners and key not in with_role and not is_hierarchy:
                yield replace(key, target=role), cost + BORROWED
