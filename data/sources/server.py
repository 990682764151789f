"""What PostgreSQL and MySQL share: connecting, reading the catalogue, and running a query under watch."""

from __future__ import annotations

import threading
import warnings
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, ClassVar

import sqlalchemy as sa
from sqlalchemy.engine.interfaces import ReflectedColumn
from sqlalchemy.engine.reflection import ObjectKind
from sqlalchemy.pool import PoolProxiedConnection

from sketchsql.data.database import DEFAULT_TIMEOUT, Row, RowStream
from sketchsql.data.errors import QueryFailed, SourceError
from sketchsql.data.lineage import Definitions
from sketchsql.data.schema import Column, Schema, Table
from sketchsql.data.sources.pooled import PooledDatabase, stopped_error
from sketchsql.data.sources.watchdog import Watchdog
from sketchsql.data.structure import Hidden, StoredKey, merge_namespaces
from sketchsql.data.suggest import did_you_mean
from sketchsql.data.types import declared_column

CONNECT_SECONDS = 10
SERVER_GRACE_SECONDS = 1.0
"""The server's own time limit is this much longer than ours. It matters only if this process dies."""
BATCH_ROWS = 2000


class ServerDatabase(PooledDatabase[PoolProxiedConnection]):
    driver: ClassVar[str]
    extra: ClassVar[str]
    views_query: ClassVar[str]
    routines_query: ClassVar[str]
    generated_query: ClassVar[str]
    system_namespaces: ClassVar[frozenset[str]]

    def __init__(self, url: sa.URL, hidden: Hidden = frozenset()) -> None:
        super().__init__()
        chosen = [name for names in url.normalized_query.get("schemas", ()) for name in names.split(",")]
        place = {
            key: url.query[key] for key in ("host", "port", "unix_socket", "schemas") if key in url.query
        }
        self._identity = str(
            sa.URL.create(url.drivername, url.username, None, url.host, url.port, url.database, place)
        )
        url = url.set(drivername=self.driver).difference_update_query(["schemas"])
        url = url.set(query={"connect_timeout": str(CONNECT_SECONDS), **url.query})
        try:
            self._engine = sa.create_engine(url, poolclass=sa.NullPool, pool_reset_on_return=None)
        except ImportError:
            raise SourceError(
                f"The driver for {self.identity} is not installed. "
                f'In a clone of sketchsql, run: pip install ".[{self.extra}]"'
            ) from None
        except (sa.exc.ArgumentError, ValueError) as error:
            raise SourceError(f"{self.identity} has a malformed option: {error}") from None
        self._driver_error: type[Exception] = self._engine.dialect.loaded_dbapi.Error
        sa.event.listen(self._engine, "connect", lambda connection, _: self._prepare(connection))
        with self._connecting(), self._engine.connect() as connection, warnings.catch_warnings():
            warnings.simplefilter("ignore", sa.exc.SAWarning)  # about types that it does not know
            self._declare(self._read_catalogue(connection, chosen), hidden)

    @abstractmethod
    def _prepare(self, connection: Any) -> None:
        """Make a new connection of the driver's read-only."""

    @abstractmethod
    def _execute(self, connection: Any, sql: str, server_seconds: float) -> AbstractContextManager[Any]:
        """A cursor over the query's rows, in a read-only transaction. 0 seconds is no limit."""

    @abstractmethod
    def _interrupt(self, connection: Any) -> None:
        """Stop the connection's query on the server. Never raises."""

    @abstractmethod
    def _default_namespaces(self, inspector: sa.Inspector) -> list[str]: ...

    def _skipped(self, connection: sa.Connection) -> set[tuple[str, str, str]]:
        """The (namespace, table, column) names that are not for this user to ask about."""
        return set()

    def _column(self, found: ReflectedColumn, *, unique: bool) -> Column:
        kind = getattr(found["type"], "data_type", found["type"])  # a domain stands for its base type
        if isinstance(kind, sa.Enum):
            declared = "enum"
        elif isinstance(kind, sa.types.NullType):
            declared = "other"
        else:
            declared = kind.compile(self._engine.dialect).split(" CHARACTER SET")[0].split(" COLLATE")[0]
        return declared_column(found["name"], declared, nullable=found["nullable"], unique=unique)

    @property
    def identity(self) -> str:
        return self._identity

    @contextmanager
    def stream(
        self, sql: str, *, timeout: float | None = DEFAULT_TIMEOUT, cancel: threading.Event | None = None
    ) -> Iterator[RowStream]:
        def rows(cursor: Any) -> Iterator[Row]:
            while batch := cursor.fetchmany(BATCH_ROWS):
                yield from batch
                if watchdog.fired:
                    raise stopped_error(timeout, cancel)

        server_seconds = 0 if timeout is None else timeout + SERVER_GRACE_SECONDS
        with self._borrow() as pooled:
            connection: Any = pooled.driver_connection
            with Watchdog(lambda: self._interrupt(connection), timeout, cancel) as watchdog:
                try:
                    with self._execute(connection, sql, server_seconds) as cursor:
                        if watchdog.fired:  # MySQL may answer an interrupted query with a row
                            raise stopped_error(timeout, cancel)
                        yield RowStream(tuple(column[0] for column in cursor.description), rows(cursor))
                except (self._driver_error, UnicodeEncodeError) as error:
                    if watchdog.fired:
                        raise stopped_error(timeout, cancel) from None
                    if not self._is_usable(pooled):
                        raise SourceError(
                            f"Lost the connection to {self.identity}: {_cause(error)}"
                        ) from None
                    raise QueryFailed(f"The server rejected the query: {_cause(error)}") from None

    def _definitions(self) -> Definitions:
        queries = (self.views_query, self.routines_query, self.generated_query)
        return Definitions(self.dialect, *(self.run(query).rows for query in queries))

    def _connect(self) -> PoolProxiedConnection:
        with self._connecting():
            return self._engine.raw_connection()

    def _is_usable(self, connection: PoolProxiedConnection) -> bool:
        try:
            return self._engine.dialect.do_ping(connection.driver_connection)  # type: ignore[arg-type]
        except self._driver_error:
            return False

    @contextmanager
    def _connecting(self) -> Iterator[None]:
        try:
            yield
        except (self._driver_error, sa.exc.DBAPIError, OSError, TypeError, UnicodeError) as error:
            # A TypeError is how a driver rejects an unknown option in the URL.
            cause = (
                "a name or the password cannot be encoded"
                if isinstance(error, UnicodeError)
                else _cause(error)
            )
            raise SourceError(f"Cannot connect to {self.identity}: {cause}") from None

    def _read_catalogue(self, connection: sa.Connection, chosen: list[str]) -> Schema:
        inspector = sa.inspect(connection)
        known = [name for name in inspector.get_schema_names() if name not in self.system_namespaces]
        for name in chosen:
            if name not in known:
                raise SourceError(f'{self.identity} has no schema "{name}".{did_you_mean(name, known)}')
        self._namespaces = chosen or self._default_namespaces(inspector) or known
        skipped = self._skipped(connection)
        tables: list[Table] = []
        keys: list[StoredKey] = []
        for namespace in self._namespaces:
            tables += self._read_tables(inspector, namespace, skipped)
            declared = inspector.get_multi_foreign_keys(namespace, postgresql_ignore_search_path=True)
            keys += (
                StoredKey(
                    (namespace, name),
                    tuple(key["constrained_columns"]),
                    (key["referred_schema"] or namespace, key["referred_table"]),
                    tuple(key["referred_columns"]),
                )
                for (_, name), table_keys in declared.items()
                for key in table_keys
            )
        return merge_namespaces(
            self._engine.url.database or self.dialect, tables, keys, inspector.default_schema_name
        )

    def _read_tables(
        self, inspector: sa.Inspector, namespace: str, skipped: set[tuple[str, str, str]]
    ) -> Iterator[Table]:
        broken: dict[tuple[str, str], Exception] = {}
        described = inspector.get_multi_columns(namespace, kind=ObjectKind.ANY, unreflectable=broken)
        self.notes += tuple(f"{name} was left out: {_cause(error)}" for (_, name), error in broken.items())
        primary_keys = inspector.get_multi_pk_constraint(namespace)
        indexes = inspector.get_multi_indexes(namespace)
        for place, found in sorted(described.items()):
            name = place[1]
            key = tuple(primary_keys[place]["constrained_columns"]) if place in primary_keys else ()
            unique = {key} | {
                tuple(index["column_names"])
                for index in indexes.get(place, ())
                if index["unique"] and "postgresql_where" not in index.get("dialect_options", {})
            }
            columns = tuple(
                self._column(column, unique=(column["name"],) in unique)
                for column in found
                if (namespace, name, column["name"]) not in skipped
            )
            if columns:
                key = key if set(key) <= {column.name for column in columns} else ()
                yield Table(name, columns, key, namespace=namespace, is_view=place not in primary_keys)


def _cause(error: BaseException) -> str:
    """The first line of the driver's own words."""
    error = getattr(error, "orig", error)
    return (
        str(error.args[-1] if error.args else error).strip().partition("\n")[0] or "the connection is closed"
    )
