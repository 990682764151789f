"""A test for having none survives NULLs, one of which makes a bare NOT IN hold for no row."""

from __future__ import annotations

from sqlglot import exp

from sketchsql.query import tree as q
from sketchsql.query.rewrites.missing_values import may_be_missing
from sketchsql.query.writer.block import Block
from sketchsql.query.writer.conditions import related_keys
from sketchsql.query.writer.syntax import Sql, add_filter, binary, chain, is_null, literal, negation


def exclude_despite_nulls(node: q.Node, sql: Sql, block: Block) -> Sql:
    if isinstance(node, q.Related) and node.owner == node.table and not block.setting.identity(node.owner):
        return _exists(sql, block, exp.NullSafeEQ)  # the whole row stands in for a key
    if not (isinstance(node, q.Not) and isinstance(node.condition, q.Related | q.InQuery)):
        return sql
    if not isinstance(membership := sql.this, exp.In):
        return sql
    # PostgreSQL runs a large NOT IN in quadratic time, as SQLite does NOT EXISTS without an index.
    has_bare_keys = all(isinstance(key, exp.Column) for key in _keys(membership))
    if block.setting.dialect != "sqlite" and has_bare_keys and not block.plan.select.having:
        return negation(_exists(membership, block, exp.EQ))
    return _guarded(node.condition, membership, block)


def _guarded(test: q.Related | q.InQuery, membership: Sql, block: Block) -> Sql:
    setting = block.setting
    own: tuple[q.Expression, ...]
    if isinstance(test, q.Related):
        own, others = related_keys(test, setting)
        has_null_members = any(map(setting.is_nullable, others))
    else:
        own, has_null_members = (test.left,), True
    if has_null_members:
        members = _filterable(membership, block)
        for member in members.expressions:
            add_filter(members, negation(is_null(member.unalias().copy())))
        membership.set("query", exp.Subquery(this=members))
    pairs = zip(own, _keys(membership), strict=True)
    keyless = [is_null(key.copy()) for value, key in pairs if may_be_missing(value, block.plan, setting)]
    return chain(exp.Or, [*keyless, negation(membership)])


def _exists(membership: Sql, block: Block, equals: type[Sql]) -> Sql:
    stored = block.tables.stored(block.plan.joins.root)
    lone_name = stored.stored_name or stored.name
    inner = (table.alias_or_name.lower() for table in membership.args["query"].find_all(exp.Table))
    members = _filterable(membership, block, enclose=lone_name.lower() in inner)
    for member, key in zip(members.expressions, _keys(membership), strict=True):
        if not key.args.get("table"):
            key.set("table", block.statement.name(lone_name))
        add_filter(members, binary(equals, member.unalias(), key))
    members.set("expressions", [literal(1)])
    members.set("distinct", None)
    return exp.Exists(this=members)


def _keys(membership: Sql) -> list[Sql]:
    return list(membership.this.expressions) if isinstance(membership.this, exp.Tuple) else [membership.this]


def _filterable(membership: Sql, block: Block, enclose: bool = False) -> Sql:
    """The subquery, in a form whose WHERE can test its items."""
    members: Sql = membership.args["query"].this
    is_flat = isinstance(members, exp.Select) and not (members.args.get("group") or members.args.get("limit"))
    if (
        is_flat
        and not enclose
        and all(isinstance(item.unalias(), exp.Column) for item in members.expressions)
    ):
        return members
    statement, alias = block.statement, block.statement.alias("q")
    columns = [statement.column(name, alias) for name in _column_names(members)]
    return exp.Select(expressions=columns, from_=exp.From(this=statement.derived(members, alias)))


def _column_names(query: Sql) -> list[str]:
    if not isinstance(query, exp.Select):
        return _column_names(query.this)
    if isinstance(query.expressions[0], exp.Star):
        return _column_names(query.args["from_"].this)
    return [item.alias_or_name for item in query.expressions]
