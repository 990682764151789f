"""What a question's ordinary words may mean, from words.toml."""

from __future__ import annotations

import tomllib
from functools import lru_cache
from pathlib import Path

from sketchsql.data.names import is_known_word
from sketchsql.data.values_text import stem
from sketchsql.linking.typos import corrections
from sketchsql.linking.vocabulary import REQUEST_WORDS

_WORDS = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))
_GENERAL = REQUEST_WORDS.union(_WORDS["general"].split())
_GENERAL_STEMS = frozenset(map(stem, _GENERAL))
_SHORTEST_TYPO = 7
_LONG_REQUESTS = sorted(word for word in REQUEST_WORDS if len(word) >= _SHORTEST_TYPO - 1)
_MEANINGS: dict[str, set[str]] = {}
for _said, _names in _WORDS["meanings"].items():
    for _word in _said.split():
        _MEANINGS.setdefault(stem(_word), set()).update(map(stem, _names.split()))


def is_request(word: str) -> bool:
    """Whether it asks for a figure or a ranking, which small talk does not."""
    return word in REQUEST_WORDS or word in ("most", "many", "much", "hour", "weekday")


def is_general(word: str) -> bool:
    return stem(word) in _GENERAL_STEMS or _is_misspelt_request(word)


@lru_cache(maxsize=1 << 12)
def _is_misspelt_request(word: str) -> bool:
    """Long words only: "mount" is no typo of "count"."""
    return len(word) >= _SHORTEST_TYPO and not is_known_word(word) and bool(corrections(word, _LONG_REQUESTS))


def meanings(word: str) -> set[str]:
    """The stems of names that a lower-case word may stand for."""
    return _MEANINGS.get(stem(word), set())
