"""Folding a subquery in FROM, or a WITH, into the SELECT that reads it."""

from __future__ import annotations

from sqlglot import exp

from sketchsql.query.reader.medians import with_medians
from sketchsql.query.reader.syntax import (
    aggregates,
    bare,
    by_position,
    conjuncts,
    in_block,
    only_has,
    select_aliases,
    whole_number,
)
from sketchsql.query.reader.unsayable import Cause, Unsayable

_MOST_NODES = 20_000
_ROW_CHANGING = ("group", "having", "distinct", "limit", "offset", "qualify")


def inline_ctes(statement: exp.Expr) -> exp.Expr:
    """Write each use of a WITH name as a subquery."""
    while clause := statement.find(exp.With):
        if clause.recursive or clause.parent is None:
            raise Unsayable(Cause.CLAUSE, "WITH RECURSIVE")
        while clause.expressions:
            cte = clause.expressions[0].pop()
            if cte.alias_column_names or not isinstance(cte.this, exp.Query):
                raise Unsayable(Cause.CLAUSE if isinstance(cte.this, exp.Query) else Cause.NOT_SELECT, cte)
            for table in list(clause.parent.find_all(exp.Table)):
                if not table.db and table.name.lower() == cte.alias.lower():
                    table.replace(cte.this.subquery(table.alias_or_name))
                    _check_size(statement)
        clause.pop()
    return statement


def _check_size(node: exp.Expr) -> None:
    if sum(1 for _ in node.walk()) > _MOST_NODES:
        raise Unsayable(Cause.TOO_LARGE)


def is_projection(select: exp.Expr) -> bool:
    """Whether the SELECT gives one row for each row that passes its WHERE."""
    return (
        isinstance(select, exp.Select)
        and not _groups(select)
        and not any(map(select.args.get, _ROW_CHANGING))
    )


def _groups(select: exp.Expr) -> bool:
    return bool(select.args.get("group") or select.args.get("having")) or aggregates(select)


def has_window(node: exp.Expr) -> bool:
    return any(isinstance(part, exp.Window) for part in in_block(node))


def fold(outer: exp.Select, inner: exp.Select) -> exp.Select:
    """One SELECT that gives the rows of `outer`, whose FROM is `inner`."""
    only_has(outer, "expressions", "from_", "where", "order", *_ROW_CHANGING)
    outer, merged = _in_terms_of(outer, inner), _without_positions(inner)
    merged.meta["aliases"] = select_aliases(inner)
    merged.set("expressions", outer.expressions)

    for condition in conjuncts(outer.args.get("where")):
        ranks = has_window(condition)
        if inner.args.get("limit") or inner.args.get("qualify") or (has_window(inner) and not ranks):
            raise Unsayable(Cause.DERIVED_TABLE, condition)
        if ranks and outer.meta["groups"]:
            raise Unsayable(Cause.WINDOW, condition)
        add = merged.qualify if ranks else merged.having if aggregates(condition) else merged.where
        add(condition, copy=False)

    if not is_projection(inner) and not _keeps_rows(outer, inner, merged):
        raise Unsayable(Cause.DERIVED_TABLE, inner)
    if outer.meta["groups"]:
        merged.set("order", None)
    for name in ("order", *_ROW_CHANGING):
        if clause := outer.args.get(name):
            merged.set(name, clause)
    _check_size(merged)
    return with_medians(merged)


def _keeps_rows(outer: exp.Select, inner: exp.Select, merged: exp.Select) -> bool:
    """Whether `outer` can take over from an `inner` that groups, removes duplicates or stops early."""
    if outer.meta["groups"] or _groups(inner) != _groups(merged):
        return False
    drops_columns = not set(map(bare, inner.expressions)) <= set(map(bare, outer.expressions))
    if drops_columns and inner.args.get("distinct") and not outer.args.get("distinct"):
        return False
    if not (inner.args.get("limit") or inner.args.get("qualify")):
        return True
    if any(outer.args.get(name) for name in ("distinct", "order", "offset", "qualify")):
        return False
    if not (limit := outer.args.get("limit")):
        return True
    own, earlier = whole_number(limit.expression), whole_number((inner.args.get("limit") or limit).expression)
    return own is not None and earlier is not None and own <= earlier


def _without_positions(select: exp.Select) -> exp.Select:
    select = select.copy()
    group, order = select.args.get("group"), select.args.get("order")
    for key in [
        *(group.expressions if group else ()),
        *(key.this for key in (order.expressions if order else ())),
    ]:
        key.replace(by_position(key, select).copy())
    return select


def _in_terms_of(outer: exp.Select, inner: exp.Select) -> exp.Select:
    """`outer` with no FROM and no aliases, and each column as what `inner` computes it from."""
    result = _without_positions(outer)
    result.meta["groups"] = _groups(outer)
    result.set("from_", None)
    offered = {item.alias_or_name.lower(): bare(item) for item in inner.expressions if not item.is_star}
    own = select_aliases(result)

    def substitute(node: exp.Expr, aliases: dict[str, exp.Expr]) -> exp.Expr:
        holder = exp.Paren(this=node.copy())
        for column in [part for part in in_block(holder) if isinstance(part, exp.Column)]:
            name = column.name.lower()
            sorted_by = isinstance(column.parent, exp.Ordered) and isinstance(node, exp.Order)
            if name in aliases and not column.table and (sorted_by or name not in offered):
                column.replace(substitute(aliases[name], {}))
            elif name in offered:
                column.replace(offered[name].copy())
            elif inner.is_star or (column.this.args.get("quoted") and not column.table):
                column.set("table", None)
            else:
                raise Unsayable(Cause.UNKNOWN_COLUMN, column)
        return bare(holder)

    for name in ("where", "group", "having", "qualify", "order"):
        if clause := result.args.get(name):
            result.set(name, substitute(clause, own))
    items = []
    for item in map(bare, result.expressions):
        if isinstance(item, exp.Star | exp.Column) and item.is_star:
            items += [bare(offer).copy() for offer in inner.expressions]
        else:
            items.append(substitute(item, {}))
    result.set("expressions", items)
    return result


def from_first_subquery(select: exp.Select) -> exp.Select:
    """`SELECT (SELECT a FROM t) / (SELECT b FROM t)` as `SELECT a / (SELECT b FROM t) FROM t`."""
    select = select.copy()
    first = select.find(exp.Subquery, bfs=False)
    if first is None:
        raise Unsayable(Cause.CLAUSE, "no FROM")
    only_has(select, "expressions")
    inner = first.unnest()
    if not isinstance(inner, exp.Select) or len(inner.expressions) != 1 or not aggregates(inner):
        raise Unsayable(Cause.SCALAR_SUBQUERY, first)
    if any(map(inner.args.get, _ROW_CHANGING)):
        raise Unsayable(Cause.SCALAR_SUBQUERY, first)
    first.replace(bare(inner.expressions[0]))
    inner.set("expressions", select.expressions)
    return inner
