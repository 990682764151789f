"""Keys that were never declared, inferred from names, types, uniqueness and containment."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from sketchsql.data.schema import Column, ColumnType, ForeignKey, Schema, Table
from sketchsql.join.candidates import Candidate, Match, NameIndex
from sketchsql.join.evidence import SAMPLE_ROWS, Evidence, Value
from sketchsql.join.identity import may_be_key
from sketchsql.join.keys import is_mirrored
from sketchsql.join.naming import ID_WORDS, KEY_WORDS, abbreviates, subject, table_stems

CONTAINED_WITH_A_GOOD_NAME = 0.5
"""Real data has orphans, so a name such as customer_id is believed unless most of its values are strays."""
CONTAINED = 0.9
FEWEST_TELLING_VALUES = 3
MAX_TABLES_MATCHED_BY_VALUE = 100
"""Matching by values alone reads a sample of every column, so a larger schema goes by names."""


def with_inferred_keys(schema: Schema, evidence: Evidence) -> Schema:
    """The schema with the foreign keys that it lacks. Columns that already hold a key are left alone."""
    search = _KeySearch(schema, evidence)
    keys = list(schema.foreign_keys)
    keys += search.composite_keys(keys)
    keys += search.named_keys(keys)
    if len(schema.tables) <= MAX_TABLES_MATCHED_BY_VALUE:
        keys += search.keys_by_value(keys)
    return replace(schema, foreign_keys=tuple(keys))


class _KeySearch:
    def __init__(self, schema: Schema, evidence: Evidence) -> None:
        self._schema = schema
        self._evidence = evidence
        self._names = NameIndex(schema)
        self._compares_text_with_numbers = evidence.dialect == "sqlite"

    def composite_keys(self, known: list[ForeignKey]) -> list[ForeignKey]:
        """A table that holds all of another's composite primary key refers to it."""
        holders: dict[str, list[Table]] = defaultdict(list)
        for table, column in self._schema.columns():
            holders[column.name.lower()].append(table)
        joined = _joined_pairs(known)
        keys = []
        for target in self._schema.tables:
            if len(target.primary_key) < 2 or not self._is_entity(target):
                continue
            for table in min((holders[name.lower()] for name in target.primary_key), key=len):
                columns = tuple(found.name for name in target.primary_key if (found := table.find(name)))
                pair = frozenset((table.name, target.name))
                if len(columns) < len(target.primary_key) or table is target or pair in joined:
                    continue
                if set(columns) == set(table.primary_key) and self._is_entity(table):
                    continue
                share = self._evidence.containment(table, columns, target, target.primary_key)
                if share is None or share >= CONTAINED:
                    keys.append(ForeignKey(table.name, columns, target.name, target.primary_key, True))
        return keys

    def _is_entity(self, table: Table) -> bool:
        """Whether a composite key numbers things of its own, unlike a bridge's or a daily log's."""
        for name in table.primary_key:
            about, marker = subject(self._names.words[table.name][name])
            best = self._names.candidates(table, table.column(name))[:1]
            is_foreign = any(c.target is not table and c.match >= Match.KEY_NAME for c in best)
            if marker and not is_foreign and about and abbreviates(about[-1], table):
                return True
        return False

    def named_keys(self, known: list[ForeignKey]) -> list[ForeignKey]:
        found = [
            (key, by_id)
            for table, column in self._unexplained(known)
            for key, by_id in self._best_named_key(table, column)
        ]
        # Beside customer_id, customer_name is a copy of the same row's name and no second key.
        joined = _joined_pairs([*known, *(key for key, by_id in found if by_id)])
        keys = dict.fromkeys(known)
        for key, by_id in found:
            if (by_id or frozenset((key.table, key.target)) not in joined) and not is_mirrored(key, keys):
                keys[key] = None
        return list(keys)[len(set(known)) :]

    def _best_named_key(self, table: Table, column: Column) -> Iterator[tuple[ForeignKey, bool]]:
        is_identity = table.primary_key == (column.name,)
        for _, tied in groupby(self._names.candidates(table, column), key=lambda c: c.strength):
            scores: dict[ForeignKey, tuple[bool, float, int]] = {}
            for candidate in tied:
                target = candidate.target
                if target is table and (is_identity or not candidate.qualified):
                    if candidate.match >= Match.KEY_NAME or is_identity:
                        return
                    continue
                if checked := self._check(table, column, candidate):
                    key, share = checked
                    shared_words = len({*table_stems(table)} & {*table_stems(target)})
                    scores[key] = (not target.is_view, share, shared_words)
            if scores:
                best, *rivals = sorted(scores, key=scores.__getitem__, reverse=True)
                if not rivals or scores[rivals[0]] < scores[best]:
                    target = self._schema.table(best.target)
                    marked = subject(self._names.words[table.name][column.name])[1] is not None
                    yield best, marked or best.target_columns == target.primary_key
                return

    def _check(self, table: Table, column: Column, candidate: Candidate) -> tuple[ForeignKey, float] | None:
        target = candidate.target
        marker = subject(self._names.words[table.name][column.name])[1]
        if key := self._scoped_key(table, column, candidate):
            share = self._evidence.containment(table, key.columns, target, key.target_columns)
            if share is None or share >= CONTAINED_WITH_A_GOOD_NAME:
                return key, share or 0
        for referred, by_name in self._referable(table, column, candidate):
            same_storage = _is_text(column) == _is_text(referred)
            if referred is column or not (same_storage or self._compares_text_with_numbers):
                continue
            unique = referred.unique or target.primary_key == (referred.name,)
            if not unique and self._evidence.is_unique(target, (referred.name,)) is False:
                continue
            share = self._evidence.containment(table, (column.name,), target, (referred.name,))
            convincing = candidate.convincing and by_name
            if share is None:
                accepted = convincing and (same_storage or marker in ID_WORDS) and (unique or bool(marker))
            else:
                accepted = share >= (CONTAINED_WITH_A_GOOD_NAME if convincing and marker else CONTAINED)
            if accepted:
                return ForeignKey(table.name, (column.name,), target.name, (referred.name,), True), share or 0
        return None

    def _scoped_key(self, table: Table, column: Column, candidate: Candidate) -> ForeignKey | None:
        """With ids numbered within a tenant, (tenant_id, customer_id) refers to customers (tenant_id, id)."""
        target, words = candidate.target, self._names.words[table.name][column.name]
        if (
            len(target.primary_key) < 2
            or candidate.match is not Match.WHOLE_NAME
            or words[-1] not in KEY_WORDS
        ):
            return None
        own_words = self._names.words[target.name]
        holders = [
            column if words[-len(own_words[name]) :] == own_words[name] else table.find(name)
            for name in target.primary_key
        ]
        columns = tuple(holder.name for holder in holders if holder)
        if columns.count(column.name) != 1 or len(columns) < len(holders):
            return None
        return ForeignKey(table.name, columns, target.name, target.primary_key, True)

    def _referable(self, table: Table, column: Column, candidate: Candidate) -> Iterator[tuple[Column, bool]]:
        """The target's columns to try, and for each whether the name alone would lead to it."""
        target = candidate.target
        if candidate.column:
            yield target.column(candidate.column), True
            return
        words = self._names.words[table.name][column.name]
        marker = subject(words)[1]
        columns = {target.column(name): own for name, own in self._names.words[target.name].items()}
        namesakes = [
            other
            for other, own in columns.items()
            if may_be_key(other) and other is not column and words[-len(own) :] == own
        ]
        if candidate.match is Match.WHOLE_NAME:
            yield from ((other, True) for other in sorted(namesakes, key=lambda c: -len(columns[c])))
        if len(target.primary_key) == 1:
            identity = target.column(target.primary_key[0])
            about, own_marker = subject(columns[identity])
            borrowed = any(c.target is not target for c in self._names.candidates(target, identity)[:1])
            if candidate.match is not Match.PART_OF_NAME or not borrowed:
                alike = marker is None or marker in ID_WORDS or marker == own_marker or bool(about)
                yield identity, alike and words[-1] != "name"
        if candidate.match is Match.WHOLE_NAME and column.type is ColumnType.TEXT:
            labels = {*table_stems(target), *KEY_WORDS, "name", "title"}
            for other, own in columns.items():
                if other.type is ColumnType.TEXT and own[-1] in labels:
                    yield other, False

    def keys_by_value(self, known: list[ForeignKey]) -> list[ForeignKey]:
        """Columns whose values all come from a primary key's, where those are too odd to be a coincidence."""
        referring = {(key.table, key.columns) for key in known}
        holders: dict[Value, list[Table]] = defaultdict(list)
        for target in self._schema.tables:
            if len(target.primary_key) == 1 and (target.name, target.primary_key) not in referring:
                identity = target.column(target.primary_key[0])
                if may_be_key(identity) and not target.is_view:
                    values = self._evidence.values(target, target.primary_key)
                    for value in values if _are_distinctive([cell for (cell,) in values]) else ():
                        holders[value].append(target)
        joined = _joined_pairs(known)
        keys = []
        for table, column in self._unexplained(known) if holders else ():
            targets = self._holding_all_values(table, column, holders)
            if len(targets) == 1 and frozenset((table.name, targets[0].name)) not in joined:
                keys.append(
                    ForeignKey(table.name, (column.name,), targets[0].name, targets[0].primary_key, True)
                )
        return keys

    def _holding_all_values(
        self, table: Table, column: Column, holders: dict[Value, list[Table]]
    ) -> list[Table]:
        names_a_table = any(c.match is Match.WHOLE_NAME for c in self._names.candidates(table, column))
        if names_a_table or table.primary_key == (column.name,):
            return []
        values = self._evidence.values(table, (column.name,))
        if len(values) < FEWEST_TELLING_VALUES:
            return []
        near = {target.name: target for value in values for target in holders.get(value, ())}
        return [
            target
            for target in near.values()
            if _is_text(column) == _is_text(target.column(target.primary_key[0]))
            and not (target is table and self._evidence.is_unique(table, (column.name,)))
            and self._evidence.containment(table, (column.name,), target, target.primary_key) == 1
        ]

    def _unexplained(self, known: list[ForeignKey]) -> Iterator[tuple[Table, Column]]:
        referring = {(key.table, column) for key in known for column in key.columns}
        for table, column in self._schema.columns():
            if may_be_key(column) and (table.name, column.name) not in referring:
                yield table, column


def _joined_pairs(keys: list[ForeignKey]) -> set[frozenset[str]]:
    return {frozenset((key.table, key.target)) for key in keys}


def _is_text(column: Column) -> bool:
    return column.type is ColumnType.TEXT or column.stored_as_text


def _are_distinctive(cells: list[str]) -> bool:
    """Letters turn up in any column of grades, and small numbers or a long run of them in any of amounts."""
    if not all(cell.removeprefix("-").isdecimal() and len(cell) < 20 for cell in cells):
        return sum(map(len, cells)) > 1.5 * len(cells)
    numbers = sorted(map(int, cells))
    if not 0 < len(numbers) < SAMPLE_ROWS or numbers[0] < 1000 or 1900 <= numbers[0] <= numbers[-1] <= 2100:
        return False
    return numbers[-1] < 1.5 * numbers[0] or numbers[-1] - numbers[0] > 20 * len(numbers)
