"""MySQL and MariaDB, through PyMySQL."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from typing import Any

import sqlalchemy as sa
from sqlalchemy.engine.interfaces import ReflectedColumn
from sqlglot import TokenType, exp, tokenize
from sqlglot.errors import TokenError

from sketchsql.data.errors import QueryFailed, SourceError
from sketchsql.data.schema import Column
from sketchsql.data.sources.pooled import NOT_A_QUERY
from sketchsql.data.sources.server import ServerDatabase

_QUERY_STARTS = (TokenType.SELECT, TokenType.WITH, TokenType.L_PAREN)


class MySQLDatabase(ServerDatabase):
    dialect = "mysql"
    driver = "mysql+pymysql"
    extra = "mysql"
    views_query = """
        SELECT nullif(table_schema, database()), table_name, view_definition FROM information_schema.views
        WHERE table_schema NOT IN ('mysql', 'sys')
    """
    routines_query = """
        SELECT routine_name, routine_definition FROM information_schema.routines
        WHERE routine_schema NOT IN ('mysql', 'sys')
    """
    generated_query = """
        SELECT nullif(table_schema, database()), table_name, column_name, generation_expression
        FROM information_schema.columns WHERE generation_expression <> ''
    """
    system_namespaces = frozenset({"information_schema", "mysql", "performance_schema", "sys"})

    def version(self) -> str:
        names = ", ".join(exp.Literal.string(name).sql("mysql") for name in self._namespaces)
        measures = "max(update_time), max(create_time), sum(table_rows), sum(auto_increment)"
        return str(
            self.run(f"SELECT {measures} FROM information_schema.tables WHERE table_schema IN ({names})").rows
        )

    def _prepare(self, connection: Any) -> None:
        from pymysql.constants import FIELD_TYPE

        connection.decoders[FIELD_TYPE.BIT] = int.from_bytes
        connection.query("SET SESSION TRANSACTION READ ONLY")
        # The server must read quotes and backslashes as sqlglot writes them, whatever its own mode.
        connection.query("SET SESSION sql_mode = ''")
        with suppress(self._driver_error):  # MySQL 8 otherwise keeps `version` unchanged for a day
            connection.query("SET SESSION information_schema_stats_expiry = 0")

    @contextmanager
    def _execute(self, connection: Any, sql: str, server_seconds: float) -> Iterator[Any]:
        from pymysql.cursors import SSCursor

        _require_query(sql)
        if "MariaDB" in connection.get_server_info():
            connection.query(f"SET SESSION max_statement_time = {server_seconds:f}")
        else:
            connection.query(f"SET SESSION max_execution_time = {server_seconds * 1000:.0f}")
        connection.query("START TRANSACTION READ ONLY")
        cursor = connection.cursor(SSCursor)
        try:
            cursor.execute(sql)
            yield cursor
        finally:
            with suppress(self._driver_error):
                # Rows left unread, or Ctrl-C, which closes the socket while the server works on.
                if not connection.open or cursor.fetchone() is not None:
                    self._interrupt(connection)
            with suppress(self._driver_error, AttributeError):  # the latter from a closed socket
                cursor.close()
            with suppress(self._driver_error):
                connection.rollback()

    def _interrupt(self, connection: Any) -> None:
        with suppress(self._driver_error, SourceError), closing(self._connect()) as other:
            other.cursor().execute(f"KILL QUERY {connection.thread_id():d}")

    def _default_namespaces(self, inspector: sa.Inspector) -> list[str]:
        return [inspector.default_schema_name] if inspector.default_schema_name else []

    def _column(self, found: ReflectedColumn, *, unique: bool) -> Column:
        column = super()._column(found, unique=unique)
        name = column.name.replace("``", "`")  # SQLAlchemy leaves it escaped
        return replace(column, name=name, zoned=column.declared_type.startswith("TIMESTAMP"))


def _require_query(sql: str) -> None:
    """A read-only transaction still lets through SET, which could end it, and SELECT ... INTO OUTFILE."""
    try:
        tokens = tokenize(sql, "mysql")
    except TokenError:
        raise QueryFailed("The query has an unclosed quote or comment.") from None
    runs_a_comment = any(comment.startswith(("!", "M!")) for token in tokens for comment in token.comments)
    kinds = [token.token_type for token in tokens]
    if not kinds or kinds[0] not in _QUERY_STARTS or TokenType.INTO in kinds or runs_a_comment:
        raise QueryFailed(NOT_A_QUERY)
