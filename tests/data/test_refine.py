"""Types worked out from cells."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sketchsql.data import refine
from sketchsql.data.date_forms import parse
from sketchsql.data.source import open_script


def database_of(definition, cells):
    rows = ", ".join("(NULL)" if cell is None else f"({cell!r})" for cell in cells)
    return open_script("test", f"CREATE TABLE t ({definition}); INSERT INTO t VALUES {rows}")


def refined(definition, cells):
    return database_of(definition, cells).schema.table("t").columns[0]


@pytest.mark.parametrize(
    ("definition", "cells", "kind", "details"),
    [
        ("x", [1, 2.5], "number", {"stored_as_text": False}),
        ("x TEXT", ["9", "10.5", "", "n/a", "$1,200"], "number", {"stored_as_text": True}),
        ("x INT", [*range(2, 500), "", *range(500, 900)], "number", {"stored_as_text": True}),
        ("x INT", ["red", "green"], "text", {}),
        ("x TEXT", [*map(str, range(10, 90)), "007"], "text", {}),
        ("zip TEXT", ["10001", "94107"], "text", {}),
        ("x TEXT PRIMARY KEY", ["1", "2"], "text", {}),
        ("x TEXT", ["1", "2", "many"], "text", {}),
        ("x TEXT", [None] * 40 + ["2025-01-31", ""], "date", {"date_format": None}),
        ("x DATE", ["2025-01-31", "2025-02-01T10:00:00"], "timestamp", {"zoned": False}),
        ("x TEXT", ["2025-01-31 10:00:00+01:00"], "timestamp", {"zoned": True}),
        ("x TEXT", ["8/6/2013 17:05", "8/29/2013 9:00"], "timestamp", {"date_format": "%m/%d/%Y %H:%M"}),
        ("x TEXT", ["01.02.2025"], "date", {"date_format": "%d.%m.%Y"}),
        ("x TEXT", ["3 May 2025", "4 January 2025"], "date", {"date_format": "%d %B %Y"}),
        ("created_at INT", [1735689600], "timestamp", {"date_format": "unix", "zoned": True}),
        ("x DATETIME", [1735689600000], "timestamp", {"date_format": "unix_ms"}),
        ("revenue INT", [1735689600], "number", {}),
        ("order_date INT", [20250131], "date", {"date_format": "%Y%m%d"}),
        (
            "x DATE",
            [f"{year}-01-01" for year in range(1000, 2000)] + [""],
            "date",
            {"has_placeholders": True},
        ),
        ("x DATE", ["2025-01-31"], "date", {"has_placeholders": False}),
        ("x DATE", [2014], "number", {}),
        ("x TEXT", ["Yes", "no", "Y", "", None], "boolean", {"flag_values": (("Y", "Yes"), ("no",))}),
        ("is_gift TEXT", ["N"], "boolean", {"flag_values": (("Y",), ("N",))}),
        ("smoker INT", [0, 1] * 20, "boolean", {"flag_values": ((1,), (0,))}),
        ("x BOOLEAN", [0, 1], "boolean", {"flag_values": None}),
        ("x BOOLEAN", ["t", "f"], "boolean", {"flag_values": (("t",), ("f",))}),
        ("x TEXT", ["yes", "no"] * 20 + ["maybe"], "text", {}),
        ("country TEXT", ["NO"], "text", {}),
        ("sex TEXT", ["F"], "text", {}),
        ("gender INT", [0, 1] * 20, "number", {}),
        ("goals INT", [0, 1] * 20, "number", {}),
        ("num_returned INT", [0, 1] * 20, "number", {}),
    ],
)
def test_columns(definition, cells, kind, details):
    column = refined(definition, cells)
    assert (column.type, {name: getattr(column, name) for name in details}) == (kind, details)


def test_a_sample_promises_nothing_about_uniqueness_or_nulls():
    column = refined("x INT", range(100))
    assert column.nullable and not column.unique


def test_day_and_month_are_settled_by_rows_outside_the_sample(monkeypatch):
    monkeypatch.setattr(refine, "MAX_ROWS", 100)
    early = ["01/02/2025"] * 200
    assert refined("x TEXT", [*early, "01/25/2025", *early]).date_format == "%m/%d/%Y"


def test_dates_that_read_both_ways_stay_text_until_a_setting_decides(monkeypatch):
    database = database_of("x TEXT", ["01/02/2025"])
    assert database.schema.column("t", "x").type == "text"
    assert 't.x is read as text: "01/02/2025"' in database.notes[0]
    monkeypatch.setenv("SKETCHSQL_DATE_ORDER", "dmy")
    assert refined("x TEXT", ["01/02/2025"]).date_format == "%d/%m/%Y"


def test_a_wide_schema_is_sampled_once(monkeypatch):
    monkeypatch.setattr(refine, "QUICK_WIDTH", 0)
    first = refined("gift TEXT", ["Y", "N"])
    monkeypatch.setattr(refine, "_judge_columns", None)
    assert repr(refined("gift TEXT", ["Y", "N"])) == repr(first)
    assert first.flag_values == (("Y",), ("N",))


def test_a_view_that_never_ends_keeps_its_declared_types(monkeypatch):
    monkeypatch.setattr(refine, "VIEW_SECONDS", 0.01)
    endless = "WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT max(n) AS n FROM r"
    assert open_script("slow", f"CREATE VIEW v AS {endless}").schema.column("v", "n").type == "text"


@given(
    st.lists(st.dates(date(1970, 1, 1), date(2060, 1, 1)), min_size=1, max_size=30),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d-%b-%y", "%B %d, %Y", "%Y/%m/%d", "%m-%d-%Y", "%d/%m/%y"]),
)
def test_a_pattern_that_is_chosen_reads_every_date_rightly(days, pattern):
    texts = [day.strftime(pattern) for day in days]
    column = refined("x TEXT", texts)
    if column.date_format:
        assert [parse(text, column.date_format).date() for text in texts] == days
    else:
        assert all(day.day <= 12 for day in days)
