"""Any name works on any engine, and computed columns get readable ones."""

import random
import re

import pytest
from sqlglot import exp, parse_one

from sketchsql.data.errors import InputError
from sketchsql.query import tree as q
from sketchsql.query.plain import plain_sql
from sketchsql.query.safe import safe_sql
from sketchsql.query.writer.names import identifier
from tests.sketchsql.query import shops
from tests.sketchsql.query.answering import Answering
from tests.sketchsql.query.shorthand import (
    bucket,
    compare,
    count,
    median,
    percent,
    select,
    total,
)

NAMES = [
    "select",
    "Mixed-Case_x",
    "two words",
    "2031",
    "a.b",
    "größe",
    "重さ",
    'qu"ote',
    "back`tick",
    "pct%",
    "current_date",
]
KEYWORD_QUERIES = {
    "postgres": "SELECT word FROM pg_get_keywords()",
    "duckdb": "SELECT keyword_name FROM duckdb_keywords()",
    "mysql": "SELECT lower(word) FROM information_schema.keywords",
    "sqlite": "VALUES ('from'), ('index'), ('nothing'), ('cast'), ('current_time'), ('key'), ('desc')",
}


def quoted(name):
    return '"{}"'.format(name.replace('"', '""'))


def test_awkward_names_of_tables_and_columns(answering):
    columns = ", ".join(f"{quoted(name)} INT" for name in NAMES)
    values = ", ".join(str(n + 2) for n in range(len(NAMES)))
    database = answering(
        f"""CREATE TABLE "group" ("Key" INT PRIMARY KEY, {columns}); INSERT INTO "group" VALUES (7, {values});
        CREATE TABLE "Order Lines" ("from" INT, FOREIGN KEY ("from") REFERENCES "group" ("Key"));
        INSERT INTO "Order Lines" VALUES (7), (7)"""
    )
    assert database.rows(select("group")) == [(7, *range(2, len(NAMES) + 2))]
    for number, name in enumerate(NAMES, 2):
        query = select(f"group.{name}", median(f"group.{name}"), count("Order Lines"), per=[f"group.{name}"])
        assert database.rows(query) == [(number, number, 2)]
        if database.database.dialect == "sqlite":
            assert database.database.run(plain_sql(query, database.graph)).rows == [(number, number, 2)]


def test_every_keyword_of_the_engine_serves_as_a_name(random_shops, engine):
    database, dialect = random_shops.database, engine.dialect
    words = [word for (word,) in database.run(KEYWORD_QUERIES[dialect]).rows if re.fullmatch(r"\w+", word)]
    names = [identifier(word, dialect).sql(dialect) for word in dict.fromkeys(words)]
    inner = ", ".join(f"7 AS {name}" for name in names)
    assert database.run(f"SELECT {', '.join(names)} FROM (SELECT {inner}) AS t").rows == [(7,) * len(names)]


@pytest.mark.parametrize("dialect", ["postgres", "duckdb"])
def test_tables_of_one_name_in_two_schemas(engine_named, dialect):
    script = "".join(
        f"CREATE SCHEMA {space}; CREATE TABLE {space}.stock (units INT);"
        f"INSERT INTO {space}.stock VALUES ({units});"
        for space, units in (("north", 3), ("south", 5))
    )
    database = Answering(engine_named(dialect).open(script))
    totals = [
        database.rows(select(total(q.Column(table.name, "units")))) for table in database.graph.schema.tables
    ]
    assert sorted(totals) == [[(3,)], [(5,)]]


def test_a_view_is_queried_like_a_table(answering):
    database = answering(
        "CREATE TABLE t (n INT); INSERT INTO t VALUES (3), (4);CREATE VIEW big AS SELECT n FROM t WHERE n > 3"
    )
    assert database.rows(select(count("big"))) == [(1,)]


def test_all_columns_leaves_out_hidden_ones(engine):
    script = "CREATE TABLE staff (name VARCHAR(9), wage INT); INSERT INTO staff VALUES ('x', 3)"
    assert Answering(engine.open(script, hidden=frozenset({("staff", "wage")}))).rows(select("staff")) == [
        ("x",)
    ]


def test_columns_get_readable_and_different_names(sqlite_shops):
    month, ash = bucket("month", "sales.sold_at"), compare("sales.status", "=", "ash")
    figures = count("sales"), count("sales", where=ash), total("sales.amount"), percent(count("sales"), 8)
    query = select("shops.name", "regions.name", month, *figures)
    assert sqlite_shops.database.run(sqlite_shops.sql(query)).columns == (
        *("shops_name", "regions_name", "sold_at_month"),
        *("sales_count", "sales_count_ash", "total_amount", "percent"),
    )


def test_an_unknown_dialect_is_refused_by_name(sqlite_shops):
    with pytest.raises(InputError, match="postgress"):
        safe_sql(select("shops"), sqlite_shops.graph, "postgress")


@pytest.mark.parametrize(
    "dialect", ["bigquery", "snowflake", "tsql", "oracle", "spark", "trino", "clickhouse", "redshift"]
)
def test_other_dialects_get_sql_that_sqlglot_reads_back(sqlite_shops, dialect):
    for seed in range(25):
        sql = safe_sql(shops.Queries(random.Random(seed)).wild(), sqlite_shops.graph, dialect)
        assert isinstance(parse_one(sql, read=dialect), exp.Query)
