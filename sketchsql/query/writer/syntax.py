"""Small sqlglot nodes, built directly: sqlglot's own builders copy their arguments, which is slow."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from typing import TypeAlias

from sqlglot import exp

Sql: TypeAlias = exp.Expression


def literal(value: str | int | float) -> Sql:
    return exp.Literal(this=str(value), is_string=isinstance(value, str))


def _operand(value: Sql | str | int | float) -> Sql:
    return literal(value) if isinstance(value, str | int | float) else value


def call(name: str, *arguments: Sql | str | int | float) -> Sql:
    """A function of one engine, written as it stands."""
    return exp.Anonymous(this=name, expressions=[_operand(argument) for argument in arguments])


_BINDING: dict[type, int] = {
    exp.Or: 1,
    exp.And: 2,
    exp.Add: 4,
    exp.Sub: 4,
    exp.Mul: 5,
    exp.Div: 5,
    exp.Mod: 5,
}
_COMPARING = 3


def binary(operator: type[Sql], left: Sql | str | int | float, right: Sql | str | int | float) -> Sql:
    """`left operator right`, with the parentheses that it needs and no others."""
    binding = _BINDING.get(operator, _COMPARING)
    left, right = _operand(left), _operand(right)
    if _BINDING.get(type(left), binding) < binding:
        left = exp.Paren(this=left)
    right_binding = _BINDING.get(type(right), binding + 1)
    if right_binding < binding or right_binding == binding > _COMPARING:
        right = exp.Paren(this=right)
    return operator(this=left, expression=right)


def chain(connector: type[Sql], parts: Iterable[Sql]) -> Sql:
    return reduce(lambda left, right: binary(connector, left, right), parts)


def negation(test: Sql) -> Sql:
    return exp.Not(this=exp.Paren(this=test) if isinstance(test, exp.Connector) else test)


def is_null(value: Sql) -> Sql:
    return exp.Is(this=value, expression=exp.Null())


def case_when(test: Sql, value: Sql) -> Sql:
    return exp.Case(ifs=[exp.If(this=test, true=value)])


def cast(value: Sql, type_name: str) -> Sql:
    return exp.Cast(this=value, to=exp.DataType(this=exp.DataType.Type[type_name]))


def window(function: Sql, partition: list[Sql], order: list[Sql] | None = None) -> Sql:
    ordering = exp.Order(expressions=order) if order else None
    return exp.Window(this=function, partition_by=partition, order=ordering, over="OVER")


def add_filter(select: Sql, test: Sql) -> None:
    where = select.args.get("where")
    select.set("where", exp.Where(this=binary(exp.And, where.this, test) if where else test))


def concat(*parts: Sql | str) -> Sql:
    return reduce(lambda left, right: exp.DPipe(this=left, expression=right), map(_operand, parts))


def row_of(values: list[Sql]) -> Sql:
    return values[0] if len(values) == 1 else exp.Tuple(expressions=values)


def or_else(value: Sql, *fallbacks: Sql | int) -> Sql:
    return exp.Coalesce(this=value, expressions=[_operand(fallback) for fallback in fallbacks])


def unless_equal(value: Sql, unwanted: str | int) -> Sql:
    return exp.Nullif(this=value, expression=literal(unwanted))


def matches(text: Sql, pattern: str, dialect: str) -> Sql:
    if dialect == "mysql":  # MariaDB has no REGEXP_LIKE
        return binary(exp.GT, call("REGEXP_INSTR", text, pattern), 0)
    return exp.RegexpLike(this=text, expression=literal(pattern))
