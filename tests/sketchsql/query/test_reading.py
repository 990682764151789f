import pytest

from sketchsql.data.schema import Column, ColumnType, Schema, Table
from sketchsql.query import tree as q
from sketchsql.query.calendar import Calendar
from sketchsql.query.reading import describe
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
    part,
    percent,
    period,
    select,
    total,
    up,
    within,
)

NUMBER, DATE = ColumnType.NUMBER, ColumnType.DATE
CUSTOMERS = (
    Column("CustomerId", NUMBER),
    Column("Name"),
    Column("Country"),
    Column("IsMember", ColumnType.BOOLEAN),
)
CUSTOMERS += (Column("regular", ColumnType.BOOLEAN, definition="..."),)
INVOICES = (
    Column("Amount", NUMBER),
    Column("Date", DATE),
    Column("DueDate", DATE),
    Column("PaidAt", ColumnType.TIMESTAMP, zoned=True),
)
INVOICES += (Column("net revenue", NUMBER, definition="..."),)
SCHEMA = Schema("shop", (Table("Customers", CUSTOMERS, ("CustomerId",)), Table("Invoices", INVOICES)))
NAME, COUNTRY, AMOUNT, DAY = "Customers.Name", "Customers.Country", "Invoices.Amount", "Invoices.Date"
SPEND = total(AMOUNT)
READINGS = {
    "total invoice amount per customer name, where invoice date is in 2025, highest 5": select(
        NAME,
        SPEND,
        where=within(DAY, "2025-01-01", "2025-12-31"),
        per=["Customers.CustomerId"],
        order=[down(SPEND)],
        limit=5,
    ),
    "number of customers, where the customer has no invoices (where date is in March 2025 or later)": select(
        count("Customers"),
        where=q.Not(
            q.Related("Customers", "Invoices", compare(DAY, ">=", period("2025-03-01", "2025-03-31")))
        ),
    ),
    "invoices, with the latest date": select("Invoices", order=[down(DAY)], limit=1),
    "customer name, with the highest number of invoices": select(
        NAME, per=["Customers.CustomerId"], order=[down(count("Invoices"))], limit=1
    ),
    "different country of customers, sorted by country (A first)": select(
        COUNTRY, distinct=True, order=[up(COUNTRY)]
    ),
    "total invoice amount as a percentage of overall total invoice amount per customer "
    "country, keeping those where number of invoices is above 20,000": select(
        COUNTRY,
        percent(SPEND, total(AMOUNT, overall=True)),
        per=[COUNTRY],
        having=compare(count("Invoices"), ">", 20000),
    ),
    "average (days from date to due date) and earliest date of invoices, where date is in Q2 2025": select(
        average(calculate("Invoices.DueDate", "-", DAY)),
        lowest(DAY),
        where=within(DAY, "2025-04-01", "2025-06-30"),
    ),
    'name of customers, where is member is yes and (name does not start with "A" or '
    "country is missing)": select(
        NAME,
        where=q.And(
            (
                compare("Customers.IsMember", "=", True),
                q.Or((q.Not(matching(NAME, "starts with", "A")), q.Missing(column(COUNTRY)))),
            )
        ),
    ),
    "amount of invoices, where amount is above (average amount of invoices) and weekday of "
    "date is Saturday or Sunday": select(
        AMOUNT,
        where=q.And(
            (
                compare(AMOUNT, ">", select(average(AMOUNT))),
                q.InList(part("weekday", DAY), (q.Number(6), q.Number(7))),
            )
        ),
    ),
    "net revenue per customer country, where it is not regular": select(
        COUNTRY, "Invoices.net revenue", per=[COUNTRY], where=compare("Customers.regular", "=", False)
    ),
    "customer name and invoice amount, highest 3 by invoice amount for each customer country": select(
        NAME, AMOUNT, order=[down(AMOUNT)], limit=q.Limit(3, column(COUNTRY))
    ),
    'number of invoices (where customer country is "Peru" (in 2 spellings))': select(
        count("Invoices", where=compare(COUNTRY, "=", q.Text("Peru", ("PERU",))))
    ),
    "average of (number of invoices per customer)": q.Summary(
        (q.Function.AVG,), select(count("Invoices"), per=["Customers.CustomerId"])
    ),
    "name of customers; except name of customers with invoices": q.Compound(
        q.SetOperator.EXCEPT, select(NAME), select(NAME, tables=("Invoices",))
    ),
}


@pytest.mark.parametrize("reading", READINGS)
def test_reading(reading):
    assert describe(READINGS[reading], SCHEMA) == reading


def test_the_reading_names_the_time_zone_and_first_weekday_where_they_matter():
    calendar, week = Calendar("Europe/Oslo", 7), bucket("week", "Invoices.PaidAt")
    assert describe(select(week, SPEND, per=[week]), SCHEMA, calendar) == (
        "total amount of invoices per week of paid at (times are in Europe/Oslo; weeks start on Sunday)"
    )
    assert describe(select(bucket("month", DAY)), SCHEMA, calendar) == "month of date of invoices"
