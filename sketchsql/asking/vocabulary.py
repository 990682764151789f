"""What a question's ordinary words may mean, from words.toml."""

from __future__ import annotations

import tomllib
from pathlib import Path

from sketchsql.data.values_text import stem
from sketchsql.linking.vocabulary import REQUEST_WORDS

_WORDS = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))
_GENERAL = REQUEST_WORDS.union(_WORDS["general"].split())
_GENERAL_STEMS = frozenset(map(stem, _GENERAL))
_MEANINGS: dict[str, set[str]] = {}
for _said, _names in _WORDS["meanings"].items():
    for _word in _said.split():
        _MEANINGS.setdefault(stem(_word), set()).update(map(stem, _names.split()))


def is_general(word: str) -> bool:
    return stem(word) in _GENERAL_STEMS


def meanings(word: str) -> set[str]:
    """The stems of names that a lower-case word may stand for."""
    return _MEANINGS.get(stem(word), set())
