"""What ordinary words in table and column names mean, from words/lexicon.toml and thesaurus.toml."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from sketchsql.data.names import singular
from sketchsql.synthesis.phrasebook import read_words


class Scale(NamedTuple):
    """How people speak of much and little of a quantity. Any of these may be empty."""

    more: list[str]
    less: list[str]
    most: list[str]
    least: list[str]
    how: list[str]
    """Completes "how ... is it": "heavy"."""
    verbs: list[str]
    """Each as "weigh/weighs/weighing"."""


def _split(entries: str) -> list[str]:
    return [entry.strip() for entry in entries.split(",") if entry.strip()]


def _by_word(section: dict[str, str]) -> dict[str, list[str]]:
    return {word: _split(entries) for words, entries in section.items() for word in _split(words)}


def _thesaurus(lines: str) -> dict[str, list[str]]:
    synonyms: dict[str, list[str]] = {}
    for line in lines.strip().splitlines():
        mutual, _, one_way = line.partition(">")
        for word in _split(mutual):
            synonyms.setdefault(word, []).extend(w for w in _split(f"{mutual},{one_way}") if w != word)
    return synonyms


_WORDS = read_words("lexicon")
_THESAURUS = read_words("thesaurus")
CLASSES = {name: frozenset(words.split()) for name, words in _WORDS["classes"].items()}
TABLE_SYNONYMS = _thesaurus(_THESAURUS["tables"])
COLUMN_SYNONYMS = _thesaurus(_THESAURUS["columns"])
DATE_VERBS = _by_word(_WORDS["date_verbs"])
EVENT_VERBS = _by_word(_WORDS["event_verbs"])
BASE_FORMS: dict[str, str] = _WORDS["base_forms"]
RATES: dict[str, str] = _WORDS["rates"]
DEALINGS = _by_word(_WORDS["dealings"])
ABBREVIATIONS: dict[str, str] = _WORDS["abbreviations"]
LONE_ABBREVIATIONS: dict[str, str] = _WORDS["lone_abbreviations"]
OPPOSITES = _by_word(_WORDS["opposites"])
MADE_UP_VALUES = _by_word(_WORDS["made_up_values"])
UNITS = _by_word(_WORDS["units"])
ABSENT = {kind: _split(entries) for kind, entries in _WORDS["absent"].items()}
SCALES = {
    word: Scale(*map(_split, forms.split(";")))
    for words, forms in _WORDS["scales"].items()
    for word in _split(words)
}
ROLE_PHRASES = _by_word(_WORDS["role_phrases"])
COMBINATIONS = {operation: _by_word(names) for operation, names in _WORDS["combinations"].items()}
_PLURALS: dict[str, str] = _WORDS["plurals"]


def is_a(word_class: str, words: Iterable[str]) -> bool:
    return not CLASSES[word_class].isdisjoint(words)


def plural(phrase: str) -> str:
    head, of, rest = phrase.partition(" of ")
    start, space, last = head.rpartition(" ")
    if last in _PLURALS:
        last = _PLURALS[last]
    elif re.search(r"[^aeiou]y$", last):
        last = last[:-1] + "ies"
    elif re.search(r"(ss|us|x|ch|sh)$", last):
        last += "es"
    elif not re.search(r"(s|[^e]ed|\d|people|staff)$", last):
        last += "s"
    return start + space + last + of + rest


def singular_phrase(phrase: str) -> str:
    head, of, rest = phrase.partition(" of ")
    start, space, last = head.rpartition(" ")
    return start + space + singular(last) + of + rest
