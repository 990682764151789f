"""Reading a FROM, and checking that the join tree of its tables says the same."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar

from sqlglot import exp

from sketchsql.join import NoJoinPath
from sketchsql.query import tree as q
from sketchsql.query.reader.roles import ColumnPair, Equality, column_pair, key_index, key_pairs
from sketchsql.query.reader.scope import Reference, Scope, Source
from sketchsql.query.reader.syntax import conjuncts, only_has
from sketchsql.query.reader.unsayable import Cause, Unsayable

if TYPE_CHECKING:
    from sketchsql.join import JoinTree, KeyGraph

T = TypeVar("T")
_MOST_TABLES = 24


@dataclass
class From:
    """A block's ON and WHERE conditions, sorted into those that join and those that filter."""

    joins: list[Equality] = field(default_factory=list)
    filters: list[exp.Expr] = field(default_factory=list)
    optional: dict[Source, list[exp.Expr]] = field(default_factory=dict)
    """The tables that are left-joined, each with the filters in its ON."""
    forgot_on: bool = False


def add_tables(select: exp.Select, scope: Scope) -> None:
    joins = select.args.get("joins") or []
    if len(joins) >= _MOST_TABLES:
        raise Unsayable(Cause.TOO_LARGE)
    for clause in (select.args["from_"], *joins):
        scope.add(clause.this)


def read_from(select: exp.Select, scope: Scope) -> From:
    """Add the block's tables to `scope`."""
    add_tables(select, scope)
    result = From()
    conditions = []
    for source, join in zip(scope.sources[1:], select.args.get("joins") or (), strict=True):
        only_has(join, "this", "on", "using", "side", "kind")
        if join.side not in ("", "LEFT") or join.kind not in ("", "INNER", "CROSS", "OUTER"):
            raise Unsayable(Cause.OUTER_JOIN, join)
        on = conjuncts(join.args.get("on"))
        result.joins += [_using(name.name, source, scope) for name in join.args.get("using") or ()]
        result.forgot_on |= join.kind != "CROSS" and not on and not join.args.get("using")
        if join.side:
            result.optional[source] = [part for part in on if not as_equality(part, scope)]
            on = [part for part in on if as_equality(part, scope)]
        conditions += on
    for condition in conditions:
        if equality := as_equality(condition, scope):
            result.joins.append(equality)
        elif _compares_in_one_table(condition, scope):
            result.forgot_on = True
        else:
            result.filters.append(condition)
    for condition in conjuncts(select.args.get("where")):
        equality = as_equality(condition, scope)
        if equality and _joins_in_where(equality, result.joins, scope):
            result.joins.append(equality)
        else:
            result.filters.append(condition)
    return result


def _joins_in_where(equality: Equality, earlier: list[Equality], scope: Scope) -> bool:
    """It joins if it brings two tables together, or adds a column of their composite key."""
    left, right = equality
    pairs = _source_pairs(earlier)
    completes_key = {left.source, right.source} in pairs and column_pair(equality) in key_index(
        scope.setting.graph
    ).pairs
    return completes_key or not _connected(left.source, right.source, pairs)


def as_equality(node: exp.Expr, scope: Scope) -> Equality | None:
    """The two sides of an equality between columns of two of the block's tables."""
    if isinstance(node, exp.EQ):
        left, right = scope.find(node.this), scope.find(node.expression)
        if left and right and left.source is not right.source:
            return left, right
    return None


def _compares_in_one_table(node: exp.Expr, scope: Scope) -> bool:
    """A slip such as `ON a.id = a.id`."""
    return (
        isinstance(node, exp.EQ)
        and scope.find(node.this) is not None
        and scope.find(node.this) == scope.find(node.expression)
    )


def _using(name: str, source: Source, scope: Scope) -> Equality:
    left, right = scope.find(exp.column(name)), source.table.find(name)
    if not left or not right or left.source is source:
        raise Unsayable(Cause.UNKNOWN_COLUMN, name)
    return left, Reference(source, right.name)


