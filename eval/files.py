"""Reads gold queries, and the predictions that go with them."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from pathlib import Path
from sys import float_info

from sketchsql.data.catalog import Catalog
from sketchsql.data.errors import InputError, SketchSQLError
from sketchsql.data.examples import Example, read_examples
from sketchsql.data.files import parse_json, read_text
from sketchsql.eval.predictions import Prediction
from sketchsql.eval.scoring import database_of

_SQL_KEYS = ("plain_sql", "query", "sql")


def read_gold(path: str | Path, catalog: Catalog) -> list[Example]:
    """Checks that each example's database opens, so that a bad one stops the run before it starts."""
    gold = read_examples(path)
    if not any(example.query for example in gold):
        raise InputError(f'{path} has no gold SQL. Expected JSON with a "query", or SQL<TAB>db_id lines.')
    for number, example in enumerate(gold, 1):
        try:
            with database_of(example, catalog):
                pass
        except SketchSQLError as error:
            raise InputError(f"{path}, example {number}: {error}") from None
    return gold


def read_predictions(
    path: str | Path, gold: Sequence[Example], gold_name: str = "the gold"
) -> list[Prediction]:
    """Read JSON Lines, a JSON list or SQL a line, whatever the file's name. A blank line keeps its place."""
    text = read_text(path)
    lines = text.removesuffix("\n").split("\n") if text else []
    while len(lines) > len(gold) and not lines[-1].strip():
        lines.pop()
    if re.match(r'\s*\[\s*[{"]', text):
        predictions = [
            _prediction(item, f"{path}, item {n}") for n, item in enumerate(parse_json(text, path), 1)
        ]
    elif 2 * sum(line.lstrip().startswith("{") for line in lines) >= sum(
        bool(line.strip()) for line in lines
    ):
        predictions = [
            _prediction(parse_json(line, path, n) if line.strip() else None, f"{path}, line {n}")
            for n, line in enumerate(lines, 1)
        ]
    else:
        db_ids = {example.db_id for example in gold}
        predictions = [Prediction(_without_db_id(line.strip(), db_ids)) for line in lines]
    if len(predictions) != len(gold):
        raise InputError(
            f"{path} has {len(predictions)} predictions, but {gold_name} has {len(gold)} examples."
            " Each example needs one line, even a blank one."
        )
    return predictions


def _without_db_id(line: str, db_ids: set[str | None]) -> str:
    sql, _, last = line.rpartition("\t")
    return sql if last in db_ids else line


def _prediction(record: object, place: str) -> Prediction:
    if isinstance(record, str | None):
        return Prediction(record)
    if not isinstance(record, dict) or not record.keys() & _SQL_KEYS:
        raise InputError(f'{place}: expected an object with "plain_sql" or "sql".')
    # In Spider's own files, "sql" is the parsed form of "query".
    fields = {key: value for key, value in record.items() if key != "sql" or "query" not in record}
    for key in (*_SQL_KEYS, "status"):
        if not isinstance(fields.get(key), str | None):
            raise InputError(f'{place}: "{key}" must be text or null, not {json.dumps(fields[key])[:40]}.')
    confidence = fields.get("confidence")
    if confidence is not None and not (
        type(confidence) in (int, float) and abs(confidence) <= float_info.max
    ):
        raise InputError(f'{place}: "confidence" must be a number, not {json.dumps(confidence)[:40]}.')
    plain = next(fields[key] for key in _SQL_KEYS if key in fields)
    runs = fields.get("sql", None if fields.get("status") == "refused" else plain)
    return Prediction(plain, runs or "", fields.get("status"), confidence)
