"""Opening files, and the messages when that fails."""

import sqlite3
from contextlib import closing

import duckdb
import pytest

from sketchsql.data.errors import InputError, QueryFailed, SourceError
from sketchsql.data.schema import ColumnType, ForeignKey
from sketchsql.data.source import open_script, open_source


def make_sqlite(path, script="CREATE TABLE t (n INT); INSERT INTO t VALUES (1)"):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    return path


def test_the_demo_is_consistent_and_has_every_awkward_feature():
    with open_source("demo") as demo:
        keys = demo.schema.foreign_keys
        for key in keys:
            targets = f"SELECT {key.target_columns[0]} FROM {key.target}"
            orphans = f"SELECT 1 FROM {key.table} WHERE {key.columns[0]} NOT IN ({targets})"
            assert not demo.run(orphans).rows
        assert any(key.table == key.target for key in keys)
        assert len({(key.table, key.target) for key in keys}) < len(keys)
        assert len(demo.schema.table("order_items").primary_key) == 2
        assert {column.type for _, column in demo.schema.columns()} == set(ColumnType) - {ColumnType.OTHER}
        assert demo.run("SELECT DISTINCT substr(ordered_at, 1, 4) FROM orders").rows == [
            ("2024",),
            ("2025",),
            ("2026",),
        ]
        assert not demo.run(
            "SELECT 1 FROM orders JOIN customers USING (customer_id) WHERE ordered_at < signup_date"
        ).rows


def test_a_mistyped_path_suggests_a_name_and_creates_nothing(tmp_path):
    make_sqlite(tmp_path / "shop.db")
    for source in (tmp_path / "shpo.db", f"sqlite:///{tmp_path}/shpo.db", tmp_path / "shop.duckdb"):
        with pytest.raises(SourceError, match=r'does not exist. Did you mean "shop.db"'):
            open_source(source)
    assert [path.name for path in tmp_path.iterdir()] == ["shop.db"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.db", b"", "is empty"),
        ("a.db", b"not a database at all " * 20, "is not a database"),
        ("a.duckdb", b"12345678DUCK" * 20, "is damaged"),
        ("a.xlsx", b"PK nothing", "is not an Excel workbook"),
        ("a.xls", b"\xd0\xcf" * 99, r"Save it as \.xlsx"),
        ("a.parquet", b"PAR1 cut short", "is not a Parquet file"),
        ("a.csv", "größe\n1\n".encode("cp1252"), "is not UTF-8"),
    ],
)
def test_a_bad_file_names_itself_and_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(SourceError, match=f"{name}.*{cause}"):
        open_source(tmp_path / name)
    assert (tmp_path / name).read_bytes() == content


def test_a_truncated_database_and_one_without_tables(tmp_path):
    path = make_sqlite(tmp_path / "a.db")
    path.write_bytes(path.read_bytes()[:3000])
    with pytest.raises(SourceError, match="is damaged"):
        open_source(path)
    with pytest.raises(SourceError, match="holds no tables"):
        open_source(make_sqlite(tmp_path / "b.db", "PRAGMA user_version = 1"))


def test_locked_files(tmp_path, monkeypatch):
    monkeypatch.setattr("sketchsql.data.sources.sqlite.LOCK_WAIT_SECONDS", 0)
    with closing(sqlite3.connect(make_sqlite(tmp_path / "a.db"))) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        with pytest.raises(SourceError, match="is locked"):
            open_source(tmp_path / "a.db")
    with duckdb.connect(tmp_path / "b.duckdb"), pytest.raises(SourceError, match="is locked"):
        open_source(tmp_path / "b.duckdb")


def test_a_file_is_known_by_its_content_whatever_its_name(tmp_path):
    make_sqlite(tmp_path / "100% a?b#c.sql")
    with duckdb.connect(tmp_path / "duck.db") as connection:
        connection.execute("CREATE TABLE t AS SELECT 1 AS n")
    for name, dialect in (("100% a?b#c.sql", "sqlite"), ("duck.db", "duckdb")):
        with open_source(tmp_path / name) as database:
            assert (database.dialect, database.run("SELECT n FROM t").rows) == (dialect, [(1,)])


def test_a_live_write_ahead_database_and_a_replaced_file(tmp_path):
    path = make_sqlite(tmp_path / "a.db", "PRAGMA journal_mode = WAL; CREATE TABLE t (n INT)")
    with closing(sqlite3.connect(path, isolation_level=None)) as writer, open_source(path) as database:
        before = database.version()
        writer.execute("INSERT INTO t VALUES (5)")
        assert database.run("SELECT n FROM t").rows == [(5,)] and database.version() != before
    with open_source(make_sqlite(tmp_path / "b.db")) as database:
        database.run("SELECT n FROM t")
        make_sqlite(tmp_path / "new.db", "CREATE TABLE t AS SELECT 2 AS n").replace(tmp_path / "b.db")
        assert database.run("SELECT n FROM t").rows == [(2,)]


def test_sqlite_oddities():
    database = open_script(
        "odd",
        """CREATE TABLE Parent (id INTEGER PRIMARY KEY AUTOINCREMENT, code TEXT, twice AS (id * 2));
        CREATE TABLE child (k TEXT PRIMARY KEY, a REFERENCES PARENT, b REFERENCES gone (id));
        CREATE UNIQUE INDEX partly ON parent (code) WHERE id > 5;
        CREATE VIEW broken AS SELECT * FROM gone; CREATE VIRTUAL TABLE notes USING fts5 (body);
        INSERT INTO notes VALUES ('hello'); INSERT INTO parent (code) VALUES (CAST(x'41ff' AS TEXT))""",
    )
    assert [table.name for table in database.schema.tables] == ["Parent", "child", "notes"]
    assert database.schema.foreign_keys == (ForeignKey("child", ("a",), "Parent", ("id",)),)
    assert (
        database.schema.column("child", "k").nullable and not database.schema.column("parent", "code").unique
    )
    assert database.run("SELECT code, twice FROM parent").rows == [("A\ufffd", 2)]
    assert database.run("SELECT body FROM notes").rows == [("hello",)]
    assert "broken" in database.notes[0]


def test_a_script_touches_no_file(tmp_path):
    with pytest.raises(SourceError, match="does not run"):
        open_script("bad", f"ATTACH '{tmp_path}/x.db' AS x")
    assert not [path.name for path in tmp_path.iterdir()]


def test_sqlite_itself_refuses_a_hidden_column_and_a_mistyped_one_is_an_error():
    with (
        open_source("demo", frozenset({("employees", "salary")})) as demo,
        pytest.raises(QueryFailed, match="prohibited"),
    ):
        demo.run("SELECT * FROM employees")
    with pytest.raises(InputError, match='Did you mean "salary"'):
        open_source("demo", frozenset({("employees", "salery")}))
    with pytest.raises(InputError, match='Did you mean "employees"'):
        open_source("demo", frozenset({("employee", "*")}))
