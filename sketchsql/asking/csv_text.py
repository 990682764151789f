"""Rows as CSV that a spreadsheet will not run."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from sketchsql.asking.cells import exact_text, is_number
from sketchsql.data.database import Row

_CHUNK_CHARACTERS = 1 << 16
_STARTS_A_FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@＝＋－＠]")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def csv_chunks(columns: Sequence[str], rows: Iterable[Row]) -> Iterator[str]:
    """The header and the rows, some whole lines at a time."""
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    for row in chain([columns], rows):
        writer.writerow(map(_field, row))
        if buffer.tell() >= _CHUNK_CHARACTERS:
            yield buffer.getvalue()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue()


def _field(cell: Any) -> str:
    text = cell if isinstance(cell, str) else exact_text(cell)
    is_formula = _STARTS_A_FORMULA.match(text) and not is_number(cell) and not _NUMBER.fullmatch(text)
    return f"'{text}" if is_formula else text
