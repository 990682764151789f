"""Finds the table in a grid: below any title, above any totals and footnotes."""

from __future__ import annotations

import re
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice

from sketchsql.data.errors import SourceError
from sketchsql.data.sources.tabular.grids import Grid, NumberedRow

HEAD_ROWS = 60
MAX_COLUMNS = 2000
MAX_FOOTNOTES = 10
_TOTAL = re.compile(r"(?i)(grand |sub-? ?)?totals?:?|sum:?|summe|gesamt")
_FIGURE = re.compile(r"[^A-Za-z]*\d[^A-Za-z]*")
_UNIT = re.compile(r"[(\[]\D+[)\]]|\D{1,10}")
_YEAR_OR_DATE = re.compile(r"(19|20)\d\d(-.*)?")


class NoTable(SourceError):
    """The grid holds nothing that could be a table."""


@dataclass(frozen=True)
class Layout:
    grid: Grid
    header_line: int
    """The last line of the heading, which may be a row of units."""
    header: list[str]
    """As written, one for each position. Positions may be blank."""
    columns: dict[str, int]
    """Distinct names, each with its position."""

    def body(self, notes: list[str]) -> Iterator[NumberedRow]:
        """The rows of data, stripped, each as wide as the header."""
        width = len(self.header)
        unnamed = [position for position in range(width) if position not in self.columns.values()]
        doubtful: deque[NumberedRow] = deque()  # rows that are data only if more data follows
        is_sparse, after_gap = False, False
        for line, cells in self.grid.rows():
            if line <= self.header_line:
                continue
            row = list(map(str.strip, cells))
            if len(row) != width:
                if any(row[width:]):
                    raise self._too_wide(line)
                row = row[:width] + [""] * (width - len(row))
            if unnamed and any(row[position] for position in unnamed):
                raise self._too_wide(line)
            if row == self.header:
                continue
            filled = width - row.count("")
            if not filled:
                after_gap = True
                continue
            label = row[0] or next(filter(None, row))
            if _TOTAL.fullmatch(label) and filled > 1 and _is_sum(row, label):
                if filled < len(self.columns) or label.lower() != "total":
                    notes.append(self._left_out(line, label))
                    after_gap = True
                else:
                    doubtful.append((line, row))
            elif (
                filled == 1
                and len(self.columns) > 1
                and not is_sparse
                and (after_gap or doubtful or _is_remark(label))
            ):
                doubtful.append((line, row))
                is_sparse = len(doubtful) > MAX_FOOTNOTES
            else:
                while doubtful:
                    yield doubtful.popleft()
                after_gap = False
                yield line, row
        if is_sparse:
            yield from doubtful
        else:
            notes += (self._left_out(line, next(filter(None, row))) for line, row in doubtful)

    def _left_out(self, line: int, label: str) -> str:
        return f'{self.grid.place(line)} was left out as a total or a footnote: "{label[:40]}".'

    def _too_wide(self, line: int) -> SourceError:
        advice = (
            f' or put quotes round cells that hold "{self.grid.delimiter}"' if self.grid.delimiter else ""
        )
        return SourceError(
            f"{self.grid.place(line)} has a cell with no heading above it. Give its column one{advice}."
        )


def find_layout(grid: Grid) -> Layout:
    stripped = ((line, [cell.strip() for cell in row]) for line, row in grid.rows())
    head = list(islice(((line, row) for line, row in stripped if any(row)), HEAD_ROWS))
    if not head:
        raise NoTable(f"{grid.place()} is empty.")
    start = _header_index([row for _, row in head])
    (line, header), below = head[start], [row for _, row in head[start + 1 :]]
    if below and _looks_like_data(header, below[0]):
        raise NoTable(
            f"{grid.place(line)} holds data where the column names should be. Add a row of headings."
        )
    # A column needs no heading, but a cell past the end of a CSV file's header means a stray delimiter.
    width = len(header) if grid.delimiter else max(map(_extent, [header, *below]))
    header = (header + [""] * width)[:width]
    used = [p for p in range(width) if header[p] or any(row[p] for row in below if p < len(row))]
    if len(used) > MAX_COLUMNS:
        raise SourceError(f"{grid.place()} has {len(used):,} columns. The limit is {MAX_COLUMNS:,}.")
    columns: dict[str, int] = {}
    taken: set[str] = set()
    for position in used:
        name = " ".join(header[position].replace("\0", " ").split()) or f"column_{position + 1}"
        columns[claim_name(name, taken)] = position
    if len(below) > 1 and _holds_units(*below[:2]):
        line = head[start + 1][0]
    return Layout(grid, line, header, columns)


def claim_name(name: str, taken: set[str]) -> str:
    """`name`, with a number after it if `taken` has it in any letter case. Adds it to `taken`."""
    options = (name if number == 1 else f"{name}_{number}" for number in count(1))
    free = next(option for option in options if option.lower() not in taken)
    taken.add(free.lower())
    return free


def _header_index(rows: list[list[str]]) -> int:
    """The first row that is about as wide as the table. Titles and export details are narrower."""
    sizes = [sum(map(bool, row)) for row in rows]
    usual = max(Counter(sizes).most_common(), key=lambda item: (item[1] * item[0], item[0]))[0]
    for index, (row, size) in enumerate(zip(rows, sizes, strict=True)):
        if row[0].startswith("#") and row[0][1:2] == " " and index + 1 < len(rows) and size != usual:
            continue
        if size * 2 <= usual:
            continue
        following = rows[index + 1 : index + 3]
        fuller_heading_follows = (
            len(following) == 2
            and size < sizes[index + 1]
            and not _has_figures(following[0])
            and _has_figures(following[1])
        )
        if not fuller_heading_follows:
            return index
    return 0


def _extent(row: list[str]) -> int:
    return max(position for position, cell in enumerate(row, 1) if cell)


def _has_figures(row: list[str]) -> bool:
    return any(map(_FIGURE.fullmatch, row))


def _looks_like_data(header: list[str], first: list[str]) -> bool:
    """Headings may be years or months, but then what lies under them is not."""
    pairs = [(above, cell) for above, cell in zip(header, first, strict=False) if above and cell]
    if any(bool(_FIGURE.fullmatch(above)) != bool(_FIGURE.fullmatch(cell)) for above, cell in pairs):
        return False
    figures = [(above, cell) for above, cell in pairs if _FIGURE.fullmatch(above)]
    is_timeline = all(_YEAR_OR_DATE.fullmatch(above) for above, _ in figures)
    return bool(figures) and not (
        is_timeline and not all(_YEAR_OR_DATE.fullmatch(cell) for _, cell in figures)
    )


def _holds_units(row: list[str], below: list[str]) -> bool:
    return all(
        _UNIT.fullmatch(cell) and _FIGURE.fullmatch(under)
        for cell, under in zip(row, below, strict=False)
        if cell
    )


def _is_sum(row: list[str], label: str) -> bool:
    return all(cell == label or not cell or _FIGURE.fullmatch(cell) for cell in row)


def _is_remark(text: str) -> bool:
    return bool(
        re.match(
            r"(?i)```|#\s|\*|\(?\d+ (rows?|records?)\b|(source|notes?):"
            r"|(generated|exported|printed|end of)\b",
            text,
        )
    )
