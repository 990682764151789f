"""Why a piece of SQL has no `Query`."""

from __future__ import annotations

from enum import StrEnum

from sqlglot import exp

from sketchsql.data.errors import SketchSQLError

_LONGEST_DETAIL = 120


class Cause(StrEnum):
    SYNTAX = "not valid SQL"
    TOO_LARGE = "too long or too deeply nested"
    NOT_SELECT = "not one SELECT"
    UNKNOWN_TABLE = "unknown table"
    UNKNOWN_COLUMN = "unknown column"
    CLAUSE = "unsupported clause"
    FUNCTION = "unsupported function or expression"
    CONDITION = "unsupported condition"
    PATTERN = "LIKE pattern with an inner wildcard"
    DATE = "unsupported use of a date"
    WINDOW = "window function"
    DERIVED_TABLE = "subquery in FROM"
    SCALAR_SUBQUERY = "subquery as a value"
    CORRELATED = "correlated subquery"
    SET_OPERATION = "unsupported set operation"
    TABLE_TWICE = "table used twice without a role"
    NO_JOIN_PATH = "no key between the tables"
    OTHER_JOIN = "join that the keys would not reproduce"
    OUTER_JOIN = "outer join"


class Unsayable(SketchSQLError):
    """SQL that `Query` cannot say. `cause` is one of a few fixed phrases, so failures can be counted."""

    def __init__(self, cause: Cause, detail: exp.Expr | str = "") -> None:
        super().__init__(cause, detail)
        self.cause = cause
        self.detail = detail

    @property
    def explanation(self) -> str:
        detail = " ".join(str(self.detail).split())
        if len(detail) > _LONGEST_DETAIL:
            detail = detail[:_LONGEST_DETAIL] + "..."
        return f"{self.cause} ({detail})" if detail else str(self.cause)

    def __str__(self) -> str:
        return f"Cannot read this SQL: {self.explanation}."
