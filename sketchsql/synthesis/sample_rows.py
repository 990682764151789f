"""Believable rows for a blueprint's tables."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from datetime import date, datetime, time, timedelta
from random import Random
from typing import Any

from sketchsql.synthesis.blueprints import ColumnPlan, TablePlan, vocabulary

TODAY = date(2026, 6, 15)
HISTORY_DAYS = 900
NULL_SHARE = 0.25
Cells = dict[str, list[Any]]


def sample_cells(table: TablePlan, tables: Mapping[str, TablePlan], rng: Random) -> Cells:
    """Each column's cells, as Python values."""
    cells: Cells = {}
    for column in table.columns.values():
        draw = _recipe(column, cells, tables, rng)
        cells[column.name] = [
            None if column.nullable and rng.random() < NULL_SHARE else draw(row)
            for row in range(table.row_count)
        ]
    return cells


def _recipe(
    column: ColumnPlan, cells: Cells, tables: Mapping[str, TablePlan], rng: Random
) -> Callable[[int], Any]:
    def pick(pool: str) -> str:
        return rng.choice(vocabulary().pools[pool])

    def recent_day() -> date:
        return TODAY - timedelta(int(HISTORY_DAYS * rng.random() ** 2))

    match column.kind, column.arguments:
        case "id", ():
            return lambda row: row + 1
        case "each", values:
            return values.__getitem__
        case "choice", values:
            return lambda _: rng.choice(values)
        case "key", (target,):
            # Skewed, and never the last row, so that rankings have leaders and "without any" has answers.
            return lambda _: 1 + int((tables[target].row_count - 1) * rng.random() ** 1.4)
        case "code", (prefix,):
            first = rng.randrange(1000, 9000)
            return lambda row: f"{prefix}-{first + row}"
        case "int", (low, high):
            return lambda _: rng.randint(int(low), int(high))
        case "real" | "money", (low, high):
            digits = 2 if column.kind == "money" else 1
            return lambda _: round(rng.triangular(int(low), int(high), int(low)), digits)
        case "flag", ():
            return lambda _: rng.random() < 0.4
        case "date", ():
            return lambda _: recent_day()
        case "date", (low, high):
            return lambda _: date(rng.randint(int(low), int(high)), 1, 1) + timedelta(rng.randrange(365))
        case "time", ():
            return lambda _: datetime.combine(recent_day(), time(rng.randint(7, 22), rng.randrange(60)))
        case "after", (earlier, low, high):
            return lambda row: cells[earlier][row] + timedelta(rng.randint(int(low), int(high)))
        case "person", ():
            return lambda _: f"{pick('first_name')} {pick('last_name')}"
        case "company", ():
            return lambda _: f"{pick('company_stem')} {pick('company_ending')}"
        case "email", ():
            return lambda row: f"{pick('company_stem').lower()}{row}@example.{rng.choice(('com', 'org'))}"
        case "phone", ():
            return lambda _: f"555-01{rng.randrange(100):02}"
        case "address", ():
            return lambda _: f"{rng.randint(1, 199)} {pick('street')}"
        case pool, () if pool in vocabulary().pools:
            return lambda _: pick(pool)
    raise ValueError(f"The recipe of {column.name} is not understood: {column.kind} {column.arguments}.")
