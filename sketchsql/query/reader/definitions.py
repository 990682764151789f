"""Reading the SQL of a named measure or filter: an expression with no SELECT around it."""

from __future__ import annotations

from datetime import date
from functools import lru_cache

from sqlglot import exp

from sketchsql.data.errors import InputError
from sketchsql.data.schema import ColumnType
from sketchsql.join import KeyGraph
from sketchsql.query import tree as q
from sketchsql.query.reader.canonical import outside_aggregates
from sketchsql.query.reader.conditions import read_condition
from sketchsql.query.reader.expressions import read_expression
from sketchsql.query.reader.joins import tree_of
from sketchsql.query.reader.scope import Scope, Setting, Source
from sketchsql.query.reader.statement import parse, read_query
from sketchsql.query.reader.syntax import in_block
from sketchsql.query.reader.unsayable import Cause, Unsayable
from sketchsql.query.walk import has_aggregate, named_tables, walk_block


@lru_cache(maxsize=256)
def read_definition(
    named: q.Column, graph: KeyGraph, dialect: str, today: date
) -> q.Expression | q.Condition:
    """A measure's expression or a filter's condition. Raises InputError, which names it, for a bad one."""
    try:
        return _read(named, Scope(Setting(graph, today, True, read_query), grain=named.table), dialect)
    except RecursionError:
        cause = str(Cause.TOO_LARGE)
    except Unsayable as error:
        cause = error.explanation
    raise InputError(
        f'The hints define "{named.name}" on "{named.table}" in a way that cannot be used: {cause}.'
    )


def _read(named: q.Column, scope: Scope, dialect: str) -> q.Expression | q.Condition:
    table = scope.schema.table(named.table)
    column = table.column(named.name)
    node = parse(column.definition or "", dialect)
    # A role inherits its table's definitions, in which that table's name then means the role.
    scope.sources.append(Source((table.role_of or table.name).lower(), table))
    for part in in_block(node):
        if isinstance(part, exp.Column) and not scope.named(part.table):
            if (other := scope.schema.find(part.table)) is None:
                raise Unsayable(Cause.UNKNOWN_TABLE, part.table)
            scope.sources.append(Source(part.table.lower(), other))
    tree_of((source.table.name for source in scope.sources), scope.setting.graph)

    is_filter = column.type is ColumnType.BOOLEAN
    meaning = read_condition(node, scope) if is_filter else read_expression(node, scope)
    if scope.totals:
        raise Unsayable(Cause.SCALAR_SUBQUERY)
    if not named_tables(meaning):
        raise Unsayable(Cause.FUNCTION, "it names no column")
    if not is_filter and has_aggregate(meaning) and _stored_column_outside_aggregates(meaning, scope):
        raise Unsayable(Cause.FUNCTION, "it mixes aggregates with plain columns")
    return meaning


def _stored_column_outside_aggregates(meaning: q.Node, scope: Scope) -> bool:
    columns = (scope.definition_of(part) for part in walk_block(outside_aggregates(meaning)))
    return any(column and not column.definition for column in columns)
