"""Fixtures that make scratch databases on the four engines. `eval "$(.ci/servers)"` provides the servers."""

import os
import sqlite3
import uuid
from contextlib import ExitStack, closing

import pytest

from sketchsql.data.source import open_source

DIALECTS = ("sqlite", "duckdb", "postgres", "mysql")
SERVER_VARIABLES = {"postgres": "SKETCHSQL_TEST_POSTGRES", "mysql": "SKETCHSQL_TEST_MYSQL"}


class Engine:
    """Makes databases from scripts in its own dialect, and removes them when the tests end."""

    def __init__(self, dialect, folder, cleanup):
        self.dialect = dialect
        self.admin_url = os.environ.get(SERVER_VARIABLES.get(dialect, ""))
        self._folder = folder
        self._cleanup = cleanup

    def create(self, script, read=None):
        """The source (a path or URL) of a new database. `read` names the script's dialect, if another."""
        name = f"scratch_{uuid.uuid4().hex[:12]}"
        if self.admin_url:
            self.execute(self.admin_url, f"CREATE DATABASE {name}")
            force = " WITH (FORCE)" if self.dialect == "postgres" else ""
            self._cleanup.callback(self.execute, self.admin_url, f"DROP DATABASE {name}{force}")
            source = f"{self.admin_url.rpartition('/')[0]}/{name}"
        else:
            source = str(self._folder / f"{name}.{self.dialect}")
        if read not in (None, self.dialect):
            import sqlglot

            script = ";\n".join(sqlglot.transpile(script, read=read, write=self.dialect))
        self.execute(source, script)
        return source

    def open(self, script, read=None, hidden=frozenset()):
        """A new database, opened as a user's would be."""
        return self._cleanup.enter_context(open_source(self.create(script, read), hidden))

    def connect(self, source):
        """The driver's own connection, which may write."""
        if self.dialect == "sqlite":
            return sqlite3.connect(source, isolation_level=None)
        if self.dialect == "duckdb":
            import duckdb

            return duckdb.connect(source)
        if self.dialect == "postgres":
            import psycopg

            return psycopg.connect(source, autocommit=True)
        import pymysql
        import sqlalchemy

        place = sqlalchemy.make_url(source).translate_connect_args(username="user")
        return pymysql.connect(
            **place, autocommit=True, client_flag=pymysql.constants.CLIENT.MULTI_STATEMENTS
        )

    def execute(self, source, script):
        """Run statements with the right to write."""
        with closing(self.connect(source)) as connection:
            if self.dialect == "sqlite":
                connection.executescript(f"PRAGMA synchronous = OFF; {script}")
            else:
                with connection.cursor() as cursor:
                    cursor.execute(script)


@pytest.fixture(scope="session")
def engine_named(tmp_path_factory):
    """`engine_named("postgres")` is that engine. Skips the test if its server is not there."""
    with ExitStack() as cleanup:

        def find(dialect):
            variable = SERVER_VARIABLES.get(dialect)
            if variable and not os.environ.get(variable):
                pytest.skip(f'needs a server: {variable} is unset. Run eval "$(.ci/servers)"')
            return Engine(dialect, tmp_path_factory.mktemp(dialect), cleanup)

        yield find


@pytest.fixture(scope="session", params=DIALECTS)
def engine(request, engine_named):
    """Runs a test on each of the four engines."""
    return engine_named(request.param)
