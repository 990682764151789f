"""The tables that a column's name points at, found through an index of names rather than pair by pair."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import TypeVar

from sketchsql.data.names import split_identifier
from sketchsql.data.schema import Column, ColumnType, Schema, Table
from sketchsql.join.keys import may_be_key
from sketchsql.join.naming import ID_WORDS, Stems, abbreviates, column_stems, subject, table_stems

MAX_NAMESAKES = 12
"""A name that more tables than this answer to points at none, unless one shares the column's namespace."""

_Detail = TypeVar("_Detail")
_QUANTITIES = frozenset(
    {"number", "num", "no", "count", "total", "amount", "quantity", "average", "maximum", "minimum", "max"}
    | {"min", "sum", "per", "percent", "rate", "is", "has"}
)
_LABELS = frozenset({"name", "title"})
_UNTELLING = _LABELS | {
    "row",
    "record",
    "entry",
    "index",
    "serial",
    "sequence",
    "line",
    "year",
    "rank",
    "type",
}
_SUPERIORS = frozenset({"manager", "supervisor", "boss", "mentor", "report", "referrer", "referred"})
_RELATIVES = frozenset({"parent", "previous", "next", "predecessor", "successor", "reply"})
_STAFF_ROLES = frozenset(
    {"manager", "supervisor", "head", "rep", "representative", "salesperson", "salesman", "agent", "assignee"}
    | {"approver", "technician", "driver", "cashier", "instructor", "advisor", "staff", "employee"}
)
_USER_ROLES = frozenset(
    {"owner", "author", "creator", "sender", "recipient", "receiver", "follower", "followee", "reviewer"}
    | {"buyer", "seller", "reporter", "requester", "assignee", "approver", "friend", "by"}
)
_STAFF_TABLES = ("employee", "staff", "salesperson", "faculty")
_USER_TABLES = ("user", "employee", "staff", "person", "member")


class Match(IntEnum):
    """How a name points at a table, weakest first."""

    ROLE_WORD = 0  # manager_id: employees
    PART_OF_NAME = 1  # company_id: operating_companies
    KEY_NAME = 2  # ssn: scientists, whose key is ssn
    WHOLE_NAME = 3  # customer_id: customers


@dataclass(frozen=True)
class Candidate:
    target: Table
    match: Match
    words_matched: int
    qualified: bool
    """The name says more than the target's does, as "home" in "home_team_id"."""
    convincing: bool
    """The name is enough when there are no cells to check."""
    column: str | None = None
    """The target's column, where the name says which."""

    @property
    def strength(self) -> tuple[int, int]:
        return self.words_matched, self.match


