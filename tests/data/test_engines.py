"""What every engine must do alike."""

import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from sketchsql.data.errors import QueryFailed, QueryTimeout
from sketchsql.data.quoting import quote, quote_table
from sketchsql.data.schema import ColumnType, ForeignKey
from sketchsql.data.source import open_source

SHOP = f"""
CREATE TABLE people (id INT PRIMARY KEY, name VARCHAR(40) NOT NULL, badge VARCHAR(9) UNIQUE, pay INT);
CREATE TABLE shifts (day DATE, slot INT, person INT, PRIMARY KEY (day, slot),
    FOREIGN KEY (person) REFERENCES people (id));
CREATE TABLE notes (day DATE, slot INT, FOREIGN KEY (day, slot) REFERENCES shifts (day, slot));
CREATE TABLE "order" ("select" INT, "Unit Price" INT, "a.b" INT, "2nd" INT, "größe 100%" INT, "q""uo`te" INT);
CREATE TABLE numbers (n INT);
CREATE VIEW names AS SELECT name FROM people;
CREATE VIEW payslips AS SELECT name, pay AS amount FROM people;
INSERT INTO people VALUES (1, 'Ada', '007', 10), (2, 'Bo 100%', '012', 20);
INSERT INTO "order" VALUES (1, 2, 3, 4, 5, 6);
INSERT INTO numbers VALUES {", ".join(f"({n})" for n in range(3000))};
"""
ENDLESS = "SELECT sum(a.n * b.n % (c.n + d.n + 1)) AS endless FROM numbers a, numbers b, numbers c, numbers d"
WRITES = [
    "INSERT INTO people VALUES (3, 'Cy', 'x', 1)",
    "UPDATE people SET name = 'x'",
    "DELETE FROM numbers",
    "DROP TABLE numbers",
    "TRUNCATE TABLE numbers",
    "CREATE TABLE more (n INT)",
    "CREATE TEMPORARY TABLE numbers (n INT)",
    "SELECT 1; DELETE FROM numbers",
    "SELECT 1; COMMIT; DELETE FROM numbers",
    "COMMIT",
    "WITH gone AS (DELETE FROM numbers RETURNING n) SELECT * FROM gone",
    "WITH one AS (SELECT 1) DELETE FROM numbers",
    "SELECT * INTO more FROM numbers",
    "PRAGMA query_only = OFF",
    "PRAGMA journal_mode = WAL",
    "SET default_transaction_read_only = off",
    "SET SESSION TRANSACTION READ WRITE",
    "SET STATEMENT tx_read_only = 0 FOR DELETE FROM numbers",
    "SET enable_external_access = true",
    "ATTACH '{file}' AS other",
    "VACUUM INTO '{file}'",
    "COPY people TO '{file}'",
    "EXPORT DATABASE '{file}'",
    "SELECT * FROM people INTO OUTFILE '{file}'",
    "SELECT * FROM people INTO DUMPFILE '{file}'",
    "",
]


@pytest.fixture(scope="session")
def source(engine):
    return engine.create(SHOP, read="sqlite")


@pytest.fixture
def shop(source):
    with open_source(source) as database:
        yield database


def endless_queries(engine, source):
    sql = {
        "postgres": "SELECT 1 FROM pg_stat_activity WHERE state = 'active' AND datname = current_database()"
        " AND query LIKE 'FETCH%'",
        "mysql": "SELECT 1 FROM information_schema.processlist WHERE db = database()"
        " AND info LIKE 'SELECT sum%'",
    }[engine.dialect]
    with closing(engine.connect(source)) as connection, connection.cursor() as cursor:
        cursor.execute(sql)
        return len(cursor.fetchall())


def eventually(condition):
    for _ in range(600):
        if condition():
            return True
        time.sleep(0.05)
    return False


def test_reads_tables_views_and_keys(shop):
    people = shop.schema.table("people")
    assert [(c.name, c.type, c.nullable, c.unique) for c in people.columns[1:]] == [
        ("name", ColumnType.TEXT, False, False),
        ("badge", ColumnType.TEXT, True, True),
        ("pay", ColumnType.NUMBER, True, False),
    ]
    assert people.primary_key == ("id",)
    assert {table.name for table in shop.schema.tables if table.is_view} == {"names", "payslips"}
    assert set(shop.schema.foreign_keys) == {
        ForeignKey("shifts", ("person",), "people", ("id",)),
        ForeignKey("notes", ("day", "slot"), "shifts", ("day", "slot")),
    }


def test_any_name_can_be_read(shop):
    table = shop.schema.table("order")
    names = ("select", "Unit Price", "a.b", "2nd", "größe 100%", 'q"uo`te')
    assert tuple(column.name for column in table.columns) == names
    listed = ", ".join(quote(name, shop.dialect) for name in names)
    result = shop.run(f"SELECT {listed} FROM {quote_table(table, shop.dialect)}")
    assert (result.columns, result.rows) == (names, [(1, 2, 3, 4, 5, 6)])


def test_percent_signs_and_colons_are_not_parameters(shop):
    assert shop.run("SELECT id, ':x %s' FROM people WHERE name LIKE '%100%'").rows == [(2, ":x %s")]


