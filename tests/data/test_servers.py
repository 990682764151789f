"""What only a server has: passwords, schemas, privileges and connections that break."""

import socket
import sys
import traceback
import uuid
from contextlib import closing

import pytest
import sqlalchemy

from sketchsql.data.errors import QueryFailed, SourceError
from sketchsql.data.schema import ColumnType, ForeignKey
from sketchsql.data.source import open_source

SECRET = "s3cr@t/w0rd?x"


@pytest.fixture(params=["postgres", "mysql"])
def server(request, engine_named):
    return engine_named(request.param)


@pytest.fixture
def closed_port():
    """Ours, and not listening."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


def failure(source):
    with pytest.raises(SourceError) as raised:
        open_source(source)
    chain = "".join(traceback.format_exception(raised.value))
    assert "s3cr" not in chain and "w0rd" not in chain
    return str(raised.value)


def test_a_wrong_password_is_named_but_not_shown(server):
    place = server.admin_url.rpartition("@")[2]
    message = failure(f"{server.dialect}://admin:{SECRET}@{place}")
    assert "password authentication failed" in message or "Access denied" in message


def test_the_right_password_is_not_in_the_identity(server):
    source = server.create("CREATE TABLE t (n INT)")
    with open_source(source) as database:
        assert sqlalchemy.make_url(source).password not in database.identity + repr(database.schema)


def test_an_unknown_database(server):
    assert "nonesuch" in failure(server.admin_url.rpartition("/")[0] + "/nonesuch").partition(": ")[2]


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("postgresql://me:{secret}@127.0.0.1:{port}/db", "refused"),
        ("mysql://me:{secret}@127.0.0.1:{port}/db", "refused"),
        ("postgresql://me@127.0.0.1:{port}/db?password={secret}", "refused"),
        ("mysql://me:{secret}@127.0.0.1:{port}/db?nonsense=1", "nonsense"),
        ("postgresql://me:{secret}@127.0.0.1:port/db", "malformed"),
        ("oracle://me:{secret}@127.0.0.1:{port}/db", "Cannot open a oracle"),
        ("postgresql:/me:{secret}@127.0.0.1:{port}/db", "does not exist"),
        ("me:{secret}@127.0.0.1:{port}/db", "does not exist"),
        ("host=127.0.0.1 port={port} password={secret}", "does not exist"),
    ],
)
def test_no_mistake_shows_the_password(closed_port, template, cause):
    assert cause in failure(template.format(secret=SECRET, port=closed_port))


@pytest.mark.parametrize(("extra", "module"), [("postgres", "psycopg"), ("mysql", "pymysql")])
def test_a_missing_driver_names_its_install_command(monkeypatch, closed_port, extra, module):
    monkeypatch.setitem(sys.modules, module, None)
    message = failure(f"{extra}://me:{SECRET}@127.0.0.1:{closed_port}/db")
    assert f'pip install ".[{extra}]"' in message


def test_a_dropped_connection_is_replaced(server):
    source = server.create("CREATE TABLE t (n INT)")
    own_id, end = {
        "postgres": ("SELECT pg_backend_pid()", "SELECT pg_terminate_backend({}, 5000)"),
        "mysql": ("SELECT connection_id()", "KILL {}"),
    }[server.dialect]
    with open_source(source) as database:
        [(first,)] = database.run(own_id).rows
        assert database.run(own_id).rows == [(first,)]
        server.execute(source, end.format(first))
        assert database.run(own_id).rows != [(first,)]


def test_each_query_sees_the_latest_rows(server):
    source = server.create("CREATE TABLE t (n INT)")
    with open_source(source) as database:
        assert database.run("SELECT n FROM t").rows == []
        server.execute(source, "INSERT INTO t VALUES (1)")
        assert database.run("SELECT n FROM t").rows == [(1,)]


def test_a_function_cannot_write_for_a_query(server):
    body = {
        "postgres": "LANGUAGE sql AS 'INSERT INTO t VALUES (1); SELECT 1'",
        "mysql": "BEGIN INSERT INTO t VALUES (1); RETURN 1; END",
    }[server.dialect]
    database = server.open(f"CREATE TABLE t (n INT); CREATE FUNCTION sneak() RETURNS INT {body}")
    with pytest.raises(QueryFailed, match=r"(?i)read.only"):
        database.run("SELECT sneak()")


def test_mysql_runs_no_comment(engine_named):
    database = engine_named("mysql").open("CREATE TABLE t (n INT)")
    for sql in ("SELECT 1 /*! INTO @x */", "/*M! SET @x = */ (SELECT 1)"):
        with pytest.raises(QueryFailed, match="Only a single query"):
            database.run(sql)


@pytest.mark.parametrize("dialect", ["postgres", "duckdb"])
def test_several_schemas_and_enums(engine_named, dialect):
    database = engine_named(dialect).open(
        "CREATE TYPE date_kind AS ENUM ('a', 'b'); CREATE SCHEMA hr; CREATE TABLE people (kind date_kind);"
        "CREATE TABLE hr.people (id INT PRIMARY KEY, seen TIMESTAMPTZ);"
        "CREATE TABLE hr.leave (who INT REFERENCES hr.people (id))"
    )
    places = {table.name: (table.namespace, table.stored_name) for table in database.schema.tables}
    assert places == {"people": (None, None), "hr.people": ("hr", "people"), "leave": ("hr", None)}
    assert database.schema.foreign_keys == (ForeignKey("leave", ("who",), "hr.people", ("id",)),)
    assert database.schema.column("people", "kind").type is ColumnType.TEXT
    assert database.schema.column("hr.people", "seen").zoned


def test_schemas_can_be_chosen(engine_named):
    mysql = engine_named("mysql")
    first, second = (mysql.create(f"CREATE TABLE {name} (n INT)") for name in "ab")
    names = [source.rpartition("/")[2] for source in (first, second)]
    with open_source(f"{first}?schemas={','.join(names)}") as database:
        assert [(t.name, t.namespace) for t in database.schema.tables] == [("a", None), ("b", names[1])]
    assert 'has no schema "nonesuch"' in failure(f"{first}?schemas=nonesuch")


def test_partitions_and_forbidden_columns_are_left_out(engine_named):
    postgres, user = engine_named("postgres"), f"reader_{uuid.uuid4().hex[:8]}"
    source = postgres.create(
        "CREATE TABLE log (n INT, pay INT) PARTITION BY LIST (n);"
        "CREATE TABLE log_1 PARTITION OF log DEFAULT;"
        f"CREATE TABLE closed (n INT); CREATE USER {user} PASSWORD 'a@b';"
        f"GRANT SELECT (n) ON log, log_1 TO {user}"
    )
    try:
        with closing(open_source(f"postgresql://{user}:a@b@{source.rpartition('@')[2]}")) as database:
            assert [(table.name, column.name) for table, column in database.schema.columns()] == [
                ("log", "n")
            ]
    finally:
        postgres.execute(source, f"DROP OWNED BY {user}; DROP USER {user}")
