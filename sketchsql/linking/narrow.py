"""Cutting a wide schema down to what a question may need."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from heapq import nlargest
from weakref import WeakKeyDictionary

from sketchsql.data.names import split_identifier
from sketchsql.data.schema import Column, ColumnType, Table
from sketchsql.join import KeyGraph
from sketchsql.linking.links import CellMatch, Linking, LiteralKind, NameMatch
from sketchsql.query import tree as q

Evidence = dict[int, float]
"""How well a table explains each token."""

_TABLE_WEIGHTS = {NameMatch.EXACT: 4.0, NameMatch.PARTIAL: 2.0}
_COLUMN_WEIGHTS = {NameMatch.EXACT: 3.0, NameMatch.PARTIAL: 1.5}
CELL_WEIGHTS = {CellMatch.EXACT: 3.5, CellMatch.FUZZY: 2.5, CellMatch.PARTIAL: 1.0}
_NUMBER_WEIGHT = 0.5
_IMPLIED_WEIGHT = 2.0
_ON_PATH = 0.7
_RIVAL_SHARE = 0.75
"""A part of the key graph is kept if it explains this much of what the best part does."""
_MOST_ANCHORS = 5
_MOST_TABLES = 24
_NAME_WORDS = frozenset({"name", "title", "label"})
_MONEY_WORDS = frozenset(
    {"amount", "balance", "cost", "fee", "price", "quantity", "revenue", "salary", "sales", "total", "value"}
)


class _Layout:
    """What narrowing needs to know of a schema, whatever the question."""

    def __init__(self, graph: KeyGraph) -> None:
        tables = graph.schema.tables
        self.width = sum(len(table.columns) for table in tables)
        self.position = {table.name: position for position, table in enumerate(tables)}
        self.component = {table.name: graph.component(table.name) for table in tables}
        self.members: defaultdict[int, list[Table]] = defaultdict(list)
        for table in tables:
            self.members[self.component[table.name]].append(table)
        self.widths = {part: sum(len(t.columns) for t in members) for part, members in self.members.items()}
        self.hubs = nlargest(1, self.position, key=lambda name: len(graph.neighbours(name)))
        self._keys = {(key.table, name) for key in graph.schema.foreign_keys for name in key.columns}
        self._priors: dict[str, list[float]] = {}

    def priors(self, table: Table) -> list[float]:
        """How likely each column is to be needed when no word names it."""
        if table.name not in self._priors:
            self._priors[table.name] = [self._prior(table, column) for column in table.columns]
        return self._priors[table.name]

    def _prior(self, table: Table, column: Column) -> float:
        words = split_identifier(column.name)
        if not _NAME_WORDS.isdisjoint(words):
            return 2.5  # how questions pick out rows, also of tables that they never mention
        if column.name in table.primary_key:
            return 0.9
        is_money = column.type is ColumnType.NUMBER and not _MONEY_WORDS.isdisjoint(words)
        if is_money or column.type.is_temporal or column.definition:
            return 0.9
        return 0.7 if (table.name, column.name) in self._keys else 0.5


_layouts: WeakKeyDictionary[KeyGraph, _Layout] = WeakKeyDictionary()


def narrow(linking: Linking, graph: KeyGraph, max_columns: int) -> dict[str, tuple[str, ...]]:
    """At most `max_columns` columns, by table and in schema order. Everything, if it fits.

    Parts of the key graph that the question is not about go first, and what is kept of the rest does not
    depend on them. So unrelated tables change nothing unless they explain the question nearly as well.
    """
    layout = _layouts.get(graph) or _layouts.setdefault(graph, _Layout(graph))
    if layout.width <= max_columns:
        return _whole(graph.schema.tables)
    evidence, linked = _gather(linking)
    parts = _relevant_parts(evidence, layout)
    if sum(layout.widths[part] for part in parts) <= max_columns:
        tables = (table for part in parts for table in layout.members[part])
        return _whole(sorted(tables, key=lambda table: layout.position[table.name]))

    evidence = {name: evidence[name] for name in evidence if layout.component[name] in parts}
    has_period = any(candidate.kind is LiteralKind.PERIOD for candidate in linking.candidates)
    ranked = []
    for name, relevance in _relevance(evidence, parts, graph, layout).items():
        table = graph.schema.table(name)
        scores = []
        for column, prior in zip(table.columns, layout.priors(table), strict=True):
            is_implied = has_period and (column.type.is_temporal or "year" in column.name.lower())
            # A word such as "id" links everywhere, so links count for less away from the anchors.
            scores.append(prior + relevance * linked.get((name, column.name), _IMPLIED_WEIGHT * is_implied))
        if relevance >= _ON_PATH:
            scores[scores.index(max(scores))] += _COLUMN_WEIGHTS[NameMatch.EXACT]  # keeps the table in
        ranked += [(-relevance * score, layout.position[name], at) for at, score in enumerate(scores)]
    kept: defaultdict[str, list[str]] = defaultdict(list)
    for position, at in sorted(entry[1:] for entry in sorted(ranked)[:max_columns]):
        table = graph.schema.tables[position]
        kept[table.name].append(table.columns[at].name)
    return {name: tuple(columns) for name, columns in kept.items()}


def _whole(tables: Iterable[Table]) -> dict[str, tuple[str, ...]]:
    return {table.name: tuple(column.name for column in table.columns) for table in tables}


def name_weight(target: q.Column | q.Rows, match: NameMatch) -> float:
    return (_TABLE_WEIGHTS if isinstance(target, q.Rows) else _COLUMN_WEIGHTS)[match]


def _weighted_links(linking: Linking) -> Iterator[tuple[int, int, q.Column | q.Rows, float]]:
    for link in linking.names:
        yield link.start, link.end, link.target, name_weight(link.target, link.match)
    for candidate in linking.candidates:
        for column, cell in candidate.cells.items():
            weight = _NUMBER_WEIGHT if candidate.kind is LiteralKind.NUMBER else CELL_WEIGHTS[cell.match]
            yield candidate.start, candidate.end, column, weight


def _gather(linking: Linking) -> tuple[dict[str, Evidence], dict[tuple[str, str], float]]:
    """The evidence for each table, and the weight of each column's best link."""
    evidence: defaultdict[str, Evidence] = defaultdict(dict)
    linked: dict[tuple[str, str], float] = {}
    for start, end, target, weight in _weighted_links(linking):
        tokens = evidence[target.table]
        for position in {start, end - 1}:  # the words between are mostly "of the"
            tokens[position] = max(weight, tokens.get(position, 0))
        if isinstance(target, q.Column):
            linked[target.table, target.name] = max(weight, linked.get((target.table, target.name), 0))
    return evidence, linked


