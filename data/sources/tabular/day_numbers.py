"""Days since 1900, which a spreadsheet writes when a date has lost its format."""

from __future__ import annotations

from sketchsql.data import cells
from sketchsql.data.names import singular, split_identifier

PATTERN = r"[2-5]\d{4}([.,]\d+)?"
"""From 1954 to 2064. A fraction is the time of day."""
_DATE_WORDS = {"date", "datetime", "timestamp", "birthday", "birthdate", "deadline"}
_DATE_ENDINGS = {"at", "on", "since", "until", "born", "created", "updated", "modified"}
_QUANTITY_WORDS = cells.AMOUNT_WORDS | {"salary", "pay", "wage", "income", "revenue", "sale", "profit", "key"}
_QUANTITY_WORDS |= {"budget", "balance", "fee", "population", "capacity", "attendance", "mileage", "area"}


def names_a_date(name: str) -> bool:
    words = split_identifier(name)
    if words[-2:] == ("to", "date") or singular(words[-1]) in _QUANTITY_WORDS - {"sale"}:
        return False
    return (
        not _DATE_WORDS.isdisjoint((words[0], words[-1])) or words[-1] in _DATE_ENDINGS or words == ("day",)
    )


def names_a_quantity(name: str) -> bool:
    return not _QUANTITY_WORDS.isdisjoint(map(singular, split_identifier(name)))


def iso_sql(cell: str) -> str:
    """For DuckDB: the day that the cell stands for, with its time if it has one."""
    seconds = f"round(TRY_CAST(replace({cell}, ',', '.') AS DOUBLE) * 86400)"
    return f"replace((TIMESTAMP '1899-12-30' + to_seconds({seconds}))::VARCHAR, ' 00:00:00', '')"
