"""PostgreSQL, through psycopg."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

import sqlalchemy as sa
from sqlalchemy.engine.interfaces import ReflectedColumn

from sketchsql.data.schema import Column
from sketchsql.data.sources.server import CONNECT_SECONDS, ServerDatabase

_SETTINGS = """
    SET LOCAL statement_timeout = {:.0f};
    SET LOCAL standard_conforming_strings = on;
    SET LOCAL cursor_tuple_fraction = 1
"""
_SKIPPED = """
    SELECT nspname, relname, attname
    FROM pg_attribute JOIN pg_class c ON c.oid = attrelid JOIN pg_namespace n ON n.oid = relnamespace
    WHERE attnum > 0 AND NOT attisdropped AND relkind IN ('r', 'p', 'v', 'm', 'f') AND (
        relispartition
        OR NOT has_schema_privilege(n.oid, 'USAGE')
        OR NOT has_column_privilege(c.oid, attnum, 'SELECT')
    )
"""
_VERSION = """
    SELECT sum(n_tup_ins), sum(n_tup_upd), sum(n_tup_del), sum(pg_relation_filenode(relid)::bigint)
    FROM pg_stat_user_tables
"""


class PostgresDatabase(ServerDatabase):
    dialect = "postgres"
    driver = "postgresql+psycopg"
    extra = "postgres"
    views_query = """
        SELECT nullif(nspname, current_schema()), relname, pg_get_viewdef(c.oid)
        FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
        WHERE relkind IN ('v', 'm') AND nspname NOT IN ('pg_catalog', 'information_schema')
        UNION ALL
        SELECT nullif(nspname, current_schema()), relname, 'SELECT * FROM ' || inhparent::regclass
        FROM pg_inherits JOIN pg_class c ON c.oid = inhrelid JOIN pg_namespace n ON n.oid = relnamespace
        WHERE relispartition AND relkind IN ('r', 'p', 'f')
    """
    routines_query = """
        SELECT proname, CASE WHEN prosrc = '' THEN pg_get_functiondef(p.oid) ELSE prosrc END
        FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace
        WHERE prokind = 'f' AND nspname NOT IN ('pg_catalog', 'information_schema')
    """
    generated_query = """
        SELECT nullif(nspname, current_schema()), relname, attname, pg_get_expr(adbin, adrelid)
        FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
        JOIN pg_class c ON c.oid = adrelid JOIN pg_namespace n ON n.oid = relnamespace
        WHERE attgenerated <> ''
    """
    system_namespaces = frozenset({"information_schema"})

    def version(self) -> str:
        return str(self.run(_VERSION).rows)

    def _prepare(self, connection: Any) -> None:
        from psycopg.types.string import TextLoader

        connection.rollback()
        connection.read_only = True
        connection.prepare_threshold = None  # prepared statements do not survive a pooler
        connection.adapters.register_loader("uuid", TextLoader)

    @contextmanager
    def _execute(self, connection: Any, sql: str, server_seconds: float) -> Iterator[Any]:
        # The server declares a cursor for one query and for nothing else: no SET, COPY or second statement.
        cursor = connection.cursor("sketchsql")
        try:
            connection.execute(_SETTINGS.format(min(server_seconds * 1000, 2**31 - 1)))
            yield cursor.execute(sql)
        finally:
            with suppress(self._driver_error):
                connection.rollback()
            with suppress(self._driver_error):
                cursor.close()

    def _interrupt(self, connection: Any) -> None:
        with suppress(self._driver_error):
            connection.cancel_safe(timeout=CONNECT_SECONDS)

    def _default_namespaces(self, inspector: sa.Inspector) -> list[str]:
        return []

    def _skipped(self, connection: sa.Connection) -> set[tuple[str, str, str]]:
        return {
            (namespace, table, column) for namespace, table, column in connection.exec_driver_sql(_SKIPPED)
        }

    def _column(self, found: ReflectedColumn, *, unique: bool) -> Column:
        column = super()._column(found, unique=unique)
        return replace(column, stored_as_text=column.declared_type == "MONEY")
