"""Gives the text columns of a staged file their real types, checking every cell inside DuckDB."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from sketchsql.data import cells, date_forms
from sketchsql.data.errors import InputError, SourceError
from sketchsql.data.names import split_identifier
from sketchsql.data.quoting import quote_text
from sketchsql.data.sources.tabular import DECIMAL_VARIABLE, day_numbers

SAMPLE_CELLS = 200
_UNIT = r"[$€£¥₹%]|USD|EUR|GBP|CHF|CAD|AUD|JPY|INR"
_GAP = "[ \u00a0\u202f\u2009]"
_PLACEHOLDERS = ", ".join(map(quote_text, sorted(cells.PLACEHOLDERS)))
_OTHER_DIGITS = "".join(  # full-width, Arabic, Persian and Devanagari
    chr(zero + digit) for zero in (0xFF10, 0x660, 0x6F0, 0x966) for digit in range(10)
)
_OTHER_MARKS = {chr(ord(mark) + 0xFEE0): mark for mark in ".,-+/:%$()"}
_OTHER_MARKS |= {"\uffe5": "¥", "\u3000": " ", "\u066b": ".", "\u066c": ","}
_PLAIN_FORMS = {digit: str(int(digit)) for digit in _OTHER_DIGITS} | _OTHER_MARKS


def _number_pattern(mark: str) -> str:
    """For Python and DuckDB alike. Covers 1,234.5, 1 234, 1'234, 1,23,456, (12), 12-, $12, 12 EUR and 1e3."""
    group = f"[{',' if mark == '.' else '.'}'’{_GAP[1:-1]}]"
    whole = rf"\d{{1,18}}|[1-9]\d{{0,2}}({group}\d{{3}})+|[1-9]\d?({group}\d\d)+{group}\d{{3}}"
    digits = rf"(({whole})([{mark}]\d*)?|[{mark}]\d+)([eE][-+]\d\d?\d?)?"
    amount = rf"(({_UNIT}){_GAP}?[-−]?)?{digits}({_GAP}?({_UNIT}))?"
    return rf"[-+−]?{amount}|{amount}-|(({_UNIT}){_GAP}?)?\({amount}\)"


_NUMBERS = {mark: _number_pattern(mark) for mark in ".,"}
_ANY_NUMBER = re.compile("|".join(_NUMBERS.values()), re.ASCII)


@dataclass(frozen=True)
class Staged:
    """A table named `staged`, whose text columns are c0, c1, ..."""

    connection: DuckDBPyConnection
    names: list[str]
    delimiter: str | None
    locate: Callable[[str], str]
    """Names the first row that meets an SQL condition, for a message."""

    def first(self, column: str, condition: str) -> str | None:
        found = self.connection.execute(
            f"SELECT {column} FROM staged WHERE {_filled(column)} AND {condition} LIMIT 1"
        ).fetchone()
        return found[0] if found else None

    def sample(self, column: str, condition: str = "true") -> list[str]:
        some = f"SELECT {column} FROM staged WHERE {_filled(column)} AND {condition} LIMIT {SAMPLE_CELLS}"
        return list(dict.fromkeys(cell for (cell,) in self.connection.execute(some).fetchall()))


def conversions(staged: Staged, notes: list[str]) -> list[str]:
    """An SQL expression for each column. A column with a cell that would be lost stays text."""
    options = {
        f"c{index}": _readings(staged, f"c{index}", name, notes) for index, name in enumerate(staged.names)
    }
    evidence = {key for readings in options.values() if len(readings) == 1 for key in readings}
    return [_choose(staged, column, readings, evidence) for column, readings in options.items()]


def _readings(staged: Staged, stored: str, name: str, notes: list[str]) -> dict[str, str]:
    """The SQL for each way in which the column can be read. Empty for text, which stays as it was typed."""
    column = _with_plain_digits(staged, stored)
    if not (sample := staged.sample(column)):
        return {}
    readings = (
        _day_number_readings(staged, column, name, sample, notes)
        or _date_readings(staged, column, name, sample, notes)
        or _number_readings(staged, column, name, sample, notes)
    )
    if not readings and column != stored and not staged.first(column, _matches(column, r".*\pL.*")):
        return {"": column}  # codes, which must match those that were typed in plain digits
    return readings


def _with_plain_digits(staged: Staged, column: str) -> str:
    if not staged.first(column, f"regexp_matches({column}, '[{_OTHER_DIGITS}]')"):
        return column
    return f"translate({column}, '{''.join(_PLAIN_FORMS)}', '{''.join(_PLAIN_FORMS.values())}')"


