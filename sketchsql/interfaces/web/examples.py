"""Example questions for a database, each checked against the query that it was made from."""

from __future__ import annotations

import re
import threading
import time
from datetime import date
from itertools import chain, pairwise

from sketchsql.asking.answer import Answer, Status
from sketchsql.asking.connection import Connection
from sketchsql.data.errors import QueryFailed
from sketchsql.data.names import singular, split_identifier
from sketchsql.eval.execution import same_result
from sketchsql.interfaces.web.charts import Chart, chart_for
from sketchsql.query import tree as q
from sketchsql.query.walk import walk
from sketchsql.synthesis import synthesize

COUNT = 6
SECONDS_IN_ALL = 10.0
"""Of the database's time, since nobody asked for these queries."""
SECONDS_PER_QUERY = 1.0
_CANDIDATES_PER_KIND = 200
_TRIES_PER_KIND = 12
_MOST_ROWS = 60
_FEWEST_HEIGHTS = 3
_CHARTED_KINDS = ("series", "top_groups", "grouped")
_OTHER_KINDS = ("count_things", "with_or_without", "best_group", "extreme_rows", "total", "list_things")
_ASKS = re.compile(r"(wh(at|ich|o|en)|how)\b", re.IGNORECASE)
_AGGREGATE_WORDS = frozenset({"average", "total", "number", "highest", "lowest"})
_PLAIN_WORDS = frozenset(
    """a an the of in by per for each with from is are was were there do does did have has had no not our we
    what which who how many much number total average top most highest lowest largest newest five ten three
    month monthly year yearly quarter quarterly last revenue sales sold placed made never ordered""".split()  # noqa: SIM905
)


def example_questions(
    connection: Connection, today: date, cancel: threading.Event | None = None
) -> list[str]:
    """At most one of each kind, those with a chart first. Fewer than COUNT if time or the kinds run out."""
    checker = _Checker(connection)
    names = (name for table, column in connection.schema.columns() for name in (table.name, column.name))
    plain = {singular(word) for word in chain(_PLAIN_WORDS, *map(split_identifier, set(names)))}
    chosen: list[str] = []
    seen: set[q.Node] = set()
    for kind in (*_CHARTED_KINDS, *_OTHER_KINDS):
        if len(chosen) == COUNT:
            break
        pairs = synthesize(connection.context, _CANDIDATES_PER_KIND, 0, today, check=False, only=kind)
        candidates = [(_tidied(pair.question), pair.query) for pair in pairs if pair.query]
        candidates.sort(key=lambda candidate: _awkwardness(candidate[0], candidate[1], plain, seen))
        for question, query in candidates[:_TRIES_PER_KIND]:
            if checker.seconds > SECONDS_IN_ALL or (cancel and cancel.is_set()):
                return chosen
            if checker.is_good(question, query, needs_chart=kind in _CHARTED_KINDS):
                chosen.append(question)
                seen.update(_subjects(query))
                break
    return chosen


def _tidied(question: str) -> str:
    return question[0].upper() + question[1:].rstrip(".?") + "?" * bool(_ASKS.match(question))


def _subjects(query: q.Query) -> set[q.Node]:
    return {node for node in walk(query) if isinstance(node, q.Column | q.Rows)}


def _awkwardness(question: str, query: q.Query, plain: set[str], seen: set[q.Node]) -> float:
    """Made-up questions have typos and far-fetched synonyms on purpose. An example should have neither."""
    for node in walk(query):
        if isinstance(node, q.Text):
            question = question.replace(node.value, "the")
    words = [singular(word) for word in re.findall(r"[^\W_]+|[^\w\s?]", question.lower())]
    strange = [word for word in words if word not in plain and not word.isdigit()]
    strange += [word for word in words if word.isdigit() and len(word) != 4 and word not in ("3", "5", "10")]
    repeated = len(words) - len(set(words))
    stacked = sum(pair <= _AGGREGATE_WORDS for pair in map(set, pairwise(words)))  # "average total"
    is_fragment = not question.endswith("?")
    subjects = _subjects(query)
    return (
        4 * len(strange)
        + 2 * (repeated + stacked)
        + is_fragment
        + len(subjects & seen)
        + (len(subjects) + abs(len(words) - 6)) / 2
    )


def _has_relief(chart: Chart | None) -> bool:
    return chart is not None and len(set(chart["series"][0]["values"])) >= _FEWEST_HEIGHTS


class _Checker:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.seconds = 0.0

    def is_good(self, question: str, query: q.Query, *, needs_chart: bool) -> bool:
        """Whether the model is sure of the question and right about it, and the answer is worth a look."""
        connection = self._connection
        translated = connection.translate(question)
        if translated.status is not Status.ANSWERED or translated.query is None:
            return False
        is_same_query = translated.sql == connection.sql(query)
        if not connection.database.has_rows:
            return is_same_query
        try:
            answer = self._run(translated.query)
            if answer.truncated or not any(row[-1] for row in answer.rows):
                return False
            if needs_chart and not _has_relief(chart_for(answer, connection.schema)):
                return False
            ordered = isinstance(query, q.Select) and bool(query.order_by)
            return is_same_query or same_result(answer.rows, self._run(query).rows, ordered=ordered)
        except QueryFailed:
            return False

    def _run(self, query: q.Query) -> Answer:
        started = time.monotonic()
        try:
            return self._connection.run(query, max_rows=_MOST_ROWS, timeout=SECONDS_PER_QUERY)
        finally:
            self.seconds += time.monotonic() - started
