"""Keys that a name proposes and the cells do not contradict."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from sketchsql.data.schema import Column, ColumnType, ForeignKey, Schema, Table
from sketchsql.join.candidates import Candidate, Match, NameIndex
from sketchsql.join.evidence import Evidence
from sketchsql.join.keys import is_mirrored, is_text, joined_pairs, keyless_columns, may_be_key
from sketchsql.join.naming import ID_WORDS, KEY_WORDS, Stems, abbreviates, subject, table_stems

CONTAINED = 0.9
CONTAINED_WITH_A_GOOD_NAME = 0.5
"""Real data has orphans, so a name such as customer_id is believed unless most of its values are strays."""


def composite_keys(schema: Schema, names: NameIndex, evidence: Evidence) -> Iterator[ForeignKey]:
    """A table that holds all of another's composite primary key refers to it."""
    targets = [table for table in schema.tables if len(table.primary_key) > 1 and _is_entity(table, names)]
    holders: dict[str, list[Table]] = defaultdict(list)
    for table, column in schema.columns() if targets else ():
        holders[column.name.lower()].append(table)
    joined = joined_pairs(schema.foreign_keys)
    for target in targets:
        for table in min((holders[name.lower()] for name in target.primary_key), key=len):
            columns = tuple(found.name for name in target.primary_key if (found := table.find(name)))
            if len(columns) < len(target.primary_key) or frozenset((table.name, target.name)) in joined:
                continue
            if set(columns) == set(table.primary_key) and _is_entity(table, names):
                continue
            share = evidence.containment(table, columns, target, target.primary_key)
            if share is None or share >= CONTAINED:
                yield ForeignKey(table.name, columns, target.name, target.primary_key, inferred=True)


def _is_entity(table: Table, names: NameIndex) -> bool:
    """Whether a composite key numbers things of the table's own, unlike a bridge's or a daily log's."""
    for name in table.primary_key:
        about, marker = subject(names.words[table.name][name])
        best = names.candidates(table, table.column(name))[:1]
        is_foreign = any(c.target is not table and c.match >= Match.KEY_NAME for c in best)
        if marker and about and not is_foreign and abbreviates(about[-1], table):
            return True
    return False


def keys_by_name(schema: Schema, names: NameIndex, evidence: Evidence) -> Iterator[ForeignKey]:
    """For each column, the key to the table that its name points at best, unless two do equally well."""
    by_id: list[ForeignKey] = []
    by_label: list[ForeignKey] = []
    for table, columns in keyless_columns(schema):
        for column in columns:
            search = _ColumnSearch(table, column, names, evidence)
            if key := search.best_key():
                is_id = search.marker or key.target_columns == schema.table(key.target).primary_key
                (by_id if is_id else by_label).append(key)
    # Beside customer_id, customer_name is a copy of the same row's name and no second key.
    joined = joined_pairs([*schema.foreign_keys, *by_id])
    known = set(schema.foreign_keys)
    for key in (*by_id, *(key for key in by_label if frozenset((key.table, key.target)) not in joined)):
        if not is_mirrored(key, known):
            known.add(key)
            yield key


@dataclass(frozen=True)
class _ColumnSearch:
    table: Table
    column: Column
    names: NameIndex
    evidence: Evidence

    @property
    def words(self) -> Stems:
        return self.names.words[self.table.name][self.column.name]

    @property
    def marker(self) -> str | None:
        return subject(self.words)[1]

    def best_key(self) -> ForeignKey | None:
        is_identity = self.table.primary_key == (self.column.name,)
        for _, tied in groupby(self.names.candidates(self.table, self.column), key=lambda c: c.strength):
            scores: dict[ForeignKey, tuple[bool, float, int]] = {}
            for candidate in tied:
                target = candidate.target
                if target is self.table and (is_identity or not candidate.qualified):
                    if is_identity or candidate.match >= Match.KEY_NAME:
                        return None  # the name is the table's own
                elif checked := self._scoped_key(candidate) or self._single_key(candidate):
                    shared_words = len({*table_stems(self.table)} & {*table_stems(target)})
                    scores[checked[0]] = (not target.is_view, checked[1], shared_words)
            if scores:
                best, *rivals = sorted(scores, key=scores.__getitem__, reverse=True)
                return None if rivals and scores[rivals[0]] == scores[best] else best
        return None

    def _single_key(self, candidate: Candidate) -> tuple[ForeignKey, float] | None:
        target, marker = candidate.target, self.marker
        for referred, by_name in self._referable(candidate):
            same_storage = is_text(self.column) == is_text(referred)
            # Only SQLite compares text with numbers.
            if referred is self.column or not (same_storage or self.evidence.dialect == "sqlite"):
                continue
            unique = referred.unique or target.primary_key == (referred.name,)
            if not unique and self.evidence.is_unique(target, (referred.name,)) is False:
                continue
            key = ForeignKey(
                self.table.name, (self.column.name,), target.name, (referred.name,), inferred=True
            )
            share = self.evidence.containment(self.table, key.columns, target, key.target_columns)
            convincing = candidate.convincing and by_name
            if share is None:
                if convincing and (same_storage or marker in ID_WORDS) and (unique or marker):
                    return key, 0.0
            elif share >= (CONTAINED_WITH_A_GOOD_NAME if convincing and marker else CONTAINED):
                return key, share
        return None

    def _scoped_key(self, candidate: Candidate) -> tuple[ForeignKey, float] | None:
        """With ids numbered within a tenant, (tenant_id, customer_id) refers to customers (tenant_id, id)."""
        target = candidate.target
        if len(target.primary_key) < 2 or candidate.match is not Match.WHOLE_NAME or not self.marker:
            return None
        holders = [
            self.column if self._ends_with(target, name) else self.table.find(name)
            for name in target.primary_key
        ]
        columns = tuple(holder.name for holder in holders if holder)
        if columns.count(self.column.name) != 1 or len(columns) < len(holders):
            return None
        share = self.evidence.containment(self.table, columns, target, target.primary_key)
        if share is not None and share < CONTAINED_WITH_A_GOOD_NAME:
            return None
        return ForeignKey(
            self.table.name, columns, target.name, target.primary_key, inferred=True
        ), share or 0.0

    def _referable(self, candidate: Candidate) -> Iterator[tuple[Column, bool]]:
        """The target's columns to try, and for each whether the name alone would lead to it."""
        target = candidate.target
        if candidate.column:
            yield target.column(candidate.column), True
            return
        own_words = self.names.words[target.name]
        is_named = candidate.match is Match.WHOLE_NAME
        if is_named:
            namesakes = [c for c in target.columns if may_be_key(c) and self._ends_with(target, c.name)]
            yield from ((c, True) for c in sorted(namesakes, key=lambda c: -len(own_words[c.name])))
        if len(target.primary_key) == 1:
            identity = target.column(target.primary_key[0])
            about, marker = subject(own_words[identity.name])
            borrowed = any(c.target is not target for c in self.names.candidates(target, identity)[:1])
            if may_be_key(identity) and not (borrowed and candidate.match is Match.PART_OF_NAME):
                alike = self.marker in (None, marker, *ID_WORDS) or bool(about)
                yield identity, alike and self.words[-1] != "name"
        if is_named and self.column.type is ColumnType.TEXT:
            labels = {*table_stems(target), *KEY_WORDS, "name", "title"}
            texts = (column for column in target.columns if column.type is ColumnType.TEXT)
            yield from ((column, False) for column in texts if own_words[column.name][-1] in labels)

    def _ends_with(self, target: Table, name: str) -> bool:
        own = self.names.words[target.name][name]
        return self.words[-len(own) :] == own
