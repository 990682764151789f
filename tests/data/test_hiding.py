"""Nothing that is built on a hidden column stays in sight."""

import pytest

from sketchsql.data.source import open_source

PAY = frozenset({("People", "PAY")})
PEOPLE = "CREATE TABLE people (id INT PRIMARY KEY, name VARCHAR(9), pay INT);"
HARMLESS = "CREATE VIEW harmless AS SELECT name, count(*) AS n, max(id * 2) AS m FROM people GROUP BY name;"


def columns_of(database):
    return {table.name: [column.name for column in table.columns] for table in database.schema.tables}


def test_generated_columns_go_with_what_they_are_computed_from(engine):
    kept = "VIRTUAL" if engine.dialect == "duckdb" else "STORED"
    chained = "pay * 6" if engine.dialect == "postgres" else "yearly / 2"  # it allows no chain
    script = f"""
        CREATE TABLE people (
            id INT PRIMARY KEY, pay DECIMAL(8, 2), payday INT,
            yearly INT GENERATED ALWAYS AS (coalesce(pay, 0) * 12) {kept},
            half INT GENERATED ALWAYS AS ({chained}) {kept},
            eve INT GENERATED ALWAYS AS (payday - 1) {kept});
        CREATE TABLE jobs (pay INT, yearly INT GENERATED ALWAYS AS (pay * 12) {kept});
        CREATE VIEW halves AS SELECT half AS amount FROM people;
        CREATE VIEW eves AS SELECT eve FROM people;
    """
    database = engine.open(script, hidden=PAY)
    assert columns_of(database) == {
        "people": ["id", "payday", "eve"],
        "jobs": ["pay", "yearly"],
        "eves": ["eve"],
    }
    assert [note.split()[2] for note in database.notes] == ["people.half", "people.yearly", "halves"]


def test_sqlites_short_form_and_awkward_names(engine_named):
    script = """
        CREATE TABLE t (id, "a""b" odd type, /* , c AS (id) */ [c, d] AS ("a""b" || ')'), e AS (id));
        ALTER TABLE t ADD COLUMN f AS ([c, d]);
    """
    database = engine_named("sqlite").open(script, hidden=frozenset({("t", 'a"b')}))
    assert columns_of(database) == {"t": ["id", "e"]}


@pytest.mark.parametrize(
    ("dialect", "script"),
    [
        ("sqlite", "CREATE VIEW v AS SELECT ALL /* of them */ * FROM people"),
        ("sqlite", "CREATE VIEW w AS SELECT pay AS p FROM people; CREATE VIEW v AS SELECT p FROM w"),
        ("sqlite", "CREATE VIRTUAL TABLE v USING fts5(pay, content='people')"),
        ("duckdb", "CREATE VIEW v AS SELECT p AS whole FROM people p"),
        ("duckdb", "CREATE VIEW v AS SELECT #3 AS third FROM people"),
        ("duckdb", "CREATE VIEW v AS SELECT COLUMNS('p.y') FROM people"),
        ("duckdb", "CREATE VIEW v AS SELECT c FROM people AS p(a, b, c)"),
        (
            "duckdb",
            "CREATE MACRO f() AS TABLE SELECT pay AS p FROM people; CREATE VIEW v AS SELECT p FROM f()",
        ),
        ("postgres", "CREATE VIEW v AS SELECT row_to_json(p) AS whole FROM people p"),
        ("postgres", "CREATE MATERIALIZED VIEW v AS SELECT c FROM people AS p(a, b, c)"),
        (
            "postgres",
            "CREATE FUNCTION f() RETURNS INT LANGUAGE sql RETURN (SELECT max(pay) FROM people);"
            "CREATE VIEW v AS SELECT f() AS most",
        ),
        (
            "mysql",
            "CREATE FUNCTION f() RETURNS INT READS SQL DATA RETURN (SELECT max(pay) FROM people);"
            "CREATE VIEW v AS SELECT f() AS most",
        ),
    ],
)
def test_a_view_goes_however_it_reaches_a_hidden_column(engine_named, caplog, dialect, script):
    database = engine_named(dialect).open(PEOPLE + HARMLESS + script, hidden=PAY)
    assert columns_of(database) == {"people": ["id", "name"], "harmless": ["name", "n", "m"]}
    assert "The view v was left out: it may show hidden columns." in database.notes
    assert not caplog.records


def test_a_view_may_have_a_hidden_column_of_its_own(engine):
    database = engine.open(PEOPLE + HARMLESS, hidden=frozenset({("harmless", "m")}))
    assert (columns_of(database)["harmless"], database.notes) == (["name", "n"], ())


def test_a_view_is_traced_through_what_is_not_shown(engine_named):
    source = engine_named("postgres").create("""
        CREATE TABLE people (id INT, pay INT) PARTITION BY RANGE (id);
        CREATE TABLE early PARTITION OF people FOR VALUES FROM (0) TO (9);
        CREATE VIEW of_a_partition AS SELECT pay FROM early;
        CREATE SCHEMA inner_workings;
        CREATE VIEW inner_workings.step AS SELECT pay AS p FROM people;
        CREATE VIEW of_another_schema AS SELECT p FROM inner_workings.step;
    """)
    with open_source(f"{source}?schemas=public", PAY) as database:
        assert columns_of(database) == {"people": ["id"]}


@pytest.mark.parametrize(
    "script",
    [
        "CREATE TABLE people (id INT, pay INT, yearly INT GENERATED ALWAYS AS (pay * 12) STORED);",
        "CREATE TABLE people (id INT, pay INT, yearly INT GENERATED ALWAYS AS (pay * 12));",
        "CREATE TABLE [dbo].[people] (id INT, pay INT, yearly AS ([pay] * 12) PERSISTED);",
        "CREATE TABLE people (id INT, wage INT); ALTER TABLE people ADD COLUMN y INT AS (wage * 12);"
        "ALTER TABLE people RENAME COLUMN wage TO pay; ALTER TABLE people RENAME COLUMN y TO yearly;",
    ],
)
def test_generated_columns_of_a_schema_file(tmp_path, script):
    (tmp_path / "schema.sql").write_text(f"{script} CREATE VIEW v AS SELECT yearly FROM people;")
    assert "yearly" in columns_of(open_source(tmp_path / "schema.sql"))["people"]
    assert columns_of(open_source(tmp_path / "schema.sql", PAY)) == {"people": ["id"]}
