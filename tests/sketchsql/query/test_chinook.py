"""One set of queries, with every construct, gives the same rows on four engines."""

import re
from collections import Counter
from dataclasses import replace
from functools import cache
from graphlib import TopologicalSorter
from typing import get_args

import pytest

from sketchsql.query import tree as q
from sketchsql.query.walk import transform, walk
from tests.sketchsql.query.answering import Answering
from tests.sketchsql.query.shorthand import (
    average,
    bucket,
    calculate,
    column,
    compare,
    count,
    down,
    lowest,
    matching,
    median,
    part,
    percent,
    period,
    select,
    total,
    up,
    within,
)

DATE, TOTAL, PRICE = "invoice.invoice_date", "invoice.total", "track.unit_price"
COUNTRY, SURNAME, GENRE = "customer.country", "customer.last_name", "genre.name"
SPEND, INVOICES, TRACKS = total(TOTAL), count("invoice"), count("track")
REVENUE = total(calculate("invoice_line.unit_price", "*", "invoice_line.quantity"))
IN_2023 = within(DATE, "2023-01-01", "2023-12-31")
JAZZ = compare(GENRE, "=", "Jazz")
NORDIC = q.InList(column(COUNTRY), (q.Text("Norway"), q.Text("Sweden"), q.Text("Finland")))
CUSTOMERS_COUNTRIES, STAFF_COUNTRIES = select(COUNTRY), select("employee.country")
CASES = {
    "all columns": select("employee"),
    "different values": select(COUNTRY, distinct=True),
    "every function": select(*(q.Aggregate(function, column(TOTAL)) for function in q.Function)),
    "distinct aggregates": select(
        count(COUNTRY, distinct=True), median("customer.support_rep_id", distinct=True)
    ),
    "top spenders": select(
        SURNAME, SPEND, where=IN_2023, per=[SURNAME], order=[down(SPEND), up("customer.customer_id")], limit=5
    ),
    "ties": select("track.track_id", order=[down(PRICE)], limit=1),
    "fewest": select("artist.artist_id", per=["artist.artist_id"], order=[up(count("album"))], limit=1),
    "top of each": select(
        GENRE, "track.milliseconds", order=[down("track.milliseconds")], limit=q.Limit(2, column(GENRE))
    ),
    "having": select(COUNTRY, INVOICES, per=[COUNTRY], having=compare(SPEND, ">=", 100)),
    "parent under a child's filter": select(SPEND, average(TOTAL), INVOICES, where=JAZZ),
    "parent per child's group": select(GENRE, SPEND, median(TOTAL), INVOICES, per=[GENRE]),
    "parent and child": select(COUNTRY, SPEND, REVENUE, count("customer"), per=[COUNTRY]),
    "two children": select(
        "track.track_id", count("playlist_track"), REVENUE, per=["track.track_id"], where=JAZZ
    ),
    "separate totals": select(calculate(SPEND, "/", count("customer")), TRACKS),
    "counts with none": select("playlist.name", TRACKS, per=["playlist.name"], where=JAZZ),
    "share": select(COUNTRY, percent(SPEND, total(TOTAL, overall=True)), per=[COUNTRY]),
    "a against b": select(
        calculate(total(TOTAL, where=NORDIC), "-", total(TOTAL, where=compare(COUNTRY, "=", "Chile")))
    ),
    "arithmetic": select(calculate(calculate("track.bytes", "+", 1), "/", "track.milliseconds"), where=JAZZ),
    "days between": select(
        calculate("employee.hire_date", "-", "employee.birth_date"), calculate("employee.hire_date", "+", 30)
    ),
    "days since": select(lowest(calculate(period("2026-01-01"), "-", DATE))),
    **{f"per {unit}": select(bucket(unit, DATE), SPEND, per=[bucket(unit, DATE)]) for unit in q.Unit},
    **{f"{each} part": select(part(each, DATE), INVOICES, per=[part(each, DATE)]) for each in q.Part},
    **{f"total {sign}": select(INVOICES, where=compare(TOTAL, sign, 1.98)) for sign in q.Comparator},
    **{
        f"date {sign}": select(INVOICES, where=compare(DATE, sign, period("2022-03-01", "2022-03-11")))
        for sign in q.Comparator
    },
    **{
        str(where): select("track.track_id", where=matching("track.name", where, "LOVE"))
        for where in q.Position
    },
    "wildcard": select("track.name", where=matching("track.name", "contains", "%")),
    "between": select(
        INVOICES, where=q.And((q.Between(column(TOTAL), q.Number(5), q.Number(9)), q.Not(IN_2023)))
    ),
    "or": select(SURNAME, where=q.Or((NORDIC, q.Not(q.Missing(column("customer.company")))))),
    "flag": select(INVOICES, where=compare("invoice.customer_id", "=", True)),
    "two columns": select(SURNAME, where=compare(COUNTRY, "=", column("employee.country"))),
    "above average": select(INVOICES, where=compare(TOTAL, ">", select(average(TOTAL)))),
    "among": select(SURNAME, where=q.Not(q.InQuery(column("customer.state"), select("employee.state")))),
    "has": select("artist.name", where=q.Related("artist", "genre", JAZZ)),
    "has none": select(TRACKS, where=q.Not(q.Related("track", "invoice", IN_2023))),
    "joined only": select(count("artist"), tables=("album",)),
    "role": select("employee.last_name", "ROLE.last_name"),
    "union": q.Compound(q.SetOperator.UNION, STAFF_COUNTRIES, select(COUNTRY, where=NORDIC)),
    "chain": q.Compound(
        q.SetOperator.EXCEPT,
        CUSTOMERS_COUNTRIES,
        q.Compound(q.SetOperator.INTERSECT, STAFF_COUNTRIES, select(COUNTRY, where=NORDIC)),
    ),
    "summary": q.Summary(tuple(q.Function), select(GENRE, TRACKS, per=[GENRE])),
}


