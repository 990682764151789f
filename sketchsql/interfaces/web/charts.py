"""Which chart suits an answer, if any does. The page draws it."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import Any, Literal, TypedDict

from sketchsql.asking.answer import Answer
from sketchsql.asking.cells import is_number, shown_text
from sketchsql.data.names import split_identifier
from sketchsql.data.schema import ColumnType, Schema
from sketchsql.query import tree as q

MOST_BARS = 40
MOST_SERIES = 8
_LARGEST_SCALE_GAP = 20
_NAMING_WORDS = frozenset({"id", "code", "year", "zip", "phone", "number"})
_PERIOD = re.compile(r"(\d{4})(?:[- ]Q(\d)|-(\d\d)(?:-(\d\d)(?:[ T](\d\d):(\d\d).*)?)?)?")


class Series(TypedDict):
    name: str
    values: list[float | None]


class Chart(TypedDict):
    kind: Literal["bar", "line"]
    labels: list[str]
    positions: list[float]
    """For a line, where each label lies in time, so that missing periods leave their room."""
    series: list[Series]


def chart_for(answer: Answer, schema: Schema) -> Chart | None:
    query = answer.query
    if not isinstance(query, q.Select) or len(query.items) != len(answer.columns):
        return None
    if answer.truncated or not answer.rows:  # a chart of some of the rows would pass for all of them
        return None
    cells = list(zip(*answer.rows, strict=True))
    measures = [at for at, item in enumerate(query.items) if _is_measure(item, cells[at], query, schema)]
    keys = [at for at in range(len(cells)) if at not in measures]
    if not keys and len(answer.rows) == 1:
        return _sides(answer, query)
    if not keys or not measures or len(answer.rows) < 2:
        return None
    series = _comparable([Series(name=answer.columns[at], values=_numbers(cells[at])) for at in measures])
    times = [at for at in keys if _is_time(query.items[at], schema)]
    keys.sort(key=lambda at: at not in times)
    texts = [[shown_text(cell) for cell in cells[at]] for at in keys]
    if len(keys) == 2 and len(series) == 1 and _is_grid(query, *texts):
        labels, series = _pivoted(texts[0], texts[1], series[0])
    else:
        labels = [" ".join(parts) for parts in zip(*texts, strict=True)]
    return (_line(labels, series) if times else None) or _bars(labels, series)


def _is_measure(item: q.Expression, cells: Sequence[Any], query: q.Select, schema: Schema) -> bool:
    present = [cell for cell in cells if cell is not None]
    if item in query.group_by or not present or not all(map(is_number, present)):
        return False
    if not isinstance(item, q.Column):
        return isinstance(item, q.Aggregate | q.Arithmetic)
    table, column = schema.table(item.table), schema.column(item.table, item.name)
    keyed = [name for key in schema.foreign_keys if key.table == table.name for name in key.columns]
    return (
        column.type is ColumnType.NUMBER
        and column.name not in (*table.primary_key, *keyed)
        and _NAMING_WORDS.isdisjoint(split_identifier(column.name)[-1:])
    )


def _is_time(item: q.Expression, schema: Schema) -> bool:
    if isinstance(item, q.Column):
        return schema.column(item.table, item.name).type.is_temporal or "year" in split_identifier(item.name)
    return isinstance(item, q.DateBucket)


def _numbers(cells: Sequence[Any]) -> list[float | None]:
    return [float(cell) if cell is not None and math.isfinite(cell) else None for cell in cells]


def _comparable(series: list[Series]) -> list[Series]:
    """The first, and those that would not be flat beside it or flatten it."""
    sizes = [max(abs(value or 0) for value in one["values"]) for one in series]
    low, high = sizes[0] / _LARGEST_SCALE_GAP, sizes[0] * _LARGEST_SCALE_GAP
    return [one for one, size in zip(series, sizes, strict=True) if low <= size <= high][:MOST_SERIES]


def _sides(answer: Answer, query: q.Select) -> Chart | None:
    """One measure under several conditions, as in "France against Norway"."""
    sides = [item for item in query.items if isinstance(item, q.Aggregate) and item.where]
    if len(sides) < max(2, len(query.items)) or len({(s.function, s.argument) for s in sides}) > 1:
        return None
    return _bars(list(answer.columns), [Series(name=sides[0].function, values=_numbers(answer.rows[0]))])


def _is_grid(query: q.Select, first: list[str], second: list[str]) -> bool:
    """Whether two keys cross, as month and status do, unlike a first and a last name."""
    return (
        len(query.group_by) == 2
        and len(set(first)) < len(first)
        and len(set(second)) <= MOST_SERIES
        and len(set(zip(first, second, strict=True))) == len(first)
    )


def _pivoted(first: list[str], second: list[str], measure: Series) -> tuple[list[str], list[Series]]:
    values = dict(zip(zip(first, second, strict=True), measure["values"], strict=True))
    labels = list(dict.fromkeys(first))
    return labels, [
        Series(name=name, values=[values.get((label, name)) for label in labels])
        for name in dict.fromkeys(second)
    ]


def _line(labels: list[str], series: list[Series]) -> Chart | None:
    dated = [(position, at) for at, label in enumerate(labels) if (position := _position(label)) is not None]
    points = dict(sorted(dated))
    if len(points) < max(3, len(labels) - labels.count(shown_text(None))):
        return None
    return Chart(
        kind="line",
        labels=[labels[at] for at in points.values()],
        positions=list(points),
        series=[Series(name=s["name"], values=[s["values"][at] for at in points.values()]) for s in series],
    )


def _position(label: str) -> float | None:
    """In months, near enough for drawing."""
    if not (match := _PERIOD.fullmatch(label)):
        return None
    year, quarter, month, day, hour, minute = (int(part or 0) for part in match.groups())
    return year * 12 + quarter * 3 + month + (day + (hour + minute / 60) / 24) / 31


def _bars(labels: list[str], series: list[Series]) -> Chart | None:
    return Chart(kind="bar", labels=labels, positions=[], series=series) if len(labels) <= MOST_BARS else None
