"""Sets of questions, with or without their SQL."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path

from sketchsql.data.errors import InputError
from sketchsql.data.files import parse_json, read_text, write_atomically

_GOLD_LINE = re.compile(r"(?P<query>.*\S)\s*\t(?P<db_id>[^\t]*\S)\s*")
_STARTS_AS_SQL = re.compile(r"[\s(]*(select|with)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Example:
    question: str
    """Empty for a line of Spider's gold file, which has none."""
    db_id: str | None = None
    query: str | None = None
    today: date | None = None
    script: str | None = None
    """CREATE and INSERT statements for a database of the example's own."""
    answerable: bool = True


def read_examples(path: str | Path) -> list[Example]:
    """Read Spider's JSON, JSON Lines, `SQL<TAB>db_id` lines or a question a line, whatever the file's name.

    In plain text, a blank line between questions is an empty question, so that output keeps its lines.
    """
    text = read_text(path)
    if re.match(r"\s*\[\s*([\[\]{\"\d]|$)", text):
        return [_example(item, f"{path}, item {n}") for n, item in enumerate(parse_json(text, path), 1)]
    all_lines = text.rstrip().split("\n")
    lines = {n: line for n, line in enumerate(all_lines, 1) if line.strip()}
    if not lines:
        raise InputError(f"{path} is empty.")
    if text.lstrip().startswith("{"):
        return [_example(parse_json(line, path, n), f"{path}, line {n}") for n, line in lines.items()]
    if any(_STARTS_AS_SQL.match(line) and _GOLD_LINE.fullmatch(line) for line in lines.values()):
        return [_gold(line, f"{path}, line {n}") for n, line in lines.items()]
    return [Example(line.strip()) for line in all_lines]


def write_examples(path: str | Path, examples: Iterable[Example]) -> None:
    """Write JSON Lines, leaving out the fields that say nothing."""
    with write_atomically(path) as file:
        for example in examples:
            record = {k: v for k, v in asdict(example).items() if v is not None and v is not True}
            file.write(json.dumps(record, ensure_ascii=False, default=date.isoformat) + "\n")


def _gold(line: str, place: str) -> Example:
    if not (match := _GOLD_LINE.fullmatch(line)):
        raise InputError(f"{place}: expected SQL, a tab and a db_id, as on the other lines.")
    return Example("", match["db_id"].strip(), match["query"].strip())


def _example(record: object, place: str) -> Example:
    if isinstance(record, str):
        return Example(record)
    if not isinstance(record, dict) or (record.get("question") is None and record.get("query") is None):
        raise InputError(f'{place}: expected an object with a "question".')
    for key in ("question", "db_id", "query", "today", "script"):
        if not isinstance(record.get(key), str | None):
            raise InputError(f'{place}: "{key}" must be text, not {json.dumps(record[key])[:40]}.')
    if not isinstance(answerable := record.get("answerable", True), bool):
        raise InputError(f'{place}: "answerable" must be true or false.')
    try:
        today = date.fromisoformat(record["today"]) if record.get("today") else None
    except ValueError:
        raise InputError(f'{place}: "today" must be a date such as 2025-03-31.') from None
    question = record.get("question") or ""
    return Example(
        question, record.get("db_id"), record.get("query"), today, record.get("script"), answerable
    )