def _cover(evidence: dict[str, Evidence], layout: _Layout) -> tuple[list[str], float]:
    """The few tables that together explain the most, chosen greedily, and how much that is."""
    best: Evidence = {}
    anchors: list[str] = []
    names = sorted(evidence, key=layout.position.__getitem__)
    while len(anchors) < min(_MOST_ANCHORS, len(names)):
        gains = [sum(max(0, w - best.get(at, 0)) for at, w in evidence[name].items()) for name in names]
        if anchors and max(gains) < 1:
            break
        anchors.append(names[gains.index(max(gains))])
        best |= {at: max(weight, best.get(at, 0)) for at, weight in evidence[anchors[-1]].items()}
    return anchors, sum(best.values()) - 0.5 * len(anchors[1:])


def _relevant_parts(evidence: dict[str, Evidence], layout: _Layout) -> dict[int, tuple[list[str], float]]:
    """The connected parts worth keeping, each with its anchor tables and its score as a share of the best."""
    by_part: defaultdict[int, dict[str, Evidence]] = defaultdict(dict)
    for name, tokens in evidence.items():
        by_part[layout.component[name]][name] = tokens
    if not by_part:
        return {layout.component[name]: ([name], 1.0) for name in layout.hubs}
    covers = {part: _cover(by_part[part], layout) for part in sorted(by_part)}
    best = max(score for _, score in covers.values())
    rivals = nlargest(_MOST_TABLES, covers.items(), key=lambda item: item[1][1])
    return {
        part: (anchors, score / best) for part, (anchors, score) in rivals if score >= _RIVAL_SHARE * best
    }


def _relevance(
    evidence: dict[str, Evidence], parts: dict[int, tuple[list[str], float]], graph: KeyGraph, layout: _Layout
) -> dict[str, float]:
    """From 1 for an anchor, through the paths between anchors, down to neighbours and weak links."""
    totals = {name: sum(tokens.values()) for name, tokens in evidence.items()}
    most = max(totals.values(), default=1)
    relevance = {name: 0.15 + 0.45 * total / most for name, total in totals.items()}
    for rank, (anchors, share) in enumerate(parts.values()):
        near = dict.fromkeys(name for anchor in anchors for name in graph.neighbours(anchor))
        further = [name for table in list(near)[:_MOST_TABLES] for name in graph.neighbours(table)]
        for name in dict.fromkeys([*near, *further]):
            relevance[name] = relevance.get(name, 0.1) + (0.2 if name in near else 0.1)
        for name in graph.join_tree(anchors).tables:
            weight = 1.0 if name in anchors else max(_ON_PATH, relevance.get(name, 0))
            relevance[name] = weight * share / (1 + rank / 10)
    return dict(
        nlargest(_MOST_TABLES, relevance.items(), key=lambda item: (item[1], -layout.position[item[0]]))
    )
