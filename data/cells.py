"""What a column means, judged from its name, its declared type and some of its cells."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import filterfalse, islice
from typing import Any

from sketchsql.data import date_forms
from sketchsql.data.names import singular, split_identifier
from sketchsql.data.schema import Column, ColumnType

ODD_SHARE = 0.02
"""The share of distinct cells that may fit no pattern, beside the usual placeholders."""
BLANKS = frozenset({"", "n/a", "na", "#n/a", "null", "nan", "-", "--", "–", "—", "?", "\\n"})
BLANKS |= {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
PLACEHOLDERS = BLANKS | {
    "none",
    "nil",
    "unknown",
    "tbd",
    "tba",
    "missing",
    "0000-00-00",
    "0000-00-00 00:00:00",
}

_NUMBER = re.compile(r"[-+]?[$€£]?(\d{1,15}|\d{1,3}(,\d{3})+|(?=\.\d))(\.\d+)?", re.ASCII)
_LEADING_ZERO = re.compile(r"0\d|\+\d{7}")
_OPPOSITES = {"yes": "no", "y": "n", "true": "false", "t": "f", "1": "0"}
_CODE_WORDS = {
    "id",
    "code",
    "zip",
    "zipcode",
    "postcode",
    "postal",
    "phone",
    "telephone",
    "mobile",
    "fax",
    "ssn",
}
_CODE_WORDS |= {"isbn", "sku", "ean", "upc", "barcode", "pin", "password", "version", "reference", "iban"}
_CODE_WORDS |= {"extension", "login", "name"}
_SEX_WORDS = {"sex", "gender"}
_FLAG_WORDS = {
    "needs",
    "requires",
    "allows",
    "is",
    "has",
    "can",
    "was",
    "if",
    "flag",
    "yn",
    "indicator",
    "active",
    "paid",
    "valid",
    "opt",
}
AMOUNT_WORDS = {
    "count",
    "number",
    "quantity",
    "total",
    "amount",
    "id",
    "level",
    "rank",
    "score",
    "type",
    "code",
}
AMOUNT_WORDS |= {
    "price",
    "cost",
    "rate",
    "discount",
    "stock",
    "children",
    "percent",
    "status",
    "class",
    "value",
}
_TIME_WORDS = {"at", "on", "time", "timestamp", "date", "day", "epoch", "created", "updated", "modified"}
_UNIX_RANGES = {"unix": (3e8, 4.2e9), "unix_ms": (3e11, 4.2e12)}


def judge(column: Column, cells: Collection[Any], *, is_key: bool = False, many_rows: bool = False) -> Column:
    """The column with the type that its distinct, non-NULL `cells` bear out. Keys are never converted."""
    texts = [cell.strip() for cell in cells if isinstance(cell, str)]
    meaningful = [text for text in texts if text.lower() not in PLACEHOLDERS]
    numbers = [cell for cell in cells if type(cell) in (int, float)]
    if not meaningful and not numbers:
        if any(isinstance(cell, bytes) for cell in cells):
            return replace(column, type=ColumnType.OTHER)
        odd = bool(texts) and (column.type is ColumnType.NUMBER or column.type.is_temporal)
        return replace(column, stored_as_text=odd, has_placeholders=odd and column.type.is_temporal)
    if not is_key and (flag := _as_flag(column, cells, many_rows)):
        return flag
    if not meaningful:
        dated = None if is_key else _as_numbered_date(column, numbers)
        return dated or replace(column, type=ColumnType.NUMBER, stored_as_text=bool(texts))
    if not numbers and (dated := _as_written_date(column, meaningful)):
        return replace(
            dated, has_placeholders=not dated.date_format and not all(map(date_forms.ISO.fullmatch, cells))
        )
    stays_text = column.type is not ColumnType.NUMBER and (is_key or names_a_code(column.name))
    written = [*map(str, numbers), *meaningful]
    if not stays_text and _nearly_all(_NUMBER.fullmatch, written) and not any(map(is_padded, meaningful)):
        return replace(column, type=ColumnType.NUMBER, stored_as_text=True)
    if column.type is ColumnType.NUMBER and len(numbers) > len(meaningful):
        return replace(column, stored_as_text=True)
    return replace(column, type=ColumnType.TEXT)


def names_a_code(name: str) -> bool:
    """Whether digits under this name identify something, and measure nothing."""
    words = split_identifier(name)
    is_numbering = words[-1] == "number" and len(words) > 1
    return is_numbering or words[-1] in _CODE_WORDS or not _SEX_WORDS.isdisjoint(words)


def is_padded(text: str) -> bool:
    """Whether reading this as a number would lose something, as with 007 or +4420."""
    return bool(_LEADING_ZERO.match(text))


def fitting_date_patterns(texts: Sequence[str]) -> list[str]:
    """The strptime patterns that read the most of these, if that is nearly all."""
    misses = dict.fromkeys((pattern for text in texts[:3] for pattern in date_forms.patterns_of(text)), 0)
    for text in texts:
        for pattern in list(misses):
            misses[pattern] += date_forms.parse(text, pattern) is None
            if misses[pattern] > ODD_SHARE * len(texts):
                del misses[pattern]
    return [pattern for pattern, count in misses.items() if count == min(misses.values())]


def with_date_pattern(column: Column, pattern: str) -> Column:
    kind = ColumnType.TIMESTAMP if "%M" in pattern else ColumnType.DATE
    return replace(column, type=kind, stored_as_text=True, date_format=pattern)


def _nearly_all(fits: Callable[[str], object], texts: Sequence[str]) -> bool:
    misfits = filterfalse(fits, texts)
    return next(islice(misfits, int(ODD_SHARE * len(texts)), None), None) is None


def _as_flag(column: Column, cells: Collection[Any], many_rows: bool) -> Column | None:
    if len(cells) > 16:
        return None
    spelled = {cell: word for cell in cells if (word := str(cell).strip().lower()) not in BLANKS}
    yes = tuple(sorted((cell for cell, word in spelled.items() if word in _OPPOSITES), key=str))
    no = tuple(sorted((cell for cell, word in spelled.items() if word in _OPPOSITES.values()), key=str))
    words = split_identifier(column.name)
    if len(yes) + len(no) < len(spelled) or _SEX_WORDS.intersection(words):
        return None
    counts = not AMOUNT_WORDS.isdisjoint(words) or singular(words[-1]) != words[-1]
    named = not _FLAG_WORDS.isdisjoint((words[0], words[-1])) and words[-1] not in ("count", "amount", "id")
    named = named or (words[-1].endswith(("ed", "able")) and not counts)
    declared = column.type is ColumnType.BOOLEAN or column.declared_type.lower() == "tinyint(1)"
    if set(spelled.values()) <= {"0", "1"}:
        evident = bool(yes and no and many_rows and not counts)
    else:  # "N", "T", "F" or "NO" alone may be a direction, a grade or a country
        evident = bool(yes and no) or not {"yes", "true", "false"}.isdisjoint(spelled.values())
    if not (declared or named or evident):
        return None
    if column.type is ColumnType.BOOLEAN and all(isinstance(cell, int) for cell in cells):
        return column
    return replace(column, type=ColumnType.BOOLEAN, flag_values=(yes or _opposite(no), no or _opposite(yes)))


def _opposite(spellings: tuple[str | int, ...]) -> tuple[str | int, ...]:
    """The other answer of a flag that has shown only one, in the same style."""
    seen = spellings[0]
    if isinstance(seen, int):
        return (1 - seen,)
    word = (_OPPOSITES | {no: yes for yes, no in _OPPOSITES.items()})[seen.strip().lower()]
    return (word.upper() if seen.isupper() else word.title() if seen.istitle() else word,)


def _names_a_time(column: Column) -> bool:
    words = split_identifier(column.name)
    return column.type.is_temporal or words[-1] in _TIME_WORDS or not {"date", "timestamp"}.isdisjoint(words)


def _as_numbered_date(column: Column, numbers: Sequence[float]) -> Column | None:
    if not _names_a_time(column):
        return None
    low, high = min(numbers), max(numbers)
    for form, (earliest, latest) in _UNIX_RANGES.items():
        if earliest <= low and high <= latest:
            return replace(column, type=ColumnType.TIMESTAMP, date_format=form, zoned=True)
    if _are_compact_dates([str(number) for number in numbers]):
        return replace(column, type=ColumnType.DATE, date_format="%Y%m%d")
    return None


def _are_compact_dates(texts: Sequence[str]) -> bool:
    return _nearly_all(re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])([0-2]\d|3[01])").fullmatch, texts)


def _as_written_date(column: Column, texts: Sequence[str]) -> Column | None:
    if _nearly_all(date_forms.ISO.fullmatch, texts):
        matches = [match for text in texts if (match := date_forms.ISO.fullmatch(text))]
        kind = ColumnType.TIMESTAMP if any(match["time"] for match in matches) else ColumnType.DATE
        return replace(column, type=kind, stored_as_text=True, zoned=any(match["zone"] for match in matches))
    if _names_a_time(column) and _are_compact_dates(texts):
        return with_date_pattern(column, "%Y%m%d")
    patterns = fitting_date_patterns(texts)
    if patterns and not date_forms.is_ambiguous(patterns) and not names_a_code(column.name):
        return with_date_pattern(column, patterns[0])
    return None
