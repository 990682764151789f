"""Runs a Query on a real engine."""

from collections import Counter
from copy import copy
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from sketchsql.data.database import Database
from sketchsql.join import KeyGraph, complete_schema
from sketchsql.query.calendar import DEFAULT_CALENDAR
from sketchsql.query.safe import safe_sql


def comparable(cell):
    """The same for a value, whichever engine gave it."""
    if isinstance(cell, int | float | Decimal):
        return round(float(cell), 5) + 0.0
    return str(cell) if isinstance(cell, date) else cell


@dataclass
class Answering:
    """A database that answers a Query through safe SQL."""

    database: Database

    def __post_init__(self):
        self.graph = KeyGraph(complete_schema(self.database))

    def sql(self, query, calendar=DEFAULT_CALENDAR):
        return safe_sql(query, self.graph, self.database.dialect, calendar)

    def rows(self, query, calendar=DEFAULT_CALENDAR):
        return [tuple(map(comparable, row)) for row in self.database.run(self.sql(query, calendar)).rows]

    def bag(self, query):
        return Counter(self.rows(query))

    def values(self, query):
        return sorted((value for (value,) in self.rows(query)), key=lambda value: (value is None, value))

    def stored_as(self, name, **facts):
        """The same database, with what its schema says of one column replaced."""
        table_name, column_name = name.split(".")
        table = self.graph.schema.table(table_name)
        columns = tuple(replace(c, **facts) if c.name == column_name else c for c in table.columns)
        other = copy(self)
        other.graph = KeyGraph(replace(self.graph.schema, tables=(replace(table, columns=columns),)))
        return other
