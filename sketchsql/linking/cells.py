"""Linking a question's words to the cells that hold them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from sketchsql.data.hints import Hints
from sketchsql.data.schema import ColumnType, Schema
from sketchsql.data.values import Entry, IndexedColumn, ValueIndex
from sketchsql.data.values_text import index_key, same_spelling, squash, stem, words_of
from sketchsql.linking.forms import LONGEST_CODE, other_forms
from sketchsql.linking.links import Cell, CellMatch
from sketchsql.linking.names import Item
from sketchsql.linking.numbers import Amount, plain_number
from sketchsql.linking.tokens import Sentence
from sketchsql.linking.typos import corrections, may_be_typo
from sketchsql.linking.vocabulary import REQUEST_WORDS, STOP_WORDS
from sketchsql.query import tree as q

Span = tuple[int, int]
Cells = dict[q.Column, Cell]
_LONGEST_VALUE = 16
_LONGEST_MENDED = 5
_MOST_TYPOS = 6
_MOST_CODES = 30
_words_of = lru_cache(maxsize=1 << 14)(words_of)


class _Probe(NamedTuple):
    """One reading of a span, to look up."""

    span: Span
    words: list[str] | None = None
    """What to expect in the cell, if not the span's own words: another form, or a typo mended."""
    column_words: frozenset[str] = frozenset()
    is_typo: bool = False
    is_clipped: bool = False


class CellFinder:
    def __init__(
        self, schema: Schema, index: ValueIndex, hints: Hints, words: Mapping[Item, tuple[str, ...]]
    ) -> None:
        self._schema = schema
        self._index = index
        self._words = words
        self._copies: defaultdict[str, list[str]] = defaultdict(list)
        for table in schema.tables:
            self._copies[table.role_of or table.name].append(table.name)
        self._keys = {(key.table, name) for key in schema.foreign_keys for name in key.columns}
        self._synonyms: defaultdict[str, list[tuple[list[str], q.Column, Cell]]] = defaultdict(list)
        for (table_name, column_name), values in hints.value_synonyms.items():
            self._add_synonyms(table_name, column_name, values)

    def _add_synonyms(self, table_name: str, column_name: str, values: Mapping[str, tuple[str, ...]]) -> None:
        table = self._schema.table(table_name)
        column = table.column(column_name)
        for stored, synonyms in values.items():
            is_number = (
                column.type is ColumnType.NUMBER and stored.lstrip("-").replace(".", "", 1).isdecimal()
            )
            cell = Cell(
                q.Number(plain_number(Decimal(stored))) if is_number else q.Text(stored), CellMatch.EXACT
            )
            for synonym in synonyms:
                entries = self._synonyms[index_key(squash(synonym))]
                entries += [
                    (words_of(synonym), copy, cell) for copy in self._with_roles(table.name, column.name)
                ]

    def _with_roles(self, table: str, column: str) -> list[q.Column]:
        return [q.Column(copy, column) for copy in self._copies.get(table, [table])]

    def for_text(self, sentence: Sentence, named: set[int]) -> dict[Span, Cells]:
        """The cells that each span matches. `named` are the tokens that name a table or a column."""
        probes: defaultdict[str, list[_Probe]] = defaultdict(list)
        for key, probe in self._probes(sentence, named):
            probes[key].append(probe)
        best: dict[tuple[Span, IndexedColumn], tuple[tuple[int, bool, bool], Cell]] = {}
        for entry in self._index.find(probes):
            if isinstance(entry.value, str):
                for probe in probes[entry.key]:
                    if match := self._grade(sentence, named, probe, entry):
                        said = sentence.text(*probe.span)
                        rank = (match, probe.words is None, said == entry.value)
                        if (probe.span, entry.column) not in best or rank > best[probe.span, entry.column][0]:
                            value = " ".join(probe.words or [said]) if entry.several else entry.value
                            best[probe.span, entry.column] = rank, Cell(q.Text(value), match)
        found: defaultdict[Span, Cells] = defaultdict(dict)
        for (span, column), (_, cell) in best.items():
            found[span].update(dict.fromkeys(self._with_roles(column.table, column.name), cell))
        for key in self._synonyms.keys() & probes.keys():
            for probe in (probe for probe in probes[key] if not probe.is_clipped):
                said_words = probe.words or _words_of(sentence.text(*probe.span))
                found[probe.span].update(
                    {c: cell for w, c, cell in self._synonyms[key] if _same_stems(w, said_words)}
                )
        return _without_fragments(found)

    def for_number(self, amount: Amount, said: str) -> Cells:
        """The columns that hold this number, ids apart, and for a percentage those that hold shares of one."""
        cells: Cells = {}
        spellings = {str(amount.value), said}
        for entry in self._index.find({index_key(squash(spelling)) for spelling in spellings}):
            is_equal = entry.value == amount.value or entry.value in spellings
            if (
                entry.whole
                and is_equal
                and not (self._is_id(entry.column) and str(entry.value) == str(amount.value))
            ):
                is_number = (
                    self._schema.column(entry.column.table, entry.column.name).type is ColumnType.NUMBER
                )
                value = q.Number(amount.value) if is_number else q.Text(str(entry.value))
                for column in self._with_roles(entry.column.table, entry.column.name):
                    cells[column] = Cell(value, CellMatch.EXACT)
        if amount.is_percent:
            share = Cell(q.Number(plain_number(Decimal(str(amount.value)) / 100)), CellMatch.FUZZY)
            for indexed in self._index.columns:
                if indexed.fractions:
                    cells.update(dict.fromkeys(self._with_roles(indexed.table, indexed.name), share))
        return cells

    def _is_id(self, column: IndexedColumn) -> bool:
        words = self._words[q.Column(column.table, column.name)]
        table = self._schema.table(column.table)
        is_key = (column.table, column.name) in self._keys or table.primary_key == (column.name,)
        is_number = table.column(column.name).type is ColumnType.NUMBER
        return words[-1] == "id" or (is_key and is_number and "year" not in words)

    def _probes(self, sentence: Sentence, named: set[int]) -> Iterator[tuple[str, _Probe]]:
        forms = other_forms()
        mended = self._mend(sentence, named)
        squashed = sentence.squashed
        clippable = [may_be_typo(word) for word in squashed]
        for start in range(len(sentence)):
            if not squashed[start] or sentence.lower[start] in ("'s", "&"):
                continue
            text = ""
            has_content = False
            for end in range(start + 1, min(len(sentence), start + _LONGEST_VALUE) + 1):
                if not squashed[end - 1]:
                    continue
                text += squashed[end - 1]
                has_content = has_content or sentence.is_content[end - 1]
                if not has_content:
                    continue
                key = index_key(text)
                yield key, _Probe((start, end))
                for form in () if len(text) <= LONGEST_CODE and start in named else forms.get(key, ()):
                    if _same_stems(form.said, _words_of(sentence.text(start, end))):
                        yield form.key, _Probe((start, end), form.stored, form.column_words)
                if end - start <= 2 and all(clippable[start:end]):
                    for words in _clippings(squashed[start:end]):
                        yield index_key("".join(words)), _Probe((start, end), words, is_clipped=True)
                if mended and end - start <= _LONGEST_MENDED:
                    for words in _respellings(squashed, mended, start, end):
                        yield index_key("".join(words)), _Probe((start, end), words, is_typo=True)
        for start, end, text in sentence.quotes:
            yield index_key(squash(text)), _Probe((start, end))

    def _mend(self, sentence: Sentence, named: set[int]) -> dict[int, list[str]]:
        """The words of cells that each token may be a slip for."""
        mended: dict[int, list[str]] = {}
        for position, word in enumerate(sentence.squashed):
            is_name = sentence.marked[position]
            if may_be_typo(word) and (is_name or position not in named) and len(mended) < _MOST_TYPOS:
                near = self._index.words_near(word)
                found = [other for other in near if word + "s" == other or other + "s" == word]
                if near and word not in near:
                    found = found or corrections(word, near, is_name=is_name)
                if found:
                    mended[position] = found
        return mended

    def _grade(self, sentence: Sentence, named: set[int], probe: _Probe, entry: Entry) -> CellMatch | None:
        start, end = probe.span
        stored = _words_of(str(entry.value))
        said = probe.words or _words_of(sentence.text(start, end))
        if probe.is_clipped:
            return CellMatch.FUZZY if entry.whole and said == stored and _looks_clipped(entry) else None
        if entry.whole:
            if probe.column_words.isdisjoint(self._words[q.Column(*entry.column[:2])]) and probe.column_words:
                return None
            if same_spelling(said, stored):
                return CellMatch.FUZZY if probe.words else CellMatch.EXACT
            return CellMatch.FUZZY if not probe.words and _same_stems(said, stored) else None
        if probe.words and not (probe.is_typo and any(sentence.marked[start:end])):
            return None
        is_cut_out = sentence.is_glued(start) and sentence.is_glued(start - 1)  # the "com" of an address
        if is_cut_out or not (sentence.is_content[start] and sentence.is_content[end - 1]):
            return None
        is_common = all(
            not sentence.marked[at]
            and (at in named or sentence.lower[at] in REQUEST_WORDS or not sentence.is_content[at])
            for at in range(start, end)
        )
        return CellMatch.PARTIAL if not is_common and _holds(stored, said) else None