def tree_of(tables: Iterable[str], graph: KeyGraph) -> JoinTree:
    names = tuple(tables)
    try:
        return graph.join_tree(names)
    except NoJoinPath:
        raise Unsayable(Cause.NO_JOIN_PATH, ", ".join(names)) from None


def tree_pairs(tree: JoinTree) -> list[ColumnPair]:
    return [pair for step in tree.steps for pair in key_pairs(step.key)]


def implies(tree: JoinTree, equality: Equality) -> bool:
    return _connected(equality[0].column, equality[1].column, tree_pairs(tree))


def check_joins(written: From, tree: JoinTree, scope: Scope) -> list[q.Condition]:
    """Refuse joins that mean something other than `tree`. Return the equalities that filter on top of it."""
    kept = [join for join in written.joins if implies(tree, join)]
    strict = scope.setting.exact_joins
    same_tables = len(tree.tables) == len(scope.sources)
    extra: list[q.Condition] = []
    for join in [join for join in written.joins if join not in kept]:
        left, right = join
        if _connected(left.source, right.source, _source_pairs(kept)):
            extra.append(q.Comparison(left.column, q.Comparator.EQ, right.column))
        elif same_tables and not strict and _is_slip(join, scope.setting.graph):
            kept.append(join)
        else:
            raise Unsayable(Cause.OTHER_JOIN, " = ".join(f"{side.column.table}.{side.name}" for side in join))
    joined = _reached(scope.sources[0], _source_pairs(kept))
    if len(joined) < len(scope.sources) and (strict or not (written.forgot_on and same_tables)):
        raise Unsayable(Cause.OTHER_JOIN, "no equality joins the tables")
    if strict and same_tables:
        stated = [column_pair(join) for join in kept]
        if not all(pair <= _reached(next(iter(pair)), stated) for pair in tree_pairs(tree)):
            raise Unsayable(Cause.OTHER_JOIN, "only part of a key")
    return extra


def _is_slip(join: Equality, graph: KeyGraph) -> bool:
    """The writer meant the key and took a wrong column: it is between key columns, yet is no key itself."""
    index = key_index(graph)
    pair = column_pair(join)
    return pair not in index.pairs and pair <= index.columns


def grain(tree: JoinTree, scope: Scope, grouped: Collection[str]) -> str:
    """The table whose rows the join counts: one that no other refers to.

    Ties go to one that is not grouped by, then one that refers to more tables, then the schema's first.
    """
    keys = [step.key for step in tree.steps]
    written = [source.table.name for source in scope.sources]
    if len(written) == 1:
        return written[0]
    order = [table.name for table in scope.schema.tables]

    def ancestors(table: str) -> int:
        return sum(1 + ancestors(key.target) for key in keys if key.table == table)

    referred_to = {key.target for key in keys}
    return min(
        written, key=lambda name: (name in referred_to, name in grouped, -ancestors(name), order.index(name))
    )


def unnamed_tables(named: Sequence[str], tree: JoinTree, scope: Scope) -> tuple[str, ...]:
    """The fewest tables to add to `named`, in the schema's order, for the join tree to come out as `tree`."""
    written = {source.table.name for source in scope.sources} - set(named)
    needed = [table.name for table in scope.schema.tables if table.name in written] if written else []
    for table in list(needed):
        fewer = [name for name in needed if name != table]
        if (named or fewer) and same_tree(tree_of([*named, *fewer], scope.setting.graph), tree):
            needed = fewer
    return tuple(needed)


def same_tree(one: JoinTree, other: JoinTree) -> bool:
    return set(one.tables) == set(other.tables) and set(tree_pairs(one)) == set(tree_pairs(other))


def _source_pairs(joins: Iterable[Equality]) -> list[frozenset[Source]]:
    return [frozenset({left.source, right.source}) for left, right in joins]


def _connected(start: T, end: T, pairs: Sequence[frozenset[T]]) -> bool:
    return end in _reached(start, pairs)


def _reached(start: T, pairs: Sequence[frozenset[T]]) -> set[T]:
    reached = {start}
    while frontier := [pair for pair in pairs if pair & reached and not pair <= reached]:
        reached.update(*frontier)
    return reached
