"""Small questions about sqlglot's trees."""

from __future__ import annotations

from collections.abc import Iterator

from sqlglot import exp

from sketchsql.query.reader.unsayable import Cause, Unsayable


def bare(node: exp.Expr) -> exp.Expr:
    """The node without its alias and parentheses."""
    while isinstance(node, exp.Paren | exp.Alias):
        node = node.this
    return node


def bare_query(node: exp.Expr) -> exp.Expr:
    while isinstance(node, exp.Subquery | exp.Paren):
        only_has(node, "this", "alias")
        node = node.this
    return node


def only_has(node: exp.Expr, *understood: str) -> None:
    """Refuse a node with any other part, so that nothing is dropped unread."""
    for name, value in node.args.items():
        if value and name not in understood:
            raise Unsayable(Cause.CLAUSE, name.strip("_").upper())


def conjuncts(node: exp.Expr | None) -> list[exp.Expr]:
    """The parts of a condition, or of a WHERE or HAVING clause, that AND joins."""
    if node is None:
        return []
    node = bare(node.this if isinstance(node, exp.Where | exp.Having | exp.Qualify) else node)
    if isinstance(node, exp.And):
        return [part for operand in node.flatten() for part in conjuncts(operand)]
    return [] if node == exp.true() else [node]


def in_block(node: exp.Expr) -> Iterator[exp.Expr]:
    """The node and everything below it, outside its subqueries."""
    return node.walk(prune=lambda part: part is not node and isinstance(part, exp.Query))


def aggregates(node: exp.Expr) -> bool:
    """Whether the node folds rows together, which a window function by itself does not."""
    return any(
        isinstance(part, exp.AggFunc) and not (isinstance(part.parent, exp.Window) and part.arg_key == "this")
        for part in in_block(node)
    )


def select_aliases(select: exp.Select) -> dict[str, exp.Expr]:
    """What each alias stands for. A SELECT that was folded into another leaves its own in `meta`."""
    own = {item.alias.lower(): bare(item) for item in select.expressions if isinstance(item, exp.Alias)}
    return {**select.meta.get("aliases", {}), **own}


def by_position(key: exp.Expr, select: exp.Select) -> exp.Expr:
    """The item that `GROUP BY 2` or `ORDER BY 2` means. Any other key is itself."""
    if not key.is_int:
        return key
    position = whole_number(key) or 0
    if not 1 <= position <= len(select.expressions) or any(
        item.is_star for item in select.expressions[:position]
    ):
        raise Unsayable(Cause.UNKNOWN_COLUMN, key)
    return bare(select.expressions[position - 1])


def call(node: exp.Expr) -> tuple[str, list[exp.Expr]]:
    """The lower-case name and the arguments of a function that sqlglot does not know; else no name."""
    if isinstance(node, exp.Anonymous):
        return node.name.lower(), [bare(argument) for argument in node.expressions]
    return "", []


def whole_number(node: exp.Expr | None) -> int | None:
    """The value of an integer literal, quoted or not."""
    if node is None:
        return None
    node = bare(node)
    if isinstance(node, exp.Neg):
        value = whole_number(node.this)
        return None if value is None else -value
    if isinstance(node, exp.Literal) and len(node.name) < 19 and node.name.removeprefix("-").isdecimal():
        return int(node.name)
    return None
