"""What counts as a small typo."""

from __future__ import annotations

import re
from collections.abc import Sequence

from rapidfuzz import process
from rapidfuzz.distance import OSA

from sketchsql.data.names import is_known_word
from sketchsql.linking.vocabulary import REQUEST_WORDS, STOP_WORDS


def may_be_typo(word: str) -> bool:
    return len(word) >= 4 and word.isalpha() and word not in STOP_WORDS and word not in REQUEST_WORDS


def corrections(word: str, known: Sequence[str], *, is_name: bool = False) -> list[str]:
    """The few known words that `word` may be a slip for, nearest first.

    Short English words are often one letter apart ("sold", "gold"), so there only two swapped letters or a
    missing one count, unless the word is written as a name.
    """
    if not is_name and is_known_word(word):
        return []
    near = process.extract(word, known, scorer=OSA.distance, score_cutoff=2, limit=20)
    return [
        other
        for other, edits, _ in near
        if edits
        and (edits == 1 or len(word) >= 10 or _undoubled(other) == _undoubled(word))
        and (other[0] == word[0] or len(word) >= 7)
        and (len(word) >= 6 or is_name or len(other) > len(word) or sorted(other) == sorted(word))
    ][:3]


def _undoubled(word: str) -> str:
    """Doubling the wrong letter, as in "Morroco", takes two edits but is one slip."""
    return re.sub(r"(.)\1", r"\1", word)
