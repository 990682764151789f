"""The two ways to connect tables: the MST-based Steiner approximation and its breadth-first baseline."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from enum import IntEnum
from itertools import combinations, pairwise
from typing import TypeAlias

import networkx as nx

from sketchsql.join.costs import SHARED_LOOKUP, Edges
from sketchsql.join.tree import JoinStep


class Stage(IntEnum):
    """Where a path stands at a table. These let a plain shortest path price a shared lookup."""

    FREE = 0
    LOOKED_UP = 1
    END = 2


State: TypeAlias = tuple[str, Stage]


class TreeSearch:
    """Searches one key graph. The terminals given to it must be connected."""

    def __init__(self, edges: Edges, originals: Mapping[str, str]) -> None:
        self._edges = edges
        self._originals = originals
        self._states: nx.DiGraph[State] = nx.DiGraph()
        for table, neighbours in edges.items():
            free, looked_up, end = ((table, stage) for stage in Stage)
            self._states.add_weighted_edges_from(
                [(free, end, 0), (looked_up, end, 0), (looked_up, free, SHARED_LOOKUP)]
            )
            for steps in neighbours.values():
                step, cost = next(iter(steps.items()))
                if step.one_to_one:
                    moves = [(Stage.FREE, Stage.FREE), (Stage.LOOKED_UP, Stage.LOOKED_UP)]
                elif not step.follows_key:
                    moves = [(Stage.FREE, Stage.FREE)]
                else:
                    moves = [(Stage.FREE, Stage.LOOKED_UP), (Stage.LOOKED_UP, Stage.LOOKED_UP)]
                self._states.add_weighted_edges_from(((table, a), (step.table, b), cost) for a, b in moves)

    def steiner(self, terminals: Sequence[str]) -> list[JoinStep]:
        """The edges of a cheap tree over the terminals, by Kou, Markowsky and Berman (1981).

        Where no path shares a lookup table, it costs at most 2 - 2/t times the cheapest tree over
        t terminals. It takes one shortest-path search for each pair of them.
        """
        closure: nx.Graph[str] = nx.Graph()
        for start, end in combinations(terminals, 2):
            cost, path = self._shortest_path(start, end, terminals)
            closure.add_edge(start, end, weight=cost, path=path)
        trees = [self._expand(closure, terminals)]
        if _shared_lookups(trees[0]) and len(terminals) > 2:
            # Two sound paths can meet at a lookup. With that as a leaf, the rest joins another way.
            trees += (self._expand(_with_leaf(closure, terminal), terminals) for terminal in terminals)
        return min(trees, key=self._cost)

    def _expand(self, closure: nx.Graph[str], terminals: Collection[str]) -> list[JoinStep]:
        """Put paths in place of the edges of the closure's spanning tree, and cut what is not needed."""
        expanded: nx.Graph[str] = nx.Graph()
        for start, end in nx.minimum_spanning_edges(closure, data=False):
            for table, neighbour in pairwise(closure[start][end]["path"]):
                expanded.add_edge(table, neighbour, weight=min(self._edges[table][neighbour].values()))
        tree = nx.minimum_spanning_tree(expanded)
        while leaves := [table for table in tree if tree.degree(table) == 1 and table not in terminals]:
            tree.remove_nodes_from(leaves)
        return self._steps(tree.edges)

    def _cost(self, steps: list[JoinStep]) -> int:
        joins = sum(self._edges[step.parent][step.table][step] for step in steps)
        return joins + SHARED_LOOKUP * _shared_lookups(steps)

    def breadth_first(self, terminals: Sequence[str]) -> list[JoinStep]:
        """The union of the paths with the fewest joins from the first terminal to each of the others."""
        usable = {
            table: [neighbour for neighbour in neighbours if self._usable(neighbour, terminals)]
            for table, neighbours in self._edges.items()
        }
        paths = nx.single_source_shortest_path(nx.DiGraph(usable), terminals[0])
        return self._steps(dict.fromkeys(pair for end in terminals for pair in pairwise(paths[end])))

    def _usable(self, table: str, terminals: Collection[str]) -> bool:
        return table not in self._originals or table in terminals

    def _shortest_path(self, start: str, end: str, terminals: Collection[str]) -> tuple[float, list[str]]:
        def weight(source: State, target: State, edge: dict[str, int]) -> int | None:
            usable = self._usable(source[0], terminals) and self._usable(target[0], terminals)
            return edge["weight"] if usable else None

        cost, states = nx.bidirectional_dijkstra(self._states, (start, Stage.FREE), (end, Stage.END), weight)
        return cost, [start, *(after for (before, _), (after, _) in pairwise(states) if after != before)]

    def _steps(self, pairs: Iterable[tuple[str, str]]) -> list[JoinStep]:
        """A key for each pair. Beside "source airport", plain "airport" is the one at the other end."""
        choices = [tuple(self._edges[table][neighbour]) for table, neighbour in pairs]
        taken = {
            replace(steps[0].key, target=self._originals[steps[0].key.target])
            for steps in choices
            if steps[0].key.target in self._originals
        }
        return [min(steps, key=lambda step: step.key in taken) for steps in choices]


def _shared_lookups(steps: list[JoinStep]) -> int:
    targets = [step.key.target for step in steps if not step.one_to_one]
    return len(targets) - len(set(targets))


def _with_leaf(closure: nx.Graph[str], terminal: str) -> nx.Graph[str]:
    """The closure with only the cheapest of the terminal's edges."""
    by_cost = sorted(closure[terminal], key=lambda other: closure[terminal][other]["weight"])
    thinned = closure.copy()
    thinned.remove_edges_from((terminal, other) for other in by_cost[1:])
    return thinned
