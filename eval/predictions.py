"""A system's answer to one question."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Prediction:
    plain_sql: str | None
    """What the published metrics score. None or blank is wrong."""
    sql: str | None = None
    """What the system would run, where that differs."""
    status: str | None = None
    confidence: float | None = None

    @property
    def sql_as_run(self) -> str:
        """A prediction that is SQL alone runs as it is; one with a status runs its `sql` or nothing."""
        return (self.plain_sql if self.sql is None and self.status is None else self.sql) or ""
