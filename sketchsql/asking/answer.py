"""What a question gets back."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Literal

from sketchsql.asking.cells import json_value
from sketchsql.data.database import Row
from sketchsql.data.schema import ForeignKey
from sketchsql.query import tree as q

if TYPE_CHECKING:
    import pandas


class Status(StrEnum):
    ANSWERED = "answered"
    UNSURE = "unsure"
    REFUSED = "refused"


@dataclass(frozen=True)
class Match:
    """What the question's characters from `start` up to `end` stand for in the query."""

    start: int
    end: int
    text: str
    kind: Literal["table", "column", "value", "nothing"]
    table: str | None = None
    column: str | None = None
    value: str | None = None


@dataclass(frozen=True)
class Alternative:
    """Another reading of the question. `Connection.run` takes its query."""

    query: q.Query = field(repr=False)
    reading: str
    write_sql: Callable[[], str] = field(repr=False, compare=False)

    @cached_property
    def sql(self) -> str:
        """Written on first use, since most alternatives are only read."""
        return self.write_sql()

    def __reduce__(self) -> tuple[Any, ...]:
        """An answer can be pickled, although its connection cannot."""
        return Alternative, (self.query, self.reading, partial(str, self.sql))


@dataclass(frozen=True)
class Answer:
    """A refused answer has no query, SQL, reading or rows, and its first note gives the reason."""

    question: str
    status: Status
    confidence: float
    """The estimated probability that the query is the one that was meant."""
    sql: str | None = None
    reading: str | None = None
    """The query in English."""
    notes: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    rows: list[Row] = field(default_factory=list)
    truncated: bool = False
    ran: bool = False
    """False for a refusal, a translation and a schema with no database: empty `rows` then mean nothing."""
    alternatives: tuple[Alternative, ...] = ()
    query: q.Query | None = field(default=None, repr=False)
    dialect: str | None = field(default=None, repr=False)
    """The one that `sql` is in."""
    plain_sql: str | None = field(default=None, repr=False)
    """The best candidate, even if refused, with bare joins and no safety rewrites."""
    matches: tuple[Match, ...] = field(default=(), repr=False)
    """In the question's order, and never overlapping."""
    tables: tuple[str, ...] = field(default=(), repr=False)
    joins: tuple[ForeignKey, ...] = field(default=(), repr=False)

    def to_json(self) -> dict[str, Any]:
        """What `ask --json` prints. `rows` is null for a query that did not run."""
        rows = [[json_value(cell) for cell in row] for row in self.rows]
        return {
            "question": self.question,
            "sql": self.sql,
            "plain_sql": self.plain_sql,
            "status": self.status.value,
            "confidence": round(self.confidence, 4),
            "columns": list(self.columns),
            "rows": rows if self.ran or self.status is Status.REFUSED else None,
            "truncated": self.truncated,
            "reading": self.reading,
            "notes": list(self.notes),
            "alternatives": [{"reading": other.reading, "sql": other.sql} for other in self.alternatives],
            "matches": [asdict(match) for match in self.matches],
            "tables": list(self.tables),
            "joins": [key.to_json() for key in self.joins],
        }

    def to_pandas(self, *, partial: bool = False) -> pandas.DataFrame:
        """The rows as a DataFrame. An answer that was cut short converts only with `partial`."""
        from sketchsql.asking.frames import data_frame

        return data_frame(self, partial=partial)

    def _repr_html_(self) -> str:
        from sketchsql.asking.frames import notebook_html

        return notebook_html(self)