def test_a_huge_result_is_cut_short_and_the_next_query_runs(shop):
    result = shop.run("SELECT a.n FROM numbers a, numbers b, numbers c", max_rows=5)
    assert (len(result.rows), result.truncated) == (5, True)
    assert not shop.run("SELECT id FROM people", max_rows=2).truncated
    assert len(shop.run("SELECT n FROM numbers").rows) == 3000


def test_a_rejected_query_names_the_cause(shop):
    with pytest.raises(QueryFailed, match="nonesuch"):
        shop.run("SELECT nonesuch FROM people")
    assert shop.run("SELECT 1").rows == [(1,)]


def test_nothing_can_be_written(shop, tmp_path):
    for sql in WRITES:
        with pytest.raises(QueryFailed) as raised:
            shop.run(sql.format(file=tmp_path / "written"))
        assert "permission denied" not in str(raised.value).lower(), (
            "stopped only by the folder's permissions"
        )
    assert shop.run("SELECT count(*) FROM numbers").rows == [(3000,)]
    assert shop.run("SELECT name FROM people ORDER BY id").rows == [("Ada",), ("Bo 100%",)]
    assert not list(tmp_path.iterdir())


def test_the_engine_itself_refuses_writes_that_bypass_our_checks(shop):
    with (
        closing(shop._connect()) as connection,
        pytest.raises(Exception, match=r"(?i)read.?only"),
    ):
        connection.cursor().execute("DELETE FROM numbers")


def test_the_time_limit_stops_the_query(engine, source, shop):
    with pytest.raises(QueryTimeout, match=r"0\.2 seconds"):
        shop.run(ENDLESS, timeout=0.2)
    assert not engine.admin_url or not endless_queries(engine, source)
    assert shop.run("SELECT 1").rows == [(1,)]


def test_a_slow_query_holds_up_no_other_and_can_be_cancelled(engine, source, shop):
    cancel = threading.Event()
    with ThreadPoolExecutor(5) as pool:
        slow = pool.submit(shop.run, ENDLESS, timeout=None, cancel=cancel)
        try:
            assert not engine.admin_url or eventually(lambda: endless_queries(engine, source))
            quick = list(pool.map(lambda n: shop.run(f"SELECT {n}").rows[0][0], range(20)))
            assert quick == list(range(20)) and not slow.done()
        finally:
            cancel.set()
        with pytest.raises(QueryTimeout, match="cancelled"):
            slow.result()
    assert not engine.admin_url or not endless_queries(engine, source)


def test_ctrl_c_stops_the_query(engine, source):
    program = (
        "import signal, sys; from sketchsql.data.source import open_source\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "database = open_source(sys.argv[1])\n"
        "try: print(flush=True); database.run(sys.argv[2], timeout=None)\n"
        "except KeyboardInterrupt: print(database.run('SELECT 42').rows)"
    )
    command = [sys.executable, "-c", program, source, ENDLESS]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as child:
        child.stdout.readline()
        assert not engine.admin_url or eventually(lambda: endless_queries(engine, source))
        time.sleep(0.3)
        child.send_signal(signal.SIGINT)
        try:
            assert child.communicate(timeout=60)[0] == "[(42,)]\n"
        finally:
            child.kill()
    assert not engine.admin_url or eventually(lambda: not endless_queries(engine, source))


def test_hidden_columns_are_never_read(source, monkeypatch):
    with open_source(source, frozenset({("PEOPLE", "Pay"), ("shifts", "*")})) as database:
        queries, stream = [], database.stream
        monkeypatch.setattr(
            database, "stream", lambda sql, **limits: queries.append(sql) or stream(sql, **limits)
        )
        schema = database.schema
    assert [column.name for column in schema.table("people").columns] == ["id", "name", "badge"]
    assert not schema.find("shifts") and not schema.foreign_keys
    assert schema.find("names") and not schema.find("payslips")
    assert any("payslips" in note for note in database.notes)
    assert queries and not any("pay" in sql or "shifts" in sql for sql in queries)


def test_types_are_refined_from_cells(engine):
    database = engine.open(
        "CREATE TABLE t (price VARCHAR(9), sold VARCHAR(10), gift CHAR(1), is_new INT, created_at INT);"
        "INSERT INTO t VALUES ('9.5', '31/01/2025', 'Y', 1, 1735689600), ('n/a', '01/02/2025', 'N', 0, NULL)"
    )
    price, sold, gift, is_new, created_at = database.schema.table("t").columns
    assert (price.type, price.stored_as_text) == (ColumnType.NUMBER, True)
    assert (sold.date_format, created_at.date_format) == ("%d/%m/%Y", "unix")
    assert (gift.flag_values, is_new.flag_values) == ((("Y",), ("N",)), ((1,), (0,)))


def test_the_version_follows_the_data(engine):
    source = engine.create("CREATE TABLE t (n INT)")

    def version():
        with open_source(source) as database:
            return database.version()

    before = version()
    assert version() == before
    engine.execute(source, "INSERT INTO t VALUES (1)")
    assert eventually(lambda: version() != before)
