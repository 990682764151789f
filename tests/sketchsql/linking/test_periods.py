from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sketchsql.context import Context
from sketchsql.data.hints import Hints
from sketchsql.data.source import open_script
from sketchsql.linking.links import LiteralKind
from sketchsql.query import tree as q

# The period's own words are in brackets. Today is Wednesday 2024-06-12.
CASES = """
[last month]                          2024-05-01 2024-05-31
[last week]                           2024-06-03 2024-06-09
[this year]                           2024-01-01 2024-12-31
[next quarter]                        2024-07-01 2024-09-30
the [year before last]                2022-01-01 2022-12-31
in [Q2 2023]                          2023-04-01 2023-06-30
[2023 Q4]                             2023-10-01 2023-12-31
the [first quarter of last year]      2023-01-01 2023-03-31
the [last quarter of 2022]            2022-10-01 2022-12-31
the [second half of 2021]             2021-07-01 2021-12-31
the [first three months of 2023]      2023-01-01 2023-03-31
since [March]                         2024-03-01 2024-03-31
in [november]                         2023-11-01 2023-11-30
in [may]                              2024-05-01 2024-05-31
[last June]                           2023-06-01 2023-06-30
before [February 2020]                2020-02-01 2020-02-29
[Jan '23]                             2023-01-01 2023-01-31
the [past 30 days]                    2024-05-13 2024-06-12
in the [last year]                    2023-06-12 2024-06-12
the [next two weeks]                  2024-06-12 2024-06-26
the [last 2 quarters]                 2023-10-01 2024-03-31
[yesterday]                           2024-06-11 2024-06-11
[year to date]                        2024-01-01 2024-06-12
[MTD]                                 2024-06-01 2024-06-12
the [1990s]                           1990-01-01 1999-12-31
the [80s]                             1980-01-01 1989-12-31
[3 weeks ago]                         2024-05-20 2024-05-26
more than [3 weeks ago]               2024-05-22 2024-05-22
[last Friday]                         2024-06-07 2024-06-07
[last weekend]                        2024-06-08 2024-06-09
on [2023-03-05]                       2023-03-05 2023-03-05
on [3/5/2023]                         2023-03-05 2023-03-05
on [25/3/23]                          2023-03-25 2023-03-25
on [5.3.2023]                         2023-03-05 2023-03-05
on [March 5th, 2023]                  2023-03-05 2023-03-05
on the [fifth of March]               2024-03-05 2024-03-05
[March 1 to 15, 2022]                 2022-03-01 2022-03-15
between [March] and May 2022          2022-03-01 2022-03-31
between [March and May 2022]          2022-03-01 2022-05-31
from [November] to February 2022      2021-11-01 2021-11-30
from Nov 2021 to [Feb]                2022-02-01 2022-02-28
from [April to September]             2023-04-01 2023-09-30
[Q1] vs Q2 2021                       2021-01-01 2021-03-31
in [2021] month by month              2021-01-01 2021-12-31
[2010-2014]                           2010-01-01 2014-12-31
"""


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_periods(found, case):
    text, first, last = case.rsplit(maxsplit=2)
    periods = found("orders " + text.replace("[", "").replace("]", ""), LiteralKind.PERIOD)
    words = text[text.index("[") + 1 : text.index("]")]
    assert periods[words].value == q.Period(date.fromisoformat(first), date.fromisoformat(last))


@pytest.mark.parametrize(
    "question", ["30 February 2024", "2024-13-01", "orders that may be late", "99999 years ago"]
)
def test_no_period(found, question):
    assert found(question, LiteralKind.PERIOD) == {}


def test_a_bare_year_is_a_number_and_a_period(found):
    assert found("in 2014", LiteralKind.NUMBER)["2014"].value == q.Number(2014)
    assert found("in 2014", LiteralKind.PERIOD)["2014"].value == q.Period(
        date(2014, 1, 1), date(2014, 12, 31)
    )


def test_calendar_numbers(found):
    numbers = found("Sundays in March from 12am to 5 pm or 18:30", LiteralKind.CALENDAR_NUMBER)
    values = {words: candidate.value.value for words, candidate in numbers.items()}
    assert values == {"Sundays": 7, "March": 3, "12am": 0, "5 pm": 17, "18:30": 18}


@given(
    day=st.dates(date(1950, 1, 1), date(2100, 1, 1)),
    week_start=st.integers(1, 7),
    unit=st.sampled_from(["week", "month", "quarter", "year"]),
)
def test_last_this_and_next_are_adjacent(day, week_start, unit):
    linker = Context(open_script("x", "CREATE TABLE t (x)"), Hints(week_start=week_start)).linker
    linking = linker.link(f"last {unit}; this {unit}; next {unit}", day)
    last, this, following = (c.value for c in linking.candidates if c.kind is LiteralKind.PERIOD)
    assert this.first <= day <= this.last
    assert this.first - last.last == following.first - this.last == timedelta(days=1)
    assert this.first.isoweekday() == week_start if unit == "week" else this.first.day == 1
