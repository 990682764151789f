"""A column as a person sees it: what it is called, what kind of thing it holds, and some of its values."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, auto
from functools import cached_property
from typing import Any

from sketchsql.data.names import split_identifier
from sketchsql.data.schema import Column, ColumnType, Table
from sketchsql.query import tree as q
from sketchsql.synthesis import lexicon
from sketchsql.synthesis.lexicon import is_a

_TYPEABLE = re.compile(r"\w[\w .,&'@/+-]{0,39}")


class Kind(Enum):
    KEY = auto()
    CATEGORY = auto()
    TEXT = auto()
    NUMBER = auto()
    YEAR = auto()
    DATE = auto()
    FLAG = auto()
    MEASURE = auto()
    OPAQUE = auto()
    """Shown, but never compared: a phone number or a latitude."""


@dataclass(frozen=True, eq=False)
class Field:
    ref: q.Column
    column: Column
    kind: Kind
    words: tuple[str, ...]
    texts: tuple[str, ...]
    numbers: tuple[float, ...]
    may_be_missing: bool

    def is_a(self, word_class: str) -> bool:
        return is_a(word_class, self.words)

    def answers_to(self, name: str) -> bool:
        return name in self.words or name == " ".join(self.words) or name in self.column.synonyms

    def shares_values_with(self, other: Field) -> bool:
        return not set(self.texts).isdisjoint(other.texts)

    @cached_property
    def is_money(self) -> bool:
        counted = self.is_a("quantity") or self.unit or self.words[-1].endswith("s")
        named_so = self.is_a("money") and (not counted or "sales" in self.words)
        return self.kind is Kind.NUMBER and (named_so or self.is_revenue)

    @cached_property
    def is_revenue(self) -> bool:
        return is_a("revenue", [*self.words, *self.column.synonyms])

    @cached_property
    def is_amount(self) -> bool:
        """Whether its name shows that it measures something, where another number may be only a code."""
        counts = self.is_a("quantity") or self.is_a("tally") or re.search(r"[^su]s\b", " ".join(self.words))
        return bool(self.is_money or self.unit or self.scale or counts)

    @cached_property
    def adds_up(self) -> bool:
        return self.is_amount and not self.is_a("not_additive")

    @cached_property
    def is_place(self) -> bool:
        return is_a("place", [word for word in self.words if word != "name"][-1:])

    @cached_property
    def unit(self) -> list[str] | None:
        return lexicon.UNITS.get(self.words[-1])

    @cached_property
    def scale(self) -> lexicon.Scale | None:
        if self.is_a("not_takings") and "cost" not in self.words:
            return None
        # A unit decides last: "capacity kg" is a capacity.
        words = sorted(self.words, key=lambda word: word not in lexicon.UNITS)
        return next((lexicon.SCALES[word] for word in words[::-1] if word in lexicon.SCALES), None)

    @cached_property
    def verbs(self) -> list[str]:
        """Past forms for what happened on this date: "shipped" for ship_date."""
        given = [synonym for synonym in self.column.synonyms if _is_verb(synonym)]
        return given + self._verbs_from_name()

    @cached_property
    def synonyms(self) -> list[str]:
        return [name for name in self.column.synonyms if self.kind is Kind.FLAG or not _is_verb(name)]

    def _verbs_from_name(self) -> list[str]:
        if "last" in self.words or "next" in self.words or "first" in self.words:
            return []
        for word in ("".join(self.words[:2]), *self.words):
            if word in lexicon.DATE_VERBS:
                return lexicon.DATE_VERBS[word]
        said = [word for word in self.words if word not in ("at", "on", "date", "time", "year")]
        return [" ".join(said)] if said and _is_verb(said[0]) and len(said) == 1 else []


def _is_verb(phrase: str) -> bool:
    first, *rest = phrase.split() or [""]
    is_past = re.search(r"[^e]ed$", first) is not None or is_a("past_form", [first])
    return is_past and all(word in ("up", "in", "out", "off", "on") for word in rest)


def readable_words(item: Table | Column) -> tuple[str, ...]:
    words = tuple(item.label.lower().split()) if item.label else split_identifier(item.name)
    words = tuple(lexicon.ABBREVIATIONS.get(word, word) for word in words)
    if isinstance(item, Column) and len(words) == 1:
        words = (lexicon.LONE_ABBREVIATIONS.get(words[0], words[0]),)
    if len(words) > 1 and is_a("table_prefix", words[:1]):
        return words[1:]
    return words or (item.name,)


def read_field(table: Table, column: Column, cells: Sequence[Any], is_key: bool) -> Field:
    words = readable_words(column)
    is_serial = (
        table.primary_key == (column.name,) and column.type is ColumnType.NUMBER and "year" not in words
    )
    present = [cell for cell in cells if cell is not None]
    texts = [cell for cell in present if isinstance(cell, str) and _TYPEABLE.fullmatch(cell.strip())]
    numbers = sorted(number for cell in present if (number := _as_number(cell)) is not None)
    return Field(
        q.Column(table.name, column.name),
        column,
        Kind.KEY if is_key or is_serial else _kind(column, words, texts, numbers),
        words,
        tuple(dict.fromkeys(texts)),
        tuple(numbers),
        may_be_missing=len(present) < len(cells) if cells else column.nullable and not column.definition,
    )


def _as_number(cell: object) -> float | None:
    if isinstance(cell, str) and re.fullmatch(r"-?\d{1,15}(\.\d+)?", cell):
        return float(cell)
    return float(cell) if isinstance(cell, int | float | Decimal) and math.isfinite(cell) else None


def _kind(column: Column, words: tuple[str, ...], texts: list[str], numbers: list[float]) -> Kind:
    if column.type is ColumnType.BOOLEAN:
        return Kind.FLAG
    if column.definition:
        return Kind.MEASURE
    if column.type.is_temporal:
        return Kind.DATE
    if is_a("key", words[-1:]):
        return Kind.KEY
    if column.type is ColumnType.OTHER or is_a("opaque", words):
        return Kind.OPAQUE
    if column.type is ColumnType.NUMBER:
        in_range = 1500 < numbers[0] <= numbers[-1] < 2100 if numbers else "year" in words
        if in_range and ("year" in words or _is_verb(words[-1])):
            return Kind.YEAR
        return Kind.OPAQUE if is_a("reference", words[-1:]) else Kind.NUMBER
    named_like_one = is_a("category", words[-1:]) or is_a("place", words[-1:])
    repeats = bool(texts) and len(set(texts)) <= 0.5 * len(texts)
    free_text = is_a("free_text", words)
    return Kind.CATEGORY if named_like_one or (repeats and not free_text) else Kind.TEXT