class NameIndex:
    def __init__(self, schema: Schema) -> None:
        self.words = {table.name: column_stems(table) for table in schema.tables}
        self._tables: dict[Stems, list[tuple[Table, Match]]] = defaultdict(list)
        self._keys: dict[Stems, list[tuple[Table, str]]] = defaultdict(list)
        self._first_among_equals: set[str] = set()
        for table in schema.tables:
            self._tables[table_stems(table)].append((table, Match.WHOLE_NAME))
        whole_names = set(self._tables)
        # A view is referred to by its whole name only. Otherwise tables would refer to their own summaries.
        for table in (table for table in schema.tables if not table.is_view):
            for column in (c for c in table.columns if c.unique and table.primary_key != (c.name,)):
                if may_be_key(column) and not _UNTELLING.issuperset(
                    subject(self.words[table.name][column.name])[0]
                ):
                    self._keys[self.words[table.name][column.name]].append((table, column.name))
            name = table_stems(table)
            for part in {name[:1], *(name[start:] for start in range(1, len(name)))} - whole_names:
                self._tables[part].append((table, Match.PART_OF_NAME))
        for table in self._key_owners(schema):
            words = self.words[table.name][table.primary_key[0]]
            about, marker = subject(words)
            self._keys[words].append((table, table.primary_key[0]))
            if marker and about not in whole_names and table.name not in self._first_among_equals:
                self._tables[about].append((table, Match.KEY_NAME))

    def _key_owners(self, schema: Schema) -> Iterator[Table]:
        """The tables whose primary key has a telling name. Where they share one, those it is named after."""
        referring = {(key.table, key.columns) for key in schema.foreign_keys}
        sharing: dict[tuple[str | None, Stems], list[Table]] = defaultdict(list)
        for table in schema.tables:
            if len(table.primary_key) == 1 and (table.name, table.primary_key) not in referring:
                about, _ = subject(self.words[table.name][table.primary_key[0]])
                if not _UNTELLING.issuperset(about) and (not table.is_view or about == table_stems(table)):
                    sharing[table.namespace, about].append(table)
        for (_, about), tables in sharing.items():
            thing = _without_label(about)
            named = [table for table in tables if table_stems(table) == thing]
            named = named or [table for table in tables if abbreviates(thing[-1], table)]
            if not named and len(tables) <= MAX_NAMESAKES:
                named = tables[:1]
                self._first_among_equals.update(table.name for table in named if len(tables) > 1)
            yield from named

    def candidates(self, table: Table, column: Column) -> list[Candidate]:
        """The tables that the column may refer to, its own included, likeliest first."""
        words = self.words[table.name][column.name]
        about, marker = subject(words)
        if column.type is ColumnType.NUMBER and marker not in ID_WORDS:
            is_plural = split_identifier(column.name)[-1] != words[-1]
            if _QUANTITIES.intersection(about) or is_plural:
                return []
        found = [*self._by_key_name(table, words), *self._by_table_name(table, about, marker)]
        found += self._by_second_key(table, column, about) if marker else ()
        found += self._by_role_word(table, about, marker)
        if not about and marker and table.is_view:
            found += self._by_table_name(table, table_stems(table), marker)
            found += self._by_table_name(table, table_stems(table)[:1], marker)
            found = [candidate for candidate in found if candidate.target is not table]
        return sorted(found, key=lambda candidate: candidate.strength, reverse=True)

    def _by_key_name(self, table: Table, words: Stems) -> Iterator[Candidate]:
        for start in range(len(words)):
            about, marker = subject(words[start:])
            for target, key in _near(table, self._keys.get(words[start:], [])):
                is_sole = target.primary_key == (key,) and target.name not in self._first_among_equals
                is_named = is_sole and (bool(marker) or not start)
                match = Match.WHOLE_NAME if _without_label(about) == table_stems(target) else Match.KEY_NAME
                yield Candidate(target, match, len(about), start > 0, is_named, key)

    def _by_table_name(self, table: Table, about: Stems, marker: str | None) -> Iterator[Candidate]:
        about = about if marker else _without_label(about)
        own = table_stems(table)
        # In products, "type_id" means product_types before any other table of types.
        for target, match in _near(table, self._tables.get((*own, *about), []) if about else []):
            if match is Match.WHOLE_NAME:
                yield Candidate(target, match, len(about) + 1, False, marker in ID_WORDS)
        for start in range(len(about)):
            for target, match in _near(table, self._tables.get(about[start:], [])):
                convincing = marker in ID_WORDS or (match is Match.WHOLE_NAME and not start)
                yield Candidate(target, match, len(about) - start, start > 0, convincing)

    def _by_second_key(self, table: Table, column: Column, about: Stems) -> Iterator[Candidate]:
        """A column product_legacy_id points at products if they have that column too."""
        for end in range(1, len(about)):
            for target, match in _near(table, self._tables.get(about[:end], [])):
                if match is Match.WHOLE_NAME and (twin := target.find(column.name)):
                    yield Candidate(target, Match.PART_OF_NAME, end, False, False, twin.name)

    def _by_role_word(self, table: Table, about: Stems, marker: str | None) -> Iterator[Candidate]:
        convincing = marker in ID_WORDS or about[-1:] in (("to",), ("by",))
        word = about[-2] if len(about) > 1 and about[-1] == "to" else "".join(about[-1:])
        is_relative = bool(about) and about[0] in _RELATIVES and (len(about) == 1 or about[-1] == "to")
        if is_relative or word in _SUPERIORS or about == ("referred", "by"):
            is_staff = bool({*_STAFF_TABLES, *_USER_TABLES}.intersection(table_stems(table)[-1:]))
            if is_relative or is_staff or word != "manager":
                yield Candidate(table, Match.ROLE_WORD, 0, True, convincing and word != "report")
        people = _STAFF_TABLES * (word in _STAFF_ROLES) + _USER_TABLES * (word in {*_USER_ROLES, "assigned"})
        for name in people:
            if found := _near(table, self._tables.get((name,), [])):
                for target, match in found:
                    if match is Match.WHOLE_NAME:
                        yield Candidate(target, Match.ROLE_WORD, 0, True, convincing)
                        return


def _near(table: Table, entries: list[tuple[Table, _Detail]]) -> list[tuple[Table, _Detail]]:
    if len(entries) > 1:
        entries = [entry for entry in entries if entry[0].namespace == table.namespace] or entries
    return entries if len(entries) <= MAX_NAMESAKES else []


def _without_label(about: Stems) -> Stems:
    return about[:-1] if len(about) > 1 and about[-1] in _LABELS else about
