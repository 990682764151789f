"""What counts as a small typo."""

from __future__ import annotations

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
    near = process.extract(
        word, known, scorer=OSA.distance, score_cutoff=1 if len(word) < 10 else 2, limit=20
    )
    return [
        other
        for other, edits, _ in near
        if edits
        and (other[0] == word[0] or len(word) >= 7)
        and (len(word) >= 6 or is_name or len(other) > len(word) or sorted(other) == sorted(word))
    ][:3]
