"""The cases are on the demo database. `same_rows = false` marks SQL that SQLite cannot run as written,
that depends on the day, or whose reading deliberately differs from its rows."""

import contextlib
import pickle
import tomllib
from collections import Counter
from pathlib import Path

import pytest
import sqlglot
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlglot import exp

from sketchsql.data.schema import Column, ColumnType, ForeignKey, Schema, Table
from sketchsql.join import KeyGraph
from sketchsql.query import tree as q
from sketchsql.query.plain import plain_sql
from sketchsql.query.reader import Cause, Unsayable, read_sql
from sketchsql.query.safe import safe_sql

HERE = Path(__file__).parent
CASES = [
    pytest.param(case, id=f"{path.stem}-{number}")
    for path in sorted(HERE.glob("cases/*.toml"))
    for number, case in enumerate(tomllib.loads(path.read_text())["case"], 1)
]
REFUSED = [
    (sql, Cause[name])
    for name, group in tomllib.loads((HERE / "unsayable.toml").read_text()).items()
    for sql in group
]


def rows(database, sql):
    return Counter(
        tuple(round(c, 6) if isinstance(c, float) else c for c in row) for row in database.run(sql).rows
    )


@pytest.mark.parametrize("case", CASES)
def test_reads_to_its_canonical_form_and_keeps_the_rows(case, shop, shop_graph, today, outline):
    query = read_sql(case["sql"], shop_graph, today=today)
    assert outline(query) == case["query"]
    # Only the safe form divides without dropping the fraction, as the casts in the cases do.
    write = safe_sql if "Arithmetic(/" in case["query"] else lambda query, graph, _: plain_sql(query, graph)
    if case.get("same_rows", True):
        assert rows(shop, write(query, shop_graph, "sqlite")) == rows(shop, case["sql"])


@pytest.mark.parametrize(("sql", "cause"), REFUSED)
def test_refuses_with_the_cause(sql, cause, shop_graph):
    with pytest.raises(Unsayable, match=str(cause)) as refusal:
        read_sql(sql, shop_graph)
    assert refusal.value.cause is cause


@pytest.mark.parametrize("on", ["on o.order_id = c.customer_id", "on o.customer_id = o.customer_id", ""])
def test_a_slip_in_a_join_is_forgiven_only_by_default(on, shop_graph):
    sql = f"select c.email, o.total from customers c join orders o {on}"
    assert read_sql(sql, shop_graph) == q.Select(
        (q.Column("customers", "email"), q.Column("orders", "total"))
    )
    with pytest.raises(Unsayable, match=Cause.OTHER_JOIN):
        read_sql(sql, shop_graph, exact_joins=True)


@pytest.fixture(scope="module")
def school():
    number = ColumnType.NUMBER
    key = (Column("course", number), Column("term", number))
    passed = Column("passed", ColumnType.BOOLEAN, flag_values=(("Y",), ("N",)))
    sat = Column("sat on", ColumnType.DATE, date_format="%d/%m/%Y")
    tables = (
        Table("sections", (*key, Column("room")), ("course", "term")),
        Table("results", (*key, passed, sat)),
        Table("staff", (Column("name"),)),
    )
    return KeyGraph(
        Schema("school", tables, (ForeignKey("results", ("course", "term"), "sections", ("course", "term")),))
    )


@pytest.mark.parametrize(
    "test",
    [
        "(course, term) in (select course, term from results)",
        "exists (select 1 from results r where r.term = s.term and s.course = r.course)",
    ],
)
def test_related_rows_along_a_composite_key(test, school):
    assert read_sql(f"select room from sections s where {test}", school).where == q.Related(
        "sections", "results"
    )


def test_part_of_a_composite_key_is_not_that_key(school):
    query = read_sql("select room from sections where course in (select course from results)", school)
    assert isinstance(query.where, q.InQuery)
    with pytest.raises(Unsayable, match="only part of a key"):
        read_sql("select room from sections join results using (course)", school, exact_joins=True)


def test_tables_without_a_key_between_them(school):
    with pytest.raises(Unsayable, match="sections, staff") as refusal:
        read_sql("select name from sections join staff on name = room", school)
    assert refusal.value.cause is Cause.NO_JOIN_PATH