def script_for(dialect, folder):
    """Both scripts hold the same rows. The embedded engines get PostgreSQL's, with its keys moved inline."""
    text = (folder / f"chinook.{'mysql' if dialect == 'mysql' else 'postgres'}.sql").read_text("utf-8-sig")
    text = re.sub(r"\bN'(?<=[ (]N')", "'", text[text.index("CREATE TABLE") :])
    if dialect == "mysql":
        return text.replace("\\", "\\\\")
    if dialect == "postgres":
        return text
    text = re.sub(
        r"'(\d{4})/(\d+)/(\d+)'", lambda day: f"'{day[1]}-{day[2]:0>2}-{day[3]:0>2} 00:00:00'", text
    )
    keys = re.findall(
        r"ALTER TABLE (\w+) ADD CONSTRAINT \w+\s+(FOREIGN KEY .*?\) REFERENCES \w+ \(\w+\))", text
    )
    tables = dict(re.findall(r"(?s)CREATE TABLE (\w+)\s*\((.*?)\n\);", text))
    parents = {
        name: [key.split()[-2] for table, key in keys if table == name and f" {name} " not in key]
        for name in tables
    }
    created = (
        f"CREATE TABLE {name} ({', '.join([tables[name], *(key for table, key in keys if table == name)])});"
        for name in TopologicalSorter(parents).static_order()
    )
    rows = text[text.index("INSERT INTO") :]
    if dialect == "duckdb":  # it checks a key to the same table before the statement's own rows are there
        rows = re.sub(
            r"(?s)(INSERT INTO employee .*? VALUES)(.*?\);)",
            lambda m: m[1] + m[2].replace("),\n", f");\n{m[1]}"),
            rows,
        )
    return "\n".join(created) + rows


def in_names_of(schema, query):
    """MySQL's script writes InvoiceLine where PostgreSQL's has invoice_line."""
    role = next(table.name for table in schema.tables if table.role_of)

    def table(name):
        return role if name == "ROLE" else (schema.find(name) or schema.table(name.replace("_", ""))).name

    def renamed(node):
        match node:
            case q.Column(owner, name):
                found = schema.table(table(owner))
                return q.Column(found.name, (found.find(name) or found.column(name.replace("_", ""))).name)
            case q.Rows(name):
                return q.Rows(table(name))
            case q.Related(owner, other, where):
                return q.Related(table(owner), table(other), where)
            case q.Select():
                return replace(node, tables=tuple(map(table, node.tables)))
        return node

    return transform(query, renamed)


@pytest.fixture(scope="module")
def answers_of(engine_named, public_data):
    @cache
    def answers(dialect):
        chinook = Answering(engine_named(dialect).open(script_for(dialect, public_data / "ddl")))
        return {name: chinook.rows(in_names_of(chinook.graph.schema, query)) for name, query in CASES.items()}

    return answers


def test_the_cases_cover_every_construct():
    assert {type(node) for query in CASES.values() for node in walk(query)} == set(get_args(q.Node))


def test_known_answers(answers_of):
    answers = answers_of("sqlite")
    assert all(answers.values())
    assert answers["every function"] == [(412, 2328.6, 5.65194, 0.99, 25.86, 3.96)]
    assert all(spend == revenue for _, spend, revenue, _ in answers["parent and child"])
    assert len(answers["fewest"]) == 71
    assert len(answers["counts with none"]) == 18


@pytest.mark.parametrize("dialect", ["duckdb", "postgres", "mysql"])
def test_every_case_gives_the_rows_that_sqlite_does(answers_of, dialect):
    def as_compared(name, rows):
        return rows if name == "top spenders" or name.startswith("per ") else Counter(rows)

    expected, found = answers_of("sqlite"), answers_of(dialect)
    assert [
        name for name in CASES if as_compared(name, found[name]) != as_compared(name, expected[name])
    ] == []
