"""Periods, buckets, time zones, and dates that are not stored as dates."""

from datetime import datetime

import pytest

from sketchsql.data.errors import InputError
from sketchsql.data.schema import ColumnType
from sketchsql.query import tree as q
from sketchsql.query.calendar import Calendar
from tests.sketchsql.query.shorthand import (
    bucket,
    calculate,
    column,
    compare,
    count,
    part,
    period,
    select,
    up,
    within,
)

HELD = "concerts.held_at"
MARCH = period("2025-03-01", "2025-03-31")


@pytest.mark.parametrize(
    ("comparator", "concerts"),
    [("=", [1, 2]), ("!=", [3, 4]), ("<", [4]), ("<=", [1, 2, 4]), (">", [3]), (">=", [1, 2, 3])],
)
def test_a_period_includes_all_of_its_last_day(choirs, comparator, concerts):
    assert choirs.values(select("concerts.concert_id", where=compare(HELD, comparator, MARCH))) == concerts


def test_a_bare_year_or_day_is_a_period(choirs):
    assert choirs.values(select("concerts.concert_id", where=compare(HELD, ">", 2024))) == [1, 2, 3]
    days = q.Between(column(HELD), q.Text("2025-03-01"), q.Text("2025-03-31"))
    assert choirs.values(select("concerts.concert_id", where=days)) == [1, 2]


@pytest.mark.parametrize(
    ("key", "labels"),
    [
        (bucket("year", HELD), [2024, 2025]),
        (bucket("quarter", HELD), ["2024-Q4", "2025-Q1", "2025-Q2"]),
        (bucket("month", HELD), ["2024-12", "2025-03", "2025-04"]),
        (bucket("week", HELD), ["2024-12-30", "2025-02-24", "2025-03-31"]),
        (bucket("day", HELD), ["2024-12-31", "2025-03-01", "2025-03-31", "2025-04-01"]),
        (part("month", HELD), [3, 4, 12]),
        (part("weekday", HELD), [1, 2, 6]),
        (part("hour", HELD), [0, 12, 23]),
    ],
)
def test_a_time_series_reads_well_and_comes_in_order(choirs, key, labels):
    assert [label for label, _ in choirs.rows(select(key, count("concerts"), per=[key]))] == [*labels, None]


@pytest.mark.parametrize(
    ("week_start", "first_day"), [(1, "2025-02-24"), (6, "2025-03-01"), (7, "2025-02-23")]
)
def test_weeks_start_on_the_day_chosen(choirs, week_start, first_day):
    query = select(bucket("week", HELD), where=within(HELD, "2025-03-01"))
    assert choirs.rows(query, Calendar(week_start=week_start)) == [(first_day,)]


def test_date_arithmetic_is_in_days(choirs):
    items = (
        calculate(period("2025-01-10"), "-", HELD),
        calculate(HELD, "+", 2),
        calculate(calculate(HELD, "+", 1.5), "-", HELD),
    )
    query = select(*items, where=within(HELD, "2024-12-31"))
    assert choirs.rows(query) == [(10, "2025-01-02 12:00:00", 1.5)]


MOMENTS = [datetime(1999, 12, 31, 0, 5), datetime(2024, 2, 9, 12, 30), datetime(2024, 11, 3, 23, 0)]
PATTERNS = [
    "%d/%m/%Y",
    "%m-%d-%Y",
    "%d.%m.%y",
    "%Y/%m/%d",
    "%Y%m%d",
    "%d-%b-%y",
    "%d %B %Y",
    "%B %d, %Y",
    "%Y-%m-%d",
]
PATTERNS += ["%m/%d/%Y %H:%M", "%d.%m.%Y %H:%M:%S", "%b %d %Y %I:%M %p"]


@pytest.fixture(scope="session")
def written_dates(answering):
    def cell(moment, pattern):
        text = moment.strftime(pattern)
        return text.replace("/0", "/").lstrip("0")  # as spreadsheets write them

    columns = ", ".join(f"c{n} VARCHAR(40)" for n in range(len(PATTERNS)))
    rows = [tuple(cell(moment, pattern) for pattern in PATTERNS) for moment in MOMENTS]
    rows += [(odd,) * len(PATTERNS) for odd in ("", "n/a")]
    return answering(f"CREATE TABLE log ({columns}); INSERT INTO log VALUES {', '.join(map(repr, rows))}")


@pytest.mark.parametrize("pattern", [*PATTERNS, None])
def test_dates_written_as_text_sort_as_dates(written_dates, pattern):
    name, timed = f"log.c{PATTERNS.index(pattern or '%Y-%m-%d')}", "%M" in (pattern or "")
    kind = ColumnType.TIMESTAMP if timed else ColumnType.DATE
    log = written_dates.stored_as(
        name, type=kind, stored_as_text=True, date_format=pattern, has_placeholders=True
    )
    moments = [str(moment if timed else moment.date()) for moment in MOMENTS]
    assert log.rows(select(name, order=[up(name)], distinct=True)) == [(cell,) for cell in (*moments, None)]
    assert log.rows(select(count("log"), where=compare(name, ">", period("2024-02-09")))) == [(1,)]


# New York moved its clocks on 9 March 2025. The first two are 23:30 there, and the third is 00:30.
INSTANTS = ["2025-03-01 04:30:00", "2025-04-01 03:30:00", "2025-04-01 04:30:00"]
OFFSETS = [("2025-03-01T04:30:00Z"), ("2025-04-01 05:30:00+0200"), ("2025-03-31 23:30:00-05")]


@pytest.fixture(scope="session")
def calls(answering, engine):
    seconds = [int(datetime.fromisoformat(f"{instant}Z").timestamp()) for instant in INSTANTS]
    zoned, suffix = ("TIMESTAMP NULL", "") if engine.dialect == "mysql" else ("TIMESTAMPTZ", "+00:00")
    rows = [
        (at + suffix, text, unix, unix * 1000)
        for at, text, unix in zip(INSTANTS, OFFSETS, seconds, strict=True)
    ]
    return answering(
        ("SET time_zone = '+00:00';" if engine.dialect == "mysql" else "")
        + f"CREATE TABLE calls (native_at {zoned}, text_at VARCHAR(40), unix_at BIGINT, milli_at BIGINT);"
        + f"INSERT INTO calls VALUES {', '.join(map(repr, rows))}",
        read=None,
    )


@pytest.mark.parametrize("name", ["calls.native_at", "calls.text_at", "calls.unix_at", "calls.milli_at"])
def test_zoned_timestamps_are_cut_in_one_time_zone(calls, name):
    new_york, day = Calendar("America/New_York"), bucket("day", name)
    assert calls.rows(select(day, per=[day]), new_york) == [("2025-02-28",), ("2025-03-31",), ("2025-04-01",)]
    in_march = select(part("hour", name), where=q.Within(column(name), MARCH))
    assert calls.rows(in_march, new_york) == [(23,)]
    assert calls.rows(in_march, Calendar("Asia/Kolkata")) == [(10,)]


def test_the_machines_time_zone_is_the_default(calls):
    local = [datetime.fromisoformat(f"{instant}Z").astimezone().hour for instant in INSTANTS]
    assert calls.values(select(part("hour", "calls.unix_at"))) == sorted(local)


def test_an_unknown_time_zone_is_named(calls):
    with pytest.raises(InputError, match="Mars/Olympus"):
        calls.sql(select("calls.unix_at"), Calendar("Mars/Olympus"))
