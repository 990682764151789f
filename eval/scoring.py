"""Scores each prediction against its gold query, by every metric."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

from sketchsql.data.catalog import Catalog
from sketchsql.data.database import Database
from sketchsql.data.errors import InputError
from sketchsql.data.examples import Example
from sketchsql.data.source import open_script
from sketchsql.eval.blocks import Block
from sketchsql.eval.exact import compare, hardness
from sketchsql.eval.execution import TIMEOUT, Judge
from sketchsql.eval.keywords import CLAUSES, units_of
from sketchsql.eval.names import Names, names_of
from sketchsql.eval.parsing import parse
from sketchsql.eval.predictions import Prediction
from sketchsql.eval.report import Overlap, Report, Scored


def evaluate(
    gold: Sequence[Example],
    predictions: Sequence[Prediction],
    catalog: Catalog,
    execute: bool = True,
    *,
    keep_distinct: bool = False,
    timeout: float = TIMEOUT,
    on_example: Callable[[], object] = lambda: None,
) -> Report:
    """Score predictions against the gold examples in the same places.

    Queries run if `execute` is set and there are rows, each read-only and for at most `timeout` seconds.
    An example with a `script` is scored on the database that it builds.
    """
    if len(gold) != len(predictions):
        raise InputError(f"there are {len(gold)} gold queries but {len(predictions)} predictions")
    scores = []
    for index, (example, prediction) in enumerate(zip(gold, predictions, strict=True)):
        with database_of(example, catalog) as database:
            scored = _match(index, example, prediction, names_of(database.schema), database.dialect)
            if execute and database.has_rows and example.answerable:
                scored = _executed(scored, database, keep_distinct, timeout)
        scores.append(scored)
        on_example()
    return Report(tuple(scores), keep_distinct)


def database_of(example: Example, catalog: Catalog) -> AbstractContextManager[Database]:
    if example.script:
        return open_script(example.db_id or "script", example.script)
    return nullcontext(catalog.database(example.db_id))


def _match(index: int, example: Example, prediction: Prediction, names: Names, dialect: str) -> Scored:
    gold = parse(example.query or "", names, dialect)
    ours = parse(prediction.plain_sql or "", names, dialect)
    gold_block, our_block = gold.block or Block(), ours.block or Block()
    readable = gold.block is not None and ours.block is not None

    same_clauses, components = compare(our_block, gold_block, names)
    exact_match = any_syntax = readable and same_clauses
    # Gold outside the official grammar has no official verdict, so there the wider reading stands.
    if gold.official is not None:
        exact_match, components = compare(ours.official or Block(), gold.official, names)
        any_syntax = exact_match or (any_syntax and ours.official is None)

    gold_units, our_units = units_of(gold_block), units_of(our_block)
    return Scored(
        index=index,
        example=example,
        prediction=prediction,
        hardness=hardness(gold.official or gold_block) if gold.block else None,
        exact_match=exact_match,
        exact_match_any_syntax=any_syntax,
        query_match=readable and our_units.matches(gold_units),
        on_match=our_units.joins == gold_units.joins if gold_units.joins else None,
        same_tables=our_units.clauses["from"] == gold_units.clauses["from"],
        components=components,
        keywords={c: Overlap.of(our_units.clauses[c], gold_units.clauses[c]) for c in CLAUSES},
        readable=ours.block is not None,
        official_cause=ours.cause,
        gold_official=gold.official is not None,
        gold_error=None if gold.block or not example.answerable else f"cannot be read: {gold.cause}",
    )


def _executed(scored: Scored, database: Database, keep_distinct: bool, timeout: float) -> Scored:
    judge = Judge(database, scored.example.query or "", keep_distinct=keep_distinct, timeout=timeout)
    plain = judge.judge(scored.prediction.plain_sql or "")
    return replace(
        scored,
        execution=plain.matched,
        execution_as_run=judge.judge(scored.prediction.sql_as_run).matched,
        error=plain.error,
        gold_error=scored.gold_error or (judge.gold_error and f"does not run: {judge.gold_error}"),
    )
