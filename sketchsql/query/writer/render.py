"""From a sqlglot tree to text, with negations where people and Spider's scorer put them."""

from __future__ import annotations

from functools import cache
from typing import Any, ClassVar

from sqlglot import Dialect, ErrorLevel, exp
from sqlglot.generator import Generator

from sketchsql.data.errors import InputError
from sketchsql.query.writer.syntax import Sql


@cache
def find_dialect(name: str) -> Dialect:
    try:
        return Dialect.get_or_raise(name)
    except ValueError as error:
        raise InputError(str(error)) from None


@cache
def _generator_class(name: str) -> type[Generator]:
    base: Any = find_dialect(name).generator_class

    class Readable(base):  # type: ignore[misc]
        TRANSFORMS: ClassVar[dict[type, Any]] = {
            **base.TRANSFORMS,
            exp.NEQ: lambda self, test: self.binary(test, "!="),
            exp.Div: lambda self, quotient: self.binary(quotient, "/"),  # sqlglot would add casts of its own
        }

        def not_sql(self, expression: Sql) -> Any:
            test = expression.this
            if isinstance(test, exp.Is):
                return f"{self.sql(test, 'this')} IS NOT NULL"
            if isinstance(test, exp.Between):
                value, low, high = (self.sql(test, part) for part in ("this", "low", "high"))
                return f"{value} NOT BETWEEN {low} AND {high}"
            if isinstance(test, exp.In):
                members = self.sql(test, "query") or f"({self.expressions(test, flat=True)})"
                return f"{self.sql(test, 'this')} NOT IN {members}"
            like = test.this if isinstance(test, exp.Escape) else test
            if isinstance(like, exp.Like | exp.ILike):
                like.set("negate", True)
                return self.sql(test)
            return super().not_sql(expression)

    return Readable


def render(statement: Sql, dialect: str) -> str:
    generator = _generator_class(dialect)(
        dialect=find_dialect(dialect), unsupported_level=ErrorLevel.IGNORE, comments=False
    )
    return generator.generate(statement, copy=False)