def _filled(column: str) -> str:
    return f"lower({column}) NOT IN ({_PLACEHOLDERS})"


def _matches(column: str, pattern: str) -> str:
    return f"regexp_full_match({column}, {quote_text(pattern)})"


def _mostly(fits: Callable[[str], object], sample: list[str]) -> bool:
    return sum(map(bool, map(fits, sample))) > 0.7 * len(sample)


def _complete(staged: Staged, column: str, name: str, misfits: dict[str, str], notes: list[str]) -> list[str]:
    """The readings that no cell contradicts, given the condition for a contradiction of each."""
    fitting = [key for key, misfit in misfits.items() if staged.first(column, misfit) is None]
    if not fitting:
        neither = " AND ".join(misfits.values())
        misfit = neither if staged.first(column, neither) else next(iter(misfits.values()))
        place, odd = staged.locate(f"{_filled(column)} AND {misfit}"), staged.first(column, misfit) or ""
        if misfit != neither:
            raise SourceError(
                f'{place}: "{odd}" is in another style than the rest of "{name}". Use one throughout.'
            )
        notes.append(
            f'{place}: "{odd[:40]}" is unlike the other cells of "{name}", so that column is kept as text.'
        )
    return fitting


def _number_readings(
    staged: Staged, column: str, name: str, sample: list[str], notes: list[str]
) -> dict[str, str]:
    is_id = split_identifier(name)[-1] in ("id", "number")
    if (cells.names_a_code(name) and not is_id) or not _mostly(_ANY_NUMBER.fullmatch, sample):
        return {}
    odd = staged.first(column, "NOT " + _matches(column, r"-?(0|[1-9]\d{0,17})"))
    if odd is None:
        return {"": f"TRY_CAST({column} AS BIGINT)"}
    if staged.first(column, _matches(column, r"(0\d|\+\d{7}|\d{16}).*")) or (
        is_id and not odd.endswith(".0")
    ):
        return {}
    if not staged.first(column, "NOT " + _matches(column, r"-?\d+(\.\d+)?")) and staged.first(
        column, _matches(column, r".*\.\d\d?")
    ):
        return {
            ".": _whole_if_it_can_be(staged, column, f"CASE WHEN {_filled(column)} THEN {column}::DOUBLE END")
        }
    unit = f"regexp_extract({column}, {quote_text(_UNIT)})"
    if (used := staged.first(unit, "true")) and staged.first(unit, f"{unit} <> {quote_text(used)}"):
        notes.append(f'{staged.locate("true")}: "{name}" mixes currencies or units, so it is kept as text.')
        return {}
    misfits = {mark: f"NOT {_matches(column, pattern)}" for mark, pattern in _NUMBERS.items()}
    readings = {
        mark: _whole_if_it_can_be(staged, column, _number_sql(column, mark))
        for mark in _complete(staged, column, name, misfits, notes)
    }
    if len(readings) == 2 and not staged.first(column, _matches(column, ".*[.,].*")):
        return {"": readings["."]}
    return readings


def _day_number_readings(
    staged: Staged, column: str, name: str, sample: list[str], notes: list[str]
) -> dict[str, str]:
    """They are dates among dates, or under a date's name. If nothing tells, they are numbers, with a note."""
    is_day = _matches(column, day_numbers.PATTERN)
    dated = f"(CASE WHEN {is_day} THEN {day_numbers.iso_sql(column)} ELSE {column} END)"
    may_be_days = all(re.fullmatch(day_numbers.PATTERN, cell) or _is_date(cell) for cell in sample[:20])
    if cells.names_a_code(name) or not may_be_days or not (example := staged.first(column, is_day)):
        return {}
    others = staged.sample(column, f"NOT {is_day}")
    cell, day = f'{staged.locate(is_day)}: {example} in "{name}"', staged.first(dated, is_day)
    if not (any(map(_is_date, others)) if others else day_numbers.names_a_date(name)):
        if not others and not day_numbers.names_a_quantity(name):
            notes.append(
                f"{cell} was read as a number, but may be a spreadsheet's form of the date {day}. "
                'If so, format the column as dates, or end its heading with "date".'
            )
        return {}
    if readings := _date_readings(staged, dated, name, staged.sample(dated), notes):
        notes.append(f"{cell} was read as a spreadsheet's form of the date {day}, as were others like it.")
    return readings


