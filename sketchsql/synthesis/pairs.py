"""Question and Query pairs for any database."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date

from sketchsql.context import Context
from sketchsql.data.errors import QueryFailed
from sketchsql.query import tree as q
from sketchsql.query.safe import safe_sql
from sketchsql.synthesis.author import Author, Unsuited
from sketchsql.synthesis.questions import contrasts, facts, rankings, relations, rows, totals, unanswerable
from sketchsql.synthesis.questions.draft import Draft
from sketchsql.synthesis.typing_habits import as_typed

CHECK_SECONDS = 5.0
_TRIES_PER_CONSTRUCT = 6
_MISSES_BEFORE_GIVING_UP = 300
_MAX_WORDS = 32

CONSTRUCTS: dict[Callable[[Author], Draft], float] = {
    rows.list_things: 9,
    rows.count_things: 9,
    rows.list_columns: 4,
    facts.look_up: 3.5,
    rows.new_things: 2.5,
    relations.with_or_without: 4.5,
    relations.one_but_not_another: 0.6,
    relations.through_a_bridge: 2.8,
    relations.with_their_parent: 2.5,
    relations.with_their_children: 1,
    rankings.extreme_rows: 7.5,
    rankings.first_or_last_date: 1.2,
    rankings.sorted_rows: 1.8,
    rankings.top_rows_per_group: 1.2,
    rows.distinct_values: 1.2,
    rows.computed_column: 1.5,
    relations.set_operation: 0.4,
    relations.shared_values: 0.2,
    totals.total: 10,
    totals.several_statistics: 0.7,
    totals.grouped: 9.5,
    totals.series: 6.5,
    totals.grouped_twice: 1.5,
    totals.two_measures: 1.3,
    totals.best_group: 5.5,
    totals.top_groups: 6,
    totals.top_groups_per_group: 1.2,
    totals.groups_past_a_threshold: 3,
    totals.groups_above_average: 0.5,
    totals.duplicates: 0.4,
    totals.summary_of_groups: 1.5,
    contrasts.against: 2,
    contrasts.difference: 1,
    contrasts.ratio: 0.8,
    contrasts.share: 3,
    contrasts.share_by_group: 1.2,
    unanswerable.beyond_query: 4.6,
    unanswerable.not_in_database: 2.1,
    unanswerable.off_topic: 0.6,
}


@dataclass(frozen=True)
class Pair:
    question: str
    query: q.Query | None
    """None if the question cannot be answered."""
    today: date
    construct: str
    """The kind of question, for reporting accuracy kind by kind."""


def synthesize(
    context: Context,
    count: int,
    seed: int,
    today: date,
    *,
    check: bool = True,
    held_out: bool = False,
    only: str | None = None,
) -> Iterator[Pair]:
    """`count` different questions with their queries; fewer only if the schema has no more to give.

    With `check`, each query is run, if the source has rows, and dropped if it fails. With `held_out`,
    questions use wordings that they otherwise never do. `only` names the one construct to make.
    The same arguments give the same pairs.
    """
    author = Author(context, seed, today, held_out)
    constructs = {make: weight for make, weight in CONSTRUCTS.items() if only in (None, make.__name__)}
    asked: set[str] = set()
    misses = 0
    while len(asked) < count and misses < _MISSES_BEFORE_GIVING_UP:
        construct = author.weighted(constructs)
        draft = _new_draft(author, construct, asked)
        if draft is None or (check and draft.query and not _runs(draft.query, context, today)):
            misses += 1
            continue
        misses = 0
        asked.add(draft.text.lower())
        yield Pair(as_typed(author, draft.text), draft.query, today, construct.__name__)


def _new_draft(author: Author, construct: Callable[[Author], Draft], asked: set[str]) -> Draft | None:
    for _ in range(_TRIES_PER_CONSTRUCT):
        try:
            draft = construct(author)
        except Unsuited:
            continue
        is_fresh = draft.text.lower() not in asked and len(draft.text.split()) <= _MAX_WORDS
        if is_fresh and (draft.query is None or author.can_expand(draft.query)):
            return draft
    return None


def _runs(query: q.Query, context: Context, today: date) -> bool:
    database = context.database
    sql = safe_sql(query, context.graph, database.dialect, today=today)
    if database.has_rows:
        try:
            database.run(sql, max_rows=1, timeout=CHECK_SECONDS)
        except QueryFailed:
            return False
    return True
