"""Linking a question's words to the cells that hold them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache

from sketchsql.data.hints import Hints
from sketchsql.data.schema import ColumnType, Schema
from sketchsql.data.values_snapshot import Entry, IndexedColumn, Snapshot
from sketchsql.data.values_text import holds, index_key, same_spelling, same_stems, squash, words_of
from sketchsql.linking.links import Cell, CellMatch
from sketchsql.linking.names import Item
from sketchsql.linking.numbers import Amount, plain_number
from sketchsql.linking.probes import Probe, Span, probes
from sketchsql.linking.tokens import Sentence
from sketchsql.linking.vocabulary import REQUEST_WORDS
from sketchsql.query import tree as q

Cells = dict[q.Column, Cell]
_MOST_CODES = 30
_words_of = lru_cache(maxsize=1 << 14)(words_of)


class CellFinder:
    def __init__(self, schema: Schema, hints: Hints, words: Mapping[Item, tuple[str, ...]]) -> None:
        self._schema = schema
        self._words = words
        self._copies: defaultdict[str, list[str]] = defaultdict(list)
        for table in schema.tables:
            self._copies[table.role_of or table.name].append(table.name)
        self._keys = {(key.table, name) for key in schema.foreign_keys for name in key.columns}
        self.synonyms: defaultdict[str, list[tuple[str, q.Column, Cell]]] = defaultdict(list)
        """The hints' other names for values, by index key."""
        for synonym, column, cell in self._hinted(hints):
            self.synonyms[index_key(squash(synonym))].append((synonym, column, cell))

    def _hinted(self, hints: Hints) -> Iterator[tuple[str, q.Column, Cell]]:
        for (table_name, column_name), values in hints.value_synonyms.items():
            table = self._schema.table(table_name)
            column = table.column(column_name)
            for stored, synonyms in values.items():
                value: q.Text | q.Number = q.Text(stored)
                if (
                    column.type is ColumnType.NUMBER
                    and stored.removeprefix("-").replace(".", "", 1).isdecimal()
                ):
                    value = q.Number(plain_number(Decimal(stored)))
                for copy in self._with_roles(table.name, column.name):
                    yield from ((synonym, copy, Cell(value, CellMatch.EXACT)) for synonym in synonyms)

    def _with_roles(self, table: str, column: str) -> list[q.Column]:
        return [q.Column(copy, column) for copy in self._copies.get(table, [table])]

    def for_text(
        self, sentence: Sentence, named: set[int], snapshots: Sequence[Snapshot]
    ) -> dict[Span, Cells]:
        """The cells that each span matches. `named` are the tokens that name a table or a column."""
        by_key: defaultdict[str, list[Probe]] = defaultdict(list)
        for key, probe in probes(sentence, named, snapshots):
            by_key[key].append(probe)
        best: dict[tuple[Span, IndexedColumn], tuple[tuple[int, bool, bool, bool], Cell]] = {}
        for entry in (entry for snapshot in snapshots for entry in snapshot.find(by_key)):
            for probe in by_key[entry.key] if isinstance(entry.value, str) else ():
                if match := self._grade(sentence, named, probe, entry):
                    said, place = sentence.text(*probe.span), (probe.span, entry.column)
                    rank = (
                        match,
                        probe.words is None,
                        str(entry.value) in sentence.question,
                        said == entry.value,
                    )
                    if place not in best or rank > best[place][0]:
                        value = " ".join(probe.words or [said]) if entry.several else str(entry.value)
                        best[place] = rank, Cell(q.Text(value), match)
        found: defaultdict[Span, Cells] = defaultdict(dict)
        for (span, column), (_, cell) in best.items():
            found[span].update(dict.fromkeys(self._with_roles(column.table, column.name), cell))
        for key in sorted(self.synonyms.keys() & by_key.keys()):
            for probe in by_key[key]:
                words = probe.words or _words_of(sentence.text(*probe.span))
                for synonym, target, cell in self.synonyms[key]:
                    if not probe.is_clipped and same_stems(_words_of(synonym), words):
                        found[probe.span][target] = cell
        return _without_fragments(found)

    def for_number(self, amount: Amount, said: str, snapshots: Sequence[Snapshot]) -> Cells:
        """The columns that hold this number, ids apart, and for a percentage those that hold fractions."""
        cells: Cells = {}
        spellings = {str(amount.value), said}
        keys = sorted({index_key(squash(text)) for text in spellings})
        for entry in (entry for snapshot in snapshots for entry in snapshot.find(keys)):
            if not entry.whole or not (entry.value == amount.value or entry.value in spellings):
                continue
            table, name = entry.column[:2]
            if not self._is_id(table, name) or str(entry.value) != str(
                amount.value
            ):  # "007" must keep its zeros
                is_number = self._schema.column(table, name).type is ColumnType.NUMBER
                cell = Cell(
                    q.Number(amount.value) if is_number else q.Text(str(entry.value)), CellMatch.EXACT
                )
                cells.update(dict.fromkeys(self._with_roles(table, name), cell))
        if amount.is_percent:
            share = Cell(q.Number(plain_number(Decimal(str(amount.value)) / 100)), CellMatch.FUZZY)
            for column in (column for snapshot in snapshots for column in snapshot.columns):
                if column.fractions:
                    cells.update(dict.fromkeys(self._with_roles(column.table, column.name), share))
        return cells

    def _is_id(self, table_name: str, name: str) -> bool:
        words = self._words[q.Column(table_name, name)]
        table = self._schema.table(table_name)
        is_key = (table_name, name) in self._keys or table.primary_key == (name,)
        return words[-1] == "id" or (
            is_key and table.column(name).type is ColumnType.NUMBER and "year" not in words
        )

    def _grade(self, sentence: Sentence, named: set[int], probe: Probe, entry: Entry) -> CellMatch | None:
        value = str(entry.value)
        stored = _words_of(value)
        said = probe.words or _words_of(sentence.text(*probe.span))
        if probe.is_clipped:
            is_code = entry.column.size <= _MOST_CODES and (value.isupper() or value.endswith("."))
            return CellMatch.FUZZY if entry.whole and is_code and said == stored else None
        if not entry.whole:
            return CellMatch.PARTIAL if _may_be_part(sentence, named, probe) and holds(stored, said) else None
        if probe.column_words and probe.column_words.isdisjoint(self._words[q.Column(*entry.column[:2])]):
            return None
        if same_spelling(said, stored):
            return CellMatch.FUZZY if probe.words else CellMatch.EXACT
        return CellMatch.FUZZY if not probe.words and same_stems(said, stored) else None


def _may_be_part(sentence: Sentence, named: set[int], probe: Probe) -> bool:
    """Whether a span is particular enough to be worth finding inside longer cells."""
    start, end = probe.span
    is_marked = any(sentence.marked[start:end])
    is_cut_out = sentence.is_glued(start) and sentence.is_glued(start - 1)  # the "com" of an address
    if is_cut_out or (probe.words and not (probe.is_typo and is_marked)):
        return False
    has_own_word = any(
        sentence.is_content[at] and at not in named and sentence.lower[at] not in REQUEST_WORDS
        for at in range(start, end)
    )
    return sentence.is_content[start] and sentence.is_content[end - 1] and (is_marked or has_own_word)


def _without_fragments(found: Mapping[Span, Cells]) -> dict[Span, Cells]:
    """Drops "York" as part of a cell where "New York" matches the same column."""
    kept = {}
    for (start, end), cells in found.items():
        longer = [other for (s, e), other in found.items() if s <= start and end <= e and e - s > end - start]
        own = {
            column: cell
            for column, cell in cells.items()
            if cell.match is not CellMatch.PARTIAL or not any(column in other for other in longer)
        }
        if own:
            kept[start, end] = own
    return kept