def _clippings(words: list[str]) -> Iterator[list[str]]:
    """The words cut short, as in "PEND" for pending and "Comp. Sci." for computer science."""
    choices = [[word[:size] for size in (3, 4, 5) if size < len(word) - 1] or [word] for word in words]
    return (clipped for clipped in map(list, product(*choices)) if clipped != words)


def _looks_clipped(entry: Entry) -> bool:
    value = str(entry.value)
    return entry.column.size <= _MOST_CODES and (value.isupper() or value.endswith("."))


def _respellings(
    squashed: list[str], mended: dict[int, list[str]], start: int, end: int
) -> Iterator[list[str]]:
    slips = [position for position in mended if start <= position < end]
    choices = [{position: word} for position in slips for word in mended[position]]
    if len(slips) > 1:
        choices.append({position: mended[position][0] for position in slips})
    for choice in choices:
        yield [
            choice.get(position, squashed[position]) for position in range(start, end) if squashed[position]
        ]


def _same_stems(first: Sequence[str], second: Sequence[str]) -> bool:
    if first == second:
        return True
    if not first or not second or min(len(first[-1]), len(second[-1])) <= LONGEST_CODE:
        return False
    if len(first) != len(second):
        return first[-1].isalpha() and stem("".join(first)) == stem("".join(second))
    return all(stem(one) == stem(other) for one, other in zip(first, second, strict=True))


def _holds(stored: list[str], said: list[str]) -> bool:
    return any(
        _same_stems(stored[start : start + len(said)], said) for start in range(len(stored) - len(said) + 1)
    )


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