def _whole_if_it_can_be(staged: Staged, column: str, number: str) -> str:
    has_fraction = staged.first(column, f"(({number}) % 1 <> 0 OR abs({number}) > 1e15)")
    return number if has_fraction else f"({number})::BIGINT"


def _number_sql(column: str, mark: str) -> str:
    bare = f"regexp_replace({column}, {quote_text(f'{_UNIT}|[^0-9eE+{mark}-]')}, '', 'g')"
    size = f"TRY_CAST(replace(trim({bare}, '+-'), '{mark}', '.') AS DOUBLE)"
    return f"CASE WHEN regexp_matches({column}, '^[^0-9]*[-−(]|-$') THEN -{size} ELSE {size} END"


def _date_readings(
    staged: Staged, column: str, name: str, sample: list[str], notes: list[str]
) -> dict[str, str]:
    if cells.names_a_code(name) or not _mostly(_is_date, sample[:20]):
        return {}
    is_iso = _matches(column, date_forms.ISO.pattern)
    written = staged.sample(column, f"NOT {is_iso}")
    patterns: set[str] = set()
    while written := [text for text in written if not any(date_forms.parse(text, p) for p in patterns)]:
        patterns.update(date_forms.patterns_of(written.pop()))
    # Either order stays open until every cell has been tried, whatever the sample suggests.
    patterns |= {swapped for p in patterns if (swapped := date_forms.swap_order(p))}
    if staged.first(column, _matches(column, r".*:\d\d(\.\d+)?(Z| ?[+-]\d\d(:?\d\d)?)")):
        kind = "TIMESTAMPTZ"
    else:
        kind = "TIMESTAMP" if staged.first(column, f"contains({column}, ':')") else "DATE"
    orders = {"dmy": "%m", "mdy": "%d"} if date_forms.is_ambiguous(patterns) else {"": "none"}
    readings = {
        order: _date_sql(
            column,
            is_iso,
            kind,
            (p for p in patterns if not (p.startswith(barred) and date_forms.swap_order(p))),
        )
        for order, barred in orders.items()
    }
    misfits = {order: f"{sql} IS NULL" for order, sql in readings.items()}
    return {order: readings[order] for order in _complete(staged, column, name, misfits, notes)}


def _is_date(text: str) -> bool:
    return bool(date_forms.ISO.fullmatch(text) or date_forms.patterns_of(text))


def _date_sql(column: str, is_iso: str, kind: str, patterns: Iterable[str]) -> str:
    # DuckDB's %Y would read "24" as the year 24, so two-digit years go first, and then days before years.
    ordered = sorted(patterns, key=lambda pattern: ("%y" not in pattern, pattern.startswith("%Y"), pattern))
    written = (
        f"try_strptime({column}, [{', '.join(map(quote_text, ordered))}])::{kind}" if ordered else "NULL"
    )
    return f"CASE WHEN {is_iso} THEN TRY_CAST({column} AS {kind}) ELSE {written} END"


def _choose(staged: Staged, column: str, readings: dict[str, str], evidence: set[str]) -> str:
    if len(readings) < 2:
        return next(iter(readings.values()), column)
    differs = " <> ".join(f"({sql})" for sql in readings.values())
    if (example := staged.first(column, differs)) is None:
        return next(iter(readings.values()))
    if len(shown := evidence.intersection(readings)) == 1:
        return readings[shown.pop()]
    if "dmy" in readings:
        setting, advice = date_forms.chosen_order(), date_forms.ambiguity(example)
    else:
        setting = _chosen_mark() or _customary_mark(staged.delimiter, example)
        advice = f'"{example}" could have a decimal mark or a thousands mark.'
        advice += f" Set {DECIMAL_VARIABLE} to point or comma."
    if not setting:
        raise SourceError(f"{staged.locate(differs)}: {advice}")
    return readings[setting]


def _chosen_mark() -> str:
    setting = os.environ.get(DECIMAL_VARIABLE, "").lower()
    if (mark := {"": "", "point": ".", "comma": ","}.get(setting)) is None:
        raise InputError(f"{DECIMAL_VARIABLE} must be point or comma, not {setting!r}.")
    return mark


def _customary_mark(delimiter: str | None, example: str) -> str:
    """Where decimals take a comma, files take semicolons. Dollars and pounds take a point everywhere."""
    if delimiter in (",", None) or re.search("[$£]", example) or (delimiter != ";" and "," not in example):
        return "."
    return ""