@pytest.mark.parametrize(
    ("test", "literal"),
    [
        ("passed = 'Y'", q.Flag(True)),
        ("passed != 'n'", q.Flag(False)),
        ("passed = 'maybe'", q.Text("maybe")),
        ("\"sat on\" > '2024-01-01'", q.Text("2024-01-01")),
        ("course = '007'", q.Text("007")),
    ],
)
def test_literals_follow_how_the_column_is_stored(test, literal, school):
    assert read_sql(f"select term from results where {test}", school).where.right == literal


@pytest.mark.parametrize(
    ("dialect", "sql"),
    [
        (
            "postgres",
            "select to_char(hire_date, 'YYYY-MM') from employees "
            "where hire_date >= now() - interval '2 weeks' fetch first 3 rows only",
        ),
        (
            "mysql",
            "select date_format(`hire_date`, '%Y-%m') from employees "
            "where hire_date >= date_sub(curdate(), interval 14 day) limit 3",
        ),
        (
            "duckdb",
            "select date_trunc('month', hire_date) from main.employees "
            "where hire_date >= date '2026-06-01' limit 3",
        ),
        (
            "tsql",
            "select top 3 format(hire_date, 'yyyy-MM') from employees "
            "where hire_date >= dateadd(day, -14, getdate())",
        ),
    ],
)
def test_dialects_agree(dialect, sql, shop_graph, today, outline):
    assert outline(read_sql(sql, shop_graph, dialect, today)) == (
        "Select([DateBucket(month, employees.hire_date)], "
        "where=Comparison(employees.hire_date, >=, 2026-06-01..2026-06-01), limit=Limit(3))"
    )


DOUBLING = ", ".join(f"t{n + 1} as (select x + x as x from t{n})" for n in range(40))


@pytest.mark.parametrize(
    "sql",
    [
        "select name from products where " + " or ".join(["stock = 1"] * 3000),
        "select " + "(" * 3000 + "price" + ")" * 3000 + " from products",
        f"with t0 as (select price x from products), {DOUBLING} select x from t40",
        "select 1 from products" + " join products" * 30,
        "select 1 from products" + ", products" * 30,
    ],
    ids=["long", "deep", "doubling", "joins", "tables"],
)
def test_oversized_sql_is_refused(sql, shop_graph):
    with pytest.raises(Unsayable, match=r"too deeply nested|recursion depth"):
        read_sql(sql, shop_graph)


def test_a_refusal_crosses_processes(shop_graph):
    with pytest.raises(Unsayable) as refusal:
        read_sql("select length(name) from cities", shop_graph)
    copy = pickle.loads(pickle.dumps(refusal.value))
    assert (copy.cause, str(copy)) == (Cause.FUNCTION, str(refusal.value))


WORDS = [
    sql.replace("(", " ( ").replace(")", " ) ").replace(",", " , ").split()
    for sql in (*(case.values[0]["sql"] for case in CASES), *(sql for sql, _ in REFUSED if sql))
]


def mistyped(rng):
    words = list(rng.choice(WORDS))
    other, place = rng.choice(WORDS), rng.randrange(len(words))
    start = rng.randrange(len(other))
    removed, added = rng.choice([(1, 1), (1, 1), (1, 0), (0, 2), (3, 3), (0, len(other))])
    words[place : place + removed] = other[start : start + added]
    return " ".join(words)


def grafted(rng):
    """One case with a part of another in it: nearly always valid SQL, and seldom sensible."""
    host, donor = (sqlglot.parse_one(rng.choice(CASES).values[0]["sql"], "sqlite") for _ in range(2))
    kind = rng.choice([exp.Condition, exp.Condition, exp.Select])
    if places := list(host.find_all(kind)):
        rng.choice(places).replace(rng.choice([*donor.find_all(kind), *places]).copy())
    return host.sql("sqlite")


@settings(max_examples=250)
@given(st.randoms(use_true_random=True))
def test_mistyped_sql_is_refused_or_read_to_something_that_runs(shop, shop_graph, rng):
    with contextlib.suppress(Unsayable):
        written = plain_sql(read_sql(rng.choice([mistyped, grafted])(rng), shop_graph), shop_graph)
        assert shop.run(written, max_rows=1).columns
