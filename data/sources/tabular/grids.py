"""The raw cells of a CSV file or of a workbook's sheets, all as text."""

from __future__ import annotations

import csv
import re
import warnings
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, islice
from pathlib import Path
from typing import Any

from sketchsql.data.errors import SourceError

DELIMITERS = ",;\t|"
MAX_CELL_CHARACTERS = 1_000_000
_END = "\0end of file"
"""A last line of our own. It lands inside a cell if a quote is never closed."""
NumberedRow = tuple[int, list[str]]


@dataclass(frozen=True)
class Grid:
    path: Path
    sheet: str | None
    delimiter: str | None
    rows: Callable[[], Iterator[NumberedRow]]
    """Starts from the top each time it is called."""

    def place(self, line: int | None = None) -> str:
        where = str(self.path) if self.sheet is None else f'{self.path}, sheet "{self.sheet}"'
        return where if line is None else f"{where}, {'line' if self.sheet is None else 'row'} {line}"


def csv_grid(path: Path) -> Grid:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    with _open_text(path) as lines:
        head = list(islice(lines, 200))
    declared = re.fullmatch(r'"?sep=(.)"?\s*', head[0]) if head else None  # Excel's convention
    delimiter = declared[1] if declared else max(DELIMITERS, key=lambda option: _regularity(head, option))

    def rows() -> Iterator[NumberedRow]:
        with _open_text(path) as lines:
            reader = csv.reader(chain(lines, [_END]), delimiter=delimiter, skipinitialspace=True)
            line = 0
            try:
                for row in reader:
                    if row and row[-1].endswith(_END):
                        if row != [_END]:
                            raise csv.Error("the file ends inside it")
                        return
                    if line or not declared:
                        yield line + 1, row
                    line = reader.line_num
            except csv.Error as error:
                raise SourceError(
                    f"{path}, line {line + 1}: a quote is never closed, or a cell is too long ({error})."
                ) from None

    return Grid(path, None, delimiter, rows)


def workbook_grids(path: Path, cleanup: ExitStack, notes: list[str]) -> list[Grid]:
    from openpyxl import load_workbook

    with _reading_workbook(path):
        book = cleanup.enter_context(closing(load_workbook(path, read_only=True, data_only=True)))
        with closing(load_workbook(path, read_only=True)) as formulas:
            unworked = next(_unworked_formulas(book, formulas), None)
    if unworked:
        raise SourceError(
            f"{path}, {unworked}: the formula has no saved result. Open the file in Excel and save it."
        )

    def rows_of(sheet: Any) -> Callable[[], Iterator[NumberedRow]]:
        with _reading_workbook(path):
            merged = _merged_downwards(sheet)

        def rows() -> Iterator[NumberedRow]:
            sheet.reset_dimensions()  # some programs record a wrong size
            with _reading_workbook(path):
                above: list[str] = []
                for number, cells in enumerate(sheet.iter_rows(), 1):
                    row = [_cell_text(cell) for cell in cells]
                    for position in merged.get(number, ()):
                        row += [""] * (position + 1 - len(row))
                        label = "".join(above[position : position + 1])
                        # A merged amount is one amount: repeating it would multiply its total.
                        row[position] = "" if re.fullmatch(r"-?[\d.]+", label) else label
                    yield number, (above := row)

        return rows

    hidden = [sheet for sheet in book.worksheets if sheet.sheet_state != "visible"]
    notes += (f'{path}, sheet "{sheet.title}" was not read: it is hidden.' for sheet in hidden)
    return [Grid(path, sheet.title, None, rows_of(sheet)) for sheet in book.worksheets if sheet not in hidden]


@contextmanager
def _open_text(path: Path) -> Iterator[Iterable[str]]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield file
    except UnicodeDecodeError:
        raise SourceError(f'{path} is not UTF-8 text. Save it as UTF-8 ("CSV UTF-8" in Excel).') from None
    except OSError as error:
        raise SourceError(f"Cannot read {path}: {error.strerror}.") from None


def _regularity(lines: list[str], delimiter: str) -> tuple[int, int]:
    """How many rows this delimiter cuts into the same number of cells, and how many cells."""
    try:
        rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return 0, 0
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if rows and len(rows[0]) == 1 and set(widths) == {2} and all(map(_is_cut_number, rows[1:])):
        return -1, 0  # one column of numbers with decimal commas
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _is_cut_number(row: list[str]) -> bool:
    return all(cell.lstrip("-").isdigit() for cell in row)


@contextmanager
def _reading_workbook(path: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # about styles and features that hold no data
            yield
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise SourceError(
            f"{path} is not an Excel workbook, or is damaged or has a password ({error})."
        ) from None


def _unworked_formulas(book: Any, formulas: Any) -> Iterator[str]:
    """Programs other than spreadsheets write formulas without their results, which would read as empty."""
    for sheet in book.worksheets:
        rows = zip(sheet.iter_rows(max_row=50), formulas[sheet.title].iter_rows(max_row=50), strict=False)
        for value, formula in (pair for both in rows for pair in zip(*both, strict=False)):
            if (
                formula.data_type == "f"
                and value.value is None
                and value.data_type == "n"
                and sheet.sheet_state == "visible"
            ):
                yield f'sheet "{sheet.title}", cell {formula.coordinate}'


def _merged_downwards(sheet: Any) -> dict[int, list[int]]:
    """For each row, the positions that continue the cell above. openpyxl's streaming reader omits merges."""
    from openpyxl.utils import column_index_from_string

    with sheet._get_source() as source:
        ending = b"".join(deque(iter(lambda: source.read(1 << 22), b""), maxlen=2))  # they follow the rows
    merged = defaultdict(list)
    for column, top, bottom in re.findall(rb'mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d{1,7})"', ending):
        for row in range(int(top) + 1, int(bottom) + 1):
            merged[row].append(column_index_from_string(column.decode()) - 1)
    return merged


def _cell_text(cell: Any) -> str:
    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if type(value) in (int, float) and re.fullmatch("00+", cell.number_format or "") and value == int(value):
        return str(int(value)).zfill(len(cell.number_format))  # a code that is shown with leading zeros
    if isinstance(value, float):
        return f"{value:.15g}"  # all the digits that Excel keeps
    return str(value)
