"""Reading SQL into `Query`. docs/query.md lists the canonical forms."""

from sketchsql.query.reader.statement import read_sql
from sketchsql.query.reader.unsayable import Cause, Unsayable

__all__ = ["Cause", "Unsayable", "read_sql"]
