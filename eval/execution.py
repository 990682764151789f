"""Spider's execution match: run both queries and compare their rows, in any order of columns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import islice
from sys import getsizeof

from sketchsql.data.database import Database, Row
from sketchsql.data.errors import QueryFailed
from sketchsql.eval.text import close_operators, without_distinct

TIMEOUT = 30.0
MAX_RESULT_BYTES = 128 * 2**20
MAX_COLUMN_TRIALS = 10_000


@dataclass(frozen=True)
class Outcome:
    matched: bool
    error: str | None = None


class Judge:
    """Runs one gold query, and judges predictions against its rows."""

    def __init__(self, database: Database, gold: str, *, keep_distinct: bool, timeout: float) -> None:
        self._database, self._keep_distinct, self._timeout = database, keep_distinct, timeout
        self._ordered = "order by" in " ".join(gold.lower().split())
        self._rows: list[Row] = []
        self._outcomes: dict[str, Outcome] = {}
        self.gold_error: str | None = None
        try:
            self._rows = self._run(gold, max_rows=None)
        except QueryFailed as error:
            self.gold_error = str(error)

    def judge(self, sql: str) -> Outcome:
        if sql not in self._outcomes:
            self._outcomes[sql] = self._judge(sql)
        return self._outcomes[sql]

    def _judge(self, sql: str) -> Outcome:
        if self.gold_error is not None:
            return Outcome(False)
        try:
            # One row more than the gold's settles it, however many would follow.
            rows = self._run(sql, max_rows=len(self._rows) + 1)
        except QueryFailed as error:
            return Outcome(False, str(error))
        return Outcome(same_result(rows, self._rows, ordered=self._ordered))

    def _run(self, sql: str, max_rows: int | None) -> list[Row]:
        sql = close_operators(sql if self._keep_distinct else without_distinct(sql))
        if not sql.strip():
            raise QueryFailed("there is no query")
        rows, size = [], 0
        with self._database.stream(sql, timeout=self._timeout) as stream:
            if not stream.columns:
                raise QueryFailed("it is not a query")
            for row in islice(stream.rows, max_rows):
                size += getsizeof(row) + sum(map(getsizeof, row))
                if size > MAX_RESULT_BYTES:
                    raise QueryFailed(f"its result is larger than {MAX_RESULT_BYTES // 2**20} MB")
                rows.append(row)
        return rows


def same_result(rows: Sequence[Row], gold: Sequence[Row], *, ordered: bool) -> bool:
    """Whether some permutation of the columns makes the rows equal, as lists or as multisets."""
    if not rows or not gold:
        return not rows and not gold
    if len(rows) != len(gold) or len(rows[0]) != len(gold[0]):
        return False
    if list(rows) == list(gold):
        return True
    ours, theirs = _columns(rows), _columns(gold)
    return Counter(ours) == Counter(theirs) if ordered else _can_align(Counter(ours), theirs)


def _columns(rows: Sequence[Row]) -> list[Row]:
    return [
        tuple(cell if isinstance(cell, Hashable) else repr(cell) for cell in column)
        for column in zip(*rows, strict=True)
    ]


def _can_align(ours: Counter[Row], theirs: list[Row]) -> bool:
    """Gives each gold column one of ours, backing up as soon as the rows so far differ.

    The general problem is as hard as graph isomorphism, so a search that goes on too long is a miss.
    """
    contents = {column: frozenset(Counter(column).items()) for column in (*ours, *theirs)}
    if Counter(contents[column] for column in ours.elements()) != Counter(map(contents.get, theirs)):
        return False
    pending: list[tuple[Row, ...]] = [()]
    for _ in range(MAX_COLUMN_TRIALS):
        if not pending:
            break
        chosen = pending.pop()
        if Counter(zip(*chosen, strict=True)) != Counter(zip(*theirs[: len(chosen)], strict=True)):
            continue
        if len(chosen) == len(theirs):
            return True
        wanted = contents[theirs[len(chosen)]]
        pending += [(*chosen, column) for column in ours - Counter(chosen) if contents[column] == wanted]
    return False
