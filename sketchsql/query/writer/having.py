"""MariaDB can lose a grouping column in HAVING when another table has one of that name."""

from __future__ import annotations

from typing import cast

from sqlglot import exp

from sketchsql.query.writer.syntax import Sql


def with_columns_aggregated(sql: Sql) -> Sql:
    """Within an aggregate it finds any column. These have one value in each group, which MAX gives back."""
    if isinstance(sql, exp.AggFunc | exp.Query):
        return sql
    if isinstance(sql, exp.Column) or (isinstance(sql, exp.In | exp.Exists) and not _has_aggregate(sql)):
        return exp.Max(this=sql)
    exp.replace_children(sql, lambda child: with_columns_aggregated(cast(Sql, child)))
    return sql


def _has_aggregate(sql: Sql) -> bool:
    own_parts = sql.walk(prune=lambda part: isinstance(part, exp.Query))
    return any(isinstance(part, exp.AggFunc) for part in own_parts)
